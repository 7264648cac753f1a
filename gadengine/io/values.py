"""Which spelling a column's numbers and dates are in. Arrow and DuckDB then parse them."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from gadengine.io.draft import ImportDraft, listed
from gadengine.io.duck import connection
from gadengine.io.table import DATE, Table, as_text, is_text, share, to_series
from gadengine.io.words import words
from gadengine.options.reading import DATE_ORDERS, DECIMAL_MARKS
from gadengine.wording import count

SPELLINGS = {
    ".": r"^[-+]?(([1-9]\d{0,2}(,\d\d)*(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}
UNIT = r"[$€£¥₹]|^[A-Z]{3} ?| ?[A-Za-z]{1,4}\.?$"
MAGNITUDE = r"(?i)\d ?(k|m|b|mm|mn|mio|bn)\.?$"
NEGATIVE = r"^\((.*)\)$|^[\x{2212}\x{2013}](.*)$|^(.*)(?:-|DR)$"
DAY_AND_MONTH = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.]\d{2,4}"
EPOCH_UNITS = {"seconds": 1.0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}


def read_numbers(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    """A column as floats, with NaN for gaps."""
    in_doubt = is_text(table[column]) and (table.separator == ";" or draft.options.decimal == ",")
    numbers = None if in_doubt else table.floats(column)
    if numbers is None:
        numbers = _spelled_numbers(table, column, draft)
    if np.isnan(numbers).all() and table.kinds[column] == "text":
        raise table.error(
            f"column {column!r} holds no numbers, but values such as "
            f"{listed(table.sample(column)[:3].to_pylist())}. Give its role to another, or to ''."
        )
    if np.isinf(numbers).any():
        raise table.error(
            f"column {column!r} is infinite in row {np.isinf(numbers).argmax() + 1:,}. "
            "Put a number there, or leave the cell empty."
        )
    return numbers


def units_of(table: Table, column: str) -> pa.Array | None:
    """The sign or code beside each number, where there are several."""
    if not is_text(table[column]) or table.floats(column) is not None:
        return None
    written = pc.replace_substring_regex(table.text(column), rf"(DR|CR)$|.*{MAGNITUDE}", "")
    numbers = pc.if_else(pc.match_substring_regex(written, r"\d"), written, None)
    units = as_text(pc.replace_substring_regex(numbers, r"\d[eE][-+\d]|[^\pL\p{Sc}]", ""))
    are_several = pc.count_distinct(units).as_py() > 1 and units.null_count < len(units) / 2
    return units if are_several else None


def _spelled_numbers(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    text = written = table.text(column)
    if share(written, r"^[-+]?[\d.,]*$") < 1:
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), r" ?CR$|%", "")
        text = pc.replace_substring_regex(text, NEGATIVE, r"-\1\2\3")
        text = pc.if_else(pc.match_substring_regex(text, MAGNITUDE), None, text)
        has_units = share(text, UNIT) > 0.8
        text = pc.replace_substring_regex(text, UNIT if has_units else "[$€£¥₹]", "")
        text = pc.replace_substring_regex(text, "[' ]", "")
    fits = {mark: pc.match_substring_regex(text, SPELLINGS[mark]) for mark in DECIMAL_MARKS}
    mark = draft.options.decimal or _decimal_mark(table, column, text, fits)
    by_point = pc.if_else(fits["."], pc.replace_substring(text, ",", ""), None)
    by_comma = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
    readings = [by_point, pc.if_else(fits[","], by_comma, None)][:: 1 if mark == "." else -1]
    infinite = pc.match_substring_regex(written, r"^[-+]?(?i:inf|infinity|∞)$")
    numbers = pc.if_else(infinite, "inf", pc.coalesce(*readings)).cast(pa.float64())
    if mark == "," and pc.any(pc.match_substring(text, ",")).as_py():
        draft.note(table, f"{column!r} is read with a decimal comma.")
    _note_unread(table, column, written.filter(numbers.is_null()), "numbers", draft)
    return numbers.to_numpy(zero_copy_only=False)


def _decimal_mark(table: Table, column: str, text: pa.Array, fits: dict[str, pa.Array]) -> str:
    """The mark that this column's numbers imply, or else those of the other columns."""
    point, comma = (pc.sum(fits[mark]).as_py() or 0 for mark in DECIMAL_MARKS)
    marked = text.filter(pc.and_(fits["."], pc.match_substring_regex(text, r"[.,]")))
    if point != comma or len(marked) == 0:
        return "." if point >= comma else ","
    leads = [table.share(c, SPELLINGS["."]) - table.share(c, SPELLINGS[","]) for c in table.columns]
    implied = {"." if lead > 0 else "," for lead in leads if lead}
    if len(implied) == 1:
        return implied.pop()
    if table.separator != ";" and share(marked, ",") == 0:
        return "."
    doubt = (
        f"in column {column!r}, {marked[0].as_py()!r} may have a decimal mark or a thousands mark"
    )
    raise table.question(f"{doubt}. Which is this file's decimal mark?", "decimal", DECIMAL_MARKS)


