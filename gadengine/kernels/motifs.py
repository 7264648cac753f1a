"""The smallest parts of a scheme: money that is passed on, and four dealings that close a loop.

Each comes with its nats: -log of how many as good a dealing would be part of by chance.
"""

import math
from typing import NamedTuple

import numpy as np

from gadengine.kernels.flows import RowsByNode
from gadengine.kernels.kernel import in_parallel, kernel
from gadengine.kernels.lists import highest_at

RARE = 0.1  # commoner motifs would join up into one web across the whole graph
_STRAYS = 0.2  # the motifs that chance may add to a web
_NEAR = 32  # the rows of an account that are looked at, on either side in time
_LEAST_PART, _LEAST_KEPT, _MOST_KEPT = 1 / 30, 0.7, 1.01  # as shares of the sum that is passed on
_LONGEST = 1 / 3  # of the period; what lasts longer is left to the search for dense groups
_UNEVEN = 5  # parts that are gathered differ by this factor at most
_EXACT = 0.005  # sums agree no better than this, as exact ones are common
_EARLIER_PATHS, _PATHS_KEPT = 4, 1 << 16


class Motifs(NamedTuple):
    rows: np.ndarray
    """The rows of one motif after the other."""
    sizes: np.ndarray
    nats: np.ndarray

    @classmethod
    def joined(cls, parts: list) -> "Motifs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    def only(self, kept: np.ndarray) -> "Motifs":
        return Motifs(self.rows[kept.repeat(self.sizes)], self.sizes[kept], self.nats[kept])

    def best(self, size: int) -> np.ndarray:
        """For each of so many rows, the nats of its best motif."""
        return highest_at(self.rows, self.nats.repeat(self.sizes), size)


class Money(NamedTuple):
    """By row."""

    amount: np.ndarray
    currency: np.ndarray
    standing: np.ndarray


def find_passes(received: RowsByNode, sent: RowsByNode, money: Money) -> Motifs:
    """Sums that come in and soon leave again, less a fee. A motif starts with its last row in."""
    return Motifs.joined(in_parallel(_passes, len(sent.indptr) - 1, received, sent, money))


