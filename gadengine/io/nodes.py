"""What node and label tables say of the nodes: labels, split, names and attributes."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gadengine import wording
from gadengine.errors import InputError
from gadengine.graph import (
    ANOMALOUS,
    NORMAL,
    TEST,
    TRAIN,
    UNASSIGNED,
    UNKNOWN,
    VALIDATION,
    Graph,
    changed,
)
from gadengine.graph.events import highest_by_node, labels_through
from gadengine.graph.splits import labels_and_split, part_sizes
from gadengine.io import words
from gadengine.io.attributes import as_category, gives_label_away, read_attribute, why_useless
from gadengine.io.draft import ImportDraft, listed, unused
from gadengine.io.labels import find_split, label_columns, meaning, read_labels, read_split
from gadengine.io.matching import NodeTable
from gadengine.io.node_roles import find_label, find_name
from gadengine.io.table import to_series, without_gaps

_REVEALS = "it gives the label away"


def _labelled(
    graph: Graph, tables: list[NodeTable], label_table: NodeTable | None, draft: ImportDraft
) -> tuple[Graph, NodeTable | None]:
    """With the labels and split of its nodes and rows; and the table that holds the label."""
    holder, own, split = _labels_and_split(tables, label_table, graph.split, draft)
    labels = own = (
        (graph.labels if graph.event_labels is None else graph.own_labels) if own is None else own
    )
    if graph.event_labels is not None:
        labels = labels_through(
            graph.events, graph.event_labels, np.full(len(graph), UNKNOWN) if own is None else own
        )
    if graph.event_split is not None:
        by_rows = highest_by_node(graph.events, graph.event_split, len(graph))
        split = by_rows if split is None else np.maximum(split, by_rows)
        draft.notes.append("A node on a test row is a test node, and likewise for validation.")
    if labels is None:
        if draft.options.anomalous is not None:
            raise InputError(
                "--anomalous needs labels: add --labels, or set --label or --row-label."
            )
        return graph, None
    if split is not None:
        draft.notes.append(_split_note(split[labels != UNKNOWN]))
    own = None if graph.event_labels is None else own
    return changed(graph, labels=labels, own_labels=own, split=split), holder


def describe_nodes(
    graph: Graph,
    ids: pa.Array,
    tables: list[NodeTable],
    label_table: NodeTable | None,
    draft: ImportDraft,
) -> Graph:
    """The graph with what the tables say. Of two node tables, the later one has the last word."""
    graph, holder = _labelled(graph, tables, label_table, draft)
    # The split comes first: held-out labels must not steer which columns the detectors see.
    labels, split = labels_and_split(graph)
    anomalous, normal = ((labels == label) & (split != TEST) for label in (ANOMALOUS, NORMAL))
    if anomalous.any() and not normal.any():
        normal = (labels == UNKNOWN) & (split != TEST)
    fields = {} if holder is None else _ground_truth([*tables, holder], anomalous, normal, draft)
    if (names := _names(ids, tables, draft)) is not None:
        fields["names"] = names
    if not (attributes := _attributes(tables, anomalous, normal, draft)).empty:
        fields["attributes"] = attributes
    if _REVEALS in draft.left_out.values():
        fields["split"] = split  # labels that removed a column may measure no detector
    if label_table is not None:
        draft.notes += unused(label_table.table.name, label_table.free)
    return changed(graph, **fields)


def _labels_and_split(
    tables: list[NodeTable],
    label_table: NodeTable | None,
    split: np.ndarray | None,
    draft: ImportDraft,
) -> tuple[NodeTable | None, np.ndarray | None, np.ndarray | None]:
    holders = [label_table] if label_table else tables[::-1]
    for source in filter(None, [*tables, label_table]):
        if column := source.take(find_split(source.table, source.free, source is label_table)):
            split = np.append(read_split(source.table, column), np.int8(UNASSIGNED))[source.rows]
    wanted = draft.options.label
    if wanted and not holders:
        raise InputError("--label needs --nodes or --labels. For a label on rows, set --row-label.")
    for holder in holders:
        table = holder.table
        if wanted and holder is not holders[-1] and not table.find(wanted):
            continue
        chosen = table.chosen("label", wanted)
        if chosen is None:
            chosen = find_label(table, holder.free, holder is label_table)
        draft.roles["label"] = holder.take(chosen)
        if chosen or holder is label_table:
            return holder, _labels_by_node(holder, chosen, draft), split
    return None, None, split


def _split_note(split: np.ndarray) -> str:
    note = f"The given split has {part_sizes(split)}."
    if TRAIN in split and VALIDATION not in split:
        note += " A run that learns will set some training nodes aside for validation."
    return note


def _labels_by_node(holder: NodeTable, column: str, draft: ImportDraft) -> np.ndarray:
    table, matched = holder.table, holder.nodes >= 0
    given = read_labels(table, column, draft) if column else np.full(len(table), ANOMALOUS, np.int8)
    labels = np.full(len(holder.rows), UNKNOWN, np.int8)
    np.maximum.at(labels, holder.nodes[matched], given[matched])
    overruled = holder.nodes[matched & (given == NORMAL) & (labels[holder.nodes] == ANOMALOUS)]
    if len(overruled):
        draft.note(
            table,
            f"of both labels on {wording.count(len(set(overruled)), 'node')}, anomalous wins.",
        )
    if not draft.partial and ((labels != ANOMALOUS).all() or (labels == ANOMALOUS).all()):
        which = "every" if labels[0] == ANOMALOUS else "no"
        raise InputError(
            f"{table.name} marks {which} node of the graph as anomalous, and labels need two "
            "classes. Check --label and --anomalous, or go without labels: give no label file, "
            "and --label '' for a node table."
        )
    if NORMAL not in labels:
        draft.notes.append(
            f"{table.name} lists anomalies only. The other nodes are unknown, not normal."
        )
    return labels


def _ground_truth(
    tables: list[NodeTable], anomalous: np.ndarray, normal: np.ndarray, draft: ImportDraft
) -> dict[str, Any]:
    """Anomaly types and rings: columns so named that are set on anomalous nodes alone."""
    fields: dict[str, Any] = {}
    for source in tables:
        for column in list(source.free):
            is_ring = words.names_only(column, words.RING, words.TRUTH_QUALIFIERS)
            if not is_ring and not words.names_only(
                column, words.ANOMALY_TYPE, words.TRUTH_QUALIFIERS
            ):
                continue
            values = as_category(without_gaps(source.text(column)))
            unset = [
                v for v in values.cat.categories if v == "-1" or meaning(words.keyword(v)) == NORMAL
            ]
            values = values.cat.remove_categories(unset)
            is_set = values.notna().to_numpy()
            if is_set[normal].any() or not (
                is_set[anomalous].any() or "label" in source.table.roles
            ):
                continue
            source.take(column)
            if is_ring:
                fields["planted_rings"] = _ring_numbers(values)
            else:
                fields["anomaly_types"] = values.array
            draft.notes.append(
                f"{source.table.name}: {column!r} gives each anomaly's "
                f"{'ring' if is_ring else 'type'}, for evaluation alone."
            )
    return fields


def _ring_numbers(rings: pd.Series) -> np.ndarray:
    names = list(rings.cat.categories)
    is_numbered = all(name.isdecimal() and len(name) < 10 for name in names)
    numbers = map(int, names) if is_numbered else range(1, len(names) + 1)
    return np.array([*numbers, 0], np.int32)[rings.cat.codes]


def _names(ids: pa.Array, tables: list[NodeTable], draft: ImportDraft) -> pd.Index | None:
    wanted = draft.options.name
    for source in tables[::-1]:
        if wanted and source is not tables[0] and not source.table.find(wanted):
            continue
        column = source.table.chosen("name", wanted)
        if column is None:
            column = find_name(source.table, source.free)
        draft.roles["name"] = source.take(column)
        if column:
            draft.notes.append(f"{source.table.name}: {column!r} is the display name.")
            return pd.Index(to_series(pc.coalesce(source.text(column), ids)))
    return None


def _attributes(
    tables: list[NodeTable], anomalous: np.ndarray, normal: np.ndarray, draft: ImportDraft
) -> pd.DataFrame:
    wanted = draft.options.attributes
    for column in wanted or ():
        if not any(source.table.find(column) in source.free for source in tables):
            free = listed((name for source in tables for name in source.free), 20) or "none"
            raise InputError(
                f"--attributes names {column!r}, which is in no node table or has another role, "
                f"such as the label. The columns to choose from are {free}."
            )
    attributes = {}
    for source in tables:
        table = source.table
        chosen = [table.find(column) for column in wanted or ()]
        other_labels = label_columns(table, source.free)
        for column in source.free:
            reason = None
            if wanted is not None and column not in chosen:
                reason = "it was not chosen"
            elif wanted is None and (
                column in other_labels or words.mentions(column, words.FRAUD | words.RING)
            ):
                reason = "its name suggests that it gives the label away"
            else:
                by_row = read_attribute(table, column, draft)
                attributes[column] = values = source.by_node(by_row)
                if wanted is None:
                    reason = why_useless(column, by_row)
                    if not reason and gives_label_away(values, anomalous, normal):
                        reason = _REVEALS
            if reason:
                attributes.pop(column, None)
                draft.left_out[column] = reason
    for reason in dict.fromkeys(draft.left_out.values()):
        columns = [column for column, why in draft.left_out.items() if why == reason]
        draft.notes.append(f"Not used as an attribute, as {reason}: {listed(columns)}.")
    if tables:
        draft.roles["attributes"] = tuple(attributes)
    return pd.DataFrame(attributes, copy=False)
