"""Why a group or node is flagged, and the rows behind it."""

from functools import partial

import numpy as np
import streamlit as st

from charts.amnet import filter_responses
from charts.timeline import timeline
from frame import address, text
from frame.header import View
from gadengine.detectors.registry import title
from gadengine.exports.tables import GROUP_FORMATS, export_group
from gadengine.review.contrasts import node_contrasts
from gadengine.review.exploration import source_rows
from gadengine.review.queues import group_queue, node_facts
from gadengine.review.reasons import group_reasons, groups_at, node_reasons
from gadengine.wording import count
from panels.queue import open_group
from panels.verdicts import verdict_buttons
from panels.widgets import NODE_COLUMNS, chart, clickable_table

_MOST_ROWS = 2_000


def expand(node: int) -> None:
    address.put(
        node=node,
        open=",".join([*filter(None, (address.get("open") or "").split(",")), str(node)][-12:]),
    )


def group_panel(view: View, number: int) -> None:
    queue = group_queue(view.run, view.reviewed, view.alpha, view.ranking)
    group = queue.set_index("substructure").loc[number]
    about = (
        f"Ranked {group['rank']:,} of those found by {title(group['detector'])}; "
        f"{count(group['known_bad'], 'member')} known to be bad."
    )
    text.heading(
        f"Group {number}: a {group['kind']} of {group['size']:,}", about, 2, group["status"]
    )
    text.bullets(group_reasons(view.run, number))
    verdict_buttons(view, view.run.members_of(number), "group")


def node_panel(view: View, node: int, score: np.ndarray) -> None:
    run = view.run
    facts = node_facts(run, view.reviewed, np.array([node]), score).iloc[0]
    rank = np.count_nonzero(score > score[node]) + 1
    about = f"Ranked {rank:,} of {len(score):,}, with {count(facts['neighbours'], 'neighbour')}"
    about += f"; labelled {facts['label']}." if facts.get("label") else "."
    named = isinstance(facts.get("name"), str) and facts["name"] != facts["node"]
    text.heading(
        f"{facts['name']} ({facts['node']})" if named else facts["node"], about, 2, facts["status"]
    )
    text.bullets(node_reasons(run, facts["node"]))
    verdict_buttons(view, run.graph.ids[[node]], "node")
    with st.container(horizontal=True):
        st.button("Expand neighbours", on_click=expand, args=[node])
        st.button("Trace node to known-bad", on_click=address.put, kwargs={"trace": node})
        if address.get("group"):
            st.button("Back to the group", on_click=address.put, kwargs={"node": None})
        for group in groups_at(run, node)["substructure"].head(2):
            if str(group) != address.get("group"):
                st.button(f"Open group {group}", on_click=open_group, args=[group])
    features = st.expander("All its features", key="features", on_change="rerun")
    if features.open:
        with features:
            table = node_contrasts(run, facts["node"]).drop(columns="contrast")
            st.dataframe(table.rename(columns=str.capitalize), hide_index=True)
            filtering = [found for found in run.detections.values() if "filters" in found.tables]
            for found in filtering[:1]:
                text.muted(
                    "AMNet mixes its filters for each node. This is the mix that it gave this one."
                )
                personal = run.personal_filter(facts["node"])
                chart(filter_responses(found.tables["filters"], personal, 260), "personal")


def group_actions(view: View, number: int) -> None:
    st.button("Trace group to known-bad", on_click=address.put, kwargs={"trace": "group"})
    with st.popover("Export for Gephi"):
        for form in GROUP_FORMATS:
            make = partial(export_group, view.run, view.verdicts, number, form, view.alpha)
            st.download_button(
                form.upper().replace("GRAPHML", "GraphML"),
                make,
                f"group-{number}.{form}",
                on_click="ignore",
            )


def evidence(view: View, nodes: np.ndarray, score: np.ndarray) -> None:
    graph = view.run.graph
    names = [
        "Source rows",
        *["Timeline"] * ("time" in graph.events),
        *["Members"] * (len(nodes) > 1),
    ]
    tabs = dict(zip(names, st.tabs(names, key="evidence", on_change="rerun"), strict=True))
    name = next((name for name, tab in tabs.items() if tab.open), names[0])
    with tabs[name]:
        if name == "Members":
            top = nodes[np.argsort(-score[nodes], kind="stable")[:_MOST_ROWS]]
            clickable_table(
                node_facts(view.run, view.reviewed, top, score),
                NODE_COLUMNS,
                "members",
                lambda node: address.put(node=node),
                300,
            )
            return
        rows = source_rows(graph, graph.ids[nodes], _MOST_ROWS)
        if name == "Timeline":
            chart(timeline(rows, graph.mixed_currencies), "timeline")
        else:
            st.dataframe(
                rows, hide_index=True, placeholder="", height=min(300, 35 * len(rows) + 38)
            )
        if len(rows) == _MOST_ROWS:
            text.muted(f"Only the first {_MOST_ROWS:,} rows are shown.")