def read_times(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    """A column as dates in UTC, or as floats where its numbers count steps."""
    if table.kinds[column] == "date":
        return _dates(table, column, draft)
    numbers = read_numbers(table, column, draft)
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if unit := epoch_unit(numbers):
        spelling, seconds = f"{unit} since 1970", numbers / EPOCH_UNITS[unit]
    elif low > 20_000 and high < 80_000 and "step" not in words(column):
        spelling, seconds = "spreadsheet dates", np.round((numbers - 25_569) * 86_400)
    elif 19_000_101 <= low <= high <= 21_001_231 or 1.9e13 < low <= high < 2.1e13:
        dates = _parsed(as_text(pa.array(numbers)), "%Y%m%d", "%Y%m%d%H%M%S")
        return dates if (np.isnat(dates) == np.isnan(numbers)).all() else numbers
    else:
        return numbers
    draft.note(table, f"the numbers in {column!r} are read as {spelling}.")
    return np.round(seconds * 1e6).astype("datetime64[us]")


def read_clock(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    """Times of day, or hours, in seconds. A gap is midnight."""
    if table.is_numeric(column):
        hours = read_numbers(table, column, draft)
        if np.fmax.reduce(hours) > 24:
            raise table.error(f"{column!r} holds no hours. Write them as 09:15, or set --time.")
        return np.nan_to_num(hours) * 3600
    text = table.text(column)
    clock = _parsed(text, "%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p", "%I:%M%p")
    _note_unread(table, column, text.filter(np.isnat(clock)), "times of day", draft)
    return np.nan_to_num((clock - clock.astype("datetime64[D]")) / np.timedelta64(1, "s"))


def epoch_unit(numbers: np.ndarray) -> str | None:
    """The unit in which these numbers are moments between 1973 and 2100, if there is one."""
    numbers = numbers[numbers > 0]
    for unit, per_second in EPOCH_UNITS.items():
        if len(numbers) and numbers.min() > 1e8 * per_second and numbers.max() < 4.1e9 * per_second:
            return unit
    return None


def _parsed(text: pa.Array, *formats: str) -> np.ndarray:
    """By one of the formats, or as ISO 8601; NaT for the rest."""
    iso = r"CASE WHEN regexp_matches(text, '^\d{4}[-/]') THEN try_cast(text AS TIMESTAMPTZ) END"
    query = f"SELECT coalesce({iso}, try_strptime(text, ?)::TIMESTAMPTZ) FROM cells"
    link = connection().register("cells", pa.table({"text": text}))
    moments = link.sql(query, params=[list(formats)]).to_arrow_table()[0]
    return moments.cast(pa.timestamp("us")).to_numpy().copy()


def _dates(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    for moment in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return table[column].cast(moment, safe=False).to_numpy()
    written = table.text(column)
    text = pc.if_else(pc.match_substring_regex(written, DATE), written, None)
    day_first = _is_day_first(table, column, text.drop_null(), draft)
    with warnings.catch_warnings(action="ignore"):
        usual = guess_datetime_format(text.drop_null()[0].as_py(), dayfirst=day_first) or ""
        dates = _parsed(text, usual if usual.startswith(("%d", "%m", "%b", "%B")) else "%Y.%m.%d")
        # One format for all is quick; only the cells that it leaves are parsed one by one.
        left = np.isnat(dates) | (dates < np.datetime64("1000"))
        rest = to_series(text.filter(left))
        rest = pd.to_datetime(rest, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        dates[left] = rest.dt.tz_localize(None).to_numpy("datetime64[us]")
    _note_unread(table, column, written.filter(np.isnat(dates)), "dates", draft)
    return dates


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
        raise table.error(
            f"the dates in {column!r} are not all "
            f"{draft.options.dates or 'in one order of day and month'}. Write them as 2024-01-31."
        )
    # Nobody writes the month first with dots.
    if len(possible) == 2 and (first != second).any() and parts.field("mark")[0].as_py() != ".":
        doubt = f"dates such as {text[0].as_py()!r} may start with the day or with the month"
        raise table.question(f"in column {column!r}, {doubt}.", "dates", DATE_ORDERS)
    draft.note(table, f"the dates in {column!r} are read {possible[0]}.")
    return possible[0] == "day-first"


def _note_unread(table: Table, column: str, cells: pa.Array, kind: str, draft: ImportDraft) -> None:
    if len(cells := cells.drop_null()):
        unread, examples = count(len(cells), "cell"), listed(pc.unique(cells[:100]).to_pylist(), 3)
        draft.note(
            table, f"{column!r} holds {kind}, but for {unread} taken as missing: {examples}."
        )
