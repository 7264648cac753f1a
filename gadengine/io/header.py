"""Where a table starts among the first rows of a text file or a sheet."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gadengine.io import words
from gadengine.io.options import counted, flag, listed

Row = Sequence[str]
HEAD_ROWS = 200
TITLE_ROWS = 30
CLASS_VALUES = (words.FRAUD | words.NORMAL_VALUES) - words.FALSE - {"0"}


def find_start(rows: Sequence[Row], width: int, header: bool | None) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row holds the column names."""
    fitting = [index for index, row in enumerate(rows) if len(row) == width and any(row)]
    if not fitting:
        return 0, False
    if header is False:
        return fitting[0], False
    filled = {index: sum(map(bool, rows[index])) for index in fitting}
    # A saved index has no name, so a header may be one cell short of a full row.
    most = max(filled.values())
    full = [i for i in fitting if filled[i] + (most > 2 and not rows[i][0]) >= most]
    for index in fitting[:TITLE_ROWS]:
        body = [rows[later] for later in fitting if later > index]
        plainly_names = sum(map(_is_column_name, rows[index])) >= max(2, filled[index] / 2)
        is_candidate = index == full[0] or (plainly_names and filled[index] >= most - 1)
        if is_candidate and _is_header(rows[index], body):
            below_groups = body and sum(map(_is_column_name, body[0])) > sum(
                map(_is_column_name, rows[index])
            )
            if not (below_groups and _is_header(body[0], body[1:])):
                return index, True
    first = fitting[0]
    return first, header or _is_header(rows[first], [rows[later] for later in fitting[1:]])


def start_notes(name: str, above: Sequence[Row], has_header: bool, option: str) -> list[str]:
    titles = [" ".join(filter(None, row)) for row in above if any(row)]
    notes = []
    if titles:
        notes.append(
            f"{name}: skipped {counted(len(titles), 'line')} above the table: {listed(titles, 3)}."
        )
    if not has_header:
        notes.append(
            f"{name}: the first row is read as data, and columns are numbered from 1. "
            f"Use {flag(option)} if it holds column names."
        )
    return notes


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    """A header has a cell that cannot be one of the values below it, and none that is one."""
    columns = [[below[index] for below in body if below[index]] for index in range(len(row))]
    pairs = [(cell, column) for cell, column in zip(row, columns, strict=True) if cell]
    alike = [_shape(cell) in set(map(_shape, column)) for cell, column in pairs]
    foreign = [not same and _stands_out(*pair) for same, pair in zip(alike, pairs, strict=True)]
    # Numbers and years may name columns too, after a first cell that is plainly a name.
    return any(foreign) and (foreign[0] or not any(alike))


def _stands_out(cell: str, column: Row) -> bool:
    if _is_numeric(cell) or cell.lower() in words.GAPS:
        return False
    if _is_column_name(cell) or sum(map(_is_numeric, column)) > 0.9 * len(column) > 0:
        return True
    named = sum(words.mentions(value, words.COLUMN_WORDS) for value in column)
    return words.mentions(cell, words.COLUMN_WORDS) and named < len(column) / 10


def _is_column_name(cell: str) -> bool:
    parts = words.words(cell)
    return bool(parts) and all(words.mentions(part, words.COLUMN_WORDS) for part in parts)


def _is_numeric(cell: str) -> bool:
    return re.fullmatch(r"\W{0,2}\d[\d\WeETZ]*", cell) is not None


def _shape(cell: str) -> str:
    if words.keyword(cell) in CLASS_VALUES:
        return "a class"
    return "9" if _is_numeric(cell) else re.sub(r"\d+", "9", cell)
