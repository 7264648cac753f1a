"""What node and label tables say of the nodes: labels, split, names and attributes."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from gadengine import wording
from gadengine.errors import InputError
from gadengine.graph import Graph, changed
from gadengine.graph.events import highest_by_node, labels_through
from gadengine.graph.labels import ANOMALOUS, NORMAL, TEST, TRAIN, UNKNOWN, VALIDATION
from gadengine.graph.splits import labels_and_split, part_sizes
from gadengine.io import words
from gadengine.io.attributes import as_category, gives_label_away, read_attribute, why_useless
from gadengine.io.draft import ImportDraft, listed, unused
from gadengine.io.labels import (
    find_label,
    find_split,
    label_columns,
    may_mean_normal,
    read_labels,
    read_split,
)
from gadengine.io.matching import NodeTable
from gadengine.io.table import Table, to_series, without_gaps
from gadengine.machine.scratch import frame_on_disk

_TELLING = words.FRAUD | words.RING
_REVEALS = "it gives the label away"

_ALLOW_LIST = re.compile(r"allow|white.?list|trusted|known.?good", re.IGNORECASE)


def describe_nodes(
    graph: Graph, tables: list[NodeTable], label_table: NodeTable | None, draft: ImportDraft
) -> Graph:
    """The graph with what the tables say. Of two node tables, the later one has the last word."""
    graph, holder = _labelled(graph, tables, label_table, draft)
    # The split comes first: held-out labels must not steer which columns the detectors see.
    labels, split = labels_and_split(graph)
    anomalous, normal = ((labels == label) & (split != TEST) for label in (ANOMALOUS, NORMAL))
    if anomalous.any() and not normal.any():
        normal = (labels == UNKNOWN) & (split != TEST)
    fields = {} if holder is None else _ground_truth([*tables, holder], anomalous, normal, draft)
    source, column = _claim(tables, "name", _find_name, draft)
    if source and column:
        draft.note(source.table, f"{column!r} is the display name.")
        names = pd.Index(to_series(source.text(column)))
        fields["names"] = names.where(names.notna(), graph.ids.astype(str))
    if not (attributes := _attributes(tables, anomalous, normal, draft)).empty:
        fields["attributes"] = attributes
    if _REVEALS in draft.left_out.values():
        fields["split"] = split  # labels that removed a column may measure no detector
    if label_table is not None:
        draft.notes += unused(label_table.table.name, label_table.free)
    return changed(graph, **fields)


def _claim(
    tables: list[NodeTable], role: str, find: Callable[[Table, list[str]], str], draft: ImportDraft
) -> tuple[NodeTable | None, str]:
    """The last table with a column for the role, and that column."""
    wanted = getattr(draft.options, role)
    for source in reversed(tables):
        if wanted and source is not tables[0] and not source.table.find(wanted):
            continue
        column = source.table.chosen(role, wanted)
        column = source.take(find(source.table, source.free) if column is None else column)
        draft.roles[role] = column
        if column:
            return source, column
    return None, ""


def _find_name(table: Table, columns: list[str]) -> str:
    """A column called a name or, as in Gephi, a label, whose values mostly differ."""
    for column in columns:
        if words.names_only(column, words.NAME, words.ACTOR | {"display", "full", "screen"}):
            cells = without_gaps(table.sample(column)).drop_null()
            if table.kinds[column] == "text" and len(pc.unique(cells)) > len(cells) / 2:
                return column
    return ""


def _labelled(
    graph: Graph, tables: list[NodeTable], label_table: NodeTable | None, draft: ImportDraft
) -> tuple[Graph, NodeTable | None]:
    """With the labels and split of its nodes and rows; and the table that holds the label."""
    split, own = graph.split, graph.labels if graph.event_labels is None else graph.own_labels
    for source in filter(None, [*tables, label_table]):
        if column := source.take(find_split(source.table, source.free, source is label_table)):
            split = read_split(source.table, column, source.rows)
    holders = [label_table] if label_table else tables
    if draft.options.label and not holders:
        raise InputError("--label needs --nodes or --labels. For a label on rows, set --row-label.")
    find = partial(find_label, is_label_table=label_table is not None)
    holder, column = _claim(holders, "label", find, draft)
    if holder := holder or label_table:
        own = _labels_by_node(holder, column, draft)
    if graph.event_labels is None:
        labels, own = own, None
    else:
        given = np.full(len(graph), UNKNOWN) if own is None else own
        labels = labels_through(graph.events, graph.event_labels, given)
    if graph.event_split is not None:
        by_rows = highest_by_node(graph.events, graph.event_split, len(graph))
        split = by_rows if split is None else np.maximum(split, by_rows)
    if labels is None and draft.options.anomalous is not None:
        raise InputError("--anomalous needs labels: add --labels, or set --label or --row-label.")
    if labels is None:
        return graph, None
    if graph.event_split is not None and graph.event_labels is not None:
        rows = graph.event_split[graph.event_labels != UNKNOWN]
        draft.notes.append(f"The given split has {part_sizes(rows, 'rows')}.")
    elif split is not None:
        note = f"The given split has {part_sizes(parts := split[labels != UNKNOWN])}."
        if TRAIN in parts and VALIDATION not in parts:
            note += " A run that learns will set some training nodes aside for validation."
        draft.notes.append(note)
    return changed(graph, labels=labels, own_labels=own, split=split), holder


def _labels_by_node(holder: NodeTable, column: str, draft: ImportDraft) -> np.ndarray:
    table, matched = holder.table, holder.nodes >= 0
    given = read_labels(table, column, draft)
    is_allow_list = draft.options.allow_list
    if is_allow_list is None:
        is_allow_list = not column and bool(_ALLOW_LIST.search(table.name))
    if is_allow_list and not column:
        given = np.full_like(given, NORMAL)
    labels = np.full(len(holder.rows), UNKNOWN, np.int8)
    np.maximum.at(labels, holder.nodes[matched], given[matched])
    overruled = holder.nodes[matched & (given == NORMAL) & (labels[holder.nodes] == ANOMALOUS)]
    if len(overruled):
        nodes = wording.count(len(set(overruled)), "node")
        draft.note(table, f"of both labels on {nodes}, anomalous wins.")
    if not draft.partial and np.ptp(labels) == 0:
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
    elif ANOMALOUS not in labels:
        draft.notes.append(f"{table.name} lists normal nodes only. The other nodes are unknown.")
    return labels


def _ground_truth(
    tables: list[NodeTable], anomalous: np.ndarray, normal: np.ndarray, draft: ImportDraft
) -> dict[str, Any]:
    """Anomaly types and rings: columns so named that are set on anomalous nodes alone."""
    fields: dict[str, Any] = {}
    for source in tables:
        for column in list(source.free):
            if not words.names_only(column, words.TRUTH, words.TRUTH_QUALIFIERS):
                continue
            values = as_category(without_gaps(source.text(column)))
            unset = [v for v in values.cat.categories if may_mean_normal(words.keyword(v))]
            values = values.cat.remove_categories(unset)
            is_set, is_declared = values.notna().to_numpy(), "label" in source.table.roles
            if is_set[normal].any() or not (is_set[anomalous].any() or is_declared):
                continue
            if words.mentions(source.take(column), words.RING):
                kind, fields["planted_rings"] = "ring", _ring_numbers(values)
            else:
                kind, fields["anomaly_types"] = "type", values.array
            draft.note(
                source.table, f"{column!r} gives each anomaly's {kind}, for evaluation alone."
            )
    return fields


def _ring_numbers(rings: pd.Series) -> np.ndarray:
    names = list(rings.cat.categories)
    is_numbered = all(name.isdecimal() and len(name) < 10 for name in names)
    numbers = map(int, names) if is_numbered else range(1, len(names) + 1)
    return np.array([*numbers, 0], np.int32)[rings.cat.codes]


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
    attributes = frame_on_disk(
        column for source in tables for column in _usable(source, anomalous, normal, draft)
    )
    attributes = attributes.drop(columns=[*draft.left_out], errors="ignore")
    for reason in dict.fromkeys(draft.left_out.values()):
        columns = [column for column, why in draft.left_out.items() if why == reason]
        draft.notes.append(f"Not used as an attribute, as {reason}: {listed(columns)}.")
    if tables:
        draft.roles["attributes"] = tuple(attributes)
    return attributes


def _usable(
    source: NodeTable, anomalous: np.ndarray, normal: np.ndarray, draft: ImportDraft
) -> Iterator[tuple[str, pd.Series]]:
    """Each column that is an attribute, by node. The draft gets the reasons for the others."""
    table, wanted = source.table, draft.options.attributes
    chosen, labels = (
        [table.find(column) for column in wanted or ()],
        label_columns(table, source.free),
    )
    for column in source.free:
        reason = None
        if wanted is not None and column not in chosen:
            reason = "it was not chosen"
        elif wanted is None and (column in labels or words.mentions(column, _TELLING)):
            reason = "its name suggests that it gives the label away"
        else:
            values = source.by_node(by_row := read_attribute(table, column, draft))
            if wanted is None:
                reason = why_useless(column, by_row)
                if not reason and gives_label_away(values, anomalous, normal):
                    reason = _REVEALS
        if reason:
            draft.left_out[column] = reason
        else:
            yield column, values
