"""Which columns of a node or label table are the id, the name and the label."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gadengine.graph import NORMAL
from gadengine.io import words
from gadengine.io.draft import AmbiguousInput, ImportDraft
from gadengine.io.ends import names_bank
from gadengine.io.ids import as_ids, id_cells, match_keys, places
from gadengine.io.labels import distinct_keywords, is_label_value, label_columns, meaning
from gadengine.io.table import Table, without_gaps
from gadengine.io.words import mentions


def find_id(table: Table, ids: pa.Array, draft: ImportDraft) -> tuple[str, ...]:
    """Of the columns that hold many of the graph's ids, the one best named for it."""
    columns = [c for c in table.columns if table.kinds[c] in ("whole", "text")] or table.columns
    if len(columns) == 1:
        return (columns[0],)
    banks = [column for column in columns if names_bank(column)]
    if banks and isinstance(draft.roles.get("source"), tuple):
        own = pc.replace_substring_regex(ids, "^.*/", "")
        rest = replace(table, cells=table.cells.drop_columns(banks))
        spans = [(bank, *find_id(rest, own, draft)) for bank in banks]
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


def find_name(table: Table, columns: list[str]) -> str:
    """A column called a name or, as in Gephi, a label, whose values mostly differ."""
    for column in columns:
        if words.names_only(column, words.NAME, words.ACTOR | {"display", "full", "screen"}):
            cells = without_gaps(table.sample(column)).drop_null()
            if table.kinds[column] == "text" and len(pc.unique(cells)) > len(cells) / 2:
                return column
    return ""


def find_label(table: Table, columns: list[str], is_label_table: bool) -> str:
    """The label column, or "". A label table without one lists the known anomalies."""
    found = label_columns(table, columns)
    if len(found) > 1:
        raise AmbiguousInput(f"{table.name}: several columns could be the label.", "label", found)
    if found or not is_label_table:
        return next(iter(found), "")
    values = {column: distinct_keywords(table, column, 10) for column in columns}
    known = [c for c in columns if values[c] and all(map(is_label_value, values[c]))]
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
