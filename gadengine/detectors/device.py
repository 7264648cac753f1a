"""Where the neural detectors run, and how much they take on at once."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import scipy.sparse as sp
import torch

from gadengine.errors import InputError

_CPU_CHUNK_BYTES = 8 << 20  # stays in the cache
_global_seed = threading.RLock()


def card_fault() -> str | None:
    """Why the card that torch lists cannot run, as when the driver is too old or it is full."""
    if torch.cuda.is_available():
        try:
            ones = torch.ones(2, 2, device="cuda")
            (ones @ ones).sum().item()
        except Exception as error:  # torch has no one class for these
            return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device(name)
    fault = card_fault()
    if torch.cuda.is_available() and not fault:
        return torch.device("cuda")
    if name == "auto":
        return torch.device("cpu")
    if fault:
        raise InputError(f"The CUDA card cannot run ({fault}). Set --device to cpu.")
    raise InputError("No CUDA card was found. Set --device to cpu, or install torch for CUDA.")


@contextmanager
def on_device(name: str) -> Iterator[torch.device]:
    """The chosen device, with a full card reported in plain words."""
    try:
        yield choose_device(name)
    except torch.OutOfMemoryError as error:
        raise InputError(
            "This graph does not fit in the GPU's memory. Set --device to cpu."
        ) from error


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the initial weights, leaving the caller's random state and other runs undisturbed."""
    with _global_seed, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def chunk_rows(device: torch.device, bytes_a_row: int) -> int:
    room = torch.cuda.mem_get_info(device)[0] // 8 if device.type == "cuda" else _CPU_CHUNK_BYTES
    return max(room // bytes_a_row, 256)


def upload(values: np.ndarray, device: torch.device) -> torch.Tensor:
    return torch.from_numpy(values).to(device, non_blocking=True)


def upload_sparse(matrix: sp.csr_array, device: torch.device) -> torch.Tensor:
    rows, columns, values = (
        upload(part, device) for part in (matrix.indptr, matrix.indices, matrix.data)
    )
    with warnings.catch_warnings(action="ignore"):  # torch calls CSR tensors a beta
        return torch.sparse_csr_tensor(rows, columns, values, matrix.shape, check_invariants=False)
