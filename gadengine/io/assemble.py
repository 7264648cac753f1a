"""Edges, nodes and labels put together as one Graph."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gadengine import wording
from gadengine.errors import InputError
from gadengine.graph import UNASSIGNED, Graph, ImportReport, symmetric_adjacency, with_adjacency
from gadengine.io.attributes import split_columns, split_matrix
from gadengine.io.edges import check_ids, read_edges
from gadengine.io.limits import MAX_EDGES, MAX_NODES, check_claim
from gadengine.io.node_roles import find_id
from gadengine.io.nodes import NodeTable, describe_nodes
from gadengine.io.options import ImportDraft, listed
from gadengine.io.table import Dataset, Table, as_text, to_series
from gadengine.options import flag


@dataclass(frozen=True)
class Inputs:
    dataset: Dataset
    nodes: Table | None = None
    labels: Table | None = None
    digests: dict[str, str] = field(default_factory=dict)

    @property
    def tables(self) -> dict[str, Table]:
        nodes = self.dataset.nodes if self.nodes is None else self.nodes
        given = {"graph": self.dataset.edges, "nodes": nodes, "labels": self.labels}
        return {role: table for role, table in given.items() if table is not None}


def assemble(inputs: Inputs, draft: ImportDraft) -> Graph:
    dataset, title = inputs.dataset, inputs.dataset.edges.name
    check_claim(title, len(dataset.edges), "edges", MAX_EDGES)
    draft.notes += [note for table in inputs.tables.values() for note in table.notes]
    with ThreadPoolExecutor(1) as pool:  # encoding the ids keeps only one core busy
        if inputs.nodes is not None:
            kinds = inputs.nodes.kinds
            pool.map(inputs.nodes.floats, [name for name in kinds if kinds[name] == "fraction"])
        edges = read_edges(dataset, draft)

    keyed = []
    declared = pa.array([], pa.string())
    if dataset.nodes is not None:
        id_column = dataset.nodes.roles["node_id"]
        keyed.append((dataset.nodes, id_column, as_text(dataset.nodes[id_column])))
        declared = pc.unique(keyed[0][2].drop_null())
    others = _without(edges.ids, declared)
    if inputs.nodes is not None:
        known = pa.concat_arrays([declared, others])
        keyed.append(_keyed(inputs.nodes, "node_id", draft.options.node_id, known, draft))
        listed_only = _without(pc.unique(keyed[-1][2].drop_null()), known)
        others = pa.concat_arrays([others, listed_only])
    ids, position = _ordered(declared, others, edges.ids)
    check_claim(title, len(ids), "nodes", MAX_NODES)
    rows = edges.rows.assign(**{end: position[edges.rows[end]] for end in ("source", "target")})

    with ThreadPoolExecutor(1) as pool:
        adjacency = pool.submit(symmetric_adjacency, rows["source"], rows["target"], len(ids))
        tables = [NodeTable.match(*entry, ids) for entry in keyed]
        if inputs.nodes is not None:
            _count_rows("node", tables[-1], keyed[-1][2], draft)
        label_table = _match_labels(inputs.labels, inputs.nodes, ids, draft)
        fields = describe_nodes(ids, tables, label_table, draft, _ready_split(dataset, ids, draft))
    if dataset.features is not None:
        _add_features(title, dataset.features, tables[0].rows, fields)
    else:
        fields["attributes"], fields["sparse_attributes"] = split_columns(
            title, fields["attributes"]
        )

    graph = Graph(
        ids=pd.Index(to_series(ids)),
        edges=rows,
        directed=edges.directed,
        edge_details=edges.details,
        title=title,
        split_seed=draft.options.split_seed or 0,
        import_report=ImportReport(draft.counts, draft.notes, inputs.digests, draft.roles),
        **fields,
    )
    with_adjacency(graph, adjacency.result())
    draft.counts["repeats_merged"] = len(rows) - graph.edge_count
    draft.counts["edges"] = graph.edge_count
    return graph


def annotate(
    graph: Graph,
    nodes: Table | None,
    labels: Table | None,
    digests: dict[str, str],
    draft: ImportDraft,
) -> Graph:
    """A Graph with what these tables say in place of what it had. It gains no nodes."""
    ids, tables = pa.array(graph.ids.astype(str).to_numpy(object), pa.string()), []
    if nodes is not None:
        entry = _keyed(nodes, "node_id", draft.options.node_id, ids, draft)
        tables.append(NodeTable.match(*entry, ids))
        _count_rows("node", tables[0], entry[2], draft)
    fields = describe_nodes(ids, tables, _match_labels(labels, nodes, ids, draft), draft)
    if fields["labels"] is None:
        del fields["labels"], fields["split"]
    else:
        fields = {"anomaly_types": None, "planted_rings": None} | fields
    if fields["names"] is None:
        del fields["names"]
    if fields["attributes"].empty:
        del fields["attributes"]
    old = graph.import_report
    report = ImportReport(
        old.counts | draft.counts,
        old.notes + draft.notes,
        old.digests | digests,
        old.roles | draft.roles,
    )
    return replace(graph, import_report=report, **fields)


def _ready_split(dataset: Dataset, ids: pa.Array, draft: ImportDraft) -> np.ndarray | None:
    if dataset.splits is None:
        return None
    name, (size, splits) = dataset.edges.name, dataset.splits.shape
    chosen = draft.options.split_seed or 0
    if chosen >= splits:
        raise InputError(
            f"{name} holds {wording.count(splits, 'split')}, counted from 0, so "
            f"{flag('split_seed')} cannot be {chosen}."
        )
    if splits > 1:
        draft.notes.append(
            f"{name} holds {splits} splits, and number {chosen} is used. "
            f"{flag('split_seed')} picks one, from 0 to {splits - 1}."
        )
    return np.pad(dataset.splits[:, chosen], (0, len(ids) - size), constant_values=UNASSIGNED)


def _without(ids: pa.Array, known: pa.Array) -> pa.Array:
    return ids.filter(pc.invert(pc.is_in(ids, known))) if len(known) else ids


def _ordered(declared: pa.Array, others: pa.Array, used: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """All ids in their final order, and the position of each id that the edges use.

    A file's own nodes keep their order. The others are sorted, shorter ids first so that numbers
    count upwards, which makes the order independent of the order of the rows.
    """
    keys = pa.table({"length": pc.binary_length(others), "id": others})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")]).to_numpy()
    ids = pa.concat_arrays([declared, others.take(order)])
    if len(declared):
        return ids, pc.index_in(used, ids).to_numpy()
    # With nothing declared, the used ids lead ``others``, which saves looking them up.
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order), dtype=np.int32)
    return ids, position


def _match_labels(
    labels: Table | None, nodes: Table | None, ids: pa.Array, draft: ImportDraft
) -> NodeTable | None:
    if labels is None:
        return None
    wanted, shared = draft.options.label_id, draft.options.node_id
    if not wanted and (
        shared in labels.columns or (nodes is None and shared and labels.find(shared))
    ):
        wanted = shared
    entry = _keyed(labels, "label_id", wanted, ids, draft)
    matched = NodeTable.match(*entry, ids)
    _count_rows("label", matched, entry[2], draft)
    return matched


def _keyed(
    table: Table, option: str, wanted: str | None, ids: pa.Array, draft: ImportDraft
) -> tuple[Table, str, pa.Array]:
    """A table with its id column and that column's text, checked against the graph's ids."""
    column = table.chosen(option, wanted or None) or find_id(table, ids, draft)
    draft.roles[option] = column
    check_ids(table, column)
    keys = as_text(table[column])
    if not (
        draft.partial or any(pc.any(pc.is_in(ids, part)).as_py() for part in (keys[:100], keys))
    ):
        raise InputError(
            f"{table.name}: no id in column {column!r} is a node of the graph. It has "
            f"{listed(keys.drop_null()[:3].to_pylist()) or 'none'} where the graph has "
            f"{listed(ids[:3].to_pylist())}. Write ids alike in both files, or choose the column "
            f"with {flag(option)}."
        )
    draft.notes.append(f"{table.name}: the node id is {column!r}.")
    last = keys[-1] if len(keys) else pa.scalar("")
    if str(last).casefold() in ("total", "grand total", "sum") and pc.index(ids, last).as_py() < 0:
        draft.notes.append(f"{table.name}: the last row, {last.as_py()!r}, is no node.")
        table, keys = table.head(len(table) - 1), keys[:-1]
    return table, column, keys


def _count_rows(kind: str, source: NodeTable, keys: pa.Array, draft: ImportDraft) -> None:
    used, matched = int((source.rows >= 0).sum()), int((source.nodes >= 0).sum())
    strangers = keys.filter(source.nodes < 0).drop_null()
    draft.counts |= {
        f"{kind}_rows_read": len(keys),
        f"{kind}_rows_used": used,
        f"{kind}_rows_repeated": matched - used,
        f"{kind}_rows_with_blank_id": keys.null_count,
        f"{kind}_rows_matching_no_node": len(strangers),
    }
    if kind == "node":
        draft.counts["nodes_without_attributes"] = len(source.rows) - used
        if matched > used:
            draft.notes.append(f"{source.table.name}: of a repeated id, the first row is used.")
    if len(strangers) and not draft.partial:
        draft.notes.append(
            f"{source.table.name}: no node matches {wording.count(len(strangers), 'row')}, such as "
            f"{listed(strangers[:3].to_pylist())}."
        )


def _add_features(
    title: str, features: np.ndarray | sp.csr_array, rows: np.ndarray, fields: dict[str, Any]
) -> None:
    """Put a file's attribute matrix beside the columns. Nodes from other tables come after it."""
    dense, sparse = split_matrix(title, features)
    if sparse is not None:
        sparse.resize((len(rows), sparse.shape[1]))
        fields["sparse_attributes"] = sparse
    else:
        columns = fields["attributes"]
        dense = dense.reindex(range(len(rows))).drop(columns=columns.columns, errors="ignore")
        fields["attributes"] = pd.concat([dense, columns], axis=1) if columns.size else dense
