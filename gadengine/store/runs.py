"""A run on disk: run.json, CSV files for people, and a folder of Parquet tables.

Replacing run.json is the one step that makes a new run take the place of an old one.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from gadengine.detectors.detection import Detection
from gadengine.errors import InputError
from gadengine.features.derived import activity_columns
from gadengine.graph import Graph, Identifiers, ImportReport
from gadengine.package import VERSION
from gadengine.review.story import period
from gadengine.runs.blend import Blend
from gadengine.runs.models import packed_models
from gadengine.runs.run import Project, Run
from gadengine.store.files import durable, explained, write_csv
from gadengine.store.migrations import migrate

FORMAT_VERSION = 3
MANIFEST = "run.json"
CSV_FILES = ("scores.csv", "substructures.csv", "members.csv", "rows.csv")
_DATA_FOLDER = re.compile(r"data-[0-9a-f]{12}")
_EVENT_FIELDS = ("event_labels", "event_split")
_NODE_FIELDS = ("names", "labels", "own_labels", "split", "anomaly_types", "planted_rings")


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
        except BaseException:
            shutil.rmtree(data)
            raise
        for name in (MANIFEST, *CSV_FILES):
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
    for name in (name for name in CSV_FILES if (folder / name).exists()):
        # After a kill, the file may be an older run's, with its successor still staged.
        staged = earlier is not None and (folder / earlier["data"] / name).exists()
        if earlier is None or not (staged or earlier["files"].get(name) == _digest(folder / name)):
            raise InputError(
                f"{folder / name} was not written by gadengine, or was changed since. "
                "Move it, or choose another folder."
            )
    return earlier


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
    """Open a saved run of this version or an earlier one. Nothing is retrained or unpickled.

    Args:
        folder: Where it was saved.

    Example:
        >>> gadengine.save_run(gadengine.detect(gadengine.sample_graph(labels=False)), "run")
        >>> list(gadengine.load_run("run").detections)
        ['rings']
    """
    folder = Path(folder)
    manifest = read_manifest(folder)
    try:
        paths = (
            folder / manifest["data"] / f"{Path(name).name}.parquet" for name in manifest["tables"]
        )
        tables = dict(zip(manifest["tables"], map(pd.read_parquet, paths), strict=True))
        migrate(manifest, tables)
        return _assemble(manifest, tables)
    except (OSError, KeyError, pa.ArrowException) as error:
        raise InputError(f"The run in {folder} is damaged ({error}). Run it again.") from error


def _stage(run: Run, data: Path) -> None:
    def write(name: str, table: pd.DataFrame) -> None:
        with durable(data / name) as file:
            if name in CSV_FILES:
                write_csv(table, file)
            else:
                categories = list(table.select_dtypes("category"))
                table.to_parquet(
                    file, index=False, use_dictionary=categories, write_statistics=False
                )

    tables = _tables(run)
    files = {f"{name}.parquet": table for name, table in tables.items()}
    for_people = [run.scores(), run.substructures(), run.members()]
    files |= zip(CSV_FILES, for_people + ([run.rows()] if run.has_rows else []), strict=False)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, files, files.values()))

    graph, comparison, of_rows = run.graph, run.evaluate(), run.evaluate_rows()
    manifest = {
        "format_version": FORMAT_VERSION,
        "version": VERSION,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "project": run.project and run.project.name,
        "project_key": run.project and run.project.key,
        "title": graph.title,
        "period": period(graph, graph.events),
        "strong_leads": int(run.groups["confident"].sum()),
        "nodes": len(graph),
        "edges": graph.edge_count,
        "rows": len(graph.events),
        "directed": graph.directed,
        "sparse_columns": 0
        if graph.sparse_attributes is None
        else graph.sparse_attributes.shape[1],
        "seed": run.settings["seed"],
        "split_seed": graph.split_seed,
        "settings": run.settings,
        "learners": run.learners,
        "input_digests": graph.import_report.digests,
        "account": {
            "counts": graph.import_report.counts,
            "notes": graph.import_report.notes,
            "roles": {k: v for k, v in graph.import_report.roles.items() if isinstance(v, str)},
        },
        "ranking": asdict(run.blend),
        "notes": run.notes,
        "metrics": {} if comparison is None else comparison.metrics.to_dict("index"),
        "measured_on": None if comparison is None else comparison.basis,
        "row_metrics": {} if of_rows is None else of_rows.metrics.to_dict("index"),
        "rows_measured_on": None if of_rows is None else of_rows.basis,
        "seconds": run.seconds,
        "data": data.name,
        "tables": list(tables),
        "files": {name: _digest(data / name) for name in CSV_FILES if name in files},
    }
    with durable(data / MANIFEST) as file:
        file.write(json.dumps(manifest, indent=2, default=lambda number: number.item()).encode())


def _tables(run: Run) -> dict[str, pd.DataFrame]:
    graph = run.graph
    fields = {
        name: getattr(graph, name) for name in _NODE_FIELDS if getattr(graph, name) is not None
    }
    if run.before is not None:
        fields["score_before"] = run.before
    if run.taught is not None:
        fields["taught"] = run.taught
    models = packed_models(run)
    tables = {
        "models": pd.DataFrame({"detector": list(models), "content": list(models.values())}),
        "nodes": pd.DataFrame({"id": graph.ids, "run_split": run.split} | fields),
        "edges": graph.events,
        "edge_details": graph.event_attributes,
        "edge_labels": pd.DataFrame(
            {n: v for n in _EVENT_FIELDS if (v := getattr(graph, n)) is not None}
        ),
        "attributes": graph.attributes,
        "activity": run.activity,
        "baselines": run.baselines,
        "groups": run.groups,
    }
    if graph.sparse_attributes is not None:
        cells = graph.sparse_attributes.tocoo()
        tables["sparse_attributes"] = pd.DataFrame(
            {"node": cells.row, "column": cells.col, "value": cells.data}
        )
    if graph.identifiers is not None:
        held = graph.identifiers.held.tocoo()
        tables["identifiers"] = graph.identifiers.values
        tables["holdings"] = pd.DataFrame({"node": held.row, "identifier": held.col})
    for detector, found in run.detections.items():
        tables |= {
            f"{detector}.{name}": table
            for name, table in ({"nodes": found.nodes} | found.tables).items()
        }
    return {name: table for name, table in tables.items() if len(table.columns) or "." in name}


def _assemble(manifest: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Run:
    nodes, sparse = tables["nodes"], None
    if (cells := tables.get("sparse_attributes")) is not None:
        shape = len(nodes), manifest["sparse_columns"]
        sparse = sp.csr_array((cells["value"], (cells["node"], cells["column"])), shape)
    identifiers = None
    if (held := tables.get("holdings")) is not None:
        identifiers = Identifiers.of(
            tables["identifiers"], held["node"], held["identifier"], len(nodes)
        )
    convert = {"names": pd.Index, "anomaly_types": pd.Categorical}
    graph = Graph(
        pd.Index(nodes["id"]).rename(None),
        tables["edges"],
        manifest["directed"],
        tables.get("edge_details", pd.DataFrame()),
        tables.get("attributes", pd.DataFrame()),
        sparse,
        title=manifest["title"],
        identifiers=identifiers,
        **{name: values.to_numpy() for name, values in tables.get("edge_labels", {}).items()},
        split_seed=manifest["split_seed"],
        import_report=ImportReport(**manifest["account"], digests=manifest["input_digests"]),
        **{
            name: convert.get(name, np.asarray)(nodes[name])
            for name in _NODE_FIELDS
            if name in nodes
        },
    )
    detections = {}
    for detector in manifest["seconds"]:
        own = {
            name.partition(".")[2]: table
            for name, table in tables.items()
            if name.startswith(f"{detector}.")
        }
        detections[detector] = Detection(own.pop("nodes"), own)
    return Run(
        graph,
        detections,
        Blend(**manifest["ranking"]),
        nodes["run_split"].to_numpy(),
        tables["groups"],
        tables["activity"] if "activity" in tables else activity_columns(graph),
        tables["baselines"],
        manifest["settings"],
        manifest["seconds"],
        manifest["notes"],
        manifest["learners"],
        nodes["score_before"].to_numpy() if "score_before" in nodes else None,
        models=dict(tables["models"].to_numpy()),
        taught=nodes["taught"].to_numpy() if "taught" in nodes else None,
        project=manifest["project"] and Project(manifest["project"], manifest["project_key"]),
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
