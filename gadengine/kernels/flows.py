"""Shapes of money that density misses: fans and time-ordered cycles.

Times and amounts arrive as spans of quantiles, so the distance between two values is the share of
all rows that lie between them: the chance of being so close by accident.
"""

from typing import NamedTuple

import numpy as np

from gadengine.kernels.kernel import in_parallel, kernel

SMALLEST_FAN, WIDEST_FAN = 3, 200
SHORTEST_CYCLE, LONGEST_CYCLE = 3, 8
_NEXT_ROWS = 24  # a cycle goes on through one of this many next payments
_CLOSE = 0.5  # a hop is followed if chance would give fewer than this many as close
_STEPS_A_START = 200


class RowsByNode(NamedTuple):
    """Rows grouped by one of their ends, and sorted within a node along axis 0."""

    indptr: np.ndarray
    other: np.ndarray
    low: np.ndarray
    """(rows, 2): the share of rows below this one, on each axis."""
    high: np.ndarray
    """(rows, 2): the share of rows not above it."""
    rarity: np.ndarray
    """Evidence that a row brings by itself, in nats."""
    row: np.ndarray


def quantile_spans(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A missing value spans everything, so it is evidence of nothing."""
    _, tie, counts = np.unique(values, return_inverse=True, return_counts=True)
    high = np.cumsum(counts) / len(values)
    low, missing = high - counts / len(values), np.isnan(values)
    return np.where(missing, 0, low[tie]).astype(np.float32), np.where(
        missing, 1, high[tie]
    ).astype(np.float32)


def rows_by_node(
    ends: np.ndarray,
    other: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    rarity: np.ndarray,
    size: int,
) -> RowsByNode:
    order = np.argsort(ends + low[:, 0].astype(np.float64) / 2)
    indptr = np.r_[0, np.cumsum(np.bincount(ends, minlength=size))]
    return RowsByNode(
        indptr, other[order], low.take(order, 0), high.take(order, 0), rarity[order], order
    )


def best_fans(rows: RowsByNode) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the evidence in its most improbable run of rows, and that run's bounds."""
    size = len(rows.indptr) - 1
    evidence, bounds = np.zeros(size), np.zeros((size, 2), np.int64)
    in_parallel(_scan, size, rows, evidence, bounds)
    return evidence, bounds


@kernel
def _scan(
    start: int, stop: int, rows: RowsByNode, evidence: np.ndarray, bounds: np.ndarray
) -> None:
    """A scan statistic (Kulldorff, 1997) along axis 0, plus the run's tightness on axis 1."""
    met = np.full(len(rows.indptr), -1, np.int32)
    for node in range(start, stop):
        begin, end = rows.indptr[node], rows.indptr[node + 1]
        total = end - begin
        for first in range(begin, end - SMALLEST_FAN + 1):
            parties, low, high, reach, rarity = 0, 1.0, 0.0, 0.0, 0.0
            for last in range(first, min(end, first + WIDEST_FAN)):
                low, high = min(low, rows.low[last, 1]), max(high, rows.high[last, 1])
                reach = max(reach, rows.high[last, 0])
                if met[rows.other[last]] == first:
                    continue
                met[rows.other[last]] = first
                parties += 1
                rarity += rows.rarity[last]
                chance = max(reach - rows.low[first, 0], 1e-7)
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


def find_cycles(sent: RowsByNode) -> list[tuple[np.ndarray, float]]:
    """Cycles whose every hop follows the last improbably closely on both axes.

    Each comes as positions in the rows_by_node, with the sum of -log(chance) over its hops.
    """
    return [cycle for part in in_parallel(_cycles, len(sent.indptr) - 1, sent) for cycle in part]


@kernel
def _cycles(start: int, stop: int, sent: RowsByNode) -> list[tuple[np.ndarray, float]]:
    indptr, other, low, high = sent.indptr, sent.other, sent.low, sent.high
    found = []
    path, cursor, limit = np.empty((3, LONGEST_CYCLE), np.int64)
    surprise = np.zeros(LONGEST_CYCLE)
    for origin in range(start, stop):
        for first in range(indptr[origin], indptr[origin + 1]):
            path[0], cursor[0], surprise[0], depth = first, -1, sent.rarity[first], 0
            for _ in range(_STEPS_A_START):
                came, here = path[depth], other[path[depth]]
                if cursor[depth] < 0:
                    times = low[indptr[here] : indptr[here + 1], 0]
                    cursor[depth] = indptr[here] + np.searchsorted(times, low[came, 0])
                    limit[depth] = min(cursor[depth] + _NEXT_ROWS, indptr[here + 1])
                if cursor[depth] == limit[depth]:
                    depth -= 1
                    if depth < 0:
                        break
                    continue
                hop = cursor[depth]
                cursor[depth] += 1
                apart = max(high[hop, 1], high[came, 1]) - min(low[hop, 1], low[came, 1])
                area = max((high[hop, 0] - low[came, 0]) * min(2 * apart, 1), 1e-12)
                chance = (indptr[here + 1] - indptr[here]) * area * (1 - np.log(area))
                for earlier in path[:depth]:
                    chance += other[earlier] == other[hop]
                if chance >= _CLOSE:
                    continue
                path[depth + 1], surprise[depth + 1] = (
                    hop,
                    surprise[depth] - np.log(chance / _CLOSE) + sent.rarity[hop],
                )
                if other[hop] == origin:
                    if depth + 2 >= SHORTEST_CYCLE:
                        found.append((path[: depth + 2].copy(), surprise[depth + 1]))
                elif depth + 2 < LONGEST_CYCLE:
                    depth += 1
                    cursor[depth] = -1
    return found
