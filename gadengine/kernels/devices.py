"""Where array work runs. It is written once, with what NumPy and torch have in common.

A device supplies the arrays and two products. The CPU needs no torch, which is slow to load.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401  (so that its BLAS is among the libraries)
import scipy.sparse as sp
from threadpoolctl import ThreadpoolController

from gadengine.errors import InputError
from gadengine.kernels.kernel import kernel, prefetch
from gadengine.machine.parts import THREADS, blocks, on_threads
from gadengine.wording import count

Array = Any
"""NumPy's or torch's, on the current device."""
NODES_A_BLOCK = 8192  # their rows stay in the cache
_AHEAD = 32  # rows that are being fetched while one is used
_libraries = cache(ThreadpoolController)


class Device:
    """The CPU."""

    name, title = "cpu", f"the CPU, with {count(THREADS, 'thread')}"
    xp: Any = np
    note = ""
    """Why a card that is there is not used."""

    def put(self, values: np.ndarray | sp.sparray) -> Array:
        return values

    def get(self, values: Array) -> np.ndarray:
        return values

    def each(self, work: Callable[[slice], Any], size: int) -> Iterator[Any]:
        """The results of ``work`` on blocks of so many nodes."""
        with one_blas_thread():
            yield from on_threads(work, blocks(size, NODES_A_BLOCK))

    def summing(self, adjacency: sp.csr_array) -> Callable[[Array, slice], Array]:
        """``adjacency[nodes] @ values``, with no weights held in memory."""

        def sums(values: np.ndarray, nodes: slice) -> np.ndarray:
            total = np.zeros((nodes.stop - nodes.start, values.shape[1]), np.float32)
            _sum(adjacency.indptr[nodes.start :], adjacency.indices, values, total)
            return total

        return sums

    def products(self, vectors: Array, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The dot product of rows ``left[i]`` and ``right[i]``."""
        products = np.empty(len(left), np.float32)
        _dot(vectors, np.array(left, np.int32), np.array(right, np.int32), products)
        return products


_current = ContextVar("device", default=Device())  # noqa: B039  (it is never changed)
current_device = _current.get


def choose(name: str) -> Device:
    if name == "cpu" or (name == "auto" and not _has_driver()):
        return Device()
    from gadengine.kernels.card import card_or_cpu

    return card_or_cpu(required=name != "auto")


@contextmanager
def computing_on(name: str) -> Iterator[Device]:
    token = _current.set(device := choose(name))
    try:
        yield device
    except RuntimeError as error:
        if device.name != "cpu" and "out of memory" in str(error).lower():
            raise InputError(
                "This graph does not fit in the GPU's memory. Set --device to cpu."
            ) from error
        raise
    finally:
        _current.reset(token)


def one_blas_thread() -> AbstractContextManager:
    """Blocks have the cores. BLAS's own threads would make sums depend on their number."""
    return _libraries().limit(limits=1, user_api="blas")


def by_nodes(work: Callable[[slice], Array], size: int, out: Array = None) -> Array:
    """What ``work`` gives for each block of nodes, as one array."""
    device, start = current_device(), 0
    for part in device.each(work, size):
        if out is None:
            out = device.xp.empty((size, *part.shape[1:]), dtype=part.dtype, device=part.device)
        out[start : (start := start + len(part))] = part
    return out


@cache
def _has_driver() -> bool:
    for library in ("libcuda.so.1", "nvcuda.dll"):
        with suppress(OSError):
            return bool(ctypes.CDLL(library))
    return False


@kernel
def _sum(indptr: np.ndarray, indices: np.ndarray, rows: np.ndarray, total: np.ndarray) -> None:
    for u in range(len(total)):
        for slot in range(indptr[u], indptr[u + 1]):
            prefetch(rows, indices[min(slot + _AHEAD, len(indices) - 1)])
            into, row = total[u], rows[indices[slot]]
            for column in range(len(row)):
                into[column] += row[column]


@kernel
def _dot(vectors: np.ndarray, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    for pair in range(len(out)):
        prefetch(vectors, right[min(pair + _AHEAD, len(out) - 1)])
        a, b = vectors[left[pair]], vectors[right[pair]]
        product = np.float32(0)
        for column in range(len(a)):
            product += a[column] * b[column]
        out[pair] = product
