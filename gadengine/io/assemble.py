"""Rows, nodes and labels put together as one Graph."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gadengine import wording
from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, UNASSIGNED, UNKNOWN, Graph, changed
from gadengine.io.attributes import split_columns, split_matrix
from gadengine.io.draft import ImportDraft, listed, unused
from gadengine.io.identifiers import Holding, as_identifiers, linking_columns
from gadengine.io.ids import as_ids, places
from gadengine.io.labels import find_label, find_split, read_labels, read_split
from gadengine.io.limits import check_claim
from gadengine.io.matching import NodeTable, Spellings, match, table_keys
from gadengine.io.nodes import describe_nodes
from gadengine.io.rows import Rows
from gadengine.io.table import Dataset, Table, as_text, to_series
from gadengine.machine.scratch import on_disk, release
from gadengine.options import flag


def assemble(
    dataset: Dataset, rows: Rows, nodes: Table | None, labels: Table | None, draft: ImportDraft
) -> Graph:
    title, own = dataset.edges.name, dataset.nodes
    ids, position, aliases = _all_ids(dataset, rows.ids, nodes, draft)
    check_claim(title, len(ids), "nodes")
    check_claim(title, len(dataset.edges), "rows")
    events, spellings = rows.fields["events"], [ids, *aliases]
    events = events.copy(deep=False)
    for end in ("source", "target"):
        events[end] = pd.Series(on_disk(position[events[end].to_numpy()]), copy=False)
    release()
    fields: dict[str, Any] = rows.fields | {"events": events, "title": title}
    split, seed = _ready_split(dataset, ids, draft), draft.options.split_seed or 0
    graph = Graph(pd.Index(to_series(ids)), **fields, split=split, split_seed=seed)
    if rows.describes_nodes:
        roles = {"node_id": draft.roles["source"], "label": draft.roles["row_label"] or None}
        own = replace(dataset.edges, roles=roles)
    holdings = [h._replace(nodes=np.append(position, -1)[h.nodes]) for h in rows.holdings]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(getattr, graph, "event_adjacency")
        tables = [match(t, "node_id", spellings, draft) for t in (own, nodes) if t is not None]
    graph = _with_identifiers(graph, tables, holdings, draft)
    graph = _described(graph, spellings, tables, labels, draft)

    table, sparse = split_columns(title, graph.attributes)
    if dataset.features is not None:  # nodes from other tables come after its rows
        dense, counts = split_matrix(title, dataset.features)
        if counts is not None:
            counts.resize((len(graph), counts.shape[1]))
            table, sparse = graph.attributes, counts
        else:
            dense = dense.reindex(range(len(graph))).drop(columns=table.columns, errors="ignore")
            table = pd.concat([dense, table], axis=1) if table.size else dense
    pairs = graph.event_adjacency.nnz // 2
    draft.counts |= {"edges_of_rows": pairs, "repeats_merged": len(graph.edges) - pairs}
    if dataset.planted and graph.labels is not None:
        draft.counts["planted_nodes"] = int(np.sum(graph.labels == ANOMALOUS))
    return changed(graph, attributes=table, sparse_attributes=sparse)


def annotate(graph: Graph, nodes: Table | None, labels: Table | None, draft: ImportDraft) -> Graph:
    """A Graph with what these tables say in place of what it had. It gains no nodes."""
    ids = pa.array(graph.ids.astype(str).to_numpy(object), pa.string())
    if labels is not None:
        graph = changed(graph, split=None, anomaly_types=None, planted_rings=None)
    tables = [] if nodes is None else [match(nodes, "node_id", [ids], draft)]
    return _described(_with_identifiers(graph, tables, [], draft), [ids], tables, labels, draft)


def _with_identifiers(
    graph: Graph, tables: list[NodeTable], holdings: list[Holding], draft: ImportDraft
) -> Graph:
    for source in tables:
        for column in linking_columns(source.table, source.free, source.id_column, draft):
            values = as_text(source.table[source.take(column)])
            holdings.append(Holding(column, source.nodes, values))
    found, wanted = {h.column.casefold() for h in holdings}, draft.options.link_by or ()
    if len(found) < len(set(map(str.casefold, wanted))):
        raise InputError(f"--link-by names {listed(wanted)}, and not all are columns.")
    identifiers = as_identifiers(holdings, len(graph), draft)
    return graph if identifiers is None else changed(graph, identifiers=identifiers)


def _described(
    graph: Graph, ids: Spellings, tables: list[NodeTable], labels: Table | None, draft: ImportDraft
) -> Graph:
    # A label table is about rows if it has their id column, under a name that no node's has.
    row_id = "" if draft.options.label_id else draft.roles.get("row_id", "")
    if labels is not None and row_id.casefold() not in ("", "id") and (own := labels.find(row_id)):
        graph, labels = _with_row_labels(graph, labels, own, draft), None
    label_table = None if labels is None else match(labels, "label_id", ids, draft)
    return describe_nodes(graph, tables, label_table, draft)


def _with_row_labels(graph: Graph, table: Table, column: str, draft: ImportDraft) -> Graph:
    if "id" not in graph.events:
        raise table.error(
            f"{column!r} starts afresh in each file of rows. Give the rows unique ids."
        )
    keys = as_ids(table[column])
    found = places(pa.array(graph.events["id"]).cast(pa.string()), keys).fill_null(-1).to_numpy()
    if (found < 0).all() and not draft.partial:
        raise table.error(f"no row has its {column!r}. Write ids alike in both files.")
    free = [other for other in table.columns if other != column]
    if split := find_split(table, free, True):
        free.remove(split)
        graph = changed(graph, event_split=read_split(table, split, found))
    label = table.chosen("label", draft.options.label) or find_label(table, free, True)
    given = pd.Series(read_labels(table, label, draft, of_rows=True))
    labels = given.groupby(to_series(keys), dropna=False).transform("max")  # anomalous wins
    matches = np.sum(found >= 0)
    draft.note(table, f"{matches:,} rows have their {column!r} among its {len(table):,}.")
    draft.notes += unused(table.name, set(free) - {label})
    return changed(graph, event_labels=np.append(labels, np.int8(UNKNOWN))[found])


def _all_ids(
    dataset: Dataset, used: pa.Array, nodes: Table | None, draft: ImportDraft
) -> tuple[pa.Array, np.ndarray, list[pa.Array]]:
    """All ids in their final order, the position of each that the rows use, and other names.

    A file's own nodes keep their order. The others are sorted, shorter ids first so that numbers
    count upwards, which makes the order independent of the order of the rows.
    """
    declared, aliases = pa.array([], pa.string()), []
    if (own := dataset.nodes) is not None:
        declared = pc.unique(as_ids(own[own.roles["node_id"]]).drop_null())
        alternatives = ("name", "label", own.roles.get("index"))
        names = [as_ids(own[column]) for column in alternatives if column in own.columns]
        aliases = [name for name in names if len(name.unique()) == len(name) == len(declared)]
    others = used.filter(places(used, declared).is_null()) if len(declared) else used
    if nodes is not None:
        known = pa.concat_arrays([declared, others])
        _, keys = table_keys(nodes, "node_id", known, draft)
        new = keys.filter(places(keys, known).is_null())
        if len(new) < len(keys):
            others = pa.concat_arrays([others, new.drop_null().unique()])
    keys = pa.table({"length": pc.binary_length(others), "id": others})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")]).to_numpy()
    ids = pa.concat_arrays([declared, others.take(order)])
    if len(declared):
        return ids, places(used, ids).to_numpy(), aliases
    # With nothing declared, the used ids lead ``others``, which saves looking them up.
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order), dtype=np.int32)
    return ids, position, aliases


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
        hint = f"{flag('split_seed')} picks one, from 0 to {splits - 1}."
        draft.notes.append(f"{name} holds {splits} splits, and number {chosen} is used. {hint}")
    return np.pad(dataset.splits[:, chosen], (0, len(ids) - size), constant_values=UNASSIGNED)
