"""Which reader a file goes to."""

from __future__ import annotations

import re
from collections.abc import Callable

from gadengine.errors import InputError
from gadengine.io import matrices, networks, pyg, sheets
from gadengine.io.delimited import read_delimited
from gadengine.io.files import File
from gadengine.io.options import option_for
from gadengine.io.table import SAMPLE_ROWS, Dataset, Table
from gadengine.options import ReadOptions

GRAPH_READERS: dict[str, Callable[[File], Dataset]] = {
    ".mat": matrices.read_mat,
    ".npz": matrices.read_npz,
    ".mtx": matrices.read_matrix_market,
    ".pt": pyg.read_pt,
    ".pth": pyg.read_pt,
    ".graphml": networks.read_xml,
    ".gexf": networks.read_xml,
    ".xml": networks.read_xml,
    ".gml": networks.read_gml,
    ".net": networks.read_pajek,
    ".paj": networks.read_pajek,
    ".sif": networks.read_sif,
    ".json": networks.read_json,
}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# These would pass for an edge list, or for rubbish, under another extension.
SIGNATURES = {
    ".mtx": rb"%+MatrixMarket",
    ".mat": rb"MATLAB \d",
    ".parquet": rb"PAR1[\0-\x1f]",
    ".xml": rb"<\?xml|<graphml|<gexf",
    ".net": rb"(?i)\*(vertices|network)\s",
    ".gml": rb'Creator "|graph\s*\[',
    ".json": rb'\s*(\[\s*)?\{\s*"',
}


def is_delimited(file: File) -> bool:
    return _format(file) not in (*GRAPH_READERS, *WORKBOOKS, *PARQUET)


def read_dataset(file: File, options: ReadOptions, head_only: bool) -> Dataset:
    reader = GRAPH_READERS.get(_format(file))
    return reader(file) if reader else Dataset(read_table(file, "graph", options, head_only))


def read_table(file: File, role: str, options: ReadOptions, head_only: bool) -> Table:
    """Read a file as the table of the graph's edges, of its nodes or of its labels."""
    suffix = _format(file)
    if suffix in WORKBOOKS:
        return sheets.read_workbook(file, role, options)
    if suffix in PARQUET:
        return sheets.read_parquet(file, 10 * SAMPLE_ROWS if head_only else None)
    if suffix in GRAPH_READERS:
        raise InputError(f"{file.name} is no table. Give the {role} as CSV, Excel or Parquet.")
    option = option_for(role, "header")
    return read_delimited(file, getattr(options, option), option, role == "graph")


def _format(file: File) -> str:
    start = file.data[:256].removeprefix(b"\xef\xbb\xbf")
    return next((key for key, mark in SIGNATURES.items() if re.match(mark, start)), file.suffix)
