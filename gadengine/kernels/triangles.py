"""Triangles through each node."""

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.kernel import kernel
from gadengine.machine.parts import THREADS, on_threads, slices


def triangle_counts(adjacency: sp.csr_array) -> np.ndarray:
    """Each triangle is met once, from its corner of least degree (Chiba and Nishizeki, 1985)."""
    size, indptr, indices = adjacency.shape[0], adjacency.indptr, adjacency.indices
    upward = np.zeros_like(indptr), np.empty_like(indices)
    _upward_edges(indptr, indices, np.diff(indptr), *upward)

    def count(own: slice) -> np.ndarray:
        _count(own.start, own.stop, *upward, np.zeros(size, bool), found := np.zeros(size))
        return found

    return sum(on_threads(count, slices(size, 4096, most=max(8, THREADS))), np.zeros(size))


@kernel
def _upward_edges(
    indptr: np.ndarray, indices: np.ndarray, degree: np.ndarray, starts: np.ndarray, up: np.ndarray
) -> None:
    kept = 0
    for u in range(len(degree)):
        for v in indices[indptr[u] : indptr[u + 1]]:
            if degree[v] > degree[u] or (degree[v] == degree[u] and v > u):
                up[kept] = v
                kept += 1
        starts[u + 1] = kept


@kernel
def _count(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    above: np.ndarray,
    triangles: np.ndarray,
) -> None:
    for u in range(start, stop):
        row = indices[indptr[u] : indptr[u + 1]]
        for v in row:
            above[v] = True
        for v in row:
            for w in indices[indptr[v] : indptr[v + 1]]:
                if above[w]:
                    triangles[u] += 1
                    triangles[v] += 1
                    triangles[w] += 1
        for v in row:
            above[v] = False
