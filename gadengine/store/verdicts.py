"""An analyst's verdicts: saved at once, by node id, for every run on the same data."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN, Graph

VERDICTS = {"confirmed": ANOMALOUS, "dismissed": NORMAL}
FORMAT_VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS verdicts (
    id INTEGER PRIMARY KEY, dataset TEXT NOT NULL, time TEXT NOT NULL,
    verdict TEXT NOT NULL, nodes TEXT NOT NULL, note TEXT NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
"""


@dataclass(frozen=True)
class Verdicts:
    """A log in which the latest verdict on a node stands."""

    path: Path
    graph: Graph

    def record(self, nodes: np.ndarray, verdict: str, note: str = "") -> None:
        """Confirm or dismiss the nodes at these positions."""
        if verdict not in VERDICTS:
            raise InputError(f"A verdict is {' or '.join(VERDICTS)}, not {verdict!r}.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        row = (
            self.graph.fingerprint,
            now,
            verdict,
            json.dumps(self.graph.ids[np.atleast_1d(nodes)].tolist()),
            note,
        )
        with self._database() as database:
            database.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def undo(self) -> None:
        """Take back the latest verdict on this data."""
        with self._database() as database:
            latest = "SELECT max(id) FROM verdicts WHERE dataset = ?"
            database.execute(
                f"DELETE FROM verdicts WHERE id = ({latest})", [self.graph.fingerprint]
            )

    def log(self) -> pd.DataFrame:
        """Oldest first: ``time``, ``verdict``, ``nodes`` (a list of ids) and ``note``."""
        rows = []
        if self.path.exists():
            with self._database() as database:
                query = (
                    "SELECT time, verdict, nodes, note FROM verdicts WHERE dataset = ? ORDER BY id"
                )
                rows = database.execute(query, [self.graph.fingerprint]).fetchall()
        table = pd.DataFrame(rows, columns=["time", "verdict", "nodes", "note"])
        return table.assign(nodes=table["nodes"].map(json.loads))

    def standing(self) -> pd.DataFrame:
        """The verdict that stands on each reviewed node, indexed by position."""
        table = self.log().explode("nodes").rename(columns={"nodes": "node"})
        table = table.drop_duplicates("node", keep="last").astype(str)
        return table.set_axis(self.graph.positions(table["node"].tolist()))

    def labels(self) -> np.ndarray:
        standing = self.standing()
        labels = np.full(len(self.graph), UNKNOWN, np.int8)
        labels[standing.index] = standing["verdict"].map(VERDICTS).to_numpy(np.int8)
        return labels

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise InputError(f"The verdicts are in format {version}. Upgrade gadengine.")
                if version == 0:
                    database.executescript(_SCHEMA)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The verdicts cannot be read or saved: {error}.") from error
