"""Triangles through each node."""

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.kernel import in_parallel, kernel


def triangle_counts(adjacency: sp.csr_array) -> np.ndarray:
    """Each triangle is met once, from its corner of least degree (Chiba and Nishizeki, 1985)."""
    upward = _upward_edges(adjacency.indptr, adjacency.indices)
    return sum(in_parallel(_count, adjacency.shape[0], *upward), np.zeros(adjacency.shape[0]))


@kernel
def _upward_edges(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    degree = indptr[1:] - indptr[:-1]
    up_indptr = np.zeros_like(indptr)
    up_indices = np.empty(len(indices) // 2, indices.dtype)
    kept = 0
    for u in range(len(degree)):
        for v in indices[indptr[u] : indptr[u + 1]]:
            if degree[v] > degree[u] or (degree[v] == degree[u] and v > u):
                up_indices[kept] = v
                kept += 1
        up_indptr[u + 1] = kept
    return up_indptr, up_indices


@kernel
def _count(start: int, stop: int, indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    triangles = np.zeros(len(indptr) - 1, np.int64)
    above = np.zeros(len(indptr) - 1, np.bool_)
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
    return triangles
