"""What a bench records of one ranking."""

import numpy as np
import pandas as pd

from gadengine.evaluation.baselines import baseline_scores
from gadengine.evaluation.comparison import Comparison
from gadengine.experiments.bench.protocols import Arena
from gadengine.features import Features
from gadengine.kernels.ranks import Ranking

METRICS = {"auc": "AUC", "ap": "Average precision", "recall_at_k": "Recall at K"}
TRIVIAL_BASELINES = ("degree", "norm", "degree and norm")
TRIVIAL = "trivial baseline"
"""The best of them."""
_GRID = np.linspace(0, 1, 101)


def trivial_scores(arena: Arena) -> pd.DataFrame:
    baselines = baseline_scores(features := Features(arena.shown, {}))
    if len(baselines.columns) > 1:
        baselines.insert(1, "norm", features.magnitude)
    return baselines.iloc[arena.nodes]


def metrics_of(scores: np.ndarray, arena: Arena) -> dict[str, float]:
    """K is the number of anomalies, as in GADBench, so recall and precision are the same."""
    ranking = Ranking.of(scores, arena.anomalous)
    at_k = float(ranking.precision_at(np.array(ranking.positives)))
    return dict(zip(METRICS, (ranking.auc, ranking.average_precision, at_k), strict=True))


def curves_of(scores: np.ndarray, arena: Arena) -> pd.DataFrame:
    """At the same places for every ranking, so that they can be averaged."""
    comparison = Comparison({"": scores}, [], arena.anomalous, arena.types, "")
    ranking, recall = comparison.rankings[""], _GRID[1:]
    curves = {
        "roc": (_GRID**2, np.interp(_GRID**2, ranking.false_alarm_rate, ranking.recall)),
        "pr": (recall, ranking.precision[np.searchsorted(ranking.recall, recall - 1e-9)]),
    }
    for kind in (None, *([] if arena.types is None else arena.types.categories)):
        precision = comparison.precision_at_k(kind)[""].iloc[::5]
        curves[f"precision: {kind}" if kind else "precision"] = precision.index, precision
    x, y = (np.concatenate(axis) for axis in zip(*curves.values(), strict=True))
    names = np.repeat(list(curves), [len(own) for own, _ in curves.values()])
    return pd.DataFrame({"curve": names, "x": x.round(6), "y": y.round(8)})
