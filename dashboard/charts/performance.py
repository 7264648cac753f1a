"""ROC, PR and Precision@K curves, and the distribution of scores."""

import numpy as np
import plotly.graph_objects as go

from charts.theme import figure, histogram, line
from gadengine.exports.figures import CURVES, Line
from gadengine.palette import BLUE, VERMILION

_UNIT = {"range": [-0.01, 1.02]}
# These follow the slider, and Plotly draws a chart twice to find its margins.
_MARGIN, _FIXED = {"l": 58, "r": 8, "t": 8, "b": 48}, {"automargin": False}
_INSIDE = {"x": 0.98, "xanchor": "right", "y": 0.03, "yanchor": "bottom", "font": {"size": 10}}


def curves(lines: list[Line], curve: str, bold: str = "") -> go.Figure:
    """The page may hide the legend, which a saved figure needs."""
    traces = [
        line(x, y, name, colour, dash, 3 if name == bold else 1.6)
        for name, x, y, colour, dash in lines
    ]
    return figure(
        traces[::-1],
        *CURVES[curve][1:],
        xaxis=({} if curve == "precision" else _UNIT) | _FIXED,
        yaxis=_UNIT | _FIXED,
        margin=_MARGIN,
        legend=_INSIDE | {"traceorder": "reversed"},
    )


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
