"""A forest and boosted trees from XGBoost, on named columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import xgboost

from gadengine.features.rows import Columns

_BINS = 32
_WEIGHTS = 2, 1  # of the boosted trees and the forest


class Ensemble(NamedTuple):
    names: list[str]
    boosters: list[xgboost.Booster]

    @classmethod
    def trained(
        cls,
        columns: Columns,
        labels: np.ndarray,
        weights: np.ndarray | None,
        trees: int,
        rounds: int,
        **common: Any,
    ) -> "Ensemble":
        """``common`` holds the seed and the device."""
        data = xgboost.QuantileDMatrix(
            matrix(columns, list(columns)), labels, weight=weights, max_bin=_BINS
        )
        common |= {"max_bin": _BINS, "colsample_bynode": 0.1}
        leaf = float(np.clip(len(labels) // 100, 1, 20))
        boosted = {
            "objective": "binary:logistic",
            "learning_rate": 0.05,
            "max_depth": 6,
            "subsample": 0.8,
            "min_child_weight": leaf / 10,
            "reg_lambda": 5,
        }
        forest = {
            "num_parallel_tree": trees,
            "learning_rate": 1,
            "max_depth": 10,
            "subsample": 0.6,
            "min_child_weight": min(leaf, 8),
            "reg_lambda": 0,
        }
        boosters = [xgboost.train(common | boosted, data, rounds)]
        boosters += [xgboost.train(common | forest, data, 1)] if trees else []
        return cls(list(columns), boosters)

    def chance(self, rows: np.ndarray) -> np.ndarray:
        votes = [booster.inplace_predict(rows) for booster in self.boosters]
        return np.average(votes, 0, _WEIGHTS[: len(votes)])

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """Each feature's part of the boosted trees' log-odds, by the splits on each row's paths."""
        return self.boosters[0].predict(
            xgboost.DMatrix(rows), pred_contribs=True, approx_contribs=True
        )[:, :-1]


def matrix(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """A feature that this graph lacks is missing throughout."""
    rows = np.empty((len(names), len(next(iter(columns.values())))), np.float32)
    for row, name in zip(rows, names, strict=True):
        row[:] = columns.get(name, np.nan)
    return np.ascontiguousarray(rows.T)
