"""Shapes of money that density misses: fans, and cycles whose hops follow each other closely."""

import numpy as np

from gadengine.kernels.books import SUM, TIME, Book, Motifs, Notes, note
from gadengine.kernels.kernel import kernel, linked, prefetch

SMALLEST_FAN, WIDEST_FAN = 3, 200
SHORTEST_CYCLE, LONGEST_CYCLE = 3, 8
_NEXT_ROWS = 24  # a cycle goes on through one of this many next payments
_CLOSE = 0.5  # a hop is followed if chance would give fewer than this many as close
_STEPS_A_START = 32


def best_fans(rows: Book, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """For each account, the evidence in its most improbable run of rows, and that run's bounds."""
    size = len(rows.indptr) - 1
    evidence, bounds = np.zeros(size), np.zeros((size, 2), np.int64)
    _scan(rows, axis, np.full(rows.party.max(initial=0) + 1, -1, np.int32), evidence, bounds)
    return evidence, bounds


@kernel
def _scan(rows: Book, axis: int, met: np.ndarray, evidence: np.ndarray, bounds: np.ndarray) -> None:
    """A scan statistic (Kulldorff, 1997) along one axis, plus the run's tightness on the other."""
    for node in range(len(evidence)):
        begin, end = rows.indptr[node], rows.indptr[node + 1]
        total = end - begin
        for first in range(begin, end - SMALLEST_FAN + 1):
            parties, low, high, reach, rarity = 0, 1.0, 0.0, 0.0, 0.0
            stop = min(end, first + WIDEST_FAN)
            for last in range(first, stop):
                low, high = min(low, rows.low[last, 1 - axis]), max(high, rows.high[last, 1 - axis])
                reach = max(reach, rows.high[last, axis])
                chance = max(reach - rows.low[first, axis], 1e-7)
                if parties + stop - last < 3 * total * chance:  # no longer run can be dense enough
                    break
                if met[rows.party[last]] == first:
                    continue
                met[rows.party[last]] = first
                parties += 1
                rarity += rows.rarity[last]
                if parties < SMALLEST_FAN or parties < 3 * total * chance:
                    continue
                rest = total - (last + 1 - first)
                trials = parties + rest
                # The first row only places the window; the others had to fall into it.
                score = rarity + (parties - 1) * np.log(parties / (trials * chance))
                score += rest * np.log(max(rest, 1) / (trials * (1 - chance)))
                score += max((1 - parties) * np.log(max(high - low, 1e-7)) - np.log(parties), 0)
                if score > evidence[node]:
                    evidence[node], bounds[node, 0], bounds[node, 1] = score, first, last + 1


def find_hops(received: Book, sent: Book, axis: int) -> Motifs:
    """Pairs of a row in and a row out that follows it improbably closely.

    That is in time and amount or, along the axis of sums, in amount alone.
    """
    return Motifs.found_by(
        _hops, 2 * len(received.row), received, sent, axis, np.empty(2, np.int64)
    )


@kernel
def _hops(came: Book, left: Book, axis: int, hop: np.ndarray, notes: Notes) -> None:
    for node in range(len(came.indptr) - 1):
        following, end = left.indptr[node], left.indptr[node + 1]
        total = end - following
        for at in range(came.indptr[node], came.indptr[node + 1]):
            while following < end and left.low[following, axis] < came.low[at, axis]:
                following += 1
            for out in range(following, min(following + _NEXT_ROWS, end)):
                apart = max(left.high[out, SUM], came.high[at, SUM])
                apart -= min(left.low[out, SUM], came.low[at, SUM])
                area = left.high[out, axis] - came.low[at, axis]
                area = max(area * (min(2 * apart, 1) if axis == TIME else 1), 1e-12)
                if total * area < _CLOSE:
                    chance = total * area * (1 - np.log(area))
                    if chance < _CLOSE:
                        hop[0], hop[1] = came.row[at], left.row[out]
                        note(notes, hop, left.rarity[out] - np.log(chance / _CLOSE))


def find_cycles(hops: Motifs, source: np.ndarray, target: np.ndarray) -> Motifs:
    """The rows of each way round, with the nats of its hops."""
    came, left = hops.rows.reshape(-1, 2).T
    arrives, goes_on = np.zeros((2, len(source)), bool)
    arrives[left] = goes_on[came] = True
    kept = np.flatnonzero(arrives[came] | goes_on[left])  # a hop by itself closes nothing
    kept = kept[np.argsort(came[kept], kind="stable")]
    came, left = came[kept], left[kept]
    first_from = np.full(len(source), len(kept), np.int32)
    first_from[came[::-1]] = np.arange(len(kept))[::-1]
    onward = first_from[left]
    rows, ends = (
        np.column_stack([came, left]),
        np.column_stack([source[came], target[came], target[left]]),
    )
    stack = np.empty((3, LONGEST_CYCLE), np.int64)
    return Motifs.found_by(_cycles, len(kept), rows, ends, hops.nats[kept], onward, stack)


@kernel
def _cycles(
    rows: np.ndarray,
    ends: np.ndarray,
    nats: np.ndarray,
    onward: np.ndarray,
    stack: np.ndarray,
    notes: Notes,
) -> None:
    """Depth first. A hop has two ``rows``, three ``ends``, and the first hop ``onward``."""
    path, cursor, lap = stack[0], stack[1], stack[2]
    for first in range(len(rows)):
        origin, depth, steps = ends[first, 0], 0, 0
        path[0], cursor[0], lap[0], lap[1] = first, onward[first], rows[first, 0], rows[first, 1]
        while depth >= 0 and steps < _STEPS_A_START and ends[first, 2] != origin:
            hop = cursor[depth]
            if hop == len(rows) or rows[hop, 0] != lap[depth + 1]:
                depth -= 1
                continue
            cursor[depth], steps, total, is_new = hop + 1, steps + 1, nats[hop], True
            for earlier in range(depth + 1):
                is_new &= ends[path[earlier], 1] != ends[hop, 2]
                total += nats[path[earlier]]
            length, lap[depth + 2] = depth + SHORTEST_CYCLE, rows[hop, 1]
            if ends[hop, 2] == origin:
                note(notes, lap[:length], total)
            elif is_new and length < LONGEST_CYCLE:
                depth += 1
                path[depth], cursor[depth] = hop, onward[hop]


@kernel
def mark_answered(
    start: int,
    stop: int,
    indptr: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    answered: np.ndarray,
) -> None:
    """Marks the rows whose target also pays their source. They are in order of both."""
    for row in range(start, stop):
        prefetch(indptr, target[min(row + 32, stop - 1)])
        prefetch(target, indptr[target[min(row + 16, stop - 1)]])
        answered[row] = linked(indptr, target, target[row], source[row])
