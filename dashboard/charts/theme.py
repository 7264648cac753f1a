"""The look that all figures share."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gadengine.palette import BLUE, GREEN, GREY, ORANGE, PINK, SKY, VERMILION

CYCLE = (BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, GREY)
METRICS = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "precision": "Precision in the top K",
}
Trace = dict[str, Any]


def figure(traces: list[Trace], x: str, y: str, height: int = 300, **layout: Any) -> go.Figure:
    """Plain dicts, unvalidated: Plotly's checks would take longer than the slider may."""
    base = {
        "height": height,
        "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "template": {},
        "dragmode": False,
    }
    for axis, name in (("xaxis", x), ("yaxis", y)):
        layout[axis] = {
            "title": {"text": name},
            "zeroline": False,
            "automargin": True,
        } | layout.get(axis, {})
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", width: float = 2) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": np.asarray(x),
        "y": np.asarray(y),
        "name": plain(name),
        "line": {"color": colour, "dash": dash, "width": width},
        "hovertemplate": "%{x:.3~f}, %{y:.3~f}",
    }


def rule(x: float) -> dict[str, Any]:
    """A vertical line, as a shape."""
    span = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", "line": {"color": GREY, "width": 1}} | span


def histogram(
    values: np.ndarray, edges: np.ndarray, name: str, colour: str, as_share: bool = False
) -> Trace:
    counts = np.histogram(values, len(edges) - 1, (edges[0], edges[-1]))[0]
    return {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts / max(len(values), 1) if as_share else counts,
        "name": name,
        "marker": {"color": colour, "opacity": 0.75},
    }


def plain(words: object) -> str:
    """Plotly renders tags in labels."""
    return escape(str(words), quote=False)
