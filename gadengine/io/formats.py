"""Which reader a file goes to."""

from __future__ import annotations

from collections.abc import Callable

from gadengine.errors import InputError
from gadengine.io import matrices
from gadengine.io.delimited import read_delimited
from gadengine.io.files import File
from gadengine.io.options import ReadOptions
from gadengine.io.table import Dataset, Table

GRAPH_READERS: dict[str, Callable[[File], Dataset]] = {
    ".mat": matrices.read_mat,
    ".npz": matrices.read_npz,
    ".mtx": matrices.read_matrix_market,
}


def read_dataset(file: File, options: ReadOptions) -> Dataset:
    if file.suffix in GRAPH_READERS:
        return GRAPH_READERS[file.suffix](file)
    return Dataset(read_table(file, "graph", options))


def read_table(file: File, role: str, options: ReadOptions) -> Table:
    """Read a file as the table of the graph's edges, of its nodes or of its labels."""
    if file.suffix in GRAPH_READERS:
        raise InputError(f"{file.name} is a graph file. Give the {role} as CSV, Excel or Parquet.")
    option = "header" if role == "graph" else f"{role}_header"
    return read_delimited(file, getattr(options, option), option, role == "graph")
