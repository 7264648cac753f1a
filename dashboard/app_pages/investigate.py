"""Work through the queue: read why, explore, give a verdict."""

import numpy as np
import streamlit as st

import network
from frame import address, text
from frame.header import View, header
from gadengine.exports.drawing import draw
from gadengine.review.exploration import nearest_paths
from gadengine.review.queues import known_bad
from gadengine.runs.run import member_positions
from gadengine.wording import count, listing
from panels import details
from panels.queue import queue
from panels.verdicts import learning


def traced_paths(
    view: View, members: np.ndarray, bad: np.ndarray
) -> tuple[list[np.ndarray], list[str]]:
    start = address.numbers("trace", len(bad))
    if not start and address.get("trace") != "group":
        return [], []
    paths = nearest_paths(view.run.graph, np.array(start[:1]) if start else members, bad)
    if not paths:
        return [], [
            "No other known-bad node can be reached. Labels and confirmed nodes count as known bad."
        ]
    steps = listing([str(len(path) - 1) for path in paths])
    return paths, [
        f"Shortest paths to the nearest {count(len(paths), 'known-bad node')}, in steps: {steps}."
    ]


def show() -> None:
    view = header()
    run = view.run
    left, right = st.columns([5, 6], gap="medium")
    with left:
        queue(view)
    group, centre = (
        address.number("group", len(run.groups) + 1) or None,
        address.number("centre", len(run.graph)),
    )
    if group is None and centre is None:
        return
    node = address.number("node", len(run.graph))
    node = centre if node is None else node
    members = member_positions(run, group) if group else np.array([centre])
    score, bad = run.score(view.ranking, view.alpha), known_bad(run, view.reviewed)

    with right:
        paths, notes = traced_paths(view, members, bad)
        expanded = address.numbers("open", len(run.graph))[:12]
        drawing = draw(run, score, substructure=group, node=centre, expanded=expanded, paths=paths)
        # A trace is part of the subject, so that the view is fitted to its paths.
        subject = " ".join(address.get(key) or "-" for key in ("run", "group", "centre", "trace"))
        network.show(
            drawing,
            subject,
            node,
            bad,
            view.reviewed,
            lambda clicked: address.put(node=clicked),
            details.expand,
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            text.muted(" ".join(notes + drawing.notes))
            if expanded or paths:
                st.button("Collapse", on_click=address.put, kwargs={"open": None, "trace": None})
            if group:
                details.group_actions(view, group)
    with left:
        with st.container():
            learning(view)
        if node is not None:
            with st.container(border=True):
                details.node_panel(view, node, score)
        if group:
            with st.container(border=True):
                details.group_panel(view, group)
    with right:
        details.evidence(view, members, score)


show()
