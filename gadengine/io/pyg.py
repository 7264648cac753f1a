"""PyTorch Geometric's Data, in memory and in .pt files."""

from __future__ import annotations

import io
import pickle
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph import UNKNOWN
from gadengine.io.files import File, reading
from gadengine.io.limits import MAX_CELLS, check_claim
from gadengine.io.matrices import from_arrays
from gadengine.io.table import Dataset


def read_pt(file: File) -> Dataset:
    import torch
    from torch_geometric.data import Data
    from torch_geometric.data.data import DataEdgeAttr, DataTensorAttr
    from torch_geometric.data.storage import GlobalStorage

    allowed: list[Any] = [Data, DataEdgeAttr, DataTensorAttr, GlobalStorage]
    with reading(file.name, "a PyG file"), torch.serialization.safe_globals(allowed):
        try:
            saved = torch.load(io.BytesIO(file.data), map_location="cpu", weights_only=True)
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
    import torch

    fields = data if isinstance(data, Mapping) else data.to_dict()
    if "edge_index" not in fields:
        raise InputError(
            f"{name} has no edge_index. Give a Data; for HeteroData, call to_homogeneous()."
        )
    arrays = {
        key: _as_array(name, value)
        for key, value in fields.items()
        if isinstance(value, torch.Tensor)
    }
    if "y" in arrays:
        arrays["y"] = np.where(arrays["y"] == UNKNOWN, np.nan, arrays["y"])
    return from_arrays(name, arrays, fields.get("num_nodes"))


def _as_array(name: str, tensor: Any) -> np.ndarray | sp.csr_array:
    import torch

    tensor = tensor.detach().cpu()
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.float()
    if tensor.layout == torch.strided:
        check_claim(name, tensor.numel(), "cells in one tensor", MAX_CELLS)
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sp.coo_array((entries.values().numpy(), entries.indices().numpy()), shape=tensor.shape)
