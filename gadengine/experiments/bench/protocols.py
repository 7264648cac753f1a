"""The labels that detectors see, and the nodes that test them, after GADBench (Tang et al.)."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION, Graph
from gadengine.graph.graph import changed, labels_of
from gadengine.graph.splits import complete_split, stratified_split, visible_labels
from gadengine.store.tables import graph_tables

FULL_SHARES = (0.4, 0.2, 0.4)
FEW_LABELS = {ANOMALOUS: 20, NORMAL: 80}


@dataclass(frozen=True, eq=False)
class Arena:
    """One split of one graph. Detectors get ``shown`` alone, which holds no test label."""

    name: str
    protocol: str
    split_seed: int
    shown: Graph
    nodes: np.ndarray
    """Those to measure on."""
    anomalous: np.ndarray
    types: pd.Categorical | None = None

    @classmethod
    def of(cls, name: str, graph: Graph, protocol: str, split_seed: int) -> Arena:
        labels, split = labels_of(graph), _split(name, graph, protocol, split_seed)
        split = complete_split(labels, split, split_seed)
        nodes = np.flatnonzero(split == TEST)
        if not has_both_classes(labels[nodes]):
            raise InputError(f"{name} has too few labels to leave both classes for the test.")
        shown = graph.without_truth()
        if protocol != "none":
            split[nodes] = UNASSIGNED
            shown = changed(shown, labels=visible_labels(labels, split), split=split)
        types = graph.anomaly_types
        types = None if types is None else types[nodes].remove_unused_categories()
        return cls(name, protocol, split_seed, shown, nodes, labels[nodes] == ANOMALOUS, types)

    def for_tuning(self) -> Arena:
        """The validation nodes as the test, since a learner may train on all that it is shown."""
        parts = self.shown.split
        split = np.select([parts == TRAIN, parts == VALIDATION], [TRAIN, TEST], UNASSIGNED)
        return Arena.of(self.name, replace(self.shown, split=split), "full", self.split_seed)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self.nodes.tobytes() + self.anomalous.tobytes())
        for name, table in graph_tables(self.shown).items():
            digest.update(repr((name, list(table), self.shown.directed)).encode())
            digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
        return digest.hexdigest()


def has_both_classes(labels: np.ndarray) -> bool:
    return bool(np.any(labels == ANOMALOUS) and np.any(labels == NORMAL))


def has_own_split(graph: Graph) -> bool:
    return graph.split is not None and bool(np.any(graph.split == TEST))


def _split(name: str, graph: Graph, protocol: str, seed: int) -> np.ndarray:
    labels = labels_of(graph)
    own = np.asarray(graph.split) if has_own_split(graph) else None
    if protocol == "none":
        return np.where(labels == UNKNOWN, UNASSIGNED, TEST)
    if protocol == "full":
        return stratified_split(labels, seed, FULL_SHARES) if own is None else own
    rng, pool = np.random.default_rng(seed), labels if own is None else visible_labels(labels, own)
    split = np.full(len(graph), TEST) if own is None else np.where(own == TEST, TEST, UNASSIGNED)
    for label, wanted in FEW_LABELS.items():
        if len(nodes := np.flatnonzero(pool == label)) < wanted + (own is None):
            raise InputError(
                f"With few labels, {wanted} {'anomalous' if label else 'normal'} nodes teach and "
                f"the others test. {name} has only {len(nodes)} to draw from."
            )
        split[rng.choice(nodes, wanted, replace=False)] = TRAIN
    return split
