"""Money that is passed on. Its nats are -log of how many as good a pass a row has by chance."""

import numpy as np

from gadengine.kernels.books import RARE, SUM, TIME, Book, Motifs, Notes, note
from gadengine.kernels.kernel import kernel, subroutine

_NEAR = 32  # the rows of an account that are looked at, on either side in time
_LEAST_PART, _LEAST_KEPT, _MOST_KEPT = 1 / 30, 0.7, 1.01  # as shares of the sum that is passed on
_UNEVEN = 5  # parts that are gathered differ by this factor at most
_EXACT = 0.005  # sums agree no better than this, as exact ones are common


def find_passes(received: Book, sent: Book) -> Motifs:
    """Sums that come in and soon leave again, less a fee. A motif starts with its last row in."""
    lists = np.empty((3, 2 * _NEAR), np.int64)
    return Motifs.found_by(_passes, 2 * len(received.row), received, sent, lists)


@kernel
def _passes(came: Book, left: Book, lists: np.ndarray, notes: Notes) -> None:
    ins, outs, best = lists[0], lists[1], lists[2]
    for node in range(len(came.indptr) - 1):
        following, end = left.indptr[node], left.indptr[node + 1]
        for last in range(came.indptr[node], came.indptr[node + 1]):
            while following < end and left.low[following, TIME] < came.low[last, TIME]:
                following += 1
            least, size, count, total = RARE, 0, 0, 0.0
            for earlier in range(last, max(last - _NEAR, came.indptr[node] - 1), -1):
                if following == end or (count and came.standing[last]):
                    break
                if count and not _is_part(came, earlier, last):
                    continue
                ins[count], count, total = earlier, count + 1, total + came.amount[earlier]
                gathered = _as_soon(came, node, ins[1:count], came, last, 1.0) if count > 1 else 1.0
                if count > 1 and gathered == 1:
                    break
                rarity = count * gathered * (1 - np.log(gathered)) if count > 1 else 1.0
                bar = min(least / rarity, 1)
                chance, number = _onward(came, last, total, left, node, following, bar, outs)
                if number:
                    least, size = chance * rarity, count + number
                    for at in range(size):
                        best[at] = came.row[ins[at]] if at < count else left.row[outs[at - count]]
            if size:
                note(notes, best[:size], -np.log(max(least, 1e-300)))


@subroutine
def _is_part(came: Book, at: int, last: int) -> bool:
    alike = came.amount[last] / _UNEVEN <= came.amount[at] <= came.amount[last] * _UNEVEN
    return alike and came.currency[at] == came.currency[last] and not came.standing[at]


@subroutine
def _onward(
    came: Book,
    last: int,
    total: float,
    left: Book,
    node: int,
    following: int,
    bar: float,
    outs: np.ndarray,
) -> tuple[float, int]:
    """The least chance of a sum's leaving as it did, whole or in parts, if that is under the bar.

    The rows go to ``outs``.
    """
    joint_bar = bar / (1 - np.log(bar))
    least, whole, number, count, spent = bar, -1, 0, 0, 0.0
    for out in range(following, min(following + _NEAR, left.indptr[node + 1])):
        share = left.amount[out] / total
        if not _LEAST_PART <= share <= _MOST_KEPT or left.other[out] == came.other[last]:
            continue
        if left.currency[out] != came.currency[last]:
            continue
        outs[count] = out
        if share >= _LEAST_KEPT:
            # Where many pay the same sum, agreeing on it says little.
            common = (left.high[out, SUM] - left.low[out, SUM]) / left.high[out, SUM]
            close = _as_close(share, np.float64(common))
            soon = _as_soon(left, node, outs[count : count + 1], came, last, joint_bar / close)
            chance = _joint(soon, close)
            if chance < least:
                least, whole, number = chance, out, 1
        if not left.standing[out] and spent + share <= _MOST_KEPT:
            count, spent = count + 1, spent + share
            if count > 1 and spent >= _LEAST_KEPT:
                close = _as_close(spent, 0.0)
                soon = _as_soon(left, node, outs[:count], came, last, joint_bar / close / count)
                chance = count * _joint(soon, close)
                if chance < least:
                    least, whole, number = chance, -1, count
    if whole >= 0:
        outs[0] = whole
    return least, number


@subroutine
def _as_soon(side: Book, node: int, taken: np.ndarray, came: Book, last: int, bar: float) -> float:
    """The chance of as many rows as large as these, as near in time to the last row in.

    It is 1 where a first look shows that it cannot be under the bar.
    """
    begin, end, number = side.indptr[node], side.indptr[node + 1], len(taken)
    far = taken[number - 1]
    lag = max(side.high[far, TIME], came.high[last, TIME])
    lag -= min(side.low[far, TIME], came.low[last, TIME])
    rarest, own = 0.0, 1 - number
    for at in range(number):
        rarest = max(rarest, side.high[taken[at], SUM])
    if _at_least(number, lag * (end - begin) * rarest) >= min(bar, 1):
        return 1.0
    # The account's own habits count, if larger than the graph's. A payroll keeps to its dates.
    start, stop = max(far - _NEAR, begin), min(far + _NEAR, end)
    for at in range(start, stop):
        is_habit = (side.other[at] != side.other[far]) & ~side.standing[at]
        own += (side.high[at, SUM] <= rarest) & is_habit
    return _at_least(number, lag * (end - begin) * max(own / (stop - start), rarest))


@subroutine
def _at_least(number: int, expected: float) -> float:
    """A bound on a Poisson tail: expected^number / number!."""
    if expected >= number:
        return 1.0
    chance = 1.0
    for nth in range(1, number + 1):
        chance *= expected / nth
    return max(min(chance, 1), 1e-300)


@subroutine
def _as_close(kept: float, common: float) -> float:
    return min(max(2 * abs(1 - kept), 2 * _EXACT, common), 1)


@subroutine
def _joint(soon: float, close: float) -> float:
    """That the product of two chances is this small: of the timing, and of so close a sum."""
    return soon * close * (1 - np.log(soon * close)) if soon < 1 else 1.0
