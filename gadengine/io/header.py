"""Where a table starts among the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence

from gadengine import wording
from gadengine.errors import InputError
from gadengine.io import words
from gadengine.io.draft import listed, option_for
from gadengine.options import ReadOptions, flag

Row = Sequence[str]
HEAD_ROWS = 200
TITLE_ROWS = 30
ID_WORDS = words.IDENTIFIER | words.ACTOR | words.SOURCE | words.NAME


def find_start(
    name: str, rows: Sequence[Row], width: int, options: ReadOptions, role: str, remark: Row = ()
) -> tuple[int, list[str], list[str]]:
    """The index of the first row of data, the columns' names, and notes on what was skipped.

    ``remark`` is a comment above the rows, which may name the columns.
    """
    header = getattr(options, option := option_for(role, "header"))
    indices = [index for index, row in enumerate(rows) if len(row) == width and any(row)] or [0]
    # A spreadsheet pads a title with empty cells.
    while len(indices) > 1 and _is_title(rows[indices[0]], rows[indices[-1]]):
        indices.pop(0)
    # Exports that were joined end to end repeat their header.
    indices = [index for index in indices if rows.index(rows[index]) == index]
    table = [rows[index] for index in indices]
    named = (p for p in _header_candidates(table) if _is_header(table[p], table[p + 1 :]))
    place = None if header is False else next(named, 0 if header else None)
    start, names = indices[place or 0], [] if place is None else list(table[place])
    first = start + bool(names)
    if header is None and not names:
        if start and _names_columns(rows[start - 1], width - 1):
            if any(row[-1] for row in table):
                raise InputError(
                    f"{name} has {width - 1} column names above rows of {width} cells. "
                    "Name every column, and put quotes around cells that hold the separator."
                )
            start, names = start - 1, [*rows[start - 1], ""]
        elif _names_columns(remark, width):
            names = list(remark)
    notes = []
    if titles := [" ".join(filter(None, row)) for row in rows[:start] if any(row)]:
        lines = wording.count(len(titles), "line")
        notes.append(f"{name}: skipped {lines} above the table: {listed(titles, 3)}.")
    if not names:
        notes.append(
            f"{name}: the first row is read as data, and columns are numbered from 1. "
            f"Set {flag(option)} if it holds column names."
        )
    return first, names or [""] * width, notes


def _names_columns(row: Row, width: int) -> bool:
    return len(row) == width and sum(words.mentions(cell, words.COLUMN_WORDS) for cell in row) > 1


def _is_title(row: Row, last: Row) -> bool:
    return not any(row[1:]) and any(last[1:]) and _shape(row[0]) != _shape(last[0])


def _header_candidates(table: Sequence[Row]) -> list[int]:
    """Rows made of column names, most names first; then the first full row, then the first."""
    filled = [sum(map(bool, row)) for row in table]
    names = [sum(map(_is_column_name, row)) for row in table[:TITLE_ROWS]]
    named = [
        position
        for position, count in enumerate(names)
        if count >= max(2, filled[position] / 2)
        and filled[position] >= max(filled) - 1
        and not any(map(_is_numeric, table[position]))
    ]
    # A saved index has no name, so a header may be one cell short of a full row.
    full = next(i for i, row in enumerate(table) if filled[i] + (not row[0]) >= max(filled))
    return [*sorted(named, key=lambda position: -names[position]), full, 0]


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    """A header has a cell that cannot be one of the values below it, and none that is one."""
    if not row[0] and len(row) > 3 and [b[0] for b in body] == row[1 : len(body) + 1] and body[1:]:
        return True  # a matrix, whose rows and columns are the same nodes
    columns = [[below[index] for below in body if below[index]] for index in range(len(row))]
    pairs = [(cell, column) for cell, column in zip(row, columns, strict=True) if cell]
    alike = [_shape(cell) in set(map(_shape, column)) for cell, column in pairs]
    foreign = [not same and _stands_out(*pair) for same, pair in zip(alike, pairs, strict=True)]
    # Numbers and years may name columns too, after a first cell that is plainly a name.
    is_name = pairs[0][0].startswith("#") or words.mentions(pairs[0][0], ID_WORDS)
    return (foreign[0] and is_name) or (any(foreign) and not any(alike))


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
    if words.keyword(cell) in words.CLASSES:
        return "a class"
    return "9" if _is_numeric(cell) else re.sub(r"\d+", "9", cell)
