"""A run as named tables, and back."""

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

_EVENT_FIELDS = ("event_labels", "event_split")
_NODE_FIELDS = ("names", "labels", "own_labels", "split", "anomaly_types", "planted_rings")


def tables_of(run: Run) -> dict[str, pd.DataFrame]:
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
        "ids": pd.DataFrame({"id": graph.ids}),
        "nodes": pd.DataFrame({"run_split": run.split} | fields),
        "link_starts": pd.DataFrame({"at": graph.event_adjacency.indptr}, copy=False),
        "link_ends": pd.DataFrame({"at": graph.event_adjacency.indices}, copy=False),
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


def run_from(manifest: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Run:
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
        pd.Index(tables["ids"]["id"]).rename(None),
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


def _links(tables: dict[str, pd.DataFrame]) -> sp.csr_array:
    starts, ends = (tables[name]["at"].to_numpy() for name in ("link_starts", "link_ends"))
    links = sp.csr_array((np.ones(len(ends), bool), ends, starts), (len(tables["ids"]),) * 2)
    links.check_format()  # kernels trust it
    return links
