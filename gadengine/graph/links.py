"""Links as a symmetric CSR matrix, and passes over them that take a block of nodes at a time."""

import numpy as np
import scipy.sparse as sp

from gadengine.machine.parts import balanced, on_threads
from gadengine.machine.scratch import on_disk


def symmetric_adjacency(source: np.ndarray, target: np.ndarray, size: int) -> sp.csr_array:
    one_way = sp.csr_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    links = (one_way + one_way.T).tocsr()
    links.indices, links.data = on_disk(links.indices), on_disk(links.data)
    return links


def node_blocks(adjacency: sp.csr_array) -> list[slice]:
    return balanced(np.diff(adjacency.indptr))


def slots_of(adjacency: sp.csr_array, nodes: slice) -> slice:
    return slice(adjacency.indptr[nodes.start], adjacency.indptr[nodes.stop])


def link_ends(adjacency: sp.csr_array, nodes: slice) -> tuple[np.ndarray, np.ndarray]:
    """Both ends of each link that starts at one of these."""
    degree = np.diff(adjacency.indptr[nodes.start : nodes.stop + 1])
    near = np.arange(nodes.start, nodes.stop, dtype=np.int32).repeat(degree)
    return near, adjacency.indices[slots_of(adjacency, nodes)]


def code_sums(adjacency: sp.csr_array, codes: np.ndarray) -> np.ndarray:
    """``adjacency @ codes`` for 64-bit codes, whose sums wrap around."""

    def sums(nodes: slice) -> np.ndarray:
        slots = slots_of(adjacency, nodes)
        running = np.zeros(slots.stop - slots.start + 1, np.uint64)
        np.cumsum(codes.take(adjacency.indices[slots]), out=running[1:])
        return np.diff(running[adjacency.indptr[nodes.start : nodes.stop + 1] - slots.start])

    return np.concatenate(list(on_threads(sums, node_blocks(adjacency))))
