"""Accounts' rows in order, and the small sets of rows that searches find in them.

Times and amounts are spans of quantiles, so the distance between two values is the share of all
rows that lie between them: the chance of being so close by accident.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from gadengine.kernels.kernel import kernel, prefetch, subroutine
from gadengine.kernels.lists import highest_at
from gadengine.kernels.sorting import by_owner
from gadengine.machine.shuffle import Columns

TIME, SUM = range(2)
RARE = 0.1  # commoner motifs would join up into one web across the whole graph


class Book(NamedTuple):
    """The rows into some accounts, or out of them: each account's in order along one axis."""

    indptr: np.ndarray
    row: np.ndarray
    other: np.ndarray
    party: np.ndarray
    """The same for the rows of one account with one other, and under their number in all."""
    low: np.ndarray
    """(rows, 2): the share of rows below this one, in TIME and in SUM."""
    high: np.ndarray
    """(rows, 2): the share of rows not above it."""
    rarity: np.ndarray
    """Evidence that a row brings by itself, in nats."""
    amount: np.ndarray
    currency: np.ndarray
    standing: np.ndarray
    opens: np.ndarray

    @classmethod
    def of(cls, rows: Columns, accounts: slice, axis: int) -> "Book":
        """``rows`` have these columns, and each one's ``account``."""
        own = rows["account"] - accounts.start
        order, indptr = by_owner(own, rows["low"][:, axis], accounts.stop - accounts.start)
        order = order.astype(np.intp)
        return cls(indptr, *(rows[name].take(order, 0) for name in cls._fields[1:]))

    def only(self, kept: np.ndarray) -> "Book":
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        return Book(np.searchsorted(rows, self.indptr), *(own.take(rows, 0) for own in self[1:]))


class Motifs(NamedTuple):
    rows: np.ndarray
    """The rows of one motif after the other."""
    sizes: np.ndarray
    nats: np.ndarray

    @classmethod
    def none(cls) -> "Motifs":
        return cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))

    @classmethod
    def joined(cls, parts: Iterable["Motifs"]) -> "Motifs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def found_by(cls, search: Callable[..., None], room: int, *arguments: Any) -> "Motifs":
        """``search`` hands each to ``note``. It runs again if they need more room."""
        while True:
            lists = np.empty((2, room), np.int32)
            notes = Notes(lists[0], lists[1], np.empty(room), np.zeros(2, np.int64))
            search(*arguments, notes)
            rows, motifs = notes.used
            if rows <= room:
                return cls(notes.rows[:rows].copy(), *(own[:motifs].copy() for own in notes[1:3]))
            room = rows

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    def only(self, kept: np.ndarray) -> "Motifs":
        return Motifs(self.rows[kept.repeat(self.sizes)], self.sizes[kept], self.nats[kept])

    def best(self, size: int) -> np.ndarray:
        """For each of so many rows, the nats of its best motif."""
        return highest_at(self.rows, self.nats.repeat(self.sizes), size)


class Notes(NamedTuple):
    """Room for Motifs, and the numbers of rows and of motifs so far."""

    rows: np.ndarray
    sizes: np.ndarray
    nats: np.ndarray
    used: np.ndarray


@subroutine
def note(notes: Notes, rows: np.ndarray, nats: float) -> None:
    if notes.used[0] + len(rows) <= len(notes.rows):
        for at in range(len(rows)):
            notes.rows[notes.used[0] + at] = rows[at]
        notes.sizes[notes.used[1]], notes.nats[notes.used[1]] = len(rows), nats
    notes.used[0] += len(rows)
    notes.used[1] += 1


def quantile_spans(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A missing value spans everything, so it is evidence of nothing."""
    low, high = np.zeros(len(values), np.float32), np.ones(len(values), np.float32)
    known = len(values) - np.count_nonzero(missing := np.isnan(values))
    # A quick sort takes no NaN.
    order = np.argsort(values if known == len(values) else np.where(missing, np.inf, values))
    _spans(values, order[:known], low, high)
    return low, high


@kernel
def _spans(values: np.ndarray, order: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    start = 0
    for stop in range(1, len(order) + 1):
        ahead = order[min(stop + 32, len(order) - 1)]
        prefetch(values, ahead)
        prefetch(low, ahead)
        prefetch(high, ahead)
        if stop == len(order) or values[order[stop]] != values[order[start]]:
            for at in range(start, stop):
                low[order[at]], high[order[at]] = start / len(values), stop / len(values)
            start = stop
