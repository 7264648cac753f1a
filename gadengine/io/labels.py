"""Which columns are labels and splits, and what their values mean."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from gadengine.graph import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION
from gadengine.io import words
from gadengine.io.draft import ImportDraft, listed
from gadengine.io.table import SAMPLE_ROWS, Table, distinct_texts
from gadengine.io.words import mentions

MOST_VALUES = 100
_LABEL_QUALIFIERS = words.ACTOR | {"ground", "true", "transaction", "txn", "tx"}
_LABEL_WORDS = words.LABEL | words.FRAUD | words.DECISION
SPLITS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["val", "valid", "validation", "dev"], VALIDATION),
    **dict.fromkeys(["test", "testing"], TEST),
}


def meaning(value: str) -> int | None:
    """What a keyword means as a label, where that is beyond doubt."""
    if value in words.ANOMALOUS_VALUES:
        return ANOMALOUS
    if value in words.NORMAL_VALUES or re.sub(r"^no[nt]?[-_ ]?", "", value) in words.FRAUD:
        return NORMAL
    return None


def may_mean_normal(value: str) -> bool:
    return meaning(value) == NORMAL or value == "-1"


def distinct_keywords(table: Table, column: str, most: int) -> set[str]:
    """A column's known values in one spelling each; none if there are more than ``most``."""
    if len(pc.unique(table[column][:SAMPLE_ROWS])) > MOST_VALUES:
        return set()
    values = set(keywords_by_row(table, column)[0]) - words.UNKNOWN_VALUES
    return values if len(values) <= most else set()


def read_labels(table: Table, column: str, draft: ImportDraft, of_rows: bool = False) -> np.ndarray:
    """ANOMALOUS, NORMAL or UNKNOWN for each row. With no column, each lists an anomaly."""
    if not column:
        return np.full(len(table), ANOMALOUS, np.int8)
    keywords, codes = keywords_by_row(table, column)
    tally: Counter[str] = Counter()
    for value, count in zip(keywords, np.bincount(codes).tolist(), strict=True):
        if value not in words.UNKNOWN_VALUES:
            tally[value] += count
    if len(tally) > MOST_VALUES:
        raise table.error(
            f"column {column!r} has {len(tally):,} different values, too many for a "
            "label. Choose another with --label."
        )
    draft.label_values = dict(sorted(tally.items()))
    meanings = _meanings(table, column, list(draft.label_values), draft, of_rows)
    by_meaning = {
        word: [value for value, found in meanings.items() if found == label]
        for word, label in (("anomalous", ANOMALOUS), ("normal", NORMAL), ("unknown", UNKNOWN))
    }
    if len(by_meaning["anomalous"]) == 1 and len(tally) <= 2:
        draft.roles["anomalous"] = by_meaning["anomalous"][0]
    told = "; ".join(f"{listed(found)} means {word}" for word, found in by_meaning.items() if found)
    draft.note(table, f"the {'row ' * of_rows}label is {column!r}, where {told or 'all is blank'}.")
    return np.array([meanings.get(value, UNKNOWN) for value in keywords], np.int8)[codes]


def read_split(table: Table, column: str, rows: np.ndarray | None = None) -> np.ndarray:
    """The part of every row, or of these, where -1 stands for none."""
    keywords, codes = keywords_by_row(table, column)
    if strange := set(keywords) - SPLITS.keys() - words.UNKNOWN_VALUES:
        raise table.error(
            f"column {column!r} holds {listed(sorted(strange))}. "
            "Write train, val or test, or leave the cell empty."
        )
    parts = np.array([SPLITS.get(value, UNASSIGNED) for value in keywords], np.int8)[codes]
    return parts if rows is None else np.append(parts, np.int8(UNASSIGNED))[rows]


def keywords_by_row(table: Table, column: str) -> tuple[list[str], np.ndarray]:
    codes, texts = distinct_texts(table[column])
    return [words.keyword(value or "") for value in texts.to_pylist()], codes


