"""What the run found, and whether to believe it."""

from functools import partial

import streamlit as st

from charts.performance import score_distribution
from frame import address, text
from frame.header import View, header
from gadengine.detectors.registry import title
from gadengine.evaluation.comparison import Comparison
from gadengine.io import describe
from gadengine.review.queues import node_queue
from gadengine.store.library import PLACED
from gadengine.wording import count
from panels import performance
from panels.widgets import GROUP_COLUMNS, NODE_COLUMNS, chart, clickable_table

investigate = partial(address.leave_for, "investigate")


def top_groups(view: View) -> None:
    source = view.run.proposer(view.ranking)
    groups = view.groups[view.groups["detector"] == source]
    if groups.empty:
        text.heading(
            "Suspicious groups", "No group stands out in this graph. Single nodes still may."
        )
        return
    strong = (groups["lead"] == "strong").sum()
    confident = f", with {count(strong, 'strong lead')}" if groups["lead"].ne("").any() else ""
    text.heading(
        "Suspicious groups",
        f"{title(source or '')} found "
        f"{count(len(groups), 'group')}{confident}. Click one to open it.",
    )
    clickable_table(
        groups.head(200),
        GROUP_COLUMNS,
        "top-groups",
        lambda group: investigate(group=group, queue="Groups"),
        264,
    )


def top_nodes(view: View, top: int) -> float:
    nodes = node_queue(view.run, view.reviewed, top, view.alpha, view.ranking)
    text.heading(f"The top {count(len(nodes), 'node')}", "Click one to open it.")
    clickable_table(
        nodes,
        NODE_COLUMNS,
        "top-nodes",
        lambda node: investigate(centre=node, node=node, queue="Nodes"),
        264,
    )
    return nodes["score"].min()


def measured(view: View) -> Comparison | None:
    """On rows or on nodes, as the user chooses where there are both."""
    run = view.run
    if run.graph.event_labels is None or (of_rows := run.evaluate_rows(view.alpha)) is None:
        return run.evaluate(view.alpha)
    if (of_nodes := run.evaluate(view.alpha)) is None:
        return of_rows
    by_nodes = address.switch("Measure on", "measure", ["Transactions", "Nodes"]) == "Nodes"
    return of_nodes if by_nodes else of_rows


def show() -> None:
    view = header()
    run = view.run
    with st.container():
        if run.notes and run.notes[0].startswith(PLACED):
            text.notice(run.notes[0])
    left, right = st.columns(2, gap="large")
    with right:
        comparison = measured(view)
    if comparison is not None:
        performance.curves(view, comparison)  # first, as the browser takes longest over them
        with right:
            performance.metrics(view, comparison)
        right, below = st.columns(2, gap="large")
    else:
        below = st.container()
    with left:
        top_groups(view)
    with right:
        cut = top_nodes(view, address.number("budget", 5001) or 100)
    with below:
        text.heading("Distribution of scores")
        chart(score_distribution(run.score(view.ranking, view.alpha), cut), "distribution")
    if comparison is None:
        text.notice(
            "Labels for some anomalous and some normal nodes would add "
            "ROC and PR curves, Precision@K, and "
            "detectors that learn from them. Without any, Experiments can plant "
            "anomalies to test the detectors on this graph."
        )
    for note in run.notes:
        if not note.startswith(PLACED):
            text.muted(note)
    if device := run.settings.get("ran_on"):
        text.muted(f"Computed in {sum(run.seconds.values()):,.1f} s on {device}.")
    with st.expander("What was read"):
        text.bullets(describe(run.graph))


show()
