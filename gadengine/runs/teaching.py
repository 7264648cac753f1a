"""Which labels and verdicts a run learns from, and which nodes it is measured on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION, Graph
from gadengine.graph.labels import verdict_label
from gadengine.graph.splits import complete_split, labels_and_split, part_sizes, visible_labels
from gadengine.wording import count


class Teaching(NamedTuple):
    labels: np.ndarray
    """What a detector may see: UNKNOWN for every held-out node."""
    split: np.ndarray
    verdicts: int
    """How many of the labels are verdicts."""
    notes: list[str]


def teaching(
    graph: Graph, verdicts: np.ndarray | None, seed: int, earlier: np.ndarray | None = None
) -> Teaching:
    """``earlier`` is the split of a run whose test nodes are to stay the same."""
    labels, given = labels_and_split(graph)
    if earlier is not None and (earlier != UNASSIGNED).any():
        freed = TRAIN if graph.split is None else UNASSIGNED
        given = np.where(earlier == TEST, TEST, np.where(given == TEST, freed, given))
    split = complete_split(labels, given, seed)
    notes = [] if graph.split is None else _moves(given, split)

    reviewed = np.zeros(len(graph), bool) if verdicts is None else verdicts != UNKNOWN
    if withheld := np.count_nonzero(reviewed & (split == TEST)):
        notes.append(
            f"Verdicts on {count(int(withheld), 'held-out node')} taught nothing, so that the "
            "ranking is measured on the same nodes before and after."
        )
    reviewed &= split != TEST
    if verdicts is not None:
        labels = np.where(reviewed, verdicts, labels)
        split = complete_split(labels, np.where(reviewed & (split < 0), TRAIN, split), seed)
    notes.insert(0, f"The labels are split into {part_sizes(split)}.")
    return Teaching(visible_labels(labels, split), split, int(reviewed.sum()), notes)


def _moves(given: np.ndarray, split: np.ndarray) -> list[str]:
    names = {TRAIN: "training", VALIDATION: "validation"}
    return [
        f"The given split lacks {names[to]} nodes of a class, so {moved:,} of its "
        f"{np.count_nonzero((given == part) & (split >= 0)):,} {names[part]} nodes "
        f"went to {names[to]}."
        for part, to in ((TRAIN, VALIDATION), (VALIDATION, TRAIN))
        if (moved := np.count_nonzero((given == part) & (split == to)))
    ]


def as_verdicts(graph: Graph, verdicts: Any) -> np.ndarray:
    """A label for each node, from a mapping by id or from one for each node already."""
    if isinstance(verdicts, Mapping | pd.Series):
        by_id = dict(verdicts.items())
        labels = np.full(len(graph), UNKNOWN, np.int8)
        labels[graph.positions(by_id)] = [verdict_label(verdict) for verdict in by_id.values()]
        return labels
    labels = np.asarray(verdicts)
    if labels.shape != (len(graph),) or not np.isin(labels, (-1, 0, 1)).all():
        raise InputError(
            "Give verdicts as a dict from id to 'confirmed' or 'dismissed', or as "
            "Verdicts.labels() has them: 1, 0 or -1 for each node."
        )
    return labels.astype(np.int8)
