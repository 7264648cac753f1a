"""Which labels teach, which tune, and which are held out."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gadengine.graph.events import highest_by_node, highest_by_row, labels_through
from gadengine.graph.graph import Graph, as_numbers, labels_of, numbers_in
from gadengine.graph.labels import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION

DEFAULT_SHARES = (0.5, 0.2, 0.3)
ROW_SHARES = (0.6, 0.2, 0.2)  # in order of time
VALIDATION_SHARE = DEFAULT_SHARES[1] / (DEFAULT_SHARES[0] + DEFAULT_SHARES[1])
FEWEST_LEFT = 7  # labels of each class; where holding out would leave fewer, all of them teach


class Supervision(NamedTuple):
    """The labels that a detector may see: every other node reads UNKNOWN."""

    labels: np.ndarray
    train: np.ndarray
    validation: np.ndarray

    @classmethod
    def of(cls, graph: Graph, seed: int = 0) -> "Supervision":
        labels, split = labels_and_split(graph)
        split = complete_split(labels, split, seed)
        parts = (np.flatnonzero(split == part) for part in (TRAIN, VALIDATION))
        return cls(visible_labels(labels, split), *parts)

    def count(self, label: int) -> int:
        return int(np.count_nonzero(self.labels == label))


def visible_labels(labels: np.ndarray, split: np.ndarray) -> np.ndarray:
    return np.where((split == TRAIN) | (split == VALIDATION), labels, UNKNOWN).astype(np.int8)


def labels_and_split(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The graph's split, or a drawn one, and labels in which no held-out row has a part."""
    labels, split = labels_of(graph), graph.split
    if graph.event_labels is None:
        return labels, draw_split(graph.ids, labels, graph.split_seed) if split is None else split
    own = np.full(len(graph), UNKNOWN) if graph.own_labels is None else graph.own_labels
    if splits_rows(graph):
        # Accounts come and go across the split, so each teaches what its taught rows say of it.
        shown = np.isin(row_split(graph), (TRAIN, VALIDATION))
        own = np.where(held_out_nodes(graph), UNKNOWN, own)
        taught = labels_through(graph.events[shown], graph.event_labels[shown], own)
        split = np.full(len(graph), TRAIN) if split is None else split
        return taught, np.where(split == TEST, TRAIN, split).astype(np.int8)
    if split is None:
        split = _lots(graph.ids, graph.split_seed)
    shown = highest_by_row(graph.events, split) != TEST  # a row's label is that of both its ends
    taught = labels_through(graph.events[shown], graph.event_labels[shown], own)
    if graph.split is None and _too_few(taught[split == TRAIN]):
        return labels, np.full(len(graph), TRAIN, np.int8)
    return np.where(split == TEST, labels, taught), split


def splits_rows(graph: Graph) -> bool:
    """Whether it is rows that are held out, and not nodes."""
    by_time = graph.split is None and numbers_in(graph.events, "time") is not None
    return graph.event_labels is not None and (graph.event_split is not None or by_time)


def row_split(graph: Graph) -> np.ndarray:
    """The given one, else by time, else that of the rows' ends. No held-out label has a say."""
    assert graph.event_labels is not None
    if graph.event_split is not None:
        return graph.event_split
    if not splits_rows(graph):
        return np.maximum(highest_by_row(graph.events, labels_and_split(graph)[1]), TRAIN)
    time = np.nan_to_num(as_numbers(graph.events["time"]), nan=-np.inf)
    cuts = np.quantile(time, np.cumsum(ROW_SHARES[:2]), method="lower")
    split = np.searchsorted(cuts, time).astype(np.int8)
    return np.minimum(split, VALIDATION) if _too_few(graph.event_labels[split != TEST]) else split


def held_out_nodes(graph: Graph) -> np.ndarray:
    """Where rows are split: those on a held-out row, and any that a node table holds out."""
    on_rows = highest_by_node(graph.events, row_split(graph), len(graph)) == TEST
    return on_rows if graph.split is None else on_rows | (graph.split == TEST)


def taught_rows(graph: Graph) -> np.ndarray:
    """The row labels that a detector may see: every other row reads UNKNOWN."""
    if graph.event_labels is None:
        return np.full(len(graph.events), UNKNOWN, np.int8)
    return visible_labels(graph.event_labels, row_split(graph))


def draw_split(ids: pd.Index, labels: np.ndarray, seed: int) -> np.ndarray:
    """TRAIN or TEST for each labelled node.

    A node's lot is a hash of its id, and only the labels that stay are counted. So no held-out
    label has a say in the split, as it would in a stratified one.
    """
    labelled = np.flatnonzero(labels != UNKNOWN)
    split = np.full(len(labels), UNASSIGNED, np.int8)
    split[labelled] = _lots(ids[labelled], seed)
    if _too_few(labels[split == TRAIN]):
        split[labelled] = TRAIN
    return split


def _lots(ids: pd.Index, seed: int) -> np.ndarray:
    lots = pd.util.hash_array(ids.to_numpy(object), "utf8", f"{seed:016d}", False)
    return np.where(lots / 2.0**64 < DEFAULT_SHARES[2], TEST, TRAIN).astype(np.int8)


def _too_few(labels: np.ndarray) -> bool:
    return min(int(np.sum(labels == label)) for label in (NORMAL, ANOMALOUS)) < FEWEST_LEFT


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
    """Keep a split's test nodes. A class missing from training or validation is shared by both."""
    split = np.where(labels == UNKNOWN, UNASSIGNED, given).astype(np.int8)
    visible = visible_labels(labels, split)
    shared = stratified_split(visible, seed, (1 - VALIDATION_SHARE, VALIDATION_SHARE, 0))
    for label in (NORMAL, ANOMALOUS):
        if len(np.unique(split[visible == label])) == 1:
            split[visible == label] = shared[visible == label]
    return split


def part_sizes(split: np.ndarray, what: str = "nodes") -> str:
    train, validation, test = (np.count_nonzero(split == p) for p in (TRAIN, VALIDATION, TEST))
    return f"{train:,} training, {validation:,} validation and {test:,} test {what}"
