"""What lies around groups: how much their members deal with outsiders, and with the same ones."""

import numpy as np
import scipy.sparse as sp

from gadengine.kernels.dense_groups import Found
from gadengine.kernels.kernel import kernel, subroutine
from gadengine.machine.parts import on_threads, slices


def surroundings(
    ties: sp.csr_array, values: np.ndarray, pull: np.ndarray, groups: list[Found]
) -> np.ndarray:
    """For each group: the sum of ``values`` over its links, its links out, and its closeness.

    That is how many times more often members of one side share an outside contact than if a link
    ended on node v with the chance ``pull[v]``, both counts padded against noise. Contacts
    over twice as busy as the members are left out: anyone can make a show of sharing those.
    """
    nodes = np.concatenate([np.empty(0, np.int32), *(group.nodes for group in groups)])
    starts = np.cumsum([0, *(len(group.nodes) for group in groups)])
    sides, found = np.array([group.first_side for group in groups], int), np.empty((len(groups), 3))

    def measure(own: slice) -> None:
        graph = ties.indptr, ties.indices, values, pull, np.zeros(len(pull), np.int32)
        _measure_all(*graph, nodes, starts[own.start :], sides[own], found[own])

    list(on_threads(measure, slices(len(groups), 512)))
    return found


@kernel
def _measure_all(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    pull: np.ndarray,
    marks: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    first_sides: np.ndarray,
    found: np.ndarray,
) -> None:
    for group in range(len(found)):
        own = nodes[starts[group] : starts[group + 1]]
        found[group, 0], found[group, 1], found[group, 2] = _measure(
            indptr, indices, values, pull, own, first_sides[group], marks
        )


@subroutine
def _measure(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    pull: np.ndarray,
    nodes: np.ndarray,
    first_side: int,
    marks: np.ndarray,
) -> tuple[float, float, float]:
    inner = shared = by_chance = contacts = busiest = 0.0
    for u in nodes:
        marks[u] = -1
        busiest += indptr[u + 1] - indptr[u]
    busiest *= 2 / len(nodes)
    for side in range(2):
        members, outward, most = nodes[first_side:] if side else nodes[:first_side], 0, 0
        for u in members:
            for slot in range(indptr[u], indptr[u + 1]):
                if marks[indices[slot]] < 0:
                    inner += values[slot]
                else:
                    marks[indices[slot]] += 1
                    outward += 1
        contacts += outward
        for u in members:
            others = outward
            for slot in range(indptr[u], indptr[u + 1]):
                others -= marks[indices[slot]] > 0
            for slot in range(indptr[u], indptr[u + 1]):
                v = indices[slot]
                if marks[v] > 0 and indptr[v + 1] - indptr[v] <= busiest:
                    shared += (marks[v] - 1) / 2
                    most = max(most, marks[v])
                    by_chance += min(others * pull[v], len(members) - 1) / 2
        shared -= most * (most - 1) / 2  # the closest contact may be a member that was left out
        for u in members:
            for slot in range(indptr[u], indptr[u + 1]):
                marks[indices[slot]] = min(marks[indices[slot]], 0)
    for u in nodes:
        marks[u] = 0
    noise = 1 + np.sqrt(contacts)
    return inner / 2, contacts, max((shared + noise) / (by_chance + noise), 1)
