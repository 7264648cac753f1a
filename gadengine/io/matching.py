"""Node and label tables, matched to the graph's ids."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from gadengine import wording
from gadengine.errors import InputError
from gadengine.io.draft import ImportDraft, listed
from gadengine.io.ids import as_ids, id_cells, places
from gadengine.io.node_roles import find_id
from gadengine.io.table import Table, as_text
from gadengine.options import flag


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


def match(
    table: Table, option: str, ids: pa.Array, aliases: list[pa.Array], draft: ImportDraft
) -> NodeTable:
    """By id or, if that matches no row, by another name that the graph's file gives its nodes."""
    for known in (ids, *aliases):
        columns, keys = table_keys(table, option, known, draft)
        if (found := places(keys, known)).null_count < len(found):
            break
    else:
        if not draft.partial:
            raise _no_match(table, option, columns, keys, ids)
    nodes = found.fill_null(-1).to_numpy()
    matched = np.flatnonzero(nodes >= 0)
    rows = np.full(len(ids), -1)
    rows[nodes[matched[::-1]]] = matched[::-1]
    if option not in table.roles:
        _count_rows(table, option, columns, keys, nodes, int(np.sum(rows >= 0)), draft)
    free = [c for c in table.columns if c not in (*columns, table.roles.get("index"))]
    return NodeTable(table, nodes, rows, free, columns[-1])


def table_keys(
    table: Table, option: str, ids: pa.Array, draft: ImportDraft
) -> tuple[tuple[str, ...], pa.Array]:
    wanted = None if option in table.roles else getattr(draft.options, option) or None
    if option == "label_id" and not wanted and (shared := draft.options.node_id) in table.columns:
        wanted = shared
    columns = table.spanned(option, wanted) or find_id(table, ids, draft)
    return columns, as_ids(id_cells(table, columns))


def _no_match(
    table: Table, option: str, columns: tuple[str, ...], keys: pa.Array, ids: pa.Array
) -> InputError:
    return table.error(
        f"no id in column {listed(columns)} is a node of the graph. It has "
        f"{listed(keys.drop_null()[:3].to_pylist()) or 'none'} where the graph has "
        f"{listed(ids[:3].to_pylist())}. Write ids alike in both files, or choose the column "
        f"with {flag(option)}."
    )


def _count_rows(
    table: Table,
    option: str,
    columns: tuple[str, ...],
    keys: pa.Array,
    nodes: np.ndarray,
    used: int,
    draft: ImportDraft,
) -> None:
    kind, strangers = option.removesuffix("_id"), keys.filter(nodes < 0).drop_null()
    draft.roles[option] = columns if columns[1:] else columns[0]
    draft.counts |= {
        f"{kind}_rows_read": len(keys),
        f"{kind}_rows_used": used,
        f"{kind}_rows_repeated": (repeated := int(np.sum(nodes >= 0)) - used),
        f"{kind}_rows_with_blank_id": keys.null_count,
        f"{kind}_rows_matching_no_node": len(strangers),
    }
    draft.notes += table.notes
    draft.note(table, f"the id is {listed(columns)}.")
    if repeated and kind == "node":
        draft.note(table, "of a repeated id, the first row gives the attributes.")
    if len(strangers) and not draft.partial:
        rows = wording.count(len(strangers), "row")
        draft.note(table, f"no node matches {rows}, such as {listed(strangers[:3].to_pylist())}.")