@kernel
def _passes(
    start: int, stop: int, received: RowsByNode, sent: RowsByNode, money: Money
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, sizes, nats = [], [], []
    ins, outs, best = np.empty((3, 2 * _NEAR), np.int64)
    for node in range(start, stop):
        came, left = _at(received, node, money), _at(sent, node, money)
        following = 0
        for last in range(len(came.row)):
            while following < len(left.row) and left.low[following, 0] < came.low[last, 0]:
                following += 1
            least, size, count, total = RARE, 0, 0, 0.0
            for earlier in range(last, max(last - _NEAR, -1), -1):
                if following == len(left.row) or (count and came.standing[last]):
                    break
                if count and not _is_part(came, earlier, came.amount[last], came.currency[last]):
                    continue
                ins[count], count, total = earlier, count + 1, total + came.amount[earlier]
                gathered = _as_soon(came, ins[1:count], came, last) if count > 1 else 1.0
                if count > 1 and gathered == 1:
                    break
                chance, number = _onward(came, last, total, left, following, outs)
                if number and count > 1:
                    chance *= count * gathered * (1 - np.log(gathered))
                if chance < least:
                    least, size = chance, count + number
                    best[:count], best[count:size] = came.row[ins[:count]], left.row[outs[:number]]
            for row in best[:size]:
                rows.append(row)
            if size:
                sizes.append(size)
                nats.append(-np.log(max(least, 1e-300)))
    return np.array(rows), np.array(sizes), np.array(nats)


class _Side(NamedTuple):
    """One account's rows in, or its rows out."""

    row: np.ndarray
    other: np.ndarray
    low: np.ndarray
    high: np.ndarray
    amount: np.ndarray
    currency: np.ndarray
    standing: np.ndarray


@kernel
def _at(rows: RowsByNode, node: int, money: Money) -> _Side:
    own = slice(rows.indptr[node], rows.indptr[node + 1])
    row = rows.row[own]
    details = money.amount[row], money.currency[row], money.standing[row]
    return _Side(row, rows.other[own], rows.low[own], rows.high[own], *details)


@kernel
def _is_part(side: _Side, at: int, like: float, currency: int) -> bool:
    alike = like / _UNEVEN <= side.amount[at] <= like * _UNEVEN
    return alike and side.currency[at] == currency and not side.standing[at]


@kernel
def _onward(
    came: _Side, last: int, total: float, left: _Side, following: int, outs: np.ndarray
) -> tuple[float, int]:
    """The least chance of a sum's leaving as it did, whole or in parts. The rows go to ``outs``."""
    least, whole, number, count, spent = 1.0, -1, 0, 0, 0.0
    for out in range(following, min(following + _NEAR, len(left.row))):
        share = left.amount[out] / total
        if not _LEAST_PART <= share <= _MOST_KEPT or left.other[out] == came.other[last]:
            continue
        if left.currency[out] != came.currency[last]:
            continue
        outs[count] = out
        if share >= _LEAST_KEPT:
            # Where many pay the same sum, agreeing on it says little.
            common = (left.high[out, 1] - left.low[out, 1]) / left.high[out, 1]
            chance = _joint(_as_soon(left, outs[count : count + 1], came, last), share, common)
            if chance < least:
                least, whole, number = chance, out, 1
        if not left.standing[out] and spent + share <= _MOST_KEPT:
            count, spent = count + 1, spent + share
            if count > 1 and spent >= _LEAST_KEPT:
                chance = count * _joint(_as_soon(left, outs[:count], came, last), spent, 0.0)
                if chance < least:
                    least, whole, number = chance, -1, count
    if whole >= 0:
        outs[0] = whole
    return least, number


@kernel
def _as_soon(side: _Side, taken: np.ndarray, came: _Side, last: int) -> float:
    """The chance of as many rows as large as these, as near in time to the last row in."""
    far, number = taken[-1], len(taken)
    lag = max(side.high[far, 0], came.high[last, 0]) - min(side.low[far, 0], came.low[last, 0])
    rarest, own = 0.0, 1 - number
    for at in taken:
        rarest = max(rarest, side.high[at, 1])
    if lag * len(side.row) * rarest >= number:
        return 1.0
    # The account's own habits count, if larger than the graph's. A payroll keeps to its dates.
    around = range(max(far - _NEAR, 0), min(far + _NEAR, len(side.row)))
    for at in around:
        is_habit = side.other[at] != side.other[far] and not side.standing[at]
        own += side.high[at, 1] <= rarest and is_habit
    expected = lag * len(side.row) * max(own / len(around), rarest)
    if expected >= number:
        return 1.0
    return max(min(np.exp(number * np.log(expected) - math.lgamma(number + 1)), 1), 1e-300)


@kernel
def _joint(soon: float, kept: float, common: float) -> float:
    """That the product of two chances is this small: of the timing, and of so close a sum."""
    area = soon * min(max(2 * abs(1 - kept), 2 * _EXACT, common), 1)
    return area * (1 - np.log(area)) if soon < 1 else 1.0


@kernel
def _span(these: RowsByNode, this: int, those: RowsByNode, that: int, axis: int) -> float:
    high = max(these.high[this, axis], those.high[that, axis])
    return high - min(these.low[this, axis], those.low[that, axis])


def find_loops(either: RowsByNode, outgoing: np.ndarray) -> Motifs:
    """Two paths of two rows, close in time, that run the same way between the same accounts.

    ``either`` has each row at both of its ends, and ``outgoing`` says which end it is. A loop is
    found once, from its busiest account (Chiba and Nishizeki, 1985).
    """
    degree = np.diff(either.indptr).astype(np.float64)
    rank = np.argsort(np.argsort(degree, kind="stable"))
    onward = degree @ (degree - 1) / max(degree.sum(), 1) / 2
    return Motifs.joined(
        in_parallel(_loops, len(degree), either, outgoing.astype(np.int8), rank, onward)
    )


@kernel
def _loops(
    start: int, stop: int, rows: RowsByNode, way: np.ndarray, rank: np.ndarray, onward: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    indptr, other = rows.indptr, rows.other
    found, nats = [], []
    latest, loop = np.full(len(indptr), -1, np.int64), np.empty(4, np.int64)
    # A ring buffer of paths: two positions, and the number of the last path to the same account.
    paths, number = np.empty((_PATHS_KEPT, 3), np.int64), 0
    for node in range(start, stop):
        oldest = number
        for first in range(indptr[node], indptr[node + 1]):
            middle = other[first]
            if rank[middle] >= rank[node]:
                continue
            begin, end = indptr[middle], indptr[middle + 1]
            if end - begin > 2 * _NEAR:
                at = begin + np.searchsorted(rows.low[begin:end, 0], rows.low[first, 0])
                begin, end = max(begin, at - _NEAR), min(end, at + _NEAR)
            for second in range(begin, end):
                far = other[second]
                if _span(rows, first, rows, second, 0) > _LONGEST or rank[far] >= rank[node]:
                    continue
                earlier = latest[far]
                for _ in range(_EARLIER_PATHS):
                    if earlier < max(oldest, number - _PATHS_KEPT):
                        break
                    third, fourth, earlier = paths[earlier % _PATHS_KEPT]
                    loop[0], loop[1], loop[2], loop[3] = first, second, third, fourth
                    if (
                        other[third] != middle
                        and way[first] + way[second] == way[third] + way[fourth]
                    ):
                        chance = _loop_chance(rows, loop, node, onward)
                        if chance < RARE:
                            for position in loop:
                                found.append(rows.row[position])
                            nats.append(-np.log(chance))
                paths[number % _PATHS_KEPT] = first, second, latest[far]
                latest[far], number = number, number + 1
    return np.array(found), np.full(len(nats), 4), np.array(nats)


@kernel
def _loop_chance(rows: RowsByNode, loop: np.ndarray, node: int, onward: float) -> float:
    """A row's ends have so many rows onward, and each two of those meet once in all rows."""
    spans = np.empty(2)
    for axis in range(2):
        low, high = 1.0, 0.0
        for at in loop:
            low, high = min(low, rows.low[at, axis]), max(high, rows.high[at, axis])
        spans[axis] = high - low
    ways, (window, apart) = 1.0, spans
    if window > _LONGEST:
        return 1.0
    for account in (
        node,
        np.int64(rows.other[loop[0]]),
        np.int64(rows.other[loop[1]]),
        np.int64(rows.other[loop[2]]),
    ):
        begin, end = rows.indptr[account], rows.indptr[account + 1]
        # Its rows in the window, at its rate while it is active.
        ways *= (end - begin) * min(window / (rows.high[end - 1, 0] - rows.low[begin, 0]), 1)
    ways = np.sqrt(ways) / 2
    chance = 4 * ways * min(ways, (onward * window) ** 2) / (window * len(rows.row) / 2)
    # Alike amounts are a second thing to look for, so they must be far closer to count.
    chance *= min(4 * apart**3 / RARE, 1)
    return max(chance, 1e-300)


def join(motifs: Motifs, key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The motifs' rows, and a number for each that the rows of one web share.

    Kruskal's algorithm on the rows' keys. A large web has many rows for chance to add to, so
    the larger it is, the better a motif must be to add to it.
    """
    web = _join(key[motifs.rows], motifs.starts, motifs.sizes, motifs.nats, key.max() + 1)
    own = web[key[motifs.rows]]
    whole = np.minimum.reduceat(own, motifs.starts) == np.maximum.reduceat(own, motifs.starts)
    rows = np.unique(motifs.only(whole).rows)
    return rows, web[key[rows]]


@kernel
def _join(
    keys: np.ndarray, starts: np.ndarray, sizes: np.ndarray, nats: np.ndarray, size: int
) -> np.ndarray:
    parent, held = np.arange(size), np.ones(size, np.int64)
    for motif in np.argsort(-nats, kind="mergesort"):
        own = keys[starts[motif] : starts[motif] + sizes[motif]]
        largest = _root(parent, own[0])
        for key in own:
            if held[_root(parent, key)] > held[largest]:
                largest = _root(parent, key)
        if nats[motif] > np.log(held[largest] / _STRAYS):
            for key in own:
                root = _root(parent, key)
                if root != largest:
                    parent[root] = largest
                    held[largest] += held[root]
    for key in keys:
        parent[key] = _root(parent, key)
    return parent


@kernel
def _root(parent: np.ndarray, key: int) -> int:
    while parent[key] != key:
        key = parent[key]
    return key
