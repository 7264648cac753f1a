"""A run on disk: run.json, CSV files for people, and a folder of Arrow tables.

Replacing run.json is the one step that makes a new run take the place of an old one.
"""

import filecmp
import hashlib
import json
import os
import re
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from gadengine.errors import InputError
from gadengine.machine.scratch import release
from gadengine.package import VERSION
from gadengine.review.story import period
from gadengine.runs.run import Run
from gadengine.store.files import (
    durable,
    explained,
    map_table,
    write_csv,
    write_parquet,
    write_table,
)
from gadengine.store.migrations import migrate
from gadengine.store.tables import graph_facts, run_from, run_tables

FORMAT_VERSION = 4
MANIFEST = "run.json"
MOST_CSV_LINES = 6_000_000
_FOR_PEOPLE = ("scores", "substructures", "members", "rows")
_RESULTS = [f"{name}.{suffix}" for name in _FOR_PEOPLE for suffix in ("csv", "parquet")]
_WRITERS = {".arrow": write_table, ".csv": write_csv, ".parquet": write_parquet}
_DATA_FOLDER = re.compile(r"data-[0-9a-f]{12}")
_SHARED_FROM = 1 << 16  # bytes


def save_run(run: Run, folder: str | os.PathLike[str]) -> None:
    """Save a run with a copy of its graph. A kill or a full disk leaves an earlier run whole.

    Args:
        run: The run.
        folder: A new folder, one with other files, or one with an earlier run to replace.

    Example:
        >>> import pathlib
        >>> gadengine.save_run(gadengine.detect(gadengine.sample_graph(labels=False)), "run")
        >>> pathlib.Path("run/scores.csv").read_text().splitlines()[0]
        'node,rank,score,rings'
    """
    folder = Path(folder)
    earlier = check_destination(folder)
    data = folder / f"data-{secrets.token_hex(6)}"
    with explained(folder):
        data.mkdir(parents=True)
        try:
            _stage(run, data)
            _check_ours(folder, earlier, [path.name for path in data.glob("*.parquet")])
        except BaseException:
            shutil.rmtree(data)
            raise
        for name in (MANIFEST, *_RESULTS):
            if (data / name).exists():
                (data / name).replace(folder / name)
            elif earlier is not None and name in earlier["files"]:
                (folder / name).unlink(missing_ok=True)
        if earlier is not None:
            shutil.rmtree(folder / earlier["data"], ignore_errors=True)


def check_destination(folder: Path) -> dict[str, Any] | None:
    """Refuse to replace a file that no run wrote, or that was edited since. Returns the old run."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the run.")
    earlier = read_manifest(folder) if (folder / MANIFEST).exists() else None
    listed = earlier["files"] if earlier else ()
    _check_ours(folder, earlier, [n for n in _RESULTS if n.endswith(".csv") or n in listed])
    return earlier


def _check_ours(folder: Path, earlier: dict[str, Any] | None, names: list[str]) -> None:
    for name in (name for name in names if (folder / name).exists()):
        # After a kill, the file may be an older run's, with its successor still staged.
        staged = earlier is not None and (folder / earlier["data"] / name).exists()
        if earlier is None or not (staged or earlier["files"].get(name) == _digest(folder / name)):
            raise InputError(
                f"{folder / name} was not written by gadengine, or was changed since. "
                "Move it, or choose another folder."
            )


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, ours = int(manifest["format_version"]), _DATA_FOLDER.fullmatch(manifest["data"])
    except (OSError, ValueError, KeyError, TypeError):
        version, ours = 0, None
    if version > FORMAT_VERSION:
        raise InputError(f"{folder} holds a run in format {version}. Upgrade gadengine to open it.")
    if not ours:
        raise InputError(
            f"{folder} holds no {MANIFEST} that gadengine wrote. Choose another folder."
        )
    return manifest


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a saved run of this version or an earlier one. Its tables are mapped, not read.

    Args:
        folder: Where it was saved.

    Example:
        >>> gadengine.save_run(gadengine.detect(gadengine.sample_graph(labels=False)), "run")
        >>> list(gadengine.load_run("run").detections)
        ['rings']
    """
    folder = Path(folder)
    manifest = read_manifest(folder)
    suffix, read = (
        ("arrow", map_table) if manifest["format_version"] > 3 else ("parquet", pd.read_parquet)
    )
    try:
        tables = {
            name: read(folder / manifest["data"] / f"{Path(name).name}.{suffix}")
            for name in manifest["tables"]
        }
        migrate(manifest, tables)
        return run_from(manifest, tables)
    except (OSError, KeyError, ValueError, pa.ArrowException) as error:
        raise InputError(f"The run in {folder} is damaged ({error}). Run it again.") from error


def _stage(run: Run, data: Path) -> None:
    def write(name: str) -> None:
        with durable(data / name) as file:
            _WRITERS[Path(name).suffix](files.pop(name), file)

    tables = run_tables(run)
    files = {f"{name}.arrow": table for name, table in tables.items()}
    with ThreadPoolExecutor(1) as pool:  # it takes Python's time, and writing the system's
        pool.submit(getattr, run.graph, "fingerprint")
        for name in list(files):
            write(name)
    _share(data.absolute())
    makers = [run.scores, run.substructures, run.members, *[run.rows] * run.has_rows]
    for name, make in zip(_FOR_PEOPLE, makers, strict=False):
        table = make()
        files[name := f"{name}.{'csv' if len(table) <= MOST_CSV_LINES else 'parquet'}"] = table
        release()
        write(name)

    graph, comparison, of_rows = run.graph, run.evaluate(), run.evaluate_rows()
    manifest = {
        "format_version": FORMAT_VERSION,
        "version": VERSION,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "project": run.project and run.project.name,
        "project_key": run.project and run.project.key,
        **graph_facts(graph),
        "period": period(graph, graph.events),
        "strong_leads": int(run.groups["confident"].sum()),
        "nodes": len(graph),
        "edges": graph.edge_count,
        "rows": len(graph.events),
        "seed": run.settings["seed"],
        "settings": run.settings,
        "learners": run.learners,
        "ranking": asdict(run.blend),
        "notes": run.notes,
        "metrics": {} if comparison is None else comparison.metrics.to_dict("index"),
        "measured_on": None if comparison is None else comparison.basis,
        "row_metrics": {} if of_rows is None else of_rows.metrics.to_dict("index"),
        "rows_measured_on": None if of_rows is None else of_rows.basis,
        "seconds": run.seconds,
        "data": data.name,
        "tables": list(tables),
        "files": {name: _digest(data / name) for name in _RESULTS if (data / name).exists()},
    }
    with durable(data / MANIFEST) as file:
        file.write(json.dumps(manifest, indent=2, default=lambda number: number.item()).encode())


def _share(data: Path) -> None:
    """A table that a run in the same folder has too becomes a hard link to that one's file."""
    for path in data.glob("*.arrow"):
        size = path.stat().st_size
        for other in data.parents[1].glob(f"*/data-*/{path.name}") if size > _SHARED_FROM else ():
            with suppress(OSError):  # it is gone, or this file system has no links
                is_ours = other != path and other.stat().st_uid == path.stat().st_uid
                if is_ours and filecmp.cmp(path, other, shallow=False):
                    (link := path.with_suffix(".link")).hardlink_to(other)
                    link.replace(path)
                    break


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
