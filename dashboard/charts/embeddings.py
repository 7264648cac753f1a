"""Nodes where their embeddings put them."""

import pandas as pd
import plotly.graph_objects as go

from charts.theme import Trace, figure, plain
from gadengine.palette import GREY, HEAT

_BARE = {"showticklabels": False, "showgrid": False, "fixedrange": True}
# For the legend alone, where a trace's own marker would take the colour of one of its points.
_KEY: Trace = {
    "type": "scatter",
    "mode": "markers",
    "x": [None],
    "y": [None],
    "showlegend": True,
    "name": "Labelled anomalous",
    "marker": {"symbol": "diamond", "size": 9, "color": GREY},
}


def embedding_map(nodes: pd.DataFrame, method: str) -> go.Figure:
    """Each point's ``customdata`` is its node's position. The most suspect are drawn last."""
    nodes = nodes.assign(heat=nodes["score"].rank(pct=True) ** 6).sort_values("score")
    traces: list[Trace] = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": part["x"].to_numpy(),
            "y": part["y"].to_numpy(),
            "customdata": part.index.tolist(),
            "text": [f"{plain(row.node)}<br>score {row.score:.2f}" for row in part.itertuples()],
            "showlegend": False,
            "hovertemplate": "%{text}<extra></extra>",
            "marker": {
                "color": part["heat"].to_numpy(),
                "colorscale": list(zip((0, 0.5, 1), HEAT, strict=True)),
                "cmin": 0,
                "cmax": 1,
                "symbol": "diamond" if bad else "circle",
                "size": 8 if bad else 6,
                "opacity": 0.85,
                "line": {"color": GREY, "width": 0.8 * bad},
            },
        }
        for bad, part in nodes.groupby("anomalous")
    ]
    traces += [_KEY] * bool(nodes["anomalous"].any())
    to_scale = _BARE | {"scaleanchor": "x"}
    return figure(traces, f"{method} 1", f"{method} 2", 520, xaxis=_BARE, yaxis=to_scale)
