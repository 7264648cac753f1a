"""A run's rows: their scores, their groups, and how well they are ranked."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gadengine.detectors.detection import Detection, Fusion
from gadengine.evaluation.comparison import Comparison
from gadengine.graph import ANOMALOUS, NORMAL, TEST, UNKNOWN, numbers_in
from gadengine.graph.splits import row_split
from gadengine.runs.blend import Blend, alone, row_blend
from gadengine.runs.groups import GroupRows, member_positions
from gadengine.wording import count

if TYPE_CHECKING:
    from gadengine.runs.run import Run


class Rows:
    """Arrays here are aligned with ``graph.events``."""

    def __init__(self, run: Run) -> None:
        self._run, self._graph = run, run.graph
        self.detections = {
            name: Detection(found.tables["rows"])
            for name, found in run.detections.items()
            if "rows" in found.tables
        }

    @cached_property
    def blend(self) -> Blend | None:
        """None where no detector scores rows, so that each takes the lower score of its ends."""
        known = self._run.settings.get("known_bad_rows", 0)
        return row_blend(self.detections, self._run.learners, known) if self.detections else None

    def score(self, ranking: str, alpha: float, fusion: Fusion = "weighted") -> np.ndarray:
        blend = alone(ranking, self.detections[ranking]) if ranking in self.detections else None
        if (blend := self.blend if ranking == "score" else blend) is None:
            nodes, events = self._run.score(ranking, alpha, fusion), self._graph.events
            return np.minimum(
                nodes[events["source"].to_numpy()], nodes[events["target"].to_numpy()]
            )
        return blend.mix(
            lambda name, tilted: self.detections[name].score(*(alpha, fusion) if tilted else ()),
            alpha,
        )

    @cached_property
    def substructure(self) -> pd.arrays.IntegerArray:
        """The first of the proposer's groups that holds each."""
        number, groups = np.zeros(len(self._graph.events), np.int32), self._run.groups
        for group in groups.loc[groups["detector"] == self._run.proposer(), "substructure"][::-1]:
            number[self.of(group)] = group
        return pd.arrays.IntegerArray(number, number == 0)

    def of(self, substructure: int) -> np.ndarray:
        return self._rows_of(substructure, member_positions(self._run, substructure))

    def evaluate(self, alpha: float, fusion: Fusion) -> Comparison | None:
        if (labels := self._graph.event_labels) is None:
            return None
        run, known = self._run, labels != UNKNOWN
        held_out = known & (row_split(self._graph) == TEST) & bool(run.learners)
        rows = np.flatnonzero(held_out if held_out.any() else known)
        if not {ANOMALOUS, NORMAL} <= set(np.unique(labels[rows])):
            return None
        names = [name for name in run.detections if held_out.any() or name not in run.learners]
        names = ["score"] * bool(held_out.any() and len(names) > 1) + names
        scores = {name: self.score(name, alpha, fusion)[rows] for name in names}
        ends = (self._graph.events[end].to_numpy()[rows] for end in ("source", "target"))
        baselines = {"degree": np.minimum(*(self._graph.degree[end] for end in ends))}
        if (amount := numbers_in(self._graph.events, "amount")) is not None:
            baselines["amount"] = np.nan_to_num(amount[rows])
        anomalous = labels[rows] == ANOMALOUS
        measured = count(len(rows), "held-out row" if held_out.any() else "labelled row")
        basis = (
            f"{measured}, {anomalous.sum():,} of them {'planted' if run.planted else 'anomalous'}"
        )
        return Comparison(scores | baselines, list(baselines), anomalous, None, basis)

    @cached_property
    def _rows_of(self) -> GroupRows:
        return GroupRows(self._graph, self._run.detections)
