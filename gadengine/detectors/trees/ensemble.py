"""Boosted trees from XGBoost, on named columns, that add to what the label-free evidence says."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xgboost
from scipy.optimize import minimize
from scipy.special import expit

from gadengine.detectors.evidence import PRIOR_SLOPE, SUSPICION
from gadengine.features.rows import Columns
from gadengine.kernels.devices import current_device

if TYPE_CHECKING:
    from gadengine.detectors.trees import Trees

_BINS = 32
_ORDINARY = np.log(0.05)  # the suspicion that a reason's share is counted from
_SLOPE_DOUBT = 0.05, 1.5  # the prior's spread, for labels from the top alone and from everywhere


class Examples(NamedTuple):
    columns: Columns
    labels: np.ndarray
    weights: np.ndarray
    coverage: float


class Ensemble(NamedTuple):
    """Log-odds are a straight line in the label-free suspicion, plus the trees' correction."""

    names: list[str]
    intercept: float
    slope: float
    booster: xgboost.Booster

    @classmethod
    def trained(cls, examples: Examples, settings: Trees, seed: int) -> Ensemble:
        columns, labels, weights, _ = examples
        intercept, slope = _line(examples)
        data = xgboost.QuantileDMatrix(
            matrix(columns, list(columns)),
            labels,
            weight=weights,
            base_margin=intercept + slope * columns[SUSPICION],
            max_bin=_BINS,
        )
        parameters = {
            "objective": "binary:logistic",
            "device": current_device().name,
            "seed": seed,
            "num_parallel_tree": settings.trees,
            "max_bin": _BINS,
            "learning_rate": 0.05,
            "max_depth": 6,
            "subsample": 0.8,
            "colsample_bynode": 0.1,
            "min_child_weight": np.clip(len(labels) / 1000, 0.1, 2),
            "reg_lambda": 5,
        }
        return cls(
            list(columns),
            intercept,
            slope,
            xgboost.train(parameters, data, settings.boosting_rounds),
        )

    def chance(self, rows: np.ndarray, trust: float = 1) -> np.ndarray:
        line = self.intercept + self.slope * rows[:, self.names.index(SUSPICION)]
        return expit(line + trust * self.correction(rows))

    def correction(self, rows: np.ndarray) -> np.ndarray:
        self.booster.set_param("device", current_device().name)
        return self.booster.inplace_predict(
            rows, predict_type="margin", base_margin=np.zeros(len(rows))
        )

    def shares(self, rows: np.ndarray, trust: float = 1) -> np.ndarray:
        """Each feature's part of the log-odds, by the splits on each row's paths."""
        data, column = xgboost.DMatrix(rows), self.names.index(SUSPICION)
        parts = self.booster.predict(data, pred_contribs=True, approx_contribs=True)[:, :-1]
        parts *= trust
        parts[:, column] += self.slope * (rows[:, column] - _ORDINARY)
        return parts


def _line(examples: Examples) -> tuple[float, float]:
    """Logistic regression whose slope stays at its prior until the labels show another."""
    columns, labels, weights, coverage = examples
    centre, prior = float(columns[SUSPICION].mean()), np.array([0, PRIOR_SLOPE])
    design = np.column_stack([np.ones(len(labels)), columns[SUSPICION] - centre])
    firmness = np.array([10, np.interp(coverage, [0, 1], _SLOPE_DOUBT)]) ** -2

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds, off = design @ line, line - prior
        value = weights @ (np.logaddexp(0, odds) - labels * odds) + firmness @ off**2 / 2
        return value, (weights * (expit(odds) - labels)) @ design + firmness * off

    slope = minimize(loss, prior, jac=True, bounds=[(None, None), (0, None)]).x[1]
    slope *= (
        1 - coverage / 2
    )  # given labels from everywhere, trees do better with more left to them
    level, slope = minimize(loss, prior, jac=True, bounds=[(None, None), (slope, slope)]).x.tolist()
    return level - slope * centre, slope


def matrix(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """A feature that this graph lacks is missing throughout."""
    rows = np.empty((len(names), len(columns[SUSPICION])), np.float32)
    for row, name in zip(rows, names, strict=True):
        row[:] = columns.get(name, np.nan)
    return np.ascontiguousarray(rows.T)
