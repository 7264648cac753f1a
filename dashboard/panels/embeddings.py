"""A detector's embeddings as a map."""

from functools import partial

import streamlit as st

from charts import embeddings as charts
from frame import address, text
from frame.header import View
from gadengine.review.insides import MAP_METHODS, embedding_map
from panels.widgets import clickable_chart


def open_node(view: View, node: int) -> None:
    address.leave_for(
        "investigate", ranking=view.ranking, source=None, centre=node, node=node, queue="Nodes"
    )


def map_panel(view: View) -> None:
    run, heading = view.run, "The map of its embeddings"
    if "embeddings" not in run.detections[view.ranking].tables:
        text.heading(heading, "This run was saved without them. A new run has them.")
        return
    top = st.container(horizontal=True, vertical_alignment="center")
    about = top.container()
    with top:
        method = address.switch("Map by", "map", [*MAP_METHODS], format_func=MAP_METHODS.get)
    # Kept while the slider moves, as it does not depend on alpha.
    key = address.get("run"), address.get("job"), view.ranking, method
    if st.session_state.get("map-of") != key:
        with st.spinner("Drawing the map"):
            nodes = embedding_map(run, view.ranking, method)
        drawn = charts.embedding_map(nodes, MAP_METHODS[method]), len(nodes)
        st.session_state.update({"map-of": key, "mapped": drawn})
    figure, shown = st.session_state["mapped"]
    part = f" {shown:,} nodes are shown: the highest, and a sample." * (shown < len(run.graph))
    with about:
        text.heading(
            heading, f"Near is alike, and warmer is more suspect. Click a node to open it.{part}"
        )
    clickable_chart(figure, "embeddings", partial(open_node, view))
