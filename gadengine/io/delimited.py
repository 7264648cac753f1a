"""Delimited text: the layout is worked out from the first lines, then pyarrow reads the rest."""

from __future__ import annotations

import csv
import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gadengine import wording
from gadengine.errors import InputError
from gadengine.io import words
from gadengine.io.files import File, not_text, reading
from gadengine.io.header import HEAD_ROWS, find_start, is_short_header, start_notes
from gadengine.io.options import listed
from gadengine.io.table import Table, unique_names, without_blanks

SEPARATORS = "\t;|, "
HEAD_BYTES = 2**20
# "#tag" and "%20" can be ids, so a comment's mark stands alone.
COMMENT = re.compile(r"[#%]+( |$)|%%|//( |$)|```|sep=.$")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_delimited(file: File, header: bool | None, option: str, of_edges: bool) -> Table:
    """Read every cell as text. ``option`` is the name of the header option, for messages."""
    data = file.utf8()
    if not file.is_whole:
        data = data[: max(data.rfind(b"\n"), data.rfind(b"\r"))]
    head = data[:HEAD_BYTES].decode(errors="ignore")
    if len(re.findall(r"[\0-\x08\x0e-\x1a]", head[:4096])) > 2 + len(head[:4096]) / 25:
        raise not_text(file.name)
    lines = LINE.findall(head)
    first = _count_comments(lines)
    comments, lines = lines[:first], lines[first : first + HEAD_ROWS]
    with reading(file.name, "a table"):
        separator, width = _find_separator(lines, of_edges)
        rows, ends = _split(lines, separator)
    if not any(map(any, rows)):
        raise InputError(f"{file.name} has no rows of data. Export it again.")

    start, has_header = find_start(rows, width, header)
    if header is None and start and not has_header and is_short_header(rows[start - 1], width):
        if any(row[-1] for row in rows[start:] if len(row) == width):
            raise InputError(
                f"{file.name} has {width - 1} column names above rows of {width} cells. "
                "Name every column, and put quotes around cells that hold the separator."
            )
        start, has_header = start - 1, True
    names = [*rows[start], ""][:width] if has_header else [""] * width
    if not has_header and header is None:
        names = _commented_names(comments, separator, width) or names
    notes = start_notes(file.name, rows[:start], any(names), option)
    skipped = comments + lines[: [0, *ends][start + has_header]]
    body = _tidy(memoryview(data)[len("".join(skipped).encode()) :], separator)
    cells, remarks = _parse(file, body, separator, unique_names(names), has_quotes=b'"' in data)
    return Table(
        file.name,
        cells,
        any(names),
        separator,
        "".join(comments),
        notes=(*notes, *remarks),
        is_whole=file.is_whole,
    )


def _is_comment(line: str) -> bool:
    return not line.strip() or COMMENT.match(line.strip()) is not None


def _count_comments(lines: list[str]) -> int:
    """The comment lines at the top. Above numbers any marked line is one, or else the header."""
    plain = next((i for i, line in enumerate(lines) if not line.startswith(("#", "%"))), 0)
    start = max(plain - 1, 0) if lines and lines[plain][0].isdigit() else 0
    return next((i for i in range(start, len(lines)) if not _is_comment(lines[i])), len(lines))


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Rows of trimmed cells, and the number of lines used up at the end of each."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    found = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    return [row for row, _ in found], [end for _, end in found]


