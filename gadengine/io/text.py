"""Delimited text. DuckDB reads the rows; here is what people put above and between them."""

import csv
import re
from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gadengine.errors import InputError
from gadengine.io import words
from gadengine.io.draft import listed
from gadengine.io.duck import connection, scan
from gadengine.io.files import File, not_text, reading
from gadengine.io.header import HEAD_ROWS, find_start
from gadengine.io.table import Table, is_text, may_hold, table_of, unique_names, without_blanks
from gadengine.options import ReadOptions
from gadengine.wording import count

HEAD_BYTES = 2**20
# "#tag" and "%20" can be ids, so a comment's mark stands alone.
COMMENT = re.compile(r"\s*([#%]+(\s|$)|%%|//(\s|$)|```|sep=.\s*$|\x1a|$)")
_DECIMAL = re.compile(r"(-?\d+(\.\d+)?([eE][-+]?\d+)?)?")
_NUMBER_OR_SPLIT = re.compile(r"[-+]?[\d.e-]+|train|val|test")
_WHOLE_LINE = "\x1f"


def read_text(file: File, role: str, options: ReadOptions, most: int | None) -> Table:
    file = file.as_text()
    head = file.start(HEAD_BYTES).decode(errors="ignore")
    if len(re.findall(r"[\0-\x08\x0e-\x1a]", head[:4096])) > 2 + len(head[:4096]) / 25:
        raise not_text(file.name)
    lines = re.findall(r"[^\r\n]*\r?\n|[^\r\n]+", head)
    # Above numbers any marked line is a comment, or else the header.
    plain = next((i for i, line in enumerate(lines) if not line.startswith(("#", "%"))), 0)
    top = max(plain - 1, 0) if lines and lines[plain][0].isdigit() else 0
    top = next((i for i in range(top, len(lines)) if not COMMENT.match(lines[i])), len(lines))
    comments, lines = lines[:top], lines[top : top + HEAD_ROWS]
    with reading(file.name, "a table"):
        separator = _separator(file, lines, role == "graph")
        if role == "graph" and options.layout == "neighbours":
            return _neighbours(file, separator)
        rows, ends = _split(lines, separator)
        remark = _split([comments[-1].lstrip("#%/ ")], separator)[0][0] if comments else []
    widths = Counter(len(row) for row in rows if any(row) and not COMMENT.match(row[0] + "x"))
    if not widths:
        raise InputError(f"{file.name} has no rows of data. Export it again.")
    width = max(widths, key=lambda width: (widths[width] * (1 + (width > 1)), width))
    first, names, notes = find_start(file.name, rows, width, options, role, remark)
    if separator == " ":
        aligned = re.sub(rb"[ \t]{2,}|\t", b" ", file.path.read_bytes())
        file = file.holding(aligned.replace(b"\n ", b"\n").lstrip(b" "))

    types = dict.fromkeys(columns := unique_names(names), "VARCHAR")
    if not most and separator != ";" and options.decimal != ",":
        types |= dict.fromkeys(_decimals(columns, rows[first:], options), "DOUBLE")
    skip = len(comments) + [0, *ends][first]
    cells, remarks = _rows(file, separator, skip, types, most, has_header=any(names))
    table = Table(file.name, without_blanks(cells), any(names), separator, "".join(comments))
    return replace(table, notes=(*notes, *remarks), is_whole=len(cells) != most)


def _neighbours(file: File, separator: str) -> Table:
    lines = [line for line in file.text().split("\n") if not COMMENT.match(line)]
    lists = [(node, [*filter(None, others)]) for node, *others in _split(lines, separator)[0]]
    sources = [node for node, others in lists for _ in others or [node]]
    targets = [other for node, others in lists for other in others or [node]]
    return table_of(file.name, [("source", sources), ("target", targets)])


