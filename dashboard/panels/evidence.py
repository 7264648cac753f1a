"""Under the drawing: the rows behind it, its members, and what is like it."""

import numpy as np
import pandas as pd
import streamlit as st

from charts.amnet import filter_responses
from charts.timeline import timeline
from frame import address, text
from frame.header import View
from gadengine.review import node_contrasts, similar_nodes
from gadengine.review.queues import node_facts
from panels.queue import open_node, open_row
from panels.widgets import NODE_COLUMNS, chart, clickable_table

MOST_ROWS = 2_000
_HEIGHT = 300


def evidence(
    view: View,
    rows: pd.DataFrame,
    nodes: np.ndarray,
    roles: pd.Series | None,
    node: int | None,
    score: np.ndarray,
) -> None:
    run, graph = view.run, view.run.graph
    names = ["Source rows", *["Timeline"] * ("time" in rows), *["Members"] * (len(nodes) > 1)]
    names += [*["Features"] * (node is not None), "More like this"]
    tabs = dict(zip(names, st.tabs(names, key="evidence", on_change="rerun"), strict=True))
    name = next((name for name, tab in tabs.items() if tab.open), names[0])
    with tabs[name]:
        if name == "Members":
            top = nodes[np.argsort(-score[nodes], kind="stable")[:MOST_ROWS]]
            table = node_facts(run, view.reviewed, top, score)
            if roles is not None and roles.ne("").any():
                table["role"] = table["node"].map(roles)
            clickable_table(
                table, NODE_COLUMNS, "members", lambda node: address.put(node=node), _HEIGHT
            )
        elif name == "More like this":
            alike = similar_nodes(run, graph.ids[nodes if node is None else [node]])
            table = node_facts(run, view.reviewed, alike.index.to_numpy(), score).assign(
                likeness=alike["likeness"]
            )
            clickable_table(table, NODE_COLUMNS, "alike", open_node, _HEIGHT)
        elif name == "Features" and node is not None:
            _features(view, graph.ids[node])
        elif name == "Timeline":
            chart(timeline(rows, graph.mixed_currencies), "timeline")
        else:
            clickable_table(rows, list(rows), "source-rows", open_row, _HEIGHT, styled=False)
            cut = f" Only the first {MOST_ROWS:,} are shown." * (len(rows) == MOST_ROWS)
            text.muted(f"Click a row to open it.{cut}")


def _features(view: View, node: str) -> None:
    run = view.run
    table = node_contrasts(run, node).drop(columns="contrast")
    st.dataframe(table.rename(columns=str.capitalize), hide_index=True, height=_HEIGHT)
    filtering = [found for found in run.detections.values() if "filters" in found.tables]
    for found in filtering[:1]:
        text.muted("AMNet mixes its filters for each node. This is the mix that it gave this one.")
        chart(filter_responses(found.tables["filters"], run.personal_filter(node), 260), "personal")
