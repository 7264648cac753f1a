"""Small subgraphs around nodes, by random walks with restart."""

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.kernel import in_parallel, kernel, linked, random_below

SUBGRAPH_SIZE = 4
_STEPS = 64


def sample_subgraphs(
    adjacency: sp.csr_array, starts: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """A subgraph for each start: its nodes (start first, -1 where the walk ran dry) and its links.

    A walk restarts whenever it finds a new node, so it leaves the start's neighbours only once it
    has seen them all. Bit j (j - 1) / 2 + i of ``links`` says that nodes i < j are linked.
    """
    nodes = np.full((len(starts), SUBGRAPH_SIZE), -1, np.int32)
    nodes[:, 0] = starts
    links = np.zeros(len(starts), np.int32)
    in_parallel(_walk, len(starts), adjacency.indptr, adjacency.indices, seed, nodes, links)
    return nodes, links


@kernel
def _walk(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    seed: int,
    nodes: np.ndarray,
    links: np.ndarray,
) -> None:
    for row in range(start, stop):
        origin = here = nodes[row, 0]
        degree = indptr[origin + 1] - indptr[origin]
        found = 1
        for step in range(_STEPS if degree else 0):
            pick = random_below(indptr[here + 1] - indptr[here], seed, row * _STEPS + step)
            came_from, here = here, indices[indptr[here] + pick]
            is_new = True
            for i in range(found):
                is_new &= nodes[row, i] != here
            if is_new:
                for i in range(found):
                    other = nodes[row, i]
                    if other == came_from or linked(indptr, indices, here, other):
                        links[row] |= 1 << (found * (found - 1) // 2 + i)
                nodes[row, found] = here
                found += 1
                if found == SUBGRAPH_SIZE:
                    break
            if is_new or found <= degree:
                here = origin
