"""Sums over an account's rows in windows of time around a moment."""

from typing import NamedTuple

import numpy as np

from gadengine.kernels.kernel import first_from, in_parallel, kernel
from gadengine.kernels.sorting import by_owner


class Timeline(NamedTuple):
    """Each account's rows in order of time, with running totals of their weights."""

    indptr: np.ndarray
    time: np.ndarray
    totals: np.ndarray

    @classmethod
    def of(
        cls, account: np.ndarray, time: np.ndarray, weights: np.ndarray, size: int
    ) -> "Timeline":
        order, indptr = by_owner(account, time, size)
        totals = np.zeros((len(order) + 1, weights.shape[1]))
        np.cumsum(weights[order], axis=0, dtype=float, out=totals[1:])
        return cls(indptr, time[order], totals)

    def around(self, account: np.ndarray, time: np.ndarray, reaches: np.ndarray) -> np.ndarray:
        """(moments, reaches, weights): the sums within each reach, on either side."""
        sums = np.empty((len(account), len(reaches), self.totals.shape[1]), np.float32)
        in_parallel(_around, len(account), self, account, time, reaches, sums)
        return sums


@kernel
def _around(
    start: int,
    stop: int,
    rows: Timeline,
    account: np.ndarray,
    time: np.ndarray,
    reaches: np.ndarray,
    sums: np.ndarray,
) -> None:
    for at in range(start, stop):
        begin, end = rows.indptr[account[at]], rows.indptr[account[at] + 1]
        for window, reach in enumerate(reaches):
            first = first_from(rows.time, begin, end, time[at] - reach)
            last = first_from(rows.time, first, end, np.nextafter(time[at] + reach, np.inf))
            for weight in range(sums.shape[2]):
                sums[at, window, weight] = rows.totals[last, weight] - rows.totals[first, weight]
