"""Sums, means and similarities over each node's neighbours."""

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.kernel import in_parallel, kernel


def neighbour_sum(adjacency: sp.csr_array, values: np.ndarray) -> np.ndarray:
    """``adjacency @ values`` on every core, in float32, with no weights held in memory."""
    rows = np.ascontiguousarray(values.reshape(len(values), -1), np.float32)
    total = np.zeros_like(rows)
    in_parallel(_sum, len(rows), adjacency.indptr, adjacency.indices, rows, total)
    return total.reshape(values.shape)


def neighbour_mean(adjacency: sp.csr_array, values: np.ndarray) -> np.ndarray:
    """The mean of ``values`` over each node's neighbours; zero for a node with none."""
    total = neighbour_sum(adjacency, values)
    total.T[...] /= np.maximum(np.diff(adjacency.indptr), 1).astype(np.float32)
    return total


def two_hop_mean(adjacency: sp.csr_array, values: np.ndarray, one_hop: np.ndarray) -> np.ndarray:
    """The neighbours' mean of ``one_hop``, less the walks that return to the node itself."""
    returns = neighbour_mean(adjacency, 1 / np.maximum(np.diff(adjacency.indptr), 1))
    total = neighbour_mean(adjacency, one_hop)
    total.T[...] -= returns * values.T
    return total


def pair_products(vectors: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The dot product of rows ``left[i]`` and ``right[i]``, without gathering the rows."""
    products = np.empty(len(left), np.float32)
    in_parallel(_dot, len(left), vectors, left.astype(np.int32), right.astype(np.int32), products)
    return products


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(norms, 1e-12)[:, None]


@kernel
def _sum(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    rows: np.ndarray,
    total: np.ndarray,
) -> None:
    for u in range(start, stop):
        into = total[u]
        for v in indices[indptr[u] : indptr[u + 1]]:
            row = rows[v]
            for column in range(len(row)):
                into[column] += row[column]


@kernel
def _dot(
    start: int, stop: int, vectors: np.ndarray, left: np.ndarray, right: np.ndarray, out: np.ndarray
) -> None:
    for pair in range(start, stop):
        a, b = vectors[left[pair]], vectors[right[pair]]
        product = np.float32(0)
        for column in range(len(a)):
            product += a[column] * b[column]
        out[pair] = product
