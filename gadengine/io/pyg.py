"""PyTorch Geometric's Data and HeteroData, in memory and in .pt files."""

import pickle
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph import UNKNOWN
from gadengine.io.draft import unused
from gadengine.io.files import File, reading
from gadengine.io.limits import check_claim, check_graph_size
from gadengine.io.matrices import from_arrays
from gadengine.io.table import Dataset


def read_pt(file: File) -> Dataset:
    import torch
    from torch_geometric.data import Data, HeteroData, storage
    from torch_geometric.data.data import DataEdgeAttr, DataTensorAttr

    allowed: list[Any] = [Data, HeteroData, DataEdgeAttr, DataTensorAttr, storage.BaseStorage]
    allowed += [storage.GlobalStorage, storage.NodeStorage, storage.EdgeStorage]
    with reading(file.name, "a PyG file"), torch.serialization.safe_globals(allowed):
        try:
            saved = torch.load(file.path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            raise InputError(
                f"{file.name} holds more than tensors and a PyG Data, and loading it could run "
                "code. Save it with torch.save(data.to_dict(), path)."
            ) from error
        # A processed data set is its graph, then the slices that part it into several.
        if isinstance(saved, tuple | list):
            saved = saved[0]
        return from_pyg(file.name, saved)


def from_pyg(name: str, data: Any) -> Dataset:
    fields = data if isinstance(data, Mapping) else data.to_dict()
    if any(isinstance(key, tuple) for key in fields):
        return _from_types(name, fields)
    if "edge_index" not in fields:
        raise InputError(f"{name} has no edge_index. Give a Data or a HeteroData.")
    return from_arrays(name, _arrays(name, fields), fields.get("num_nodes") or 0)


def _from_types(name: str, stores: Mapping[Any, Any]) -> Dataset:
    """Each edge type is a relation. With several node types, a node is known as "type:number"."""
    links = {key: _arrays(name, store) for key, store in stores.items() if isinstance(key, tuple)}
    reverses = {(end, f"rev_{relation}", start) for start, relation, end in links}
    mirrors = reverses & links.keys()
    declared = [key for key in stores if isinstance(key, str) and key[0] != "_"]
    types = dict.fromkeys(declared + [key[end] for key in links for end in (0, 2)])
    nodes = {kind: _arrays(name, stores.get(kind, {})) for kind in types}
    sizes = {kind: stores.get(kind, {}).get("num_nodes", 0) for kind in types}
    for kind, arrays in nodes.items():
        sizes[kind] = max([sizes[kind], *(array.shape[0] for array in arrays.values())])
    for (start, _, end), arrays in links.items():
        for kind, numbers in zip((start, end), arrays["edge_index"], strict=True):
            sizes[kind] = max(sizes[kind], int(numbers.max(initial=-1)) + 1)
    check_graph_size(name, sum(sizes.values()), sum(a["edge_index"].size for a in links.values()))
    first = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    links = {key: arrays for key, arrays in links.items() if key not in mirrors}
    for key, arrays in links.items():
        if "y" in arrays:
            arrays["edge_y"] = arrays.pop("y")
        alone = [other[1] for other in links].count(key[1]) == 1
        arrays["edge_index"] = arrays["edge_index"].T + np.array([first[key[0]], first[key[2]]])
        arrays["relation"] = np.full(len(arrays["edge_index"]), key[1] if alone else " ".join(key))
    merged = _stacked([(len(arrays["relation"]), arrays) for arrays in links.values()])
    merged["edge_index"] = merged["edge_index"].T
    blocks = [nodes[kind].pop("x", np.empty((sizes[kind], 0))) for kind in types]
    merged |= _stacked([(sizes[kind], nodes[kind]) for kind in types])
    if any(block.shape[1] for block in blocks):
        merged["x"] = sp.block_diag([sp.coo_array(block) for block in blocks], "csr")
    ids = None
    if len(types) > 1:
        merged["node_type"] = np.repeat(list(sizes), list(sizes.values()))
        ids = [f"{kind}:{number}" for kind, size in sizes.items() for number in range(size)]
    return from_arrays(name, merged, sum(sizes.values()), ids, unused(name, map(" ".join, mirrors)))


def _stacked(stores: list[tuple[int, dict[str, Any]]]) -> dict[str, np.ndarray]:
    """Each array over all types, with gaps for those that lack it."""
    stacked = {}
    for key, like in {key: array for _, arrays in stores for key, array in arrays.items()}.items():
        gap = False if "mask" in key else np.nan
        parts = [arrays.get(key, np.full((size, *like.shape[1:]), gap)) for size, arrays in stores]
        fit = len({part.shape[1:] for part in parts}) == 1
        stacked[key] = np.concatenate(parts) if fit else np.empty(0)
    return stacked


def _arrays(name: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """What is no tensor becomes an empty array, which the report names as not used."""
    arrays = {
        key: _as_array(name, value) if hasattr(value, "detach") else np.empty(0)
        for key, value in fields.items()
        if key != "num_nodes"
    }
    if "y" in arrays:
        arrays["y"] = np.where(arrays["y"] == UNKNOWN, np.nan, arrays["y"])
    return arrays


def _as_array(name: str, tensor: Any) -> np.ndarray | sp.csr_array:
    import torch

    tensor = tensor.detach().cpu()
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.float()
    if tensor.layout == torch.strided:
        check_claim(name, tensor.numel(), "cells", " in one tensor")
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sp.coo_array((entries.values().numpy(), entries.indices().numpy()), shape=tensor.shape)
