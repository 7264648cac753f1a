"""Numbers and dates as people spell them."""

from __future__ import annotations

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from gadengine import wording
from gadengine.errors import InputError
from gadengine.io.options import (
    AmbiguousInput,
    ImportDraft,
    listed,
)
from gadengine.io.table import DATE, Table, as_text, is_text, share, to_series, without_gaps
from gadengine.io.words import words
from gadengine.options.reading import DATE_ORDERS, DECIMAL_MARKS

SPELLINGS = {
    ".": r"^[-+]?(([1-9]\d{0,2}(,\d\d)*(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}
UNIT = r"^[A-Z]{3} | ?[A-Za-z]{1,4}\.?$"
DAY_AND_MONTH = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.]\d{2,4}"
EPOCH_UNITS = {"seconds": 1.0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}


def read_numbers(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    """A column as floats, with NaN for gaps."""
    numbers = None
    cells = table[column]
    might_group_with_points = table.separator == ";" or draft.options.decimal == ","
    if not is_text(cells) or not might_group_with_points:
        numbers = table.floats(column)
    if numbers is None:
        numbers = _spelled_numbers(table, column, draft)
    if np.isinf(numbers).any():
        raise InputError(
            f"{table.name}: column {column!r} is infinite in row "
            f"{np.isinf(numbers).argmax() + 1:,}. Put a number there, or leave the cell empty."
        )
    return numbers


def read_times(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    """A column as dates in UTC, or as floats where its numbers count steps."""
    if table.kinds[column] == "date":
        return _dates(table, column, draft)
    numbers = read_numbers(table, column, draft)
    if np.isnan(numbers).all():
        return numbers
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    unit = epoch_unit(numbers)
    if unit:
        spelling, seconds = f"{unit} since 1970", numbers / EPOCH_UNITS[unit]
    elif low > 20_000 and high < 80_000 and {"date", "datetime", "datum"} & set(words(column)):
        spelling, seconds = "spreadsheet dates", np.round((numbers - 25_569) * 86_400)
    elif low >= 19_000_101 and high <= 21_001_231 and (dates := _compact(numbers)) is not None:
        return dates
    else:
        return numbers
    draft.notes.append(f"{table.name}: the numbers in {column!r} are read as {spelling}.")
    return np.round(seconds * 1e6).astype("datetime64[us]")


def epoch_unit(numbers: np.ndarray) -> str | None:
    """The unit in which these numbers are moments between 1973 and 2100, if there is one."""
    numbers = numbers[numbers > 0]
    for unit, per_second in EPOCH_UNITS.items():
        if len(numbers) and numbers.min() > 1e8 * per_second and numbers.max() < 4.1e9 * per_second:
            return unit
    return None


def _compact(numbers: np.ndarray) -> np.ndarray | None:
    """Dates written like 20240131."""
    digits = to_series(as_text(pa.array(numbers)))
    dates = pd.to_datetime(digits, format="%Y%m%d", errors="coerce").to_numpy("datetime64[us]")
    return dates if (np.isnat(dates) == np.isnan(numbers)).all() else None


def _spelled_numbers(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    written = without_gaps(as_text(table[column]))
    text = written
    if share(written, r"^[-+]?[\d.,]*$") < 1:
        text = _bare_numbers(table, column, written, draft)
    fits = {mark: pc.match_substring_regex(text, SPELLINGS[mark]) for mark in DECIMAL_MARKS}
    mark = draft.options.decimal or _decimal_mark(table, column, text, fits)
    infinite = pc.match_substring_regex(written, r"^[-+]?(?i:inf|infinity|∞)$")
    digits = pc.replace_substring(pc.if_else(fits[mark], text, None), ",."[mark == ","], "")
    numbers = pc.if_else(infinite, "inf", pc.replace_substring(digits, ",", ".")).cast(pa.float64())
    if mark == "," and pc.any(pc.match_substring(text, ",")).as_py():
        draft.notes.append(f"{table.name}: {column!r} is read with a decimal comma.")
    _note_unread(table, column, written.filter(numbers.is_null()), "numbers", draft)
    return numbers.to_numpy(zero_copy_only=False)


def _bare_numbers(table: Table, column: str, text: pa.Array, draft: ImportDraft) -> pa.Array:
    """Numbers without their currency signs, units, spaces and accountants' minus signs."""
    text = pc.utf8_normalize(text, "NFKC")
    if share(text, UNIT) > 0.8 and share(text, r"\d") > 0.8:
        units = pc.unique(pc.replace_substring_regex(text, r"[^A-Za-z]", "")).drop_null()
        draft.notes.append(
            f"{table.name}: the units in {column!r} are ignored: {listed(units.to_pylist())}."
        )
        text = pc.replace_substring_regex(text, UNIT, "")
    text = pc.replace_substring_regex(text, r"[$€£¥%' ]", "")
    return pc.replace_substring_regex(text, r"^\((.*)\)$|^\x{2212}(.*)$|^(.*)-$", r"-\1\2\3")


def _decimal_mark(table: Table, column: str, text: pa.Array, fits: dict[str, pa.Array]) -> str:
    """The mark that this column's numbers imply, or else those of the other columns."""
    point, comma = (pc.sum(fits[mark]).as_py() or 0 for mark in DECIMAL_MARKS)
    marked = text.filter(pc.and_(fits["."], pc.match_substring_regex(text, r"[.,]")))
    if point != comma or len(marked) == 0:
        return "." if point >= comma else ","
    implied = {
        mark
        for other in table.columns
        for mark, rival in (DECIMAL_MARKS, DECIMAL_MARKS[::-1])
        if share(table.sample(other), SPELLINGS[mark])
        > share(table.sample(other), SPELLINGS[rival])
    }
    if len(implied) == 1:
        return implied.pop()
    if table.separator != ";" and share(marked, ",") == 0:
        return "."
    raise AmbiguousInput(
        f"{table.name}: in column {column!r}, {marked[0].as_py()!r} may have a decimal mark or a "
        "thousands mark. Which is this file's decimal mark?",
        "decimal",
        DECIMAL_MARKS,
    )


def _dates(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    for moment in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return table[column].cast(moment, safe=False).to_numpy()
    written = without_gaps(as_text(table[column]))
    encoded = pc.if_else(pc.match_substring_regex(written, DATE), written, None).dictionary_encode()
    text = to_series(encoded.dictionary)
    day_first = _is_day_first(table, column, encoded.dictionary, draft)
    dates = np.full(len(text) + 1, np.datetime64("NaT", "us"))
    with warnings.catch_warnings(action="ignore"):
        common = guess_datetime_format(text[0], dayfirst=day_first)
        if common is None or common.startswith("%Y"):
            common = "ISO8601"
        # One format for all is quick; only the cells that it leaves are parsed one by one.
        for spelling in ("ISO8601", common, "mixed"):
            left = np.flatnonzero(np.isnat(dates[:-1]))
            parsed = pd.to_datetime(
                text.iloc[left], format=spelling, dayfirst=day_first, errors="coerce", utc=True
            )
            dates[left] = parsed.dt.tz_localize(None).to_numpy("datetime64[us]")
    result = dates[encoded.indices.fill_null(-1).to_numpy()]
    _note_unread(table, column, written.filter(pa.array(np.isnat(result))), "dates", draft)
    return result


def _is_day_first(table: Table, column: str, text: pa.Array, draft: ImportDraft) -> bool:
    parts = pc.extract_regex(text, DAY_AND_MONTH).drop_null()
    if len(parts) == 0:
        return False
    first, second = (parts.field(part).cast(pa.int8()).to_numpy() for part in ("first", "second"))
    possible = [
        order
        for order, months in zip(DATE_ORDERS, (second, first), strict=True)
        if months.max() <= 12 and draft.options.dates in (None, order)
    ]
    if not possible:
        raise InputError(
            f"{table.name}: the dates in {column!r} are not all "
            f"{draft.options.dates or 'in one order of day and month'}. Write them as 2024-01-31."
        )
    # Nobody writes the month first with dots.
    if len(possible) == 2 and (first != second).any() and parts.field("mark")[0].as_py() != ".":
        raise AmbiguousInput(
            f"{table.name}: in column {column!r}, dates such as {text[0].as_py()!r} may start "
            "with the day or with the month.",
            "dates",
            DATE_ORDERS,
        )
    draft.notes.append(f"{table.name}: the dates in {column!r} are read {possible[0]}.")
    return possible[0] == "day-first"


def _note_unread(table: Table, column: str, cells: pa.Array, kind: str, draft: ImportDraft) -> None:
    if len(cells := cells.drop_null()):
        draft.notes.append(
            f"{table.name}: {column!r} holds {kind}, but for {wording.count(len(cells), 'cell')} "
            f"taken as missing: {listed(pc.unique(cells[:100]).to_pylist(), 3)}."
        )
