"""Python objects as tables. The objects themselves are never changed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.io.formats import as_dataset
from gadengine.io.matrices import from_arrays
from gadengine.io.networks import from_networkx
from gadengine.io.pyg import from_pyg
from gadengine.io.table import Dataset, Table, table_of
from gadengine.options import ReadOptions

INDEX = "(row)"


def object_dataset(data: Any, options: ReadOptions) -> Dataset:
    # Told by the class's origin, so that no library is imported just to ask.
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if isinstance(data, pd.DataFrame):
        return as_dataset(_frame_table("The edge frame", data, keep_index=False), options)
    if "networkx" in libraries:
        return from_networkx(str(data.name or "The networkx graph"), data)
    if "torch_geometric" in libraries and hasattr(data, "to_dict"):
        return from_pyg("The PyG graph", data)
    if sp.issparse(data):
        return from_arrays("The matrix", {"network": data.copy()})
    raise InputError(
        f"A {type(data).__name__} is no graph. Give a path, a pandas frame of edges, a networkx "
        "graph, PyG data or a SciPy sparse matrix."
    )


def object_table(data: Any, role: str) -> Table:
    name = f"The {role[:-1]} table"
    if isinstance(data, pd.DataFrame):
        return _frame_table(name, data, keep_index=True)
    if role == "labels" and isinstance(data, pd.Series | Mapping):
        labels = data if isinstance(data, pd.Series) else pd.Series(dict(data), dtype=object)
        column = str(labels.name or "label")
        roles = {"index": INDEX, "label": column}
        return table_of(name, [(INDEX, labels.index.to_numpy()), (column, labels)], roles=roles)
    if role == "labels" and isinstance(data, set | frozenset):
        return table_of(name, [("node", sorted(map(str, data)))])
    kinds = "a frame, a Series, a dict or a set of anomalous ids" if role == "labels" else "a frame"
    raise InputError(f"The {role} cannot be a {type(data).__name__}. Give a path or {kinds}.")


def _frame_table(name: str, frame: pd.DataFrame, keep_index: bool) -> Table:
    if len(frame) == 0:
        raise InputError(f"{name} has no rows. Check the frame.")
    index = frame.index
    named = [(level, index.get_level_values(level)) for level in index.names if level is not None]
    columns = [pair for pair in named if pair[0] not in frame.columns] + list(frame.items())
    roles = {}
    if keep_index and not named:
        columns.append((INDEX, np.asarray(index)))
        roles["index"] = INDEX
    return table_of(name, columns, roles=roles, has_header=frame.columns.inferred_type != "integer")
