"""Node and label tables, matched to the graph's ids."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gadengine import wording
from gadengine.io import words
from gadengine.io.draft import ImportDraft, listed
from gadengine.io.ends import names_bank
from gadengine.io.ids import as_ids, id_cells, match_keys, places
from gadengine.io.table import Table, as_text
from gadengine.io.words import mentions
from gadengine.options import flag

Spellings = list[pa.Array]
"""The nodes' ids, then any other names that tell them all apart."""


@dataclass
class NodeTable:
    """A table whose rows are matched to nodes. A column leaves ``free`` when it gets a role."""

    table: Table
    nodes: np.ndarray
    """The node of each row, or -1."""
    rows: np.ndarray
    """The first row of each node, or -1."""
    free: list[str]
    id_column: str

    def take(self, column: str) -> str:
        if column in self.free:
            self.free.remove(column)
        return column

    def by_node(self, values: pd.Series) -> pd.Series:
        if values.dtype == bool and (self.rows < 0).any():
            values = values.astype("boolean")
        taken = values.array.take(self.rows, allow_fill=bool((self.rows < 0).any()))
        return pd.Series(taken, copy=False)

    def text(self, column: str) -> pa.Array:
        return as_text(self.table[column]).take(pa.array(self.rows, mask=self.rows < 0))


def match(table: Table, option: str, spellings: Spellings, draft: ImportDraft) -> NodeTable:
    """By id or, if that matches no row, by another name that the graph's file gives its nodes."""
    ids = spellings[0]
    for known in spellings:
        columns, keys = table_keys(table, option, known, draft)
        if (found := places(keys, known)).null_count < len(found):
            break
    if found.null_count == len(found) and not draft.partial:
        raise table.error(
            f"no id in column {listed(columns)} is a node of the graph. It has "
            f"{listed(keys.drop_null()[:3].to_pylist()) or 'none'} where the graph has "
            f"{listed(ids[:3].to_pylist())}. Write ids alike in both files, or choose the column "
            f"with {flag(option)}."
        )
    nodes = found.fill_null(-1).to_numpy()
    matched = np.flatnonzero(nodes >= 0)
    rows = np.full(len(ids), -1)
    rows[nodes[matched[::-1]]] = matched[::-1]
    free = [c for c in table.columns if c not in (*columns, table.roles.get("index"))]
    source = NodeTable(table, nodes, rows, free, columns[-1])
    if option not in table.roles:
        draft.roles[option] = columns if columns[1:] else columns[0]
        draft.notes += [*table.notes, f"{table.name}: the id is {listed(columns)}."]
        _count_rows(source, option.removesuffix("_id"), keys, draft)
    return source


def _count_rows(source: NodeTable, kind: str, keys: pa.Array, draft: ImportDraft) -> None:
    table, strangers = source.table, keys.filter(source.nodes < 0).drop_null()
    draft.counts |= {
        f"{kind}_rows_read": len(keys),
        f"{kind}_rows_used": (used := int(np.sum(source.rows >= 0))),
        f"{kind}_rows_repeated": (repeated := int(np.sum(source.nodes >= 0)) - used),
        f"{kind}_rows_with_blank_id": keys.null_count,
        f"{kind}_rows_matching_no_node": len(strangers),
    }
    if kind == "node":
        draft.counts["nodes_without_attributes"] = len(source.rows) - used
    if repeated and kind == "node":
        draft.note(table, "of a repeated id, the first row gives the attributes.")
    if len(strangers) and not draft.partial:
        rows = wording.count(len(strangers), "row")
        draft.note(table, f"no node matches {rows}, such as {listed(strangers[:3].to_pylist())}.")


def table_keys(
    table: Table, option: str, ids: pa.Array, draft: ImportDraft
) -> tuple[tuple[str, ...], pa.Array]:
    wanted = None if option in table.roles else getattr(draft.options, option) or None
    if option == "label_id" and not wanted and (shared := draft.options.node_id) in table.columns:
        wanted = shared
    columns = table.spanned(option, wanted) or _find_id(table, ids, draft)
    return columns, as_ids(id_cells(table, columns))


def _find_id(table: Table, ids: pa.Array, draft: ImportDraft) -> tuple[str, ...]:
    """Of the columns that hold many of the graph's ids, the one best named for it."""
    columns = [c for c in table.columns if table.kinds[c] in ("whole", "text")] or table.columns
    if len(columns) == 1:
        return (columns[0],)
    banks = [column for column in columns if names_bank(column)]
    if banks and isinstance(draft.roles.get("source"), tuple):
        own = pc.replace_substring_regex(ids, "^.*/", "")
        rest = replace(table, cells=table.cells.drop_columns(banks))
        spans = [(bank, *_find_id(rest, own, draft)) for bank in banks]
        return max(spans, key=lambda span: -places(as_ids(id_cells(table, span)), ids).null_count)
    distinct = {column: match_keys(as_ids(table.sample(column))).unique() for column in columns}
    everything = pa.concat_arrays(list(distinct.values()))
    known = (keys := match_keys(ids)).filter(pc.is_in(keys, everything))
    matches = {c: pc.sum(pc.is_in(distinct[c], known)).as_py() or 0 for c in columns}
    ends = {str(draft.roles.get(end, "")).casefold() for end in ("source", "target")}
    most = max(matches.values())

    def rank(column: str) -> tuple[bool, ...]:
        return (
            matches[column] >= most / 2,
            table.has_header and column.casefold() in ends,
            column == table.roles.get("key"),
            mentions(column, words.ACTOR) and not mentions(column, words.PROPERTY),
            mentions(column, words.IDENTIFIER),
        )

    # A column of counts can match numeric ids by chance, but it repeats itself.
    return (max(columns, key=lambda c: (rank(c), len(distinct[c]) if most else 0)),)
