"""Rows as dealings: what one pair moves at one time, and whether it does so regularly."""

from typing import NamedTuple

import numpy as np

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.scene import Scene
from gadengine.kernels.lists import ranges
from gadengine.kernels.sorting import by_owner
from gadengine.machine.parts import spread
from gadengine.machine.scratch import on_disk, release, stacked_columns
from gadengine.machine.shuffle import Columns

_STEADY = 0.05  # the spread of a salary's amounts, over their mean


class Dealings(NamedTuple):
    """In order of source, target, currency and time. Each currency makes a pair of its own."""

    source: np.ndarray
    target: np.ndarray
    time: np.ndarray
    amount: np.ndarray
    """The sum of its rows, so that a payment in quick parts is still one."""
    currency: np.ndarray
    opens: np.ndarray
    """Whether it is its pair's first."""
    repeats: np.ndarray
    """How many its pair has."""
    standing: np.ndarray
    """Whether its pair deals at even intervals, as with a salary or rent."""
    steady: np.ndarray
    """A standing relation with one sum, which is no news a second time."""
    row_order: np.ndarray
    rows: np.ndarray
    first: np.ndarray
    """The number of its rows, and where they start in ``row_order``."""
    pair: np.ndarray

    def rows_of(self, chosen: np.ndarray) -> np.ndarray:
        return self.row_order[ranges(self.first[chosen], self.rows[chosen])]

    def accounts_of(self, chosen: np.ndarray) -> np.ndarray:
        return np.union1d(self.source[chosen], self.target[chosen])


def dealings_of(scene: Scene) -> Dealings:
    sent = scene.friendly_rows("source", "time", "amount", "currency")
    pause = constants.DEALING * scene.period * (1 + 1e-9)
    columns = stacked_columns(spread(_dealings, scene.ranges, lambda own: (own, sent[own]), pause))
    opens, rows = (columns[Dealings._fields.index(name)] for name in ("opens", "rows"))
    first = on_disk(np.cumsum(rows, dtype=np.int32) - rows)
    deals = Dealings._make([*columns, first, on_disk(np.cumsum(opens, dtype=np.int32))])
    release()
    return deals


def _dealings(sources: slice, rows: Columns, pause: float) -> tuple[np.ndarray, ...]:
    own = rows["source"] - sources.start
    key = rows["target"] * (rows["currency"].max(initial=0) + np.int64(1)) + rows["currency"]
    order = by_owner(own, rows["time"])[0].astype(np.intp)
    order = order[by_owner(own[order], key[order])[0]]
    time = rows["time"][order]
    opens = (np.diff(own[order], prepend=-1) > 0) | (np.diff(key[order], prepend=-1) > 0)
    first = np.flatnonzero(opens | (np.diff(time, prepend=0) > pause))
    leading, opens, time = order[first], opens[first], time[first]
    amount = np.add.reduceat(rows["amount"][order], first).astype(np.float32)
    pair = np.cumsum(opens)
    repeats, again = np.bincount(pair)[pair], np.flatnonzero(~opens)
    gaps = time[again] - time[again - 1]
    standing = (repeats > 2) & _is_even(pair[again], gaps, constants.RHYTHM, len(pair))[pair]
    sums = np.nan_to_num(amount[standing]).astype(float)
    return (
        rows["source"][leading],
        rows["target"][leading],
        time,
        amount,
        rows["currency"][leading],
        opens,
        repeats.astype(np.int32),
        standing,
        standing & _is_even(pair[standing], sums, _STEADY, len(pair))[pair],
        rows["row"][order],
        np.diff(first, append=len(order)).astype(np.int32),
    )


def _is_even(pair: np.ndarray, values: np.ndarray, spread: float, pairs: int) -> np.ndarray:
    """For each pair, whether its values' spread is at most this share of their mean."""
    count, total, squares = (np.bincount(pair, own, pairs + 1) for own in (None, values, values**2))
    return count * squares <= (1 + spread**2) * total**2
