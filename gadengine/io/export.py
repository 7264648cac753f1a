"""A Graph for other programs: as a PyG Data, or as a MATLAB file."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

from gadengine.graph import UNKNOWN, Graph, as_numbers
from gadengine.io.matrices import ANOMALY_TYPES, MASKS
from gadengine.wording import PLANTED, SIGNATURE

if TYPE_CHECKING:
    from torch_geometric.data import Data

_HEADER_TEXT = 116  # bytes of free text that open a MATLAB file


def to_pyg(graph: Graph) -> "Data":
    """``x``, ``edge_index``, ``y`` (-1 is unknown), the masks of a given split, and ``node_id``.

    A directed graph keeps its rows, with any ``amount``, ``currency``, ``rating``, ``time`` and
    ``edge_type``. One that is undirected, or has identifiers, lists each link in both directions.
    Gaps in ``x`` stay NaN.

    Args:
        graph: The graph.

    Example:
        >>> gadengine.to_pyg(gadengine.sample_graph()).edge_index.shape
        torch.Size([2, 20909])
    """
    import torch
    from torch_geometric.data import Data

    arrays = _masks(graph)
    if graph.directed and graph.identifiers is None:
        arrays["edge_index"] = np.stack(graph.endpoints).astype(np.int64)
        arrays |= _row_values(graph)
        for key, column in (("edge_type", "relation"), ("currency", "currency")):
            if column in graph.edges:
                arrays[key] = graph.edges[column].cat.codes.to_numpy(np.int64)
    else:
        arrays["edge_index"] = np.stack(graph.adjacency.nonzero()).astype(np.int64)
    if graph.has_attributes:
        matrix = _attribute_matrix(graph)
        arrays["x"] = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    if graph.labels is not None:
        arrays["y"] = graph.labels.astype(np.int64)
    tensors = {key: torch.tensor(array) for key, array in arrays.items()}
    return Data(**tensors, num_nodes=len(graph), node_id=graph.ids.tolist())


def to_mat(graph: Graph) -> bytes:
    """A MATLAB file in the layout that graph anomaly papers share, where nodes are 0 to n - 1.

    Args:
        graph: The graph.

    Example:
        >>> content = gadengine.io.to_mat(gadengine.sample_graph())
        >>> len(gadengine.read_graph(gadengine.io.Upload("copy.mat", content)))
        2500
    """
    network = graph.adjacency
    if graph.directed:
        network = sp.csr_array((np.ones(len(graph.edges), bool), graph.endpoints), network.shape)
        network = network if graph.identifiers is None else network + graph.identifiers.links
    arrays: dict[str, Any] = {"Network": network.astype(float).tocsc(), **_masks(graph)}
    if graph.directed and graph.identifiers is None and (values := _row_values(graph)):
        arrays |= values | {"edge_index": np.stack(graph.endpoints)}
        arrays |= {
            c: graph.edges[c].to_numpy(str) for c in ("currency", "relation") if c in graph.edges
        }
    if graph.has_attributes:
        matrix = _attribute_matrix(graph)
        arrays["Attributes"] = matrix.astype(float) if sp.issparse(matrix) else matrix
    if graph.labels is not None:
        unknown = graph.labels == UNKNOWN
        labels = np.where(unknown, np.nan, graph.labels)
        arrays["Label"] = labels if unknown.any() else labels.astype(np.uint8)
    if graph.planted_rings is not None:
        arrays["ring"] = graph.planted_rings.astype(np.int32)
    if graph.anomaly_types is not None:
        types = pd.Series(graph.anomaly_types).astype(object).fillna("").to_numpy(str)
        arrays |= {key: (types == kind).astype(np.uint8) for kind, key in ANOMALY_TYPES.items()}
        if set(types) - {"", *ANOMALY_TYPES}:
            arrays["anomaly_type"] = types
            arrays[ANOMALY_TYPES["topology"]] |= arrays.get("ring", 0) > 0
    names = graph.ids if graph.names is None else graph.names
    if not names.equals(pd.RangeIndex(len(graph)).astype(str)):
        arrays["name"] = names.to_numpy(str)
    scipy.io.savemat(file := io.BytesIO(), arrays, do_compression=True, oned_as="column")
    header = f"MATLAB 5.0 MAT-file. {SIGNATURE} {PLANTED * graph.planted}".ljust(
        _HEADER_TEXT
    ).encode()
    return header + file.getvalue()[_HEADER_TEXT:]


def _row_values(graph: Graph) -> dict[str, np.ndarray]:
    columns = {name: graph.edge_values(name) for name in ("amount", "rating", "time")}
    return {name: values for name, values in columns.items() if values is not None}


def _masks(graph: Graph) -> dict[str, np.ndarray]:
    return {} if graph.split is None else {key: graph.split == part for part, key in MASKS.items()}


def _attribute_matrix(graph: Graph) -> np.ndarray | sp.csr_array:
    """The attributes as float32: a column for each category, and dates in seconds."""
    columns = [] if graph.attributes.empty else pd.get_dummies(graph.attributes).items()
    dense = np.array([as_numbers(values) for _, values in columns], np.float32).T
    if graph.sparse_attributes is None:
        return dense
    if dense.size == 0:
        return graph.sparse_attributes
    return sp.hstack([sp.csr_array(dense), graph.sparse_attributes], format="csr")
