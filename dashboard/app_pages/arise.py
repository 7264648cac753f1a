"""What ARISE saw: its two scores, its nested regions, and what alpha does to them."""

from functools import partial

import pandas as pd
import streamlit as st

import gadengine
import network
from charts import arise as charts
from frame import address, analyses, jobs, text
from frame.header import View, header, header_for
from gadengine.detectors.arise import Arise
from gadengine.detectors.registry import kind_of
from gadengine.execution import tasks
from gadengine.exports.drawing import draw
from gadengine.review.insides import region_tree, score_plane
from gadengine.review.queues import known_bad
from gadengine.runs.run import Run
from gadengine.wording import count
from panels.embeddings import map_panel, open_node
from panels.widgets import chart, clickable_chart

_MOST_POINTS = 2_500
_MOST_REGIONS = 120


def investigate(view: View, **subject: object) -> None:
    address.leave_for("investigate", ranking=view.ranking, source=None, **subject)


def plane(view: View) -> None:
    top = address.number("budget", 5001) or 100
    nodes = score_plane(view.run, view.ranking, view.alpha, top, _MOST_POINTS)
    part = f" {len(nodes):,} nodes are shown." * (len(nodes) < len(view.run.graph))
    text.heading(
        "Topology against attribute score",
        f"The top {nodes['top'].sum():,} lie beyond the line, which alpha turns. "
        f"Click a node to open it.{part}",
    )
    clickable_chart(charts.plane(nodes, view.alpha), "plane", partial(open_node, view))


def sweep(view: View) -> None:
    if (table := _swept(view.run, view.ranking)) is None:
        text.heading("Accuracy against alpha")
        text.notice(
            "Labels of both classes would show which alpha suits this graph. Without any, "
            "Experiments can plant anomalies in a copy."
        )
        return
    text.heading(
        "Accuracy against alpha",
        "On the nodes that Overview measures. An alpha picked here has seen their labels.",
    )
    chart(charts.sweep(table, view.alpha), "sweep")


def _swept(run: Run, ranking: str) -> pd.DataFrame | None:
    """Kept while the slider moves, as it does not depend on alpha."""
    key = address.get("run"), address.get("job"), ranking
    if st.session_state.get("sweep-of") != key:
        st.session_state.update({"sweep-of": key, "swept": run.sweep_alpha(ranking)})
    return st.session_state["swept"]


def regions(view: View) -> None:
    run, tree = view.run, region_tree(view.run, view.ranking, view.alpha)
    if tree.empty:
        text.heading(
            "The k-core hierarchy",
            "No core of this graph reaches its mean degree, so ARISE proposes no region and "
            "every topology score is 0.",
        )
        return
    chosen = address.number("region", len(run.groups) + 1) or 0
    chosen = chosen if chosen in tree.index else int(tree["rank"].idxmin())
    left, right = st.columns([5, 6], gap="large")
    with left:
        some = f" The {_MOST_REGIONS} largest are shown." * (len(tree) > _MOST_REGIONS)
        text.heading(
            "The k-core hierarchy" if (tree["kind"] == "core").all() else "The regions",
            f"{count(len(tree), 'region')}. A region stands on any that holds it. "
            f"Warmer is more suspect. Click one to draw it.{some}",
        )
        lowest = min(run.graph.degree.mean(), tree["k"].min())
        clickable_chart(
            charts.hierarchy(tree.head(_MOST_REGIONS), lowest, chosen),
            "hierarchy",
            lambda region: address.put(region=region),
        )
        text.bullets(gadengine.group_reasons(run, chosen))
    with right:
        region = tree.loc[chosen]
        with st.container(horizontal=True):
            text.heading(
                f"Group {chosen}: a {region['kind']} of {region['size']:,}",
                f"Ranked {region['rank']:,} of ARISE's regions. Click a node to open it.",
            )
            st.button(
                "Review it",
                on_click=investigate,
                args=[view],
                kwargs={"group": chosen, "queue": "Groups"},
            )
        drawing = draw(run, run.score(view.ranking, view.alpha), substructure=chosen)
        subject, opener = f"{address.get('run')} region {chosen}", partial(open_node, view)
        bad = known_bad(run, view.reviewed)
        network.show(drawing, subject, None, bad, view.reviewed, opener)
        text.muted(" ".join(drawing.notes))


def offer() -> None:
    header(controls=False)
    if address.get("job"):
        text.notice("ARISE's results will appear here if it is part of the run under way.")
        return
    text.notice("ARISE is not part of this run. It needs no labels.")
    if st.button("Run ARISE on this graph", type="primary"):
        jobs.start_analysis(
            partial(tasks.add_to, analyses.folder(), Arise.name), "arise", interim=False
        )


def show() -> None:
    run = analyses.current()
    columns = [name for name in run.detections if kind_of(name) == Arise.name]
    if not columns:
        offer()
        return
    view = header_for(run, columns, address.choice("ranking", columns))
    left, right = st.columns([5, 6], gap="large")
    with left:
        plane(view)
    with right:
        sweep(view)
    regions(view)
    map_panel(view)


show()
