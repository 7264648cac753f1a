"""Which labels and verdicts a run learns from, and which nodes it is measured on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import (
    ANOMALOUS,
    NORMAL,
    TEST,
    TRAIN,
    UNASSIGNED,
    UNKNOWN,
    VALIDATION,
    Graph,
    labels_of,
)
from gadengine.graph.events import highest_by_row
from gadengine.graph.labels import verdict_label
from gadengine.graph.splits import (
    complete_split,
    held_out_nodes,
    labels_and_split,
    part_sizes,
    row_split,
    splits_rows,
    taught_rows,
    visible_labels,
)
from gadengine.wording import count


class Teaching(NamedTuple):
    shown: dict[str, np.ndarray]
    """The labels and splits that a detector may see, as fields of a Graph. None is held out."""
    split: np.ndarray
    """Its TEST nodes are those to measure on."""
    verdicts: int
    """How many of the labels are verdicts."""
    notes: list[str]


def teaching(
    graph: Graph, verdicts: np.ndarray | None, seed: int, earlier: np.ndarray | None = None
) -> Teaching:
    """``earlier`` is the split of a run whose test nodes are to stay the same."""
    (labels, given), by_rows = labels_and_split(graph), splits_rows(graph)
    if earlier is not None and (earlier != UNASSIGNED).any() and not by_rows:
        freed = TRAIN if graph.split is None else UNASSIGNED
        given = np.where(earlier == TEST, TEST, np.where(given == TEST, freed, given))
    split = complete_split(labels, given, seed)
    notes = [] if graph.split is None or by_rows else _moves(given, split)
    held_out = split == TEST
    if by_rows:  # to find an account that a taught row gives away is no feat
        held_out = held_out_nodes(graph) & (labels != ANOMALOUS) & (labels_of(graph) != UNKNOWN)

    reviewed = np.zeros(len(graph), bool) if verdicts is None else verdicts != UNKNOWN
    if withheld := np.count_nonzero(reviewed & held_out):
        notes.append(
            f"Verdicts on {count(int(withheld), 'held-out node')} taught nothing, so that the "
            "ranking is measured on the same nodes before and after."
        )
    reviewed &= ~held_out
    if verdicts is not None:
        labels = np.where(reviewed, verdicts, labels)
        split = complete_split(labels, np.where(reviewed & (split < 0), TRAIN, split), seed)
    shown = {"labels": visible_labels(labels, split), "split": _hidden(split)}
    if graph.event_labels is not None:
        rows = taught_rows(graph)
        rows[highest_by_row(graph.events, reviewed & (labels == NORMAL)) & (rows != NORMAL)] = (
            UNKNOWN
        )
        parts = row_split(graph)
        shown |= {
            "own_labels": shown["labels"],
            "event_labels": rows,
            "event_split": _hidden(parts),
        }
    sizes = (
        part_sizes(parts[graph.event_labels != UNKNOWN], "rows") if by_rows else part_sizes(split)
    )
    order = ", in order of time" * (by_rows and graph.event_split is None)
    notes.insert(0, f"The labels are split into {sizes}{order}.")
    return Teaching(
        shown, np.where(held_out, TEST, split).astype(np.int8), int(reviewed.sum()), notes
    )


def carried(graph: Graph, known: np.ndarray, verdicts: np.ndarray | None) -> Teaching:
    """For a fitted model: what was known before it. The graph's own labels only measure."""
    reviewed = np.zeros(len(graph), bool) if verdicts is None else verdicts != UNKNOWN
    labels = known if verdicts is None else np.where(reviewed, verdicts, known)
    shown = np.where(labels == UNKNOWN, UNASSIGNED, TRAIN).astype(np.int8)
    split = np.where((labels == UNKNOWN) & (labels_of(graph) != UNKNOWN), TEST, shown)
    return Teaching(
        {"labels": labels, "split": shown}, split.astype(np.int8), int(reviewed.sum()), []
    )


def _hidden(split: np.ndarray) -> np.ndarray:
    return np.where(split == TEST, UNASSIGNED, split)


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
