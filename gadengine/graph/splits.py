"""Which labels teach, which tune, and which are held out."""

from typing import NamedTuple

import numpy as np

from gadengine.graph.labels import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION

DEFAULT_SHARES = (0.5, 0.2, 0.3)
VALIDATION_SHARE = DEFAULT_SHARES[1] / (DEFAULT_SHARES[0] + DEFAULT_SHARES[1])


class Supervision(NamedTuple):
    """The labels that a detector may see: every other node reads UNKNOWN."""

    labels: np.ndarray
    train: np.ndarray
    validation: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, split: np.ndarray) -> "Supervision":
        train, validation = np.flatnonzero(split == TRAIN), np.flatnonzero(split == VALIDATION)
        visible = np.where((split == TRAIN) | (split == VALIDATION), labels, UNKNOWN)
        return cls(visible.astype(np.int8), train, validation)

    def count(self, label: int) -> int:
        return int(np.count_nonzero(self.labels == label))


def stratified_split(
    labels: np.ndarray, seed: int, shares: tuple[float, float, float] = DEFAULT_SHARES
) -> np.ndarray:
    """TRAIN, VALIDATION and TEST in the given shares of each class."""
    rng = np.random.default_rng(seed)
    split = np.full(len(labels), UNASSIGNED, np.int8)
    for label in (NORMAL, ANOMALOUS):
        nodes = rng.permutation(np.flatnonzero(labels == label))
        cuts = np.floor(np.cumsum(shares[:2]) * len(nodes) + 0.5).astype(int)
        for part, members in zip((TRAIN, VALIDATION, TEST), np.split(nodes, cuts), strict=True):
            split[members] = part
    return split


def complete_split(labels: np.ndarray, given: np.ndarray, seed: int) -> np.ndarray:
    """Obey a user's split. A class missing from training or validation is shared between them."""
    split = np.where(labels == UNKNOWN, UNASSIGNED, given).astype(np.int8)
    visible = Supervision.of(labels, split).labels
    shared = stratified_split(visible, seed, (1 - VALIDATION_SHARE, VALIDATION_SHARE, 0))
    for label in (NORMAL, ANOMALOUS):
        if len(np.unique(split[visible == label])) == 1:
            split[visible == label] = shared[visible == label]
    return split
