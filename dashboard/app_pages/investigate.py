"""Work through the queue: read why, explore, give a verdict."""

import streamlit as st

from frame import address, text
from frame.header import header
from gadengine.runs.run import member_roles
from panels import details
from panels.evidence import evidence
from panels.filters import SAMPLE
from panels.picture import picture, subject_of
from panels.queue import controls, entries, opened
from panels.verdicts import learning


def show() -> None:
    view = header()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        queue = controls(view)
        learning(view)
    left, middle, right = st.columns([10, 12, 8], gap="small")
    with left:
        entries(queue)
    chosen = opened(view)
    if all(entry is None for entry in chosen.values()):
        return
    group, row, node = chosen["group"], chosen["row"], address.number("node", len(view.run.graph))
    node = chosen["centre"] if node is None else node
    score, subject = view.run.score(view.ranking, view.alpha), subject_of(view, **chosen)
    with middle:
        picture(view, subject, node, score)
        evidence(
            view,
            subject.rows,
            subject.nodes,
            member_roles(view.run, group) if group else None,
            node,
            score,
        )
    with right, st.container(gap="small"):
        if queue.name == SAMPLE:
            text.notice(queue.listed.about)
        if queue.picked:
            details.picked_panel(view, queue)
        elif node is not None:
            details.node_panel(view, queue, node, score)
        elif group is not None:
            details.group_panel(view, queue, group)
        elif row is not None:
            details.row_panel(view, row)


show()
