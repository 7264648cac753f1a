"""Many short lists in one array."""

from collections.abc import Iterable

import numpy as np
import scipy.sparse as sp


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """One ``arange`` after the other."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def in_time_order(owner: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The order by owner and then time, in one sort, which is far quicker than two."""
    elapsed = np.nan_to_num(time - np.fmin.reduce(time, initial=np.inf))
    return np.argsort(owner + elapsed / (2 * elapsed.max(initial=0) or 1))


def grouped(items: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """The items of each label, in their order."""
    order = np.argsort(labels, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(labels[order])) + 1)[: len(items)]


def highest_at(places: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """For each of so many places, the highest of 0 and its values."""
    highest = np.zeros(size)
    np.maximum.at(highest, places, np.asarray(values, float))  # only like types take the fast path
    return highest


class RowIndex:
    """Finds the rows among some nodes without a pass over all rows."""

    def __init__(self, ends: Iterable[np.ndarray], size: int) -> None:
        source, target = ends
        leaving = sp.csr_array(
            (np.ones(len(source), bool), (source, np.arange(len(source)))), (size, len(source))
        )
        self._starts, self._rows, self._target = leaving.indptr, leaving.indices, target

    def among(self, nodes: np.ndarray) -> np.ndarray:
        """Less those from a node to itself."""
        starts, inside = self._starts[nodes], np.sort(nodes)
        lengths = self._starts[nodes + 1] - starts
        rows = self._rows[ranges(starts, lengths)]
        targets = self._target[rows]
        within = inside.take(np.searchsorted(inside, targets), mode="clip") == targets
        return rows[within & (targets != nodes.repeat(lengths))]
