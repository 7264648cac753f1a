"""Four dealings that close a loop. Its nats are -log of how many as good a row has by chance."""

from typing import NamedTuple

import numpy as np

from gadengine.kernels.books import RARE, SUM, TIME, Motifs, Notes, note
from gadengine.kernels.kernel import first_from, kernel, prefetch, subroutine
from gadengine.machine.parts import slices, spread

_NEAR = 32  # the rows of an account that are looked at, on either side in time
_LONGEST = 1 / 3  # of the period; what lasts longer is left to the search for dense groups
_EARLIER_PATHS, _PATHS_KEPT = 4, 1 << 16
_AHEAD = 8  # rows whose far ends' lists are being fetched


class Contacts(NamedTuple):
    """Rows as in a Book, each at both of its ends, in order of time."""

    indptr: np.ndarray
    row: np.ndarray
    other: np.ndarray
    low: np.ndarray
    high: np.ndarray
    outgoing: np.ndarray


class _Scratch(NamedTuple):
    latest: np.ndarray
    """The number of the last path to each account."""
    paths: np.ndarray
    """A ring buffer: two positions, and the number of the path before it to the same account."""
    loop: np.ndarray


def find_loops(rows: Contacts) -> Motifs:
    """Two paths of two rows, close in time, that run the same way between the same accounts.

    A loop is found once, from its busiest account (Chiba and Nishizeki, 1985).
    """
    degree = np.diff(rows.indptr)
    rank = np.empty(len(degree), np.int32)
    rank[np.argsort(degree, kind="stable")] = np.arange(len(degree))
    onward = degree @ (degree - 1) / max(degree.sum(), 1) / 2
    parts = slices(len(degree) * bool(len(rows.row)), 4096)
    return Motifs.joined(spread(_loops_from, parts, lambda own: (own,), rows, rank, onward))


def _loops_from(accounts: slice, rows: Contacts, rank: np.ndarray, onward: float) -> Motifs:
    def search(notes: Notes) -> None:
        paths = np.empty((_PATHS_KEPT, 3), np.int64)
        scratch = _Scratch(np.zeros(len(rank), np.int64), paths, np.empty(4, np.int64))
        _loops(accounts.start, accounts.stop, rows, rank, onward, scratch, notes)

    return Motifs.found_by(search, 4 * (rows.indptr[accounts.stop] - rows.indptr[accounts.start]))


@kernel
def _loops(
    start: int,
    stop: int,
    rows: Contacts,
    rank: np.ndarray,
    onward: float,
    scratch: _Scratch,
    notes: Notes,
) -> None:
    indptr, other, way = rows.indptr, rows.other, rows.outgoing
    (latest, paths, loop), number = scratch, 1
    for node in range(start, stop):
        oldest = number
        for first in range(indptr[node], indptr[node + 1]):
            _fetch_ahead(rows, rank, first)
            middle = other[first]
            if rank[middle] >= rank[node]:
                continue
            begin, end = indptr[middle], indptr[middle + 1]
            if end - begin > 2 * _NEAR:
                at = first_from(rows.low[:, TIME], begin, end, rows.low[first, TIME])
                begin, end = max(begin, at - _NEAR), min(end, at + _NEAR)
            for second in range(begin, end):
                prefetch(rank, other[second])
                prefetch(latest, other[second])
            for second in range(begin, end):
                far, span = other[second], max(rows.high[first, TIME], rows.high[second, TIME])
                span -= min(rows.low[first, TIME], rows.low[second, TIME])
                if span > _LONGEST or rank[far] >= rank[node]:
                    continue
                earlier = latest[far]
                for _ in range(_EARLIER_PATHS):
                    if earlier < max(oldest, number - _PATHS_KEPT):
                        break
                    path = paths[earlier % _PATHS_KEPT]
                    third, fourth, earlier = path[0], path[1], path[2]
                    if (
                        other[third] != middle
                        and way[first] + way[second] == way[third] + way[fourth]
                    ):
                        loop[0], loop[1], loop[2], loop[3] = first, second, third, fourth
                        _judge(rows, loop, node, onward, notes)
                path = paths[number % _PATHS_KEPT]
                path[0], path[1], path[2] = first, second, latest[far]
                latest[far], number = number, number + 1


@subroutine
def _fetch_ahead(rows: Contacts, rank: np.ndarray, at: int) -> None:
    further = rows.other[min(at + 2 * _AHEAD, len(rows.other) - 1)]
    prefetch(rows.indptr, further)
    prefetch(rank, further)
    start = rows.indptr[rows.other[min(at + _AHEAD, len(rows.other) - 1)]]
    prefetch(rows.other, start)
    prefetch(rows.low, start)
    prefetch(rows.high, start)


@subroutine
def _judge(rows: Contacts, loop: np.ndarray, node: int, onward: float, notes: Notes) -> None:
    """A row's ends have so many rows onward, and each two of those meet once in all rows."""
    first, last, least, most = 1.0, 0.0, 1.0, 0.0
    for at in loop:
        first, last = min(first, rows.low[at, TIME]), max(last, rows.high[at, TIME])
        least, most = min(least, rows.low[at, SUM]), max(most, rows.high[at, SUM])
    ways, window = 1.0, last - first
    if window > _LONGEST:
        return
    for corner in range(4):
        account = rows.other[loop[corner]] if corner < 3 else node
        begin, end = rows.indptr[account], rows.indptr[account + 1]
        # Its rows in the window, at its rate while it is active.
        ways *= (end - begin) * min(window / (rows.high[end - 1, TIME] - rows.low[begin, TIME]), 1)
    ways = np.sqrt(ways) / 2
    chance = 4 * ways * min(ways, (onward * window) ** 2) / (window * len(rows.row) / 2)
    # Alike amounts are a second thing to look for, so they must be far closer to count.
    chance *= min(4 * (most - least) ** 3 / RARE, 1)
    if chance < RARE:
        for corner in range(4):
            loop[corner] = rows.row[loop[corner]]
        note(notes, loop, -np.log(max(chance, 1e-300)))
