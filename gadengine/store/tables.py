"""A graph or a run as named tables, and back."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.detectors.detection import Detection
from gadengine.features.activity import activity_columns
from gadengine.graph import Graph, Identifiers, ImportReport
from gadengine.runs.blend import Blend
from gadengine.runs.models import packed_models
from gadengine.runs.run import Project, Run

Manifest = dict[str, Any]
Tables = dict[str, pd.DataFrame]
_EVENT_FIELDS = ("event_labels", "event_split")
_NODE_FIELDS = ("names", "labels", "own_labels", "split", "anomaly_types", "planted_rings")


def graph_tables(graph: Graph) -> Tables:
    links = graph.event_adjacency
    tables = {
        "ids": pd.DataFrame({"id": graph.ids}),
        "nodes": _fields(graph, _NODE_FIELDS),
        "edges": graph.events,
        "edge_details": graph.event_attributes,
        "edge_labels": _fields(graph, _EVENT_FIELDS),
        "attributes": graph.attributes,
        "link_starts": pd.DataFrame({"at": links.indptr}, copy=False),
        "link_ends": pd.DataFrame({"at": links.indices}, copy=False),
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
    return {name: table for name, table in tables.items() if len(table.columns)}


def graph_facts(graph: Graph) -> Manifest:
    report, sparse = graph.import_report, graph.sparse_attributes
    roles = {role: column for role, column in report.roles.items() if isinstance(column, str)}
    return {
        "title": graph.title,
        "fingerprint": graph.fingerprint,
        "directed": graph.directed,
        "sparse_columns": 0 if sparse is None else sparse.shape[1],
        "split_seed": graph.split_seed,
        "input_digests": report.digests,
        "account": {"counts": report.counts, "notes": report.notes, "roles": roles},
    }


def run_tables(run: Run) -> Tables:
    tables, models = graph_tables(run.graph), packed_models(run)
    own = {"run_split": run.split, "score_before": run.before, "taught": run.taught}
    tables |= {
        "nodes": tables.get("nodes", pd.DataFrame()).assign(
            **{name: values for name, values in own.items() if values is not None}
        ),
        "models": pd.DataFrame({"detector": list(models), "content": list(models.values())}),
        "activity": run.activity,
        "baselines": run.baselines,
        "groups": run.groups,
    }
    for detector, found in run.detections.items():
        tables |= {
            f"{detector}.{name}": table
            for name, table in ({"nodes": found.nodes} | found.tables).items()
        }
    return {name: table for name, table in tables.items() if len(table.columns) or "." in name}


def graph_from(manifest: Manifest, tables: Tables) -> Graph:
    ids, nodes = pd.Index(tables["ids"]["id"]).rename(None), tables.get("nodes", pd.DataFrame())
    sparse = identifiers = None
    if (cells := tables.get("sparse_attributes")) is not None:
        shape = len(ids), manifest["sparse_columns"]
        sparse = sp.csr_array((cells["value"], (cells["node"], cells["column"])), shape)
    if (held := tables.get("holdings")) is not None:
        identifiers = Identifiers.of(
            tables["identifiers"], held["node"], held["identifier"], len(ids)
        )
    convert = {"names": pd.Index, "anomaly_types": pd.Categorical}
    graph = Graph(
        ids,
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
    if "link_ends" in tables:
        vars(graph).update(event_adjacency=_links(tables), fingerprint=manifest["fingerprint"])
    return graph


def run_from(manifest: Manifest, tables: Tables) -> Run:
    graph, nodes = graph_from(manifest, tables), tables["nodes"]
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


def _fields(graph: Graph, names: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame({name: own for name in names if (own := getattr(graph, name)) is not None})


def _links(tables: Tables) -> sp.csr_array:
    starts, ends = (tables[name]["at"].to_numpy() for name in ("link_starts", "link_ends"))
    links = sp.csr_array((np.ones(len(ends), bool), ends, starts), (len(tables["ids"]),) * 2)
    links.check_format()  # kernels trust it
    return links
