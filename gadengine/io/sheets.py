"""Tables from Excel workbooks."""

import fnmatch
import io
import re
import zipfile
from typing import Any

import pyarrow as pa

from gadengine.errors import InputError
from gadengine.io.draft import AmbiguousInput, listed, option_for
from gadengine.io.files import ZIP, File, reading
from gadengine.io.header import HEAD_ROWS, find_start
from gadengine.io.limits import check_claim
from gadengine.io.table import Table, unique_names, without_blanks
from gadengine.options import ReadOptions

SHEET_NAMES = {
    "graph": r"edge|link|transaction|transfer|payment|relation",
    "nodes": r"node|vert|account|customer",
    "labels": r"label|fraud|alert|anomal",
}


def read_workbook(file: File, role: str, options: ReadOptions) -> Table:
    from python_calamine import CalamineWorkbook

    with reading(file.name, "an Excel workbook"):
        _check_extent(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.path.read_bytes()))
        sheets = {n: book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names}
        sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
        name = _choose_sheet(file, list(sheets), role, options)
        rows = [[_spell(cell) for cell in row] for row in sheets[name].to_python()]
    first, names, notes = find_start(file.name, rows[:HEAD_ROWS], len(rows[0]), options, role)
    if others := [other for other in sheets if other != name]:
        notes.insert(0, f"{file.name}: read the sheet {name!r}, and not {listed(others)}.")
    columns = [[row[place] or None for row in rows[first:]] for place in range(len(names))]
    cells = without_blanks(pa.table([pa.array(c, "str") for c in columns], unique_names(names)))
    return Table(file.name, cells, any(names), notes=tuple(notes), sheets=tuple(sheets))


def _choose_sheet(file: File, names: list[str], role: str, options: ReadOptions) -> str:
    if not names:
        raise InputError(f"{file.name} has only empty sheets. Export it again.")
    option = option_for(role, "sheet")
    wanted = getattr(options, option)
    if wanted:
        found = [name for name in names if name.casefold() == wanted.casefold()]
    else:
        found = [name for name in names if re.search(SHEET_NAMES[role], name.lower())] or names
    if len(found) != 1:
        problem = f"no sheet {wanted!r}" if wanted else "several sheets"
        raise AmbiguousInput(f"{file.name} has {problem}. Which holds the {role}?", option, names)
    return found[0]


def _check_extent(file: File) -> None:
    """A sheet is read as a full rectangle, so one far-off cell could use up all memory."""
    if file.start(4) != ZIP:
        return
    with zipfile.ZipFile(file.path) as archive:
        for xml in map(archive.read, fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml")):
            letters = set(re.findall(rb'\br="([A-Z]+)\d+"[^>/]*>', xml))
            width = max(map(_column_number, letters), default=0)
            height = max(map(int, re.findall(rb'\br="[A-Z]+(\d+)"[^>/]*>', xml)), default=0)
            check_claim(file.name, width * height, "cells on one sheet")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _spell(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        # Excel keeps 15 digits, so a longer number is rounded and is spelled as such.
        return f"{cell:.0f}" if abs(cell) < 1e15 else f"{cell:.14E}"
    return str(cell).strip()
