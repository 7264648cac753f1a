"""Graphs kept as matrices: MATLAB, NumPy and Matrix Market files."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION
from gadengine.io.files import File, reading
from gadengine.io.limits import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_EDGES,
    MAX_NODES,
    check_claim,
    check_graph_size,
    check_unpacked,
)
from gadengine.io.options import listed
from gadengine.io.table import Dataset, table_of

ADJACENCY = ("network", "adj", "adjacency", "adj_matrix", "a", "homo")
EDGE_LIST = ("edge_index", "edges")
FEATURES = ("attributes", "x", "features", "node_features", "attr", "attr_matrix")
LABELS = ("label", "y", "gnd", "labels", "node_labels")
ANOMALY_TYPES = {"topology": "str_anomaly_label", "attribute": "attr_anomaly_label"}
MASKS = {TRAIN: "train_mask", VALIDATION: "val_mask", TEST: "test_mask"}


def read_mat(file: File) -> Dataset:
    if file.data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{file.name} is a MATLAB 7.3 file. Save it again with the -v7 option.")
    with reading(file.name, "a MATLAB file"):
        for variable, shape, kind in scipy.io.whosmat(io.BytesIO(file.data)):
            if kind not in ("sparse", "logical"):
                check_claim(file.name, math.prod(shape), f"cells in {variable}", MAX_CELLS)
                check_unpacked(file.name, math.prod(shape), len(file.data))
            check_claim(file.name, max(shape), f"rows in {variable}", MAX_EDGES)
        arrays = scipy.io.loadmat(io.BytesIO(file.data))
        return from_arrays(file.name, {k: v for k, v in arrays.items() if not k.startswith("__")})


def read_npz(file: File) -> Dataset:
    with reading(file.name, "a NumPy archive"):
        archive = np.load(io.BytesIO(file.data), allow_pickle=False)
        if "format" in archive and "shape" in archive:
            check_claim(file.name, int(max(archive["shape"])), "nodes", MAX_NODES)
            return from_arrays(file.name, {"network": sp.load_npz(io.BytesIO(file.data))})
        known = {*ADJACENCY, *EDGE_LIST, *FEATURES, *LABELS, *ANOMALY_TYPES.values(), "ring"}
        known |= {*MASKS.values(), "edge_weight"}
        arrays = {key: archive[key] if key.lower() in known else None for key in archive}
        for key in archive:
            if key.endswith("indptr"):
                stem = key.removesuffix("indptr")
                parts = tuple(archive[stem + part] for part in ("data", "indices", "indptr"))
                matrix = sp.csr_array(parts, shape=tuple(archive[stem + "shape"]))
                arrays[stem.rstrip("_.")] = matrix
        return from_arrays(file.name, arrays)


def read_matrix_market(file: File) -> Dataset:
    with reading(file.name, "a Matrix Market file"):
        data = b"%%" + file.utf8().lstrip(b"%")
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
        check_graph_size(file.name, max(rows, columns), entries)
        if entries > len(data):
            raise InputError(
                f"{file.name} claims {entries:,} entries, more than it holds. Export it again."
            )
        return from_arrays(file.name, {"network": scipy.io.mmread(io.BytesIO(data))})


def from_arrays(name: str, given: Mapping[str, Any], size: int | None = None) -> Dataset:
    """A graph from named arrays, whose nodes are 0 to n - 1."""
    arrays = {key.lower(): value for key, value in given.items() if value is not None}
    for array in arrays.values():
        if sp.issparse(array) and hasattr(array, "check_format"):
            array.check_format()  # scipy trusts the indices, and crashes on damaged ones
    adjacency, pairs, features, labels = (
        next((arrays[key] for key in keys if key in arrays), None)
        for keys in (ADJACENCY, EDGE_LIST, FEATURES, LABELS)
    )
    if adjacency is not None:
        edges, size, directed, notes = _matrix_edges(name, sp.coo_array(adjacency))
    elif pairs is not None:
        edges, directed, notes = _listed_edges(name, pairs, arrays), None, []
        needed = int(max(edges["source"].max(initial=0), edges["target"].max(initial=0))) + 1
        size = max(needed, size or 0, 0 if features is None else features.shape[0])
        check_graph_size(name, size, len(edges["source"]))
    else:
        raise InputError(
            f"{name} holds {listed(given) or 'nothing'}, and no graph. Save the adjacency matrix "
            "as Network, or the edges as edge_index."
        )
    if features is not None:
        features = sp.csr_array(features) if sp.issparse(features) else np.asarray(features)
        features = features.reshape(-1, 1) if features.ndim == 1 else features
        _check_rows(name, "attribute matrix", features.shape[0], size)
        check_claim(name, features.shape[1], "attributes", MAX_COLUMNS)
    nodes = _node_columns(name, arrays, labels, size)
    roles = {"node_id": "node"}
    roles |= {role: role for role in ("label", "name") if role in nodes}
    if labels is not None and "label" not in nodes:
        notes.append(f"{name}: its labels have more than two classes, so they are not used.")
    ends = {"source": "source", "target": "target"}
    return Dataset(
        table_of(name, edges.items(), roles=ends, notes=tuple(notes)),
        table_of(name, nodes.items(), roles=roles),
        directed,
        features,
        _splits(name, arrays, size) if "label" in nodes else None,
    )


def _matrix_edges(name: str, matrix: sp.coo_array) -> tuple[dict[str, Any], int, bool, list[str]]:
    rows, columns = matrix.shape
    check_graph_size(name, max(rows, columns), matrix.nnz)
    matrix = matrix.tocsr()
    matrix.eliminate_zeros()
    directed = rows != columns or (matrix != matrix.T).nnz > 0
    entries = (matrix if directed else sp.triu(matrix, format="csr")).tocoo()
    offset = 0 if rows == columns else rows
    edges = {"source": entries.row, "target": entries.col + offset}
    if (entries.data != 1).any():
        edges["weight"] = entries.data.astype(float)
    notes = []
    if not directed:
        notes.append(f"{name}: the matrix is symmetric, so each pair is one undirected row.")
    if offset:
        notes.append(
            f"{name}: the matrix is not square, so its rows are nodes 0 to {rows - 1:,} and its "
            "columns are the nodes after them."
        )
    return edges, offset + columns, directed, notes


def _listed_edges(name: str, pairs: np.ndarray, arrays: Mapping[str, Any]) -> dict[str, Any]:
    if pairs.ndim != 2 or 2 not in pairs.shape or (pairs < 0).any() or (pairs % 1 != 0).any():
        raise InputError(
            f"{name}: the edges have shape {pairs.shape}. Give 2 rows of node numbers from 0."
        )
    source, target = (pairs if pairs.shape[0] == 2 else pairs.T).astype(np.int64)
    edges = {"source": source, "target": target}
    for column in ("edge_weight", "amount", "rating", "time"):
        if column in arrays and arrays[column].size == len(source):
            edges[column] = arrays[column].ravel()
    return edges


def _node_columns(name: str, arrays: Mapping[str, Any], labels: Any, size: int) -> dict[str, Any]:
    def vector(values: Any, what: str) -> np.ndarray:
        _check_rows(name, what, math.prod(values.shape), size)
        return np.ravel(values.toarray() if sp.issparse(values) else values)

    nodes = {"node": np.arange(size)}
    if "name" in arrays and arrays["name"].dtype.kind == "U" and arrays["name"].size == size:
        nodes["name"] = arrays["name"]
    if labels is None or len(set(pd.Series(vector(labels, "label")).dropna()) - {UNKNOWN}) > 2:
        return nodes
    nodes["label"] = vector(labels, "label")
    if arrays.keys() & ANOMALY_TYPES.values():
        nodes["anomaly_type"] = np.full(size, None)
        for kind, key in reversed(ANOMALY_TYPES.items()):
            if key in arrays:
                nodes["anomaly_type"][vector(arrays[key], key) != 0] = kind
    return nodes | {
        key: vector(arrays[key], key) for key in ("anomaly_type", "ring") if key in arrays
    }


def _splits(name: str, arrays: Mapping[str, Any], size: int) -> np.ndarray | None:
    """A column for each split that the masks hold. A mask of one column serves them all."""
    masks = {}
    for part, key in reversed(MASKS.items()):
        if key in arrays:
            mask = np.atleast_2d(arrays[key].toarray() if sp.issparse(arrays[key]) else arrays[key])
            masks[part] = (mask if len(mask) == size else mask.T) != 0
            _check_rows(name, key, len(masks[part]), size)
    if not masks:
        return None
    widths = {mask.shape[1] for mask in masks.values()}
    if len(widths - {1}) > 1:
        raise InputError(f"{name}: its masks hold different numbers of splits. Give each as many.")
    splits = np.full((size, max(widths)), UNASSIGNED, np.int8)
    for part, mask in masks.items():
        np.copyto(splits, part, where=mask)
    return splits


def _check_rows(name: str, what: str, rows: int, size: int) -> None:
    if rows != size:
        raise InputError(
            f"{name}: its {what} has {rows:,} rows for {size:,} nodes. Give it one row a node."
        )
