"""Which columns of a node or label table are the id, the name, the label and the split."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from gadengine.graph import NORMAL
from gadengine.io import words
from gadengine.io.labels import SPLITS, distinct_keywords, meaning
from gadengine.io.options import AmbiguousInput, ImportDraft
from gadengine.io.table import Table, without_gaps
from gadengine.io.words import mentions


def find_id(table: Table, ids: pa.Array, draft: ImportDraft) -> str:
    """Of the columns that hold many of the graph's ids, the one best named for it."""
    columns = [c for c in table.columns if table.kinds[c] in ("whole", "text")] or table.columns
    if len(columns) == 1:
        return columns[0]
    distinct = {column: pc.unique(table.sample(column)) for column in columns}
    everything = pa.concat_arrays(list(distinct.values()))
    known = ids.filter(pc.is_in(ids, everything))
    matches = {c: pc.sum(pc.is_in(distinct[c], known)).as_py() or 0 for c in columns}
    ends = {draft.roles.get(end, "").casefold() for end in ("source", "target")}
    most = max(matches.values())

    def rank(column: str) -> tuple[bool, ...]:
        return (
            matches[column] >= most / 2,
            table.has_header and column.casefold() in ends,
            mentions(column, words.ACTOR) and not mentions(column, words.PROPERTY),
            mentions(column, words.IDENTIFIER),
        )

    # A column of counts can match numeric ids by chance, but it repeats itself.
    return max(columns, key=lambda column: (rank(column), len(distinct[column]) if most else 0))


def find_name(table: Table, columns: list[str]) -> str:
    """A column called a name or, as in Gephi, a label, whose values mostly differ."""
    for column in columns:
        if words.names_only(column, words.NAME, words.ACTOR | {"display", "full", "screen"}):
            cells = without_gaps(table.sample(column)).drop_null()
            if table.kinds[column] == "text" and len(pc.unique(cells)) > len(cells) / 2:
                return column
    return ""


def find_split(table: Table, columns: list[str], is_label_table: bool) -> str:
    for column in columns:
        if is_label_table and column.casefold() == "split":
            return column
        if mentions(column, words.SPLIT) or not table.has_header:
            values = distinct_keywords(table, column, len(SPLITS))
            if values and values <= SPLITS.keys():
                return column
    return ""


def label_columns(table: Table, columns: list[str]) -> list[str]:
    """The columns that both name and values mark as the label; all of them if they tie."""
    ranks = {}
    for column in columns:
        parts = set(words.words(column)) - {"is"}
        is_named = [
            bool(parts & words.FRAUD) and not parts & (words.ANOMALY_TYPE | words.PROPERTY),
            words.names_only(column, words.LABEL, words.ACTOR | {"ground", "true"}),
            words.names_only(column, words.SUSPICION, frozenset({"is"})),
        ]
        if not any(is_named) or not (values := distinct_keywords(table, column, 10)):
            continue
        known = [_is_label_value(value) for value in values]
        is_worded = any(known) and table.kinds[column] == "text"
        repeats = len(table) > len(values)
        if all(known) or is_worded or (len(values) == 2 and repeats and any(is_named[:2])):
            ranks[column] = (len(values) > 1, *is_named)
    return [column for column, rank in ranks.items() if rank == max(ranks.values())]


def _is_label_value(value: str) -> bool:
    return meaning(value) is not None or value == "-1"


def find_label(table: Table, columns: list[str], is_label_table: bool) -> str:
    """The label column, or "". A label table without one lists the known anomalies."""
    found = label_columns(table, columns)
    if len(found) > 1:
        raise AmbiguousInput(f"{table.name}: several columns could be the label.", "label", found)
    if found or not is_label_table:
        return next(iter(found), "")
    values = {column: distinct_keywords(table, column, 10) for column in columns}
    known = [c for c in columns if values[c] and all(map(_is_label_value, values[c]))]
    named = [
        c for c in columns if values[c] and mentions(c, words.LABEL | words.FRAUD | words.DECISION)
    ]
    unclear = [
        column
        for column in columns
        if len(values[column]) > 1 and not mentions(column, words.ANOMALY_TYPE | words.RING)
    ]
    if len(columns) == 1 and (known or (unclear and len(table) > len(values[columns[0]]))):
        return columns[0]
    # Only a column with a value that can mean "normal" keeps this from being a list of anomalies.
    doubts = [
        column
        for column in dict.fromkeys(known + named + unclear)
        if not mentions(column, words.IDENTIFIER | words.RING)
        and (
            any(meaning(value) == NORMAL or value == "-1" for value in values[column])
            or (column in named and column in unclear)
        )
    ]
    if doubts:
        raise AmbiguousInput(
            f"{table.name}: which column is the label? With '', every node listed is anomalous.",
            "label",
            [*doubts, ""],
        )
    return ""