def _separator(file: File, lines: list[str], of_edges: bool) -> str:
    text = "".join(line for line in lines if not COMMENT.match(line))
    lines = re.sub(r'"[^"]*"|"', "x", text).splitlines() or [""]
    # DuckDB prefers what gives most columns, but commas are also in names and numbers.
    for separator in "\t;|":
        if len({line.count(separator) for line in lines}) == 1 and separator in lines[0]:
            return separator
    lines = lines[len(lines) // 3 :]  # below any title
    (sample := file.scratch / "sample").write_text("\n".join(lines) + "\n", "utf-8")
    query = "SELECT Delimiter FROM sniff_csv(?, ignore_errors = true, all_varchar = true)"
    ((separator,),) = connection().execute(query, [str(sample)]).fetchall()
    if sum(separator in line for line in lines) >= len(lines) / 2:
        return separator
    # Spaces also stand inside names, so in a list of nodes they need a value after them.
    known = words.ANOMALOUS_VALUES | words.NORMAL_VALUES | words.UNKNOWN_VALUES
    spaced = [parts for parts in map(str.split, lines[len(lines) // 4 :]) if len(parts) > 1]
    last = [words.keyword(parts[-1]) for parts in spaced]
    valued = all(word in known or _NUMBER_OR_SPLIT.fullmatch(word) for word in last)
    return " " if len(last) > len(lines) / 3 and (of_edges or valued) else _WHOLE_LINE


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Rows of trimmed cells, and the number of lines used up at the end of each."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    found = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    return [row for row, _ in found], [end for _, end in found]


def _decimals(columns: list[str], rows: list[list[str]], options: ReadOptions) -> list[str]:
    """Plain decimals, which DuckDB reads quicker than text, unless they could be ids."""
    full = [row for row in rows if len(row) == len(columns)]
    chosen = repr((options.source, options.target, options.node_id, options.link_by)).casefold()
    return [
        name
        for place, (name, *cells) in enumerate(zip(columns, *full, strict=True))
        if place > 1
        and all(map(_DECIMAL.fullmatch, cells))
        and any(float(cell) % 1 for cell in cells if cell)
        and not words.mentions(name, words.NODE | words.CODE | words.HELD)
        and not (name.casefold() in chosen or str(place + 1) in chosen)
    ]


def _rows(
    file: File, separator: str, skip: int, types: dict[str, str], most: int | None, has_header: bool
) -> tuple[pa.Table, list[str]]:
    link = connection()
    dialect = {"delim": separator, "quote": '"', "escape": '"', "skip": skip, "header": False}
    columns = {f"c{place}": kind for place, kind in enumerate(types.values())}
    settings = dialect | {"columns": columns, "auto_detect": False, "store_rejects": True}
    with reading(file.name, "a table"):
        cells = scan(link, "read_csv", file, most, **settings).rename_columns(list(types))
        query = "SELECT DISTINCT line, error_type, csv_line FROM reject_errors ORDER BY line"
        rejects = [(*facts, text.strip("\r\n")) for *facts, text in link.sql(query).fetchall()]
    if any(kind == "CAST" for _, kind, _ in rejects):
        return _rows(file, separator, skip, dict.fromkeys(types, "VARCHAR"), most, has_header)
    comments = []
    for line, kind, text in rejects:
        if text.startswith(("#", "%")) or COMMENT.match(text.strip(separator)):
            comments.append(text.strip(f"{separator} "))
        elif not (most and line > most):
            raise InputError(
                f"{file.name}: {_fault(kind, text, separator, len(types), has_header)}"
            )
    # A comment can happen to have as many cells as a row.
    marks = pa.array(["#", "%"] if separator == " " else ["# ", "% "])
    if pc.any(marked := pc.is_in(pc.utf8_slice_codeunits(cells[0], 0, 2), marks)).as_py():
        comments += cells[0].filter(marked).to_pylist()
        cells = cells.filter(pc.invert(marked))
    notes = []
    if comments := sorted(filter(None, comments)):
        notes.append(f"skipped {count(len(comments), 'comment line')}: {listed(comments, 3)}.")
    # A stray quote swallows the rows after it, so cells with line breaks are never silent.
    texts = (part for own in cells.columns if is_text(own) for part in own.chunks)
    texts = (part for part in texts if may_hold(part, b"\n"))
    if broken := sum(pc.sum(pc.match_substring(text, "\n")).as_py() or 0 for text in texts):
        notes.append(f"line breaks inside quotes are kept in {count(broken, 'cell')}.")
    return cells, [f"{file.name}: {note}" for note in notes]


def _fault(kind: str, text: str, separator: str, width: int, has_header: bool) -> str:
    if kind == "UNQUOTED VALUE":
        return (
            f"a quote in the row {listed([text])} is never closed, or has text after it. "
            "Close it, and write a quote inside quotes twice."
        )
    cells = len(_split([text[:100_000]], separator)[0][0])
    fault = f"the row {listed([text])} has {count(cells, 'cell')} where the others have {width}."
    if cells < width:
        fault += " The file may be cut short: export it again, or delete that row."
    else:
        fault += " Put quotes around cells that hold the separator."
    if not has_header:
        fault += " If each line is a node and its neighbours, set --layout to neighbours."
    return fault
