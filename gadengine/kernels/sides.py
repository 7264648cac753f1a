"""Whether a graph has two sides."""

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.kernel import kernel


def sources_are_one_side(source: np.ndarray, target: np.ndarray) -> bool:
    return len(source) > 0 and not np.isin(target, source, kind="table").any()


def sides_of(adjacency: sp.csr_array, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """1 for the items of a two-sided graph, and 0 for all other nodes."""
    if sources_are_one_side(source, target):
        return (np.bincount(target, minlength=adjacency.shape[0]) > 0).astype(np.int8)
    return _two_sides(adjacency.indptr, adjacency.indices)


@kernel
def _two_sides(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """1 for the smaller side of each component; all 0 if any cycle is odd."""
    side = np.full(len(indptr) - 1, -1, np.int8)
    queue = np.empty(len(side), np.int32)
    for root in range(len(side)):
        if side[root] >= 0:
            continue
        side[root], queue[0], head, size, ones = 0, root, 0, 1, 0
        while head < size:
            u = queue[head]
            head += 1
            ones += side[u]
            for v in indices[indptr[u] : indptr[u + 1]]:
                if side[v] == side[u]:
                    return np.zeros_like(side)
                if side[v] < 0:
                    side[v], queue[size] = 1 - side[u], v
                    size += 1
        if 2 * ones > size:
            for u in queue[:size]:
                side[u] = 1 - side[u]
    return side
