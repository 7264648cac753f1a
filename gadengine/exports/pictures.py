"""A group's drawing as SVG."""

import numpy as np

from gadengine.exports.drawing import Drawing, edge_words
from gadengine.exports.templates import render
from gadengine.palette import heat_colour

_RADIUS = 13
_LABELLED = 30


def picture(drawing: Drawing, number: int) -> str:
    nodes = drawing.nodes.assign(
        colour=drawing.nodes["heat"].map(heat_colour), dim=drawing.nodes["role"] == "context"
    )
    place, lines = nodes["x"] + 1j * nodes["y"], []
    for edge in drawing.edges.itertuples():
        start, end = place[edge.source], place[edge.target]
        end -= (end - start) / abs(end - start) * _RADIUS
        dim = nodes["dim"][edge.source] or nodes["dim"][edge.target]
        labelled = edge.in_flow and len(drawing.edges) <= _LABELLED
        lines.append(
            {"start": np.round(start), "end": np.round(end), "dim": dim, "shared": not edge.rows}
            | {"flow": edge.in_flow and not dim, "words": labelled and edge_words(edge._asdict())}
        )
    x, y = nodes["x"], nodes["y"]
    box = x.min() - 70, y.min() - 30, np.ptp(x) + 140, np.ptp(y) + 70
    return render(
        "drawing.svg",
        box=" ".join(f"{side:.0f}" for side in box),
        nodes=nodes.round(2).to_dict("records"),
        lines=lines,
        directed=drawing.directed,
        number=number,
        radius=_RADIUS,
    )
