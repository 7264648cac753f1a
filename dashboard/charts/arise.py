"""ARISE's two scores, its nested regions, and its accuracy against alpha."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from charts.theme import METRICS, figure, line, plain, rule
from gadengine.palette import BLUE, GREY, HEAT, ORANGE, VERMILION

_HEIGHT = 340
_UNIT = {"range": [-0.04, 1.04], "fixedrange": True}
_SPREAD, _GOLDEN = 0.025, 0.618034


def plane(nodes: pd.DataFrame, alpha: float) -> go.Figure:
    """Each point's ``customdata`` is its node's position."""
    # A region's nodes share one topology score, and would hide each other.
    nodes = nodes.assign(x=nodes["topology"] + _SPREAD * (2 * (nodes.index * _GOLDEN % 1) - 1))
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": part["x"].to_numpy(),
            "y": part["attribute"].to_numpy(),
            "customdata": part.index.tolist(),
            "text": [
                f"{plain(row.node)}<br>topology {row.topology:.2f}" for row in part.itertuples()
            ],
            "name": ("The rest", "The top")[top] + ", labelled anomalous" * bad,
            "hovertemplate": "%{text}, attribute %{y:.2f}<extra></extra>",
            "marker": {
                "color": VERMILION if top else BLUE,
                "symbol": "diamond" if bad else "circle",
                "size": 8 if bad else 6 if top else 5,
                "opacity": 0.85 if top or bad else 0.3,
            },
        }
        for (top, bad), part in nodes.groupby(
            [nodes["top"].astype(int), nodes["anomalous"].astype(int)]
        )
    ]
    # (1 - alpha) topology + alpha attribute = cut, drawn well past the square.
    cut, normal = nodes.loc[nodes["top"], "score"].min(), complex(1 - alpha, alpha)
    start, end = (cut * normal / abs(normal) ** 2 + step * 1j * normal for step in (-3, 3))
    boundary = {"x0": start.real, "y0": start.imag, "x1": end.real, "y1": end.imag}
    return figure(
        traces,
        "Topology: in a dense region of unlike nodes (ties spread a little)",
        "Attribute: unlike its neighbours",
        _HEIGHT,
        xaxis=_UNIT,
        yaxis=_UNIT,
        shapes=[{"type": "line", "line": {"color": GREY, "width": 2, "dash": "dash"}} | boundary],
    )


def sweep(table: pd.DataFrame, alpha: float) -> go.Figure:
    traces = [
        line(table.index, table[metric], METRICS[metric], colour, width=2.5)
        for metric, colour in zip(table, (BLUE, ORANGE), strict=True)
    ]
    return figure(traces, "Alpha", "", _HEIGHT, yaxis=_UNIT, shapes=[rule(alpha)])


def hierarchy(tree: pd.DataFrame, lowest: float, chosen: int) -> go.Figure:
    """A bar for each region, from its parent's k up to its own. ``customdata`` is its number."""
    centre, width = _columns(tree)
    base = tree["parent"].map(tree["k"]).fillna(math.ceil(lowest) - 1).to_numpy()
    trace = {
        "type": "bar",
        "x": centre,
        "width": width,
        "base": base,
        "y": tree["k"].to_numpy() - base,
        "customdata": tree.index.tolist(),
        "text": [f"{size:,}" for size in tree["size"]],
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "hovertext": [
            f"Group {region.Index}: {region.size:,} nodes<br>"
            f"k = {region.k:.0f}, similarity {region.similarity:.2f}"
            for region in tree.itertuples()
        ],
        "hovertemplate": "%{hovertext}<extra></extra>",
        "marker": {
            "color": tree["score"].to_numpy(),
            "colorscale": list(zip((0, 0.5, 1), HEAT, strict=True)),
            "line": {"color": GREY, "width": np.where(tree.index == chosen, 3, 0.5)},
            "pattern": {
                "shape": np.where(tree.index == chosen, "/", ""),
                "fillmode": "overlay",
                "fgopacity": 0.15,
            },
        },
    }
    return figure(
        [trace],
        "Regions, with their numbers of nodes",
        "k: the fewest links of a member inside",
        _HEIGHT,
        barmode="overlay",
        xaxis={"showticklabels": False, "fixedrange": True},
        yaxis={"fixedrange": True, "dtick": math.ceil((tree["k"].max() - base.min()) / 8)},
    )


def _columns(tree: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Widths grow with the root of the size, shrunk where siblings would overhang their parent."""
    natural = np.sqrt(tree["size"])
    wanted = natural.groupby(tree["parent"]).sum()
    centre, width, used = {0: 0.0}, {0: wanted[0]}, dict.fromkeys(wanted.index, 0.0)
    for region, parent in tree["parent"].items():
        scale = min(width[parent] / natural.get(parent, wanted[0]), width[parent] / wanted[parent])
        width[region] = natural[region] * scale
        centre[region] = (
            centre[parent] - wanted[parent] * scale / 2 + used[parent] + width[region] / 2
        )
        used[parent] += width[region]
    return np.array([*centre.values()][1:]), 0.96 * np.array([*width.values()][1:])
