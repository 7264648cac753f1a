"""Columns of devices, phones, cards and addresses, as the values that each node holds."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gadengine.graph import Identifiers
from gadengine.io import words
from gadengine.io.draft import ImportDraft, listed
from gadengine.io.ids import as_ids
from gadengine.io.table import SAMPLE_ROWS, Table, as_text, to_series, without_gaps
from gadengine.wording import count

_FLAGS = words.TRUE | words.FALSE | {"0", "1"}
_PLACEHOLDER = (
    r"^(unknown|missing|undefined|empty|blank|default|redacted|withheld|private|tbd|test|false|no"
    r"|not ?(provided|available|set|given|applicable)|no ?(address|fixed abode|phone|e-?mail)"
    r"|-1|[0\pP\pS ]*|\+?(1{5,}|9{5,}|0?123456(7|78|789|7890))|x+|.*(\*\*|xxxx).*"
    r"|127\.0\.0\.1|::1|localhost|(no|none|na|null|noemail|no-?reply|test|unknown)@.*)$"
)


class Holding(NamedTuple):
    column: str
    nodes: np.ndarray
    """The holder of each value, or -1."""
    values: pa.Array


def kind_of(column: str) -> str | None:
    if not words.mentions(column, words.IDENTIFIERS["address"]):  # address2 is a line of one
        column = column.rstrip("0123456789")
    if not words.names_only(column, words.HELD, words.HELD_QUALIFIERS):
        return None
    return next(kind for kind, names in words.IDENTIFIERS.items() if words.mentions(column, names))


def linking_columns(table: Table, free: list[str], owner: str, draft: ImportDraft) -> list[str]:
    """Those asked for, or those so named with many values: "card" may also be a brand."""
    if draft.options.link_by is not None:
        return [c for c in map(table.find, draft.options.link_by) if c is not None]
    spread = np.arange(0, len(table), len(table) // SAMPLE_ROWS + 1)

    def is_varied(column: str) -> bool:
        values = as_text(table[column].take(spread)).drop_null()
        owners = min(len(table[owner].take(spread).unique()), len(values))
        flags = set(map(words.keyword, values.unique()[:5].to_pylist())) <= _FLAGS
        return len(values.unique()) > owners / 20 and not flags and table.kinds[column] != "date"

    return [column for column in free if kind_of(column) and is_varied(column)]


def as_identifiers(holdings: list[Holding], size: int, draft: ImportDraft) -> Identifiers | None:
    """Columns of one kind, such as a billing and a shipping address, share their values."""
    draft.roles["link_by"] = tuple(dict.fromkeys(holding.column for holding in holdings))
    by_kind: dict[str, list[Holding]] = {}
    for holding in holdings:
        by_kind.setdefault(kind_of(holding.column) or holding.column, []).append(holding)
    tables: list[pd.DataFrame] = []
    nodes, numbers = [], []
    for kind, own in by_kind.items():
        written = pa.concat_arrays([holding.values for holding in own]).dictionary_encode()
        values = _one_spelling(kind, written.dictionary).dictionary_encode()
        codes = values.indices.take(written.indices).fill_null(-1).to_numpy()
        holders = np.concatenate([holding.nodes for holding in own])
        known = (codes >= 0) & (holders >= 0)
        nodes.append(holders[known])
        numbers.append(codes[known] + sum(map(len, tables)))
        tables.append(pd.DataFrame({"kind": kind, "value": to_series(values.dictionary)}))
    if not tables:
        return None
    table = pd.concat(tables, ignore_index=True).astype({"kind": "category"})
    found = Identifiers.of(table, np.concatenate(nodes), np.concatenate(numbers), size)
    draft.notes.append(
        f"Nodes are linked by {count(int(found.linking.sum()), 'shared value')} of "
        f"{listed(draft.roles['link_by'])}; blanks and placeholders link nobody. "
        "--link-by chooses the columns."
    )
    if len(crowds := table["value"][found.holders > found.most_holders]):
        crowded = f"Values that more than {found.most_holders:,} nodes share"
        draft.notes.append(f"{crowded} are kept, and link nobody: {listed(crowds, 3)}.")
    return found


def _one_spelling(kind: str, values: pa.Array) -> pa.Array:
    text = pc.utf8_lower(without_gaps(as_ids(values)))
    noise = {"phone": r"[\s().\-/]", "card": r"[\s-]", "address": r"[.,]"}.get(kind, "^$")
    text = pc.replace_substring_regex(pc.replace_substring_regex(text, noise, ""), r"\s+", " ")
    return pc.if_else(pc.match_substring_regex(text, _PLACEHOLDER), None, text)
