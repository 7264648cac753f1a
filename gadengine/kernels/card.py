"""A CUDA card as a device, through torch."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from gadengine.errors import InputError
from gadengine.kernels.devices import Device
from gadengine.machine.parts import blocks

_PAIRS_AT_ONCE = 1 << 20


class Card(Device):
    """It takes all nodes as one block."""

    xp = torch

    def __init__(self, name: str, title: str) -> None:
        self.name, self.title = name, title

    def put(self, values: np.ndarray | sp.sparray) -> torch.Tensor:
        if sp.issparse(values):
            return upload_sparse(sp.csr_array(values), torch.device(self.name))
        return torch.tensor(values, device=self.name)

    def get(self, values: torch.Tensor) -> np.ndarray:
        return values.cpu().numpy()

    def each(self, work: Callable[[slice], Any], size: int) -> Iterator[Any]:
        yield work(slice(0, size))

    def summing(self, adjacency: sp.csr_array) -> Callable[[torch.Tensor, slice], torch.Tensor]:
        links = self.put(adjacency.astype(np.float32))
        return lambda values, _: links @ values

    def products(self, vectors: torch.Tensor, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        first, second = self.put(left), self.put(right)
        pairs = blocks(len(left), _PAIRS_AT_ONCE)
        parts = [(vectors[first[own]] * vectors[second[own]]).sum(dim=1) for own in pairs]
        return self.get(torch.cat(parts))


def card_or_cpu(required: bool) -> Device:
    fault = _fault()
    if torch.cuda.is_available() and not fault:
        return Card("cuda", torch.cuda.get_device_name())
    if required and fault:
        raise InputError(f"The CUDA card cannot run ({fault}). Set --device to cpu.")
    if required:
        raise InputError("No CUDA card was found. Set --device to cpu, or install torch for CUDA.")
    cpu = Device()
    cpu.note = f"The CPU was used, as the CUDA card cannot run ({fault})." if fault else ""
    return cpu


def upload_sparse(matrix: sp.csr_array, device: torch.device) -> torch.Tensor:
    with warnings.catch_warnings(action="ignore"):  # torch calls CSR tensors a beta
        parts = (matrix.indptr, matrix.indices, matrix.data)
        rows, columns, values = (torch.as_tensor(part, device=device) for part in parts)
        return torch.sparse_csr_tensor(rows, columns, values, matrix.shape, check_invariants=False)


def _fault() -> str | None:
    """Why the card that torch lists cannot run, as when the driver is too old or it is full."""
    if torch.cuda.is_available():
        try:
            ones = torch.ones(2, 2, device="cuda")
            (ones @ ones).sum().item()
        except Exception as error:  # torch has no one class for these
            return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None
