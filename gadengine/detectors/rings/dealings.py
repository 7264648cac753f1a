"""Rows as dealings: what one pair moves at one time, and whether it does so regularly."""

from typing import NamedTuple

import numpy as np

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.scene import Scene
from gadengine.kernels.lists import in_time_order, ranges


class Dealings(NamedTuple):
    source: np.ndarray
    target: np.ndarray
    time: np.ndarray
    amount: np.ndarray
    """The sum of its rows, so that a payment in quick parts is still one."""
    currency: np.ndarray
    """0 for the only one or for none, else its category's code plus 1."""
    pair: np.ndarray
    """Ascending."""
    opens: np.ndarray
    """Whether it is its pair's first."""
    standing: np.ndarray
    """Whether its pair deals at even intervals, as with a salary or rent."""
    first: np.ndarray
    rows: np.ndarray
    """Where its rows start in ``row_order``, and their number."""
    row_order: np.ndarray

    def rows_of(self, chosen: np.ndarray) -> np.ndarray:
        return self.row_order[ranges(self.first[chosen], self.rows[chosen])]

    def accounts_of(self, chosen: np.ndarray) -> np.ndarray:
        return np.union1d(self.source[chosen], self.target[chosen])


def dealings_of(scene: Scene) -> Dealings:
    rows, size = np.flatnonzero(scene.friendly), len(scene)
    time, amount = (
        np.full(len(rows), np.nan) if values is None else values[rows]
        for values in (scene.time, scene.amount)
    )
    currency = np.zeros(len(rows), np.int64)
    if scene.graph.mixed_currencies:
        currency += scene.graph.edges["currency"].cat.codes.to_numpy()[rows] + 1
    keys = (currency * size + scene.source[rows]) * size + scene.target[rows]
    order = np.argsort(keys)
    order = order[in_time_order(np.cumsum(np.diff(keys[order], prepend=-1) > 0), time[order])]
    rows, keys, time, amount, currency = (a[order] for a in (rows, keys, time, amount, currency))
    pause = constants.DEALING * scene.period * (1 + 1e-9)
    first = np.flatnonzero((np.diff(keys, prepend=-1) > 0) | (np.diff(time, prepend=0) > pause))
    opens = np.diff(keys[first], prepend=-1) > 0
    return Dealings(
        scene.source[rows[first]],
        scene.target[rows[first]],
        time[first],
        np.add.reduceat(amount, first).astype(np.float32),
        currency[first],
        pair := np.cumsum(opens),
        opens,
        _is_standing(pair, time[first]),
        first,
        np.diff(first, append=len(keys)),
        rows,
    )


def _is_standing(pair: np.ndarray, time: np.ndarray) -> np.ndarray:
    again = np.flatnonzero(np.diff(pair) == 0)
    gaps = time[again + 1] - time[again]
    count, total, squares = (np.bincount(pair[again], gaps**n, pair[-1] + 1) for n in range(3))
    return ((count > 1) & (count * squares <= (1 + constants.RHYTHM**2) * total**2))[pair]
