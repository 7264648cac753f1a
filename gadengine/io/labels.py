"""What the values of a label or split column mean."""

from __future__ import annotations

import re

import numpy as np
import pyarrow.compute as pc

from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION
from gadengine.io import words
from gadengine.io.options import AmbiguousInput, ImportDraft, listed
from gadengine.io.table import Table, as_text

MOST_VALUES = 100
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


def distinct_keywords(table: Table, column: str, most: int) -> set[str]:
    """A column's known values in one spelling each; none if there are more than ``most``."""
    if len(pc.unique(table.sample(column))) > MOST_VALUES:
        return set()
    values = set(_keywords(table, column)[0]) - words.UNKNOWN_VALUES
    return values if len(values) <= most else set()


def read_labels(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    """ANOMALOUS, NORMAL or UNKNOWN for each row."""
    keywords, codes = _keywords(table, column)
    tally: dict[str, int] = {}
    for value, count in zip(keywords, np.bincount(codes, minlength=len(keywords)), strict=True):
        if value not in words.UNKNOWN_VALUES:
            tally[value] = tally.get(value, 0) + int(count)
    if len(tally) > MOST_VALUES:
        raise InputError(
            f"{table.name}: column {column!r} has {len(tally):,} different values, too many for a "
            "label. Choose another with --label."
        )
    draft.label_values = dict(sorted(tally.items()))
    meanings = _meanings(table, column, list(draft.label_values), draft)
    by_meaning = {
        word: [value for value, found in meanings.items() if found == label]
        for word, label in (("anomalous", ANOMALOUS), ("normal", NORMAL), ("unknown", UNKNOWN))
    }
    if len(by_meaning["anomalous"]) == 1:
        draft.roles["anomalous"] = by_meaning["anomalous"][0]
    told = "; ".join(f"{listed(found)} means {word}" for word, found in by_meaning.items() if found)
    draft.notes.append(f"{table.name}: the label is {column!r}, where {told or 'all is blank'}.")
    return np.array([meanings.get(value, UNKNOWN) for value in keywords], np.int8)[codes]


def read_split(table: Table, column: str) -> np.ndarray:
    keywords, codes = _keywords(table, column)
    if strange := set(keywords) - SPLITS.keys() - words.UNKNOWN_VALUES:
        raise InputError(
            f"{table.name}: column {column!r} holds {listed(sorted(strange))}. "
            "Write train, val or test, or leave the cell empty."
        )
    return np.array([SPLITS.get(value, UNASSIGNED) for value in keywords], np.int8)[codes]


def _keywords(table: Table, column: str) -> tuple[list[str], np.ndarray]:
    encoded = as_text(table[column]).fill_null("").dictionary_encode()
    keywords = [words.keyword(value) for value in encoded.dictionary.to_pylist()]
    return keywords, encoded.indices.to_numpy()


def _meanings(table: Table, column: str, values: list[str], draft: ImportDraft) -> dict[str, int]:
    # Beside 0 and 1, -1 is the usual mark for "no label".
    unknown = {"-1": UNKNOWN} if {"-1", "0", "1"} == set(values) else {}
    if draft.options.anomalous is not None:
        chosen = words.keyword(str(draft.options.anomalous))
        if chosen not in values and not draft.partial:
            raise InputError(
                f"{table.name}: column {column!r} never has the value {chosen!r}. "
                f"Set --anomalous to one of {listed(values)}."
            )
        return dict.fromkeys(values, NORMAL) | unknown | {chosen: ANOMALOUS}
    known = {value: found for value in values if (found := meaning(value)) is not None}
    if table.roles.get("label") == column:
        known |= unknown
    # In a column called is_legit, "yes" is not the anomaly.
    is_reversed = words.mentions(column, words.NORMAL_VALUES - words.FALSE - {"0"} | {"not", "non"})
    if len(known) < len(values) or is_reversed:
        raise AmbiguousInput(
            f"{table.name}: which value of column {column!r} means anomalous?", "anomalous", values
        )
    return known