def _meanings(
    table: Table, column: str, values: list[str], draft: ImportDraft, of_rows: bool
) -> dict[str, int]:
    known = {value: found for value in values if (found := meaning(value)) is not None}
    # Beside 0 and 1, -1 is the usual mark for "no label".
    unknown = {"-1": UNKNOWN} if {"-1", "0", "1"} == set(values) else {}
    options, where = draft.options, f"which value of column {column!r}"
    anomalous, normal = (_chosen(given, values) for given in (options.anomalous, options.normal))
    # The option may be meant for the nodes' labels, or this export may hold no anomaly.
    if options.anomalous is not None and not anomalous and not (of_rows or draft.partial):
        raise table.error(
            f"column {column!r} never has the value {words.keyword(str(options.anomalous))!r}. "
            f"Set --anomalous to one of {listed(values)}."
        )
    if not anomalous:
        known |= unknown if table.roles.get("label") == column else {}
        # In a column called is_legit, "yes" is not the anomaly.
        reversing = words.NORMAL_VALUES - words.FALSE - {"0"} | {"not", "non"}
        if len(known) == len(values) and not mentions(column, reversing):
            return known
        if options.anomalous is None:
            raise table.question(f"{where} means anomalous?", "anomalous", values)
    rest = [value for value in values if value not in anomalous and value not in unknown]
    if not normal and len(rest) > 1 and any(known.get(value) != NORMAL for value in rest):
        question = f"{where} means normal? Any other is unknown."
        raise table.question(question, "normal", [*rest, ",".join(rest)])
    meanings = dict.fromkeys(values, UNKNOWN) | dict.fromkeys(normal or rest, NORMAL)
    return meanings | dict.fromkeys(anomalous, ANOMALOUS)


def _chosen(given: str | None, values: list[str]) -> list[str]:
    wanted = map(words.keyword, [] if given is None else [str(given), *str(given).split(",")])
    return [value for value in dict.fromkeys(wanted) if value in values]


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
            words.names_only(column, words.LABEL, _LABEL_QUALIFIERS),
            words.names_only(column, words.SUSPICION, frozenset({"is"})),
        ]
        if not any(is_named) or not (values := distinct_keywords(table, column, 10)):
            continue
        known = list(map(_is_label_value, values))
        is_worded = any(known) and table.kinds[column] == "text"
        repeats = len(table) > len(values)
        if all(known) or is_worded or (len(values) == 2 and repeats and any(is_named[:2])):
            is_more_than_suspicion = not parts & words.SUSPICION or not is_named[0]
            ranks[column] = (is_more_than_suspicion, len(values) > 1, *is_named)
    return [column for column, rank in ranks.items() if rank == max(ranks.values())]


def find_label(table: Table, columns: list[str], is_label_table: bool) -> str:
    """The label column, or "". A label table without one lists the known anomalies."""
    found = label_columns(table, columns)
    if len(found) > 1:
        raise table.question("several columns could be the label.", "label", found)
    if found or not is_label_table:
        return next(iter(found), "")
    values = {column: distinct_keywords(table, column, 10) for column in columns}
    known = [c for c in columns if values[c] and all(map(_is_label_value, values[c]))]
    named = [c for c in columns if values[c] and mentions(c, _LABEL_WORDS)]
    unclear = [c for c in columns if len(values[c]) > 1 and not mentions(c, words.TRUTH)]
    if len(columns) == 1 and (known or (unclear and len(table) > len(values[columns[0]]))):
        return columns[0]
    # Only a column with a value that can mean "normal" keeps this from being a list of anomalies.
    doubts = [
        column
        for column in dict.fromkeys(known + named + unclear)
        if not mentions(column, words.IDENTIFIER | words.RING)
        and (any(map(may_mean_normal, values[column])) or (column in named and column in unclear))
    ]
    if doubts:
        question = "which column is the label? With '', every node listed is anomalous."
        raise table.question(question, "label", [*doubts, ""])
    return ""


def _is_label_value(value: str) -> bool:
    return meaning(value) is not None or value == "-1"
