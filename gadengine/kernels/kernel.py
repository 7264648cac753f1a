"""How kernels are compiled, seeded and spread over cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numba
import numpy as np

T = TypeVar("T")

# Plain threads, not numba's own pool: its portable back end aborts when two runs overlap.
kernel: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
)
THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def in_parallel(work: Callable[..., T], size: int, *args: Any, grain: int = 4096) -> list[T]:
    """Call ``work(start, stop, *args)`` on slices of ``range(size)``; results come in order."""
    slices = min(size // grain, 4 * THREADS)
    if slices < 2:
        return [work(0, size, *args)]
    bounds = np.linspace(0, size, slices + 1).astype(int).tolist()
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda span: work(*span, *args), pairwise(bounds)))


@kernel
def random_below(bound: int, seed: int, counter: int) -> int:
    """SplitMix64 (Steele et al., 2014) of a counter, so threads need share no state."""
    z = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(((z >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@kernel
def linked(indptr: np.ndarray, indices: np.ndarray, u: int, v: int) -> bool:
    """Whether v is in u's sorted row."""
    low, high = indptr[u], indptr[u + 1]
    while low < high:
        middle = (low + high) >> 1
        if indices[middle] < v:
            low = middle + 1
        else:
            high = middle
    return low < indptr[u + 1] and indices[low] == v
