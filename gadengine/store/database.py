"""The one SQLite file of a library: its projects, their exports and cases, and all verdicts."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from gadengine.errors import InputError

_STEPS = [
    """CREATE TABLE IF NOT EXISTS verdicts (
        id INTEGER PRIMARY KEY, dataset TEXT NOT NULL, time TEXT NOT NULL,
        verdict TEXT NOT NULL, nodes TEXT NOT NULL, note TEXT NOT NULL
    )""",
    # A verdict of format 1 has no project until a graph with its `dataset` joins one.
    """ALTER TABLE verdicts ADD project TEXT;
    ALTER TABLE verdicts ADD "case" INTEGER;
    ALTER TABLE verdicts ADD seen TEXT;
    ALTER TABLE verdicts ADD who TEXT NOT NULL DEFAULT '';
    ALTER TABLE verdicts ADD taken_back TEXT;
    CREATE TABLE projects (key TEXT PRIMARY KEY, name TEXT NOT NULL, created TEXT NOT NULL);
    CREATE TABLE exports (
        project TEXT NOT NULL, dataset TEXT NOT NULL, ids BLOB, links BLOB, time TEXT NOT NULL,
        UNIQUE (project, dataset)
    );
    CREATE TABLE cases (
        project TEXT NOT NULL, "case" INTEGER NOT NULL, detector TEXT NOT NULL,
        snapshot TEXT NOT NULL, PRIMARY KEY (project, "case")
    );
    CREATE TABLE older_runs (run TEXT PRIMARY KEY)""",
]
"""Step n brings format n to n + 1."""
FORMAT_VERSION = len(_STEPS)


@contextmanager
def database(path: Path, write: bool = True) -> Iterator[sqlite3.Connection]:
    """One transaction. To read a library that has no file yet makes none."""
    try:
        if write:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
        where = path if write or path.exists() else ":memory:"
        with (
            closing(sqlite3.connect(where, timeout=60, isolation_level=None)) as connection,
            connection,
        ):
            connection.execute(
                "BEGIN IMMEDIATE" if write or _format(connection) < FORMAT_VERSION else "BEGIN"
            )
            _migrate(connection)
            yield connection
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"The verdicts cannot be read or saved: {error}.") from error


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _format(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _migrate(connection: sqlite3.Connection) -> None:
    if (version := _format(connection)) > FORMAT_VERSION:
        raise InputError(f"The verdicts are in format {version}. Upgrade gadengine.")
    for number, step in enumerate(_STEPS[version:], version + 1):
        for statement in (*step.split(";"), f"PRAGMA user_version = {number}"):
            connection.execute(statement)
