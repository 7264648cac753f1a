"""Rows dealt out to the ranges of nodes that they belong to, by way of the disk."""

from collections.abc import Callable

import numpy as np

from gadengine.machine.parts import on_threads, slices
from gadengine.machine.scratch import release, stacked_columns

Columns = dict[str, np.ndarray]
_MOST_PIECES = 96  # that a range's rows lie in


class Shuffle:
    """``columns`` gives any slice of so many rows. Each goes to the range of its ``end``."""

    def __init__(
        self, columns: Callable[[slice], Columns], rows: int, end: str, ranges: list[slice]
    ) -> None:
        self._names = list(columns(slice(0, 0)))
        self._numbers = {own.start: number for number, own in enumerate(ranges)}
        lengths = [own.stop - own.start for own in ranges]
        range_of = np.arange(len(ranges), dtype=np.min_scalar_type(len(ranges))).repeat(lengths)

        def dealt(own: slice) -> list[np.ndarray]:
            block = columns(own)
            number = range_of.take(block[end])
            order, counts = (
                np.argsort(number, kind="stable"),
                np.bincount(number, None, len(ranges)),
            )
            taken = [values.take(order, 0) for values in block.values()]
            release()
            return [counts[None], *taken]

        passes = slices(rows, most=_MOST_PIECES)
        self._counts, *self._columns = stacked_columns(on_threads(dealt, passes))
        self._starts = np.cumsum(self._counts).reshape(self._counts.shape) - self._counts

    def __getitem__(self, nodes: slice) -> Columns:
        """A range's rows, in the order that they had."""
        number = self._numbers[nodes.start]
        starts, counts = self._starts[:, number].tolist(), self._counts[:, number].tolist()
        pieces = [slice(start, start + count) for start, count in zip(starts, counts, strict=True)]
        found = [np.concatenate([values[piece] for piece in pieces]) for values in self._columns]
        release()
        return dict(zip(self._names, found, strict=True))
