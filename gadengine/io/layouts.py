"""Tables whose lines are not edges: an adjacency matrix, or each node with its neighbours."""

import numpy as np

from gadengine.io.draft import AmbiguousInput
from gadengine.io.matrices import from_arrays
from gadengine.io.table import Dataset, Table, as_text
from gadengine.options import ReadOptions


def as_dataset(table: Table, options: ReadOptions) -> Dataset:
    guess = options.layout is None and not options.source
    if options.layout == "matrix" or guess:
        if (dataset := _matrix(table, certain=not guess)) is not None:
            return dataset
        if not guess and table.is_whole:
            raise table.error("it is no square matrix of numbers. Set --layout to edges.")
    if guess and _lists_neighbours(table):
        raise AmbiguousInput(
            f"{table.name}: every column holds node ids. Is each line one edge, or a node and "
            "its neighbours?",
            "layout",
            ("neighbours", "edges"),
        )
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
    return from_arrays(table.name, {"network": cells}, ids=ids, notes=(note,))


def _lists_neighbours(table: Table) -> bool:
    if table.has_header or len(table.columns) < 3 + (table.kinds[table.columns[0]] != "text"):
        return False
    first, second, *rest = (set(table.sample(column).to_pylist()) for column in table.columns[:8])
    once_each = len(first) == len(table.sample(table.columns[0])) > 2
    return once_each and all(len(ids & (first | second)) > len(ids) / 2 for ids in [second, *rest])
