"""Graphs kept as matrices: MATLAB, NumPy and Matrix Market files."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION
from gadengine.io.draft import listed, unused
from gadengine.io.files import File, reading
from gadengine.io.limits import check_claim, check_graph_size, check_unpacked
from gadengine.io.table import ENDS, Dataset, table_of
from gadengine.wording import PLANTED

ADJACENCY = ("network", "adj", "adjacency", "adj_matrix", "a", "homo")
EDGE_LIST = ("edge_index", "edges")
FEATURES = ("attributes", "x", "features", "node_features", "attr", "attr_matrix")
LABELS = ("label", "y", "gnd", "labels", "node_labels")
EDGE_VALUES = ("amount", "currency", "rating", "time", "timestamp", "relation", "weight")
ANOMALY_TYPES = {"topology": "str_anomaly_label", "attribute": "attr_anomaly_label"}
MASKS = {TRAIN: "train_mask", VALIDATION: "val_mask", TEST: "test_mask"}
_PARTS = {TRAIN: ["train"], VALIDATION: ["val", "valid"], TEST: ["test"]}
_MASK_NAMES = ("{}_mask", "{}_masks", "{}_idx", "idx_{}", "{}_index")
_PYGOD_TYPES = np.array([None, "attribute", "topology", "both"])
Arrays = dict[str, Any]


def read_mat(file: File) -> Dataset:
    if file.start(10) == b"MATLAB 7.3":
        raise InputError(f"{file.name} is a MATLAB 7.3 file. Save it again with the -v7 option.")
    with reading(file.name, "a MATLAB file"):
        for variable, shape, kind in scipy.io.whosmat(str(file.path), appendmat=False):
            if kind not in ("sparse", "logical"):
                check_claim(file.name, math.prod(shape), "cells", f" in {variable}")
                check_unpacked(file.name, math.prod(shape), file.path.stat().st_size)
            check_claim(file.name, max(shape), "rows", f" in {variable}")
        arrays = scipy.io.loadmat(str(file.path), appendmat=False, spmatrix=False)
        found = from_arrays(file.name, {k: v for k, v in arrays.items() if not k.startswith("__")})
        return replace(found, planted=PLANTED.encode() in arrays["__header__"])


def read_npz(file: File) -> Dataset:
    with reading(file.name, "a NumPy archive"), np.load(file.path, allow_pickle=False) as archive:
        if "format" in archive and "shape" in archive:
            check_claim(file.name, int(max(archive["shape"])), "nodes")
            return from_arrays(file.name, {"network": sp.load_npz(file.path)})
        arrays: Arrays = {}
        for key in archive:
            try:
                arrays[key] = archive[key]
            except ValueError:
                arrays[f"{key} (pickled)"] = np.empty(0)
        for stem in [key.removesuffix("indptr") for key in arrays if key.endswith("indptr")]:
            *parts, shape = (arrays.pop(stem + p) for p in ("data", "indices", "indptr", "shape"))
            arrays[stem.rstrip("_.")] = sp.csr_array(tuple(parts), shape=tuple(shape))
        return from_arrays(file.name, arrays)


def read_matrix_market(file: File) -> Dataset:
    """Its nodes are numbered from 1."""
    with reading(file.name, "a Matrix Market file"):
        data = b"%%" + file.text().encode().lstrip(b"%")
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
        check_graph_size(file.name, max(rows, columns), entries)
        if entries > len(data):
            raise InputError(
                f"{file.name} claims {entries:,} entries, more than it holds. Export it again."
            )
        ids = np.arange(rows + columns * (rows != columns)) + 1
        return from_arrays(
            file.name, {"network": scipy.io.mmread(io.BytesIO(data), spmatrix=False)}, ids=ids
        )


def from_arrays(
    name: str, given: Mapping[str, Any], size: int = 0, ids: Any = None, notes: Sequence[str] = ()
) -> Dataset:
    """A graph from named arrays. Without ``ids``, its nodes are 0 to n - 1."""
    arrays, said = {key.lower(): value for key, value in given.items()}, list(notes)
    for array in arrays.values():
        if sp.issparse(array) and hasattr(array, "check_format"):
            array.check_format()  # scipy trusts the indices, and crashes on damaged ones
    adjacency, pairs, features, labels = (
        _take(arrays, keys) for keys in (ADJACENCY, EDGE_LIST, FEATURES, LABELS)
    )
    relations = {key[4:]: arrays.pop(key) for key in list(arrays) if key.startswith("net_")}
    directed = None
    if pairs is not None and adjacency is not None and {"amount", "rating", "time"} & set(arrays):
        size, adjacency, directed = adjacency.shape[0], None, True  # the rows say more
    if relations or adjacency is not None:
        edges, size, directed = _matrix_edges(name, adjacency, relations, said)
    elif pairs is not None:
        edges = _listed_edges(name, pairs, arrays)
        needed = int(max(edges["source"].max(initial=0), edges["target"].max(initial=0))) + 1
        size = max(needed, size, 0 if features is None else features.shape[0])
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
        check_claim(name, features.shape[1], "attributes")
    nodes = {"node": np.arange(size) if ids is None else np.asarray(ids)}
    nodes |= _node_columns(name, arrays, labels, size, said)
    if ids is not None:
        edges |= {end: nodes["node"][edges[end]] for end in ("source", "target")}
    splits = _splits(name, arrays, size) if "label" in nodes else None
    said += unused(name, (key for key in given if key.lower() in arrays))
    roles = {"node_id": "node"} | {role: role for role in ("label", "name") if role in nodes}
    ends = ENDS | ({"relation": "relation"} if "relation" in edges else {})
    if "edge_y" in edges and set(pd.Series(edges["edge_y"]).dropna()) <= {0, 1}:
        ends["row_label"] = "edge_y"
    rows = table_of(name, edges.items(), roles=ends, notes=tuple(said))
    return Dataset(rows, table_of(name, nodes.items(), roles=roles), directed, features, splits)


def _take(arrays: Arrays, keys: Sequence[str]) -> Any:
    return next((arrays.pop(key) for key in keys if key in arrays), None)


def _matrix_edges(
    name: str, whole: Any, relations: Arrays, notes: list[str]
) -> tuple[Arrays, int, bool]:
    given = relations | ({} if whole is None else {"other": whole})
    for matrix in given.values():  # a sparse matrix's size counts its entries
        check_graph_size(name, max(matrix.shape), matrix.size)
    matrices = {relation: sp.csr_array(matrix, dtype=float) for relation, matrix in given.items()}
    if relations and whole is not None:  # the matrix of all links adds those in no relation
        typed = sum(abs(matrices[relation]) for relation in relations) != 0
        matrices["other"] -= matrices["other"] * typed
    rows, columns = next(iter(matrices.values())).shape
    directed = rows != columns or any((m != m.T).nnz for m in matrices.values())
    offset, parts = 0 if rows == columns else rows, []
    for relation, matrix in matrices.items():
        matrix.eliminate_zeros()
        cells = (matrix if directed else sp.triu(matrix, format="csr")).tocoo()
        part = {"source": cells.row, "target": cells.col + offset, "weight": cells.data}
        parts.append(pd.DataFrame(part | ({"relation": relation} if relations else {})))
    edges = pd.concat(parts, ignore_index=True)
    if (edges["weight"] == 1).all():
        del edges["weight"]
    if not directed:
        notes.append(f"{name}: the matrix is symmetric, so each pair is one undirected row.")
    if offset:
        notes.append(f"{name}: its {rows:,} rows are the first nodes, and its columns the rest.")
    return dict(edges.items()), offset + columns, directed


def _listed_edges(name: str, pairs: np.ndarray, arrays: Arrays) -> Arrays:
    if pairs.ndim != 2 or 2 not in pairs.shape or (pairs < 0).any() or (pairs % 1 != 0).any():
        raise InputError(
            f"{name}: the edges have shape {pairs.shape}. Give 2 rows of node numbers from 0."
        )
    source, target = (pairs if pairs.shape[0] == 2 else pairs.T).astype(np.int64)
    edges = {"source": source, "target": target}
    for key in [key for key in arrays if key.startswith("edge_") or key in EDGE_VALUES]:
        if arrays[key].size and len(source) in (arrays[key].size, arrays[key].shape[0]):
            columns = arrays.pop(key).reshape(len(source), -1).T
            edges |= {f"{key}{n if len(columns) > 1 else ''}": c for n, c in enumerate(columns)}
    return edges


def _node_columns(name: str, arrays: Arrays, labels: Any, size: int, notes: list[str]) -> Arrays:
    def vector(values: Any, what: str) -> np.ndarray:
        _check_rows(name, what, math.prod(values.shape), size)
        return np.ravel(values.toarray() if sp.issparse(values) else values)

    texts = [key for key in ("name", "node_type") if key in arrays and arrays[key].size == size]
    nodes: Arrays = {key: arrays.pop(key).ravel() for key in texts if arrays[key].dtype.kind == "U"}
    if labels is None:
        return nodes
    classes = set(pd.Series(labels := vector(labels, "label")).dropna()) - {UNKNOWN}
    if classes - {0, 1} and classes <= {0, 1, 2, 3} and np.mean(labels == 0) > 0.5:
        notes.append(f"{name}: as in PyGOD, labels 1, 2 and 3 are attribute, topology and both.")
        nodes["anomaly_type"] = _PYGOD_TYPES[np.nan_to_num(labels).astype(int)]
        labels = np.minimum(labels, 1)
    elif len(classes) > 2:
        notes.append(f"{name}: its labels have more than two classes, so they are not used.")
        return nodes
    for kind, key in reversed(ANOMALY_TYPES.items()):
        if key in arrays:
            types = nodes.setdefault("anomaly_type", np.full(size, None))
            types[vector(arrays.pop(key), key) != 0] = kind
    truth = {key: vector(arrays.pop(key), key) for key in ("anomaly_type", "ring") if key in arrays}
    return nodes | truth | {"label": labels}


def _splits(name: str, arrays: Arrays, size: int) -> np.ndarray | None:
    """A column for each split that the masks hold. A mask of one column serves them all."""
    masks = {}
    for part, stems in reversed(_PARTS.items()):
        given = _take(arrays, [form.format(stem) for stem in stems for form in _MASK_NAMES])
        if given is None:
            continue
        mask = np.atleast_2d(given.toarray() if sp.issparse(given) else given)
        if mask.dtype != bool and (size not in mask.shape or mask.max() > 1):  # positions
            if mask.size and not 0 <= mask.min() <= mask.max() < size:
                raise InputError(
                    f"{name}: its {stems[0]} nodes are not all among 0 to {size - 1:,}."
                )
            mask = np.isin(np.arange(size), mask)[:, None]
        masks[part] = (mask if len(mask) == size else mask.T) != 0
        _check_rows(name, f"{stems[0]} mask", len(masks[part]), size)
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
