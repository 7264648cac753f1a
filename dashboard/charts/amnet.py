"""AMNet's filters and attention: the paper's figures 3 to 5."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from charts.theme import figure, histogram, line, rule
from gadengine.exports.figures import FILTERS, filter_lines, filter_name
from gadengine.palette import BLUE, GREY, VERMILION

_CLASSES = {"normal": BLUE, "anomalous": VERMILION}


def filter_responses(
    filters: pd.DataFrame, personal: pd.Series | None = None, height: int = 340
) -> go.Figure:
    gains = filters.set_index("frequency")
    traces = [line(own.x, own.y, own.name, own.colour, width=2.5) for own in filter_lines(gains)]
    if personal is not None:
        traces.append(line(personal.index, personal, "This node's filter", GREY, "dash", 3))
    return figure(
        traces,
        FILTERS.x,
        FILTERS.y,
        height,
        yaxis={"rangemode": "tozero"},
    )


def attention_distribution(by_class: dict[str, np.ndarray]) -> go.Figure:
    edges = np.linspace(0, 1, 26)
    traces = [
        histogram(values, edges, name.capitalize(), _CLASSES[name], as_share=True)
        for name, values in by_class.items()
    ]
    return figure(
        traces,
        "Attention on the high-pass filter",
        "Share of the class",
        340,
        barmode="group",
        bargap=0.1,
        yaxis={"tickformat": ".0%"},
    )


def attention_trend(history: pd.DataFrame, filters: int) -> go.Figure:
    traces = [
        line(
            history["epoch"],
            history[f"{name}_{k}"],
            f"{name.capitalize()}, {filter_name(k, filters)}",
            colour,
            dash,
        )
        for name, colour in _CLASSES.items()
        for k, dash in {0: "dot", filters - 1: "solid"}.items()
    ]
    kept = int(history.loc[history["kept"], "epoch"].iloc[0])
    return figure(
        traces,
        f"Epoch (the model kept is from epoch {kept})",
        "Mean attention",
        340,
        shapes=[rule(kept)],
        yaxis={"range": [0, 1]},
    )
