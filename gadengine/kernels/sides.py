"""Whether a graph has two sides."""

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.kernel import kernel


def sources_are_one_side(source: np.ndarray, target: np.ndarray) -> bool:
    if not len(source):
        return False
    is_source = np.zeros(max(source.max(), target.max()) + 1, bool)
    is_source[source] = True
    return not is_source[target].any()


def sides_of(adjacency: sp.csr_array, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """1 for the items of a two-sided graph, and 0 for all other nodes."""
    size = adjacency.shape[0]
    if sources_are_one_side(source, target):
        return (np.bincount(target, minlength=size) > 0).astype(np.int8)
    side = np.full(size, -1, np.int8)
    return side * _two_sides(adjacency.indptr, adjacency.indices, side, np.empty(size, np.int32))


@kernel
def _two_sides(
    indptr: np.ndarray, indices: np.ndarray, side: np.ndarray, queue: np.ndarray
) -> bool:
    """Marks the smaller side of each component with 1; False if any cycle is odd."""
    for root in range(len(side)):
        if side[root] >= 0:
            continue
        side[root], queue[0], head, size, ones = 0, root, 0, 1, 0
        while head < size:
            u = queue[head]
            head += 1
            ones += side[u]
            for slot in range(indptr[u], indptr[u + 1]):
                v = indices[slot]
                if side[v] == side[u]:
                    return False
                if side[v] < 0:
                    side[v], queue[size] = 1 - side[u], v
                    size += 1
        for place in range(size * (2 * ones > size)):
            side[queue[place]] ^= 1
    return True
