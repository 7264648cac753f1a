"""Which reader a file goes to, and whether a table's lines are edges at all."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import PurePath
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gadengine.errors import InputError
from gadengine.io import duck, markup, matrices, networks, pyg, words
from gadengine.io.files import File, FileInput, Upload, each_file, opened
from gadengine.io.sheets import read_workbook
from gadengine.io.table import Dataset, Table, as_text, is_text, joined
from gadengine.io.text import read_text
from gadengine.options import ReadOptions
from gadengine.wording import count

GRAPH_READERS: dict[str, Callable[[File], Dataset]] = {
    ".mat": matrices.read_mat,
    ".npz": matrices.read_npz,
    ".mtx": matrices.read_matrix_market,
    **dict.fromkeys([".pt", ".pth"], pyg.read_pt),
    **dict.fromkeys([".graphml", ".gexf", ".xml"], markup.read_xml),
    **dict.fromkeys([".net", ".paj"], networks.read_pajek),
    ".gml": networks.read_gml,
    ".sif": networks.read_sif,
    ".json": networks.read_node_link,
    ".dicts": networks.read_dict_edges,
}
JSON_LINES = (".jsonl", ".ndjson")
# These would pass for an edge list, or for rubbish, under another extension.
SIGNATURES = {
    ".html": rb"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b",
    ".mtx": rb"%+MatrixMarket",
    ".mat": rb"MATLAB \d",
    ".parquet": rb"PAR1[\0-\x1f]",
    ".xml": rb"<\?xml|<graphml|<gexf",
    ".net": rb"(?i)\*(vertices|network)\s",
    ".gml": rb'Creator "|graph\s*\[',
    ".jsonl": rb"\s*\[\s*\{|\s*\{[^\n]*\}\s*\n\s*\{",
    ".dicts": rb"(#.*\n)*\S+ \S+ \{('|\})",
}


def read_files(
    given: FileInput | Sequence[FileInput],
    role: str,
    options: ReadOptions,
    digests: dict[str, list[str]],
    most: int | None = None,
) -> Dataset | Table:
    """The graph, or the table of its nodes or labels; with ``most``, a table's first rows."""
    found: list[Table] = []
    files = each_file(given)
    for source in files:
        with opened(source, digests.setdefault(role, [])) as file:
            if reader := GRAPH_READERS.get(kind := _format(file)):
                if role == "graph" and len(files) == 1:
                    return reader(file)
                raise InputError(f"{file.name} is no table. Give it alone, as the graph.")
            table = _without_total(_without_headings(_table(file, kind, role, options, most)))
        if len(table):
            found.append(_with_partitions(table, source) if len(files) > 1 else table)
    if not found:
        raise InputError(f"{table.name} has column names but no rows. Export it again.")
    table = found[0] if len(found) == 1 else joined(found)
    return as_dataset(table, options) if role == "graph" else table


def _table(file: File, kind: str, role: str, options: ReadOptions, most: int | None) -> Table:
    if kind == ".html":
        raise InputError(
            f"{file.name} is a web page, not a table. A download may have given a sign-in or "
            "error page in its place: download it again."
        )
    if kind in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        return read_workbook(file, role, options)
    if kind in (".parquet", ".pq"):
        return duck.read_parquet(file, most)
    if kind in JSON_LINES:
        return duck.read_json_records(file, most)
    return read_text(file, role, options, most)


def _with_partitions(table: Table, source: FileInput) -> Table:
    """A folder such as date=2024-01-31 holds a column that its files leave out."""
    for folder in () if isinstance(source, Upload) else PurePath(source).parent.parts:
        column, _, value = folder.partition("=")
        if value and column.isidentifier() and not table.find(column):
            cells = pa.repeat(unquote(value), len(table))
            table = replace(table, cells=table.cells.append_column(column, cells))
    return table


def _without_headings(table: Table) -> Table:
    """Drop a rule of dashes under the header, and the header where it comes again."""
    names = table.columns if all(map(is_text, table.cells.columns)) else []
    # Under the header "0,1", the row "0,1" is an edge.
    if not words.mentions(" ".join(names[:2]), words.COLUMN_WORDS) or not len(table):
        return table
    again = reduce(pc.and_, (pc.equal(table[name], name) for name in names[:2]))
    top = "".join(table[name][0].as_py() or "" for name in names)
    is_ruled = re.fullmatch(r"[-=: ]{6,}", top) is not None
    if not (is_ruled or pc.any(again).as_py()):
        return table
    cells = table.cells.filter(pc.invert(again.fill_null(False)))[int(is_ruled) :]
    note = f"{table.name}: skipped {count(len(table) - len(cells), 'line')} of headings."
    return replace(table, cells=cells, notes=(*table.notes, note))


def _without_total(table: Table) -> Table:
    if len(table) < 2:
        return table
    last = [as_text(column[-1:])[0].as_py() or "" for column in table.cells.columns[:3]]
    sums = re.fullmatch(r"(?i)(grand )?(totals?|sum):?", last[0])
    # A company of that name would have a counterparty, or other rows.
    if not sums or re.match(r"[^\W\d]", "".join(last[1:2])):
        return table
    if last[0] in table.sample(table.columns[0]).to_pylist()[: len(table) - 1]:
        return table
    note = f"{table.name}: the last row, {last[0]!r}, is a total, and is left out."
    return replace(table, cells=table.cells[:-1], notes=(*table.notes, note))


def _format(file: File) -> str:
    start = file.start(2**16).removeprefix(b"\xef\xbb\xbf")
    is_document = re.match(rb'\s*\{\s*"', start) and file.suffix not in JSON_LINES
    usual = ".json" if is_document else file.suffix
    return next((key for key, mark in SIGNATURES.items() if re.match(mark, start)), usual)


def as_dataset(table: Table, options: ReadOptions) -> Dataset:
    guess = options.layout is None and not options.source
    if options.layout == "matrix" or guess:
        if (dataset := _matrix(table, certain=not guess)) is not None:
            return dataset
        if not guess and table.is_whole:
            raise table.error("it is no square matrix of numbers. Set --layout to edges.")
    if guess and _lists_neighbours(table):
        doubt = "every column holds node ids. Is each line one edge, or a node and its neighbours?"
        raise table.question(doubt, "layout", ("neighbours", "edges"))
    return Dataset(table)


def _matrix(table: Table, certain: bool) -> Dataset | None:
    """Known by the same ids on both axes, or else by being square and all 0 and 1."""
    size, names = len(table), len(table.columns) - len(table)
    if names not in (0, 1) or not (size > 2 or certain):
        return None
    columns = [table.floats(column) for column in table.columns[names:]]
    if any(column is None for column in columns):
        return None
    cells = np.nan_to_num(np.array(columns, float).T)
    ids = table.columns[names:] if table.has_header else [str(node) for node in range(size)]
    row_ids = as_text(table[table.columns[0]]).to_pylist() if names else ids
    named_alike = bool(names) and row_ids == ids
    if not (named_alike or (not names and (certain or np.isin(cells, (0, 1)).all()))):
        return None
    note = f"{table.name} is read as an adjacency matrix."
    return matrices.from_arrays(table.name, {"network": cells}, ids=ids, notes=(note,))


def _lists_neighbours(table: Table) -> bool:
    if table.has_header or len(table.columns) < 3 + (table.kinds[table.columns[0]] != "text"):
        return False
    first, second, *rest = (set(table.sample(column).to_pylist()) for column in table.columns[:8])
    once_each = len(first) == len(table.sample(table.columns[0])) > 2
    return once_each and all(len(ids & (first | second)) > len(ids) / 2 for ids in [second, *rest])
