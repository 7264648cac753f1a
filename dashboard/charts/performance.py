"""ROC, PR and Precision@K curves, and the distribution of scores."""

import numpy as np
import plotly.graph_objects as go

from charts.theme import figure, histogram, line
from gadengine.detectors.registry import DETECTORS, kind_of, title
from gadengine.evaluation.comparison import Comparison
from gadengine.palette import BLUE, GREY, SERIES, VERMILION
from gadengine.runs.run import BEFORE

_UNIT = {"range": [-0.01, 1.02]}
# These follow the slider, and Plotly draws a chart twice to find its margins.
_MARGIN, _FIXED = {"l": 58, "r": 8, "t": 8, "b": 48}, {"automargin": False}
_FOUND = "Share of anomalies found"


def roc(comparison: Comparison, shown: str) -> go.Figure:
    curves = {name: (c["false_alarm_rate"], c["recall"]) for name, c in comparison.curves.items()}
    return _curves(comparison, curves, shown, "Share of normals flagged", _FOUND, _UNIT)


def precision_recall(comparison: Comparison, shown: str) -> go.Figure:
    curves = {name: (c["recall"], c["precision"]) for name, c in comparison.curves.items()}
    return _curves(comparison, curves, shown, _FOUND, "Precision", _UNIT)


def precision_at_k(comparison: Comparison, shown: str, anomaly_type: str | None) -> go.Figure:
    table = comparison.precision_at_k(anomaly_type)
    curves = {name: (table.index, table[name]) for name in table}
    return _curves(comparison, curves, shown, "K, how many reviewed", "Precision in the top K", {})


def score_distribution(score: np.ndarray, cut: float) -> go.Figure:
    edges = np.linspace(score.min(), max(score.max(), score.min() + 1e-6), 61)
    traces = [
        histogram(score[score < cut], edges, "The rest", BLUE),
        histogram(score[score >= cut], edges, "Top K", VERMILION),
    ]
    return figure(
        traces,
        "Score",
        "Nodes (log scale)",
        250,
        xaxis=_FIXED,
        yaxis={"type": "log", "dtick": 1} | _FIXED,
        margin=_MARGIN | {"t": 30},
        barmode="stack",
        bargap=0.05,
    )


def style_of(comparison: Comparison, name: str) -> tuple[str, str]:
    """Colour and dash. Baselines are grey and broken, and a registered detector keeps its hue."""
    if name in comparison.baselines:
        return GREY, "dash" if comparison.baselines.index(name) else "dot"
    if name in ("score", BEFORE):
        return VERMILION, "solid" if name == "score" else "dash"
    if kind := kind_of(name):
        return SERIES[list(DETECTORS).index(kind)], "solid" if name == kind else "dashdot"
    own = [other for other in comparison.scores if other != "score" and not kind_of(other)]
    return SERIES[-1 - own.index(name) % len(SERIES)], "solid"


def _curves(
    comparison: Comparison, curves: dict[str, tuple], shown: str, x: str, y: str, xaxis: dict
) -> go.Figure:
    traces = [
        line(xs, ys, title(name), *style_of(comparison, name), 3 if name == shown else 1.6)
        for name, (xs, ys) in curves.items()
    ]
    return figure(
        traces[::-1],
        x,
        y,
        xaxis=xaxis | _FIXED,
        yaxis=_UNIT | _FIXED,
        margin=_MARGIN,
        showlegend=False,
    )
