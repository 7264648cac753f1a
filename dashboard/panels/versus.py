"""The open run beside another."""

import streamlit as st

from frame import address, analyses, text
from frame.header import View
from gadengine.detectors.registry import title
from gadengine.exports.figures import CURVES, curve_lines
from gadengine.palette import BLUE, VERMILION
from gadengine.review.differences import Differences, compare_runs
from gadengine.wording import count, interval
from panels.performance import overlaid
from panels.widgets import clickable_table

_NAMES = {"first": "This run", "second": "The other"}


def versus(view: View) -> None:
    others = dict(list(analyses.choices().items())[1:])
    if not others or analyses.is_provisional():
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.heading(
                "Compare with another run",
                "Their metrics, their settings, and the nodes on which they disagree most.",
            )
            other = address.bound(
                st.selectbox,
                "Compare with",
                "versus",
                address.get("versus") if address.get("versus") in others else None,
                options=others,
                format_func=others.get,
                index=None,
                placeholder="Choose a run",
                label_visibility="collapsed",
                width=420,
            )
        if other is not None:
            found = compare_runs(view.run, analyses.opened(other))
            _curves(found)
            _tables(found)


def _curves(found: Differences) -> None:
    if (both := found.together) is None:
        return
    text.muted(f"The default rankings on {both.basis}. Neither run learned from these.")
    names = [
        f"{_NAMES[side]}: AUC {interval(row, 'auc')}, "
        f"average precision {interval(row, 'average_precision')}"
        for side, row in both.metrics.iterrows()
    ]
    lines = {
        curve: [
            own._replace(name=name if curve == "roc" else name.partition(":")[0], colour=colour)
            for own, name, colour in zip(
                curve_lines(both, curve), names, (VERMILION, BLUE), strict=True
            )
        ]
        for curve in CURVES
    }
    overlaid(lines, "versus")


def _tables(found: Differences) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        text.heading("Settings that differ", "None does." * found.settings.empty)
        if len(found.settings):
            text.table(found.settings.rename(columns=_NAMES | {"setting": "Setting"}))
    with right:
        about = f"By rank among the {count(found.shared, 'node')} that they share."
        about += " Click one to open it." if len(found.nodes) else " They agree on all."
        text.heading("Where they disagree most", about if found.shared else "They share no node.")
        if len(found.nodes):
            clickable_table(
                found.nodes,
                list(found.nodes),
                "disagreement",
                lambda node: address.leave_for(
                    "investigate", centre=node, node=node, queue="Nodes"
                ),
                264,
            )
    if len(found.metrics):
        text.heading("Each run's own metrics")
        table = found.metrics.assign(
            run=found.metrics["run"].map(_NAMES), ranking=found.metrics["ranking"].map(title)
        )
        table.columns = ["Run", "Ranking", "AUC", "Average precision", "Measured on"]
        text.table(table)
