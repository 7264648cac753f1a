"""Why a group, a node or a row is flagged, and the verdict on it."""

from functools import partial

import numpy as np
import streamlit as st

from frame import address, text
from frame.header import View
from gadengine.detectors.registry import title
from gadengine.exports import export_group, html_report
from gadengine.review.queues import node_facts
from gadengine.review.reasons import (
    group_reasons,
    groups_at,
    kind_in_words,
    node_reasons,
    row_reasons,
)
from gadengine.review.trails import can_follow
from gadengine.wording import count
from panels.filters import GROUPS, NODES, SAMPLE
from panels.queue import Queue, open_group, open_node
from panels.verdicts import history, verdict_form


def expand(node: int) -> None:
    address.put(
        node=node,
        open=",".join([*filter(None, (address.get("open") or "").split(",")), str(node)][-12:]),
    )


_FORMS = {"csv": "Rows as CSV", "svg": "Drawing as SVG", "graphml": "GraphML", "gexf": "GEXF"}


def picked_panel(view: View, queue: Queue) -> None:
    picked, of_groups = queue.picked, queue.name == GROUPS
    subject = count(len(picked), "case" if of_groups else "node")
    text.heading(f"{subject} selected", "One verdict and one note go to each.", 2)

    def record(verdict: str, note: str) -> None:
        for entry in picked:
            if of_groups:
                view.verdicts.decide(entry, verdict, note)
            else:
                view.verdicts.record(view.run.graph.ids[entry], verdict, note)
        queue.move_on(picked)

    verdict_form("the selection", "selection", record)
    st.button("Clear the selection", on_click=address.put, kwargs={"picked": None})


def group_panel(view: View, queue: Queue, number: int) -> None:
    run, group = view.run, view.groups.loc[number]
    lead = f", a {group['lead']} lead" * bool(group["lead"])
    about = f"Group {number}, ranked {group['rank']:,} by {title(group['detector'])}{lead}."
    about += f" {count(group['known_bad'], 'member')} known bad." * bool(group["known_bad"])
    name = f"Case {group['case']}" if view.verdicts.run else f"Group {number}"
    text.heading(
        f"{name}: a {kind_in_words(group['kind'])} of {group['size']:,}", about, 2, group["status"]
    )

    def record(verdict: str, note: str) -> None:
        view.verdicts.decide(number, verdict, note)
        if queue.name == GROUPS:
            queue.move_on([number])

    if view.verdicts.run:
        verdict_form("this case", f"case-{group['case']}", record)
    else:
        text.muted("It can be judged once the run has finished and its case is known.")
    if group["what_changed"]:
        text.notice(group["what_changed"])
    text.bullets(group_reasons(run, number))
    history(view, run.members_of(number), group["case"])
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Trace to known-bad", on_click=address.put, kwargs={"trace": "group"})
        with st.popover("Export"):
            report = partial(
                html_report, run, view.verdicts, view.alpha, ranking=view.ranking, group=number
            )
            st.download_button(
                "Case report", report, f"case-{group['case']}.html", "text/html", on_click="ignore"
            )
            for form, label in _FORMS.items():
                make = partial(export_group, run, view.verdicts, number, form, view.alpha)
                st.download_button(label, make, f"case-{group['case']}.{form}", on_click="ignore")


def node_panel(view: View, queue: Queue, node: int, score: np.ndarray) -> None:
    run = view.run
    facts = node_facts(run, view.reviewed, np.array([node]), score).iloc[0]
    rank = np.count_nonzero(score > score[node]) + 1
    about = f"Ranked {rank:,} of {len(score):,}, with {count(facts['neighbours'], 'neighbour')}"
    about += f"; labelled {facts['label']}." if facts.get("label") else "."
    named = isinstance(facts.get("name"), str) and facts["name"] != facts["node"]
    text.heading(
        f"{facts['name']} ({facts['node']})" if named else facts["node"], about, 2, facts["status"]
    )

    def record(verdict: str, note: str) -> None:
        view.verdicts.record(facts["node"], verdict, note)
        if (
            queue.name in (NODES, SAMPLE)
            and node == queue.current
            and node in queue.listed.table.index
        ):
            queue.move_on([node])

    verdict_form("this node", f"node-{node}", record)
    text.bullets(node_reasons(run, facts["node"]))
    history(view, run.graph.ids[[node]], None)
    with st.container(horizontal=True, gap="xsmall"):
        if address.get("group") or address.get("row"):
            st.button("Back", on_click=address.put, kwargs={"node": None}, shortcut="B")
        st.button("Expand neighbours", on_click=expand, args=[node])
        st.button("Trace to known-bad", on_click=address.put, kwargs={"trace": node})
        for group in groups_at(run, node)["substructure"].head(2):
            if str(group) != address.get("group"):
                st.button(f"Open group {group}", on_click=open_group, args=[group])


def row_panel(view: View, row: int) -> None:
    run, graph = view.run, view.run.graph
    score, number = run.row_score(view.ranking, view.alpha), int(graph.row_numbers[row])
    text.heading(
        f"Row {number:,}",
        f"Ranked {np.count_nonzero(score > score[row]) + 1:,} of {len(score):,} rows.",
        2,
    )
    if can_follow(graph):
        with st.container(horizontal=True, gap="xsmall"):
            for way, key in (("backwards", "B"), ("forwards", "F")):
                kwargs = {"follow": way, "open": None}
                st.button(f"Follow {way}", on_click=address.put, kwargs=kwargs, shortcut=key)
    text.bullets(row_reasons(run, number))
    with st.container(horizontal=True, gap="xsmall"):
        if group := run.by_row.substructure.to_numpy(int, na_value=0)[row]:
            st.button("Judge its case", type="primary", on_click=open_group, args=[group])
        for label, end in (("sender", "source"), ("receiver", "target")):
            st.button(f"Open the {label}", on_click=open_node, args=[graph.events[end].iloc[row]])
