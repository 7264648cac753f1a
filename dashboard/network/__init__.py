"""The pyvis view: a component that keeps its zoom and reports clicks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyvis
import streamlit as st
from pyvis.network import Network

from gadengine.exports.drawing import Drawing, edge_words
from gadengine.graph import NORMAL
from gadengine.palette import BLUE, GREEN, GREY, HEAT, VERMILION, heat_colour
from gadengine.wording import count

_HERE = Path(__file__).parent
_VIS = Path(pyvis.__file__).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"
_LABELLED_EDGES = 30
_BOWED = {
    "enabled": True,
    "type": "curvedCW",
    "roundness": 0.12,
}  # keeps an edge clear of its reverse

# A component of its own, with no data, so that the browser is sent the library once.
_library = st.components.v2.component(
    "gadengine_vis", js=_VIS.read_text("utf-8") + "\nexport default () => {};"
)
_view = st.components.v2.component(
    "gadengine_network",
    html=(_HERE / "view.html").read_text("utf-8"),
    css=(_HERE / "view.css").read_text("utf-8"),
    js=(_HERE / "view.js").read_text("utf-8"),
)


def show(
    drawing: Drawing,
    subject: str,
    selected: int | None,
    known_bad: np.ndarray,
    reviewed: np.ndarray,
    on_click: Callable[[int], None],
    on_expand: Callable[[int], None] | None = None,
) -> None:
    """The view is fitted anew only when ``subject`` changes."""
    network = build(drawing, known_bad, reviewed)

    def relay(event: str, handle: Callable[[int], None]) -> Callable[[], None]:
        def callback() -> None:
            if (node := st.session_state["network"].get(event)) in drawing.nodes.index:
                handle(node)

        return callback

    _view(
        key="network",
        data={
            "nodes": network.nodes,
            "edges": network.edges,
            "subject": subject,
            "selected": selected,
            "heat": HEAT,
            "legend": {
                "shared": "shared" in drawing.edges,
                "distrust": "rating" in drawing.edges,
                "flow": (is_flow := bool(drawing.edges["in_flow"].any())),
                "dim": not is_flow,
            },
            "expands": on_expand is not None,
        },
        on_clicked_change=relay("clicked", on_click),
        on_expanded_change=relay("expanded", on_expand or on_click),
    )
    with st.container(key="vis"):
        _library()


def build(drawing: Drawing, known_bad: np.ndarray, reviewed: np.ndarray) -> Network:
    network = Network(directed=True)  # undirected, pyvis searches all edges at each addition
    for node in drawing.nodes.itertuples():
        dim, colour = node.role == "context", heat_colour(node.heat)
        network.add_node(
            int(node.Index),
            " " if dim else node.label if len(node.label) <= 24 else node.label[:23] + "…",
            "diamond"
            if known_bad[node.Index]
            else "square"
            if reviewed[node.Index] == NORMAL
            else "dot",
            colour,
            title=f"{node.label}\nscore {node.score:.2f}",
            x=round(node.x),
            y=round(node.y),
            size=15 if node.role == "member" else 10,
            opacity=0.35 if dim else 1,
        )
    roles = drawing.nodes["role"].to_dict()
    edges = drawing.edges.to_dict("records")
    ends = [{roles[edge["source"]], roles[edge["target"]]} for edge in edges]
    pairs = {(edge["source"], edge["target"]) for edge in edges}
    is_flow = any(edge["in_flow"] for edge in edges)
    few = sum("context" not in kinds for kinds in ends) <= _LABELLED_EDGES
    for edge, kinds in zip(edges, ends, strict=True):
        dim, traced = (
            "context" in kinds or (is_flow and not edge["in_flow"] and kinds == {"member"}),
            "path" in kinds and kinds <= {"path", "member"},
        )
        traced = traced or edge["marked"]
        marked, words = traced or edge["in_flow"], edge_words(edge)
        colour = VERMILION if traced else BLUE if marked else GREY if edge["rows"] else GREEN
        two_way = (edge["target"], edge["source"]) in pairs
        network.add_edge(
            edge["source"],
            edge["target"],
            arrows="to" if drawing.directed and edge["rows"] else "",
            color={"color": colour, "opacity": 0.18 if dim else 0.85 if few or marked else 0.5},
            width=2.5 if marked else 1.2,
            dashes=bool(edge.get("rating", 0) < 0) if edge["rows"] else [2, 6],
            smooth=_BOWED if two_way else False,
            words=words,
            label=words if (few and not dim) or traced else "",
            title=", ".join(filter(None, [*_edge_facts(edge), words])),
        )
    return network


def _edge_facts(edge: dict[str, Any]) -> Iterator[str]:
    if edge["rows"]:
        yield count(edge["rows"], "row")
        yield edge.get("relations", "")
    if isinstance(kinds := edge.get("shared"), str):
        yield f"same {kinds}"