def _find_separator(lines: list[str], of_edges: bool) -> tuple[str, int]:
    """The separator that gives most lines the same number of cells, and that number."""
    lines = [line for line in lines if not _is_comment(line)]
    best_fit, best = 0.3, ("\x1f", 1)
    for separator in SEPARATORS:
        rows, _ = _split(lines, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width = max(widths, key=lambda width: (widths[width], width))
        fit = widths[width] / len(rows)
        if separator == " ":
            # Spaces also stand inside names and dates, so they need more evidence.
            fit *= 0.55 if of_edges or all(map(_ends_in_value, rows[len(rows) // 2 :])) else 0
        if fit > best_fit:
            best_fit, best = fit, (separator, width)
    return best


def _ends_in_value(row: list[str]) -> bool:
    last = words.keyword(row[-1])
    known = words.ANOMALOUS_VALUES | words.NORMAL_VALUES | words.UNKNOWN_VALUES
    return last in known or re.fullmatch(r"[-+]?[\d.e-]+|train|val|test", last) is not None


def _commented_names(comments: list[str], separator: str, width: int) -> list[str]:
    """Column names in the last comment, as in "# FromNodeId ToNodeId"."""
    if not comments:
        return []
    (names,), _ = _split([comments[-1].lstrip("#%/ ") or " "], separator)
    known = [words.mentions(name, words.COLUMN_WORDS) for name in names]
    return names if len(names) == width > 1 and sum(known) >= 2 else []


def _tidy(rows: memoryview, separator: str) -> memoryview:
    """Remove the padding that pyarrow would take for cells, or for the text of one."""
    if separator != " ":
        padded, tight = f'{separator} "'.encode(), f'{separator}"'.encode()
        is_padded = padded in bytes(rows[:HEAD_BYTES])
        return memoryview(bytes(rows).replace(padded, tight)) if is_padded else rows
    body = bytes(rows).replace(b"\t", b" ")
    while b"  " in body:
        body = body.replace(b"  ", b" ")
    body = body.replace(b"\n ", b"\n").replace(b" \n", b"\n").replace(b" \r", b"\r")
    return memoryview(body.strip(b" "))


def _parse(
    file: File, body: memoryview, separator: str, names: list[str], has_quotes: bool
) -> tuple[pa.Table, list[str]]:
    tail = bytes(body[-HEAD_BYTES:]).rstrip()
    if not tail:
        raise InputError(f"{file.name} has column names but no rows. Export it again.")
    comments: list[str] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.startswith(("#", "%")) or _is_comment(row.text):
            comments.append(row.text.strip())
        elif row.text.strip(f"{separator} "):
            ragged.append(row)
            return "error" if file.is_whole else "skip"
        return "skip"

    with reading(file.name, "a table"):
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(body),
                pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=has_quotes,
                    invalid_row_handler=on_ragged_row,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            if ragged:
                raise _ragged_error(file.name, ragged[0], tail) from None
            raise
    # A comment can happen to have as many cells as a row.
    if separator == " ":
        is_comment = pc.is_in(cells[0], pa.array(["#", "%"]))
    else:
        is_comment = pc.is_in(pc.utf8_slice_codeunits(cells[0], 0, 2), pa.array(["# ", "% "]))
    if pc.any(is_comment).as_py():
        comments += cells[0].filter(is_comment).to_pylist()
        cells = cells.filter(pc.invert(is_comment))
    notes = _quote_notes(file, cells, tail) if has_quotes else []
    if comments := [comment for comment in comments if comment]:
        notes.append(
            f"{file.name}: skipped {wording.count(len(comments), 'comment line')} among the rows: "
            f"{listed(sorted(comments), 3)}."
        )
    return without_blanks(cells), notes


def _ragged_error(name: str, row: pyarrow.csv.InvalidRow, tail: bytes) -> InputError:
    is_last = tail.endswith(row.text.rstrip().encode())
    remedy = (
        "The file may be cut short or have an unclosed quote: export it again, or delete that row."
        if is_last and row.actual_columns < row.expected_columns
        else "Give every row the same cells, with quotes around those that hold the separator."
    )
    return InputError(
        f"{name}: the row {listed([row.text])} has {wording.count(row.actual_columns, 'cell')} "
        f"where the others have {row.expected_columns}. {remedy}"
    )


def _quote_notes(file: File, cells: pa.Table, tail: bytes) -> list[str]:
    """A stray quote swallows the rows after it, so cells with line breaks are never silent."""
    last = cells.columns[-1][-1].as_py() if len(cells) else None
    if file.is_whole and last and "\n" in last and not tail.endswith(b'"'):
        raise InputError(
            f"{file.name}: the quote before {listed([last])} is never closed. Close or remove it."
        )
    broken = sum(pc.sum(pc.match_substring(column, "\n")).as_py() or 0 for column in cells.columns)
    if not broken:
        return []
    return [f"{file.name}: line breaks inside quotes are kept in {wording.count(broken, 'cell')}."]
