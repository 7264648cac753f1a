"""Many short lists in one array."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gadengine.machine.scratch import on_disk


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """One ``arange`` after the other."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def grouped(items: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """The items of each label, in their order."""
    order = np.argsort(labels, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(labels[order])) + 1)[: len(items)]


def highest_at(places: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """For each of so many places, the highest of 0 and its values."""
    highest = np.zeros(size)
    np.maximum.at(highest, places, np.asarray(values, float))  # only like types take the fast path
    return highest


class RowIndex(NamedTuple):
    """Finds the rows among some nodes without a pass over all rows."""

    starts: np.ndarray
    rows: np.ndarray | None
    """By source; None where the rows are in that order already."""
    target: np.ndarray

    @classmethod
    def of(cls, source: np.ndarray, target: np.ndarray, size: int) -> "RowIndex":
        one_each = np.ones(len(source), bool), source, np.arange(len(source) + 1, dtype=np.int32)
        leaving = sp.csc_array(one_each, (size, len(source))).tocsr()
        return cls(leaving.indptr, on_disk(leaving.indices), target)

    def among(self, nodes: np.ndarray) -> np.ndarray:
        """Less those from a node to itself."""
        starts, inside = self.starts[nodes], np.sort(nodes)
        lengths = self.starts[nodes + 1] - starts
        rows = ranges(starts, lengths) if self.rows is None else self.rows[ranges(starts, lengths)]
        targets = self.target[rows]
        within = inside.take(np.searchsorted(inside, targets), mode="clip") == targets
        return rows[within & (targets != nodes.repeat(lengths))]
