"""Node and label tables, matched to the graph's ids."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gadengine import wording
from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION
from gadengine.graph.splits import draw_split, part_sizes
from gadengine.io import words
from gadengine.io.attributes import as_category, gives_label_away, read_attribute, why_useless
from gadengine.io.labels import meaning, read_labels, read_split
from gadengine.io.node_roles import find_label, find_name, find_split, label_columns
from gadengine.io.options import ImportDraft, listed
from gadengine.io.table import Table, as_text, to_series, without_gaps

_REVEALS = "it gives the label away"


@dataclass
class NodeTable:
    """A table whose rows are matched to nodes. A column leaves ``free`` when it gets a role."""

    table: Table
    nodes: np.ndarray
    """The node of each row, or -1."""
    rows: np.ndarray
    """The first row of each node, or -1."""
    free: list[str]

    @classmethod
    def match(cls, table: Table, id_column: str, keys: pa.Array, ids: pa.Array) -> NodeTable:
        nodes = pc.index_in(keys, ids).fill_null(-1).to_numpy()
        matched = np.flatnonzero(nodes >= 0)
        rows = np.full(len(ids), len(table))
        np.minimum.at(rows, nodes[matched], matched)
        rows[rows == len(table)] = -1
        taken = (id_column, table.roles.get("index"))
        return cls(table, nodes, rows, [column for column in table.columns if column not in taken])

    def take(self, column: str) -> str:
        if column in self.free:
            self.free.remove(column)
        return column

    def by_node(self, values: pd.Series) -> pd.Series:
        if values.dtype == bool and (self.rows < 0).any():
            values = values.astype("boolean")
        return pd.Series(values.array.take(self.rows, allow_fill=True))

    def text(self, column: str) -> pa.Array:
        return as_text(self.table[column]).take(pa.array(self.rows, mask=self.rows < 0))


def describe_nodes(
    ids: pa.Array,
    tables: list[NodeTable],
    label_table: NodeTable | None,
    draft: ImportDraft,
    ready_split: np.ndarray | None = None,
) -> dict[str, Any]:
    """The per-node fields of a Graph. Of two node tables, the later one has the last word."""
    holder, labels, split = _labels_and_split(tables, label_table, ready_split, draft)
    fields: dict[str, Any] = {"labels": labels, "split": split}
    anomalous = normal = np.zeros(len(ids), bool)
    if labels is not None and holder is not None:
        # The split comes first: held-out labels must not steer which columns the detectors see.
        if split is None:
            split = draw_split(pd.Index(to_series(ids)), labels, draft.options.split_seed or 0)
        usable = split != TEST
        anomalous, normal = (labels == ANOMALOUS) & usable, (labels == NORMAL) & usable
        if not normal.any():
            normal = (labels == UNKNOWN) & usable
        fields |= _ground_truth([*tables, holder], anomalous, normal, draft)
    fields["names"] = _names(ids, tables, draft)
    fields["attributes"] = _attributes(tables, anomalous, normal, draft)
    if _REVEALS in draft.left_out.values():
        fields["split"] = split  # labels that removed a column may measure no detector
    return fields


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
        raise InputError("--label needs a table to be in: add --nodes or --labels.")
    for holder in holders:
        table = holder.table
        if wanted and holder is not holders[-1] and not table.find(wanted):
            continue
        chosen = table.chosen("label", wanted)
        if chosen is None:
            chosen = find_label(table, holder.free, holder is label_table)
        draft.roles["label"] = holder.take(chosen)
        if chosen or holder is label_table:
            labels = _labels_by_node(holder, chosen, draft)
            if split is not None:
                draft.notes.append(_split_note(split[labels != UNKNOWN]))
            return holder, labels, split
    if draft.options.anomalous is not None:
        raise InputError("--anomalous needs labels: add --labels, or name the column with --label.")
    return None, None, None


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
        draft.notes.append(
            f"{table.name} gives both labels to {wording.count(len(set(overruled)), 'node')}; "
            "anomalous wins."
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
