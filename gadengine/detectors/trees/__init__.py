"""Tree ensembles on graph features, after GADBench (Tang et al., 2023)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from gadengine.detectors.contract import (
    Detector,
    Gives,
    Needs,
    on_its_device,
    require_fitted,
    supervision_for,
)
from gadengine.detectors.detection import Detection
from gadengine.features import Features
from gadengine.graph import ANOMALOUS, NORMAL, Graph
from gadengine.graph.splits import taught_rows
from gadengine.options import option
from gadengine.wording import listing

_FITTING = 0.5  # its share of the work


@dataclass
class Trees(Detector):
    """What boosted trees can add to the label-free evidence, from labels on nodes and on rows.

    They are cross-fitted: no node is scored by a model that saw its label. Scores are log-odds.
    """

    name = "trees"
    needs = Needs(anomalous=3, normal=3, evidence=True, device=True, feature_copies=9)
    gives = Gives(blend_prior=0.8)

    folds: int = option(
        5, "The parts that the labels are cut into for cross-fitting.", least=1, search=(3, 5, 10)
    )
    trees: int = option(
        1, "The trees that grow side by side in each round.", least=1, search=(1, 3)
    )
    boosting_rounds: int = option(
        120, "The rounds of boosting in each fold.", least=1, search=(30, 60, 120, 240, 480)
    )

    @on_its_device
    def fit(self, graph: Graph) -> Self:
        from gadengine.detectors.trees.models import NodeModel, RowModel

        labels, features = supervision_for(self, graph).labels, Features.of(graph)
        self.nodes_, self.rows_ = NodeModel.trained(graph, labels, self), None
        self.report(_FITTING / 2)
        rows = taught_rows(graph)
        if min(np.sum(rows == ANOMALOUS), np.sum(rows == NORMAL)) >= self.needs.anomalous:
            self.rows_ = RowModel.trained(graph, rows, self)
        self.encoders_ = features.encoders
        return self

    @on_its_device
    def examine(self, graph: Graph) -> Detection:
        require_fitted(self)
        self.report(_FITTING)
        features = Features.of(graph, self.encoders_)
        chance, drivers = self.nodes_.scored(graph, features, self.report)
        tables = {"drivers": drivers}
        if self.rows_ is not None:
            rows, tables["row_drivers"] = self.rows_.scored(graph, features, self.report)
            tables["rows"] = pd.DataFrame({"score": _log_odds(rows)}, dtype=np.float32)
            chance = expit((_log_odds(chance) + _log_odds(features.rows.highest(rows))) / 2)
        return Detection(pd.DataFrame({"score": _log_odds(chance)}), tables)

    @staticmethod
    def explain_node(found: Detection, position: int) -> Iterator[str]:
        return _driven_by(found.tables.get("drivers"), position)

    @staticmethod
    def explain_row(found: Detection, position: int) -> Iterator[str]:
        return _driven_by(found.tables.get("row_drivers"), position)


def _log_odds(chance: np.ndarray) -> np.ndarray:
    return logit(chance.astype(float).clip(1e-6, 1 - 1e-6)).round(6)


def _driven_by(drivers: pd.DataFrame | None, position: int) -> Iterator[str]:
    if drivers is not None and len(own := drivers[drivers["position"] == position]):
        parts = [f"{part.feature} ({part.share:.0%})" for part in own.itertuples()]
        yield f"What raises its learned score comes most from {listing(parts)}."
