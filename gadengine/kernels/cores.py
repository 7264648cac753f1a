"""Core numbers, and the tree in which the components of all k-cores nest."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.kernel import allocating_kernel, kernel, subroutine


class Hierarchy(NamedTuple):
    """Nested regions. A region comes before its parent; -1 stands for none."""

    innermost: np.ndarray
    """For each node, the smallest region that holds it."""
    parent: np.ndarray
    level: np.ndarray
    """The highest k at which the region is a component."""


def core_numbers(adjacency: sp.csr_array) -> np.ndarray:
    """Batagelj and Zaversnik (2003), in time linear in the edges."""
    degree = np.diff(adjacency.indptr).astype(np.int32)
    order = np.argsort(degree, kind="stable").astype(np.int32)
    first = np.searchsorted(degree[order], np.arange(degree.max() + 1))
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    _peel(adjacency.indptr, adjacency.indices, degree, order, position, first)
    return degree


@kernel
def _peel(
    indptr: np.ndarray,
    indices: np.ndarray,
    core: np.ndarray,
    order: np.ndarray,
    position: np.ndarray,
    first: np.ndarray,
) -> None:
    for slot in range(len(order)):
        u = order[slot]
        for v in indices[indptr[u] : indptr[u + 1]]:
            if core[v] > core[u]:
                front = first[core[v]]
                displaced = order[front]
                order[position[v]], order[front] = displaced, v
                position[displaced], position[v] = position[v], front
                first[core[v]] += 1
                core[v] -= 1


def core_hierarchy(adjacency: sp.csr_array, core: np.ndarray, lowest: int) -> Hierarchy:
    """Every distinct component of every k-core with k >= lowest, from one union-find pass."""
    order = np.argsort(-core, kind="stable")[: np.count_nonzero(core >= lowest)]
    return Hierarchy(*_nest(adjacency.indptr, adjacency.indices, core, order))


@subroutine
def root_of(leader: np.ndarray, u: int) -> int:
    while leader[u] != u:
        leader[u] = leader[leader[u]]
        u = leader[u]
    return u


@allocating_kernel
def _nest(
    indptr: np.ndarray, indices: np.ndarray, core: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    leader = np.arange(len(core))
    region_of_root = np.full(len(core), -1)
    innermost = np.full(len(core), -1)
    parent = np.full(len(order), -1)
    level = np.zeros(len(order), np.int64)
    absorbed = np.empty((len(order), 2), np.int64)
    regions = start = 0
    while start < len(order):
        k, stop, count = core[order[start]], start, 0
        while stop < len(order) and core[order[stop]] == k:
            u = order[stop]
            stop += 1
            for v in indices[indptr[u] : indptr[u + 1]]:
                if core[v] >= k:
                    root = root_of(leader, v)
                    if region_of_root[root] >= 0:
                        absorbed[count, 0], absorbed[count, 1] = region_of_root[root], root
                        region_of_root[root] = -1
                        count += 1
                    leader[root_of(leader, u)] = root
        for u in order[start:stop]:
            root = root_of(leader, u)
            if region_of_root[root] < 0:
                region_of_root[root] = regions
                level[regions] = k
                regions += 1
            innermost[u] = region_of_root[root]
        for row in range(count):
            parent[absorbed[row, 0]] = region_of_root[root_of(leader, absorbed[row, 1])]
        start = stop
    return innermost, parent[:regions], level[:regions]
