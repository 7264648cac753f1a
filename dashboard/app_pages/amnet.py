"""What AMNet learned."""

import streamlit as st

from charts import amnet as charts
from frame import text
from frame.header import header
from gadengine.detectors import DETECTORS
from panels.widgets import chart


def show() -> None:
    view = header(controls=False)
    run = view.run
    found = run.detections.get("amnet")
    if found is None or "filters" not in found.tables:
        anomalous, normal = DETECTORS["amnet"].labels_needed
        needs = (
            f"It learns from at least {anomalous} anomalous and {normal} normal nodes: "
            "upload labels, or give verdicts and learn from them."
        )
        text.notice(
            next(
                (note for note in run.notes if note.startswith("AMNet")),
                f"AMNet's filters are not part of this run. {needs}",
            )
        )
        return
    filters = found.tables["filters"]
    left, middle, right = st.columns(3, gap="medium")
    with left:
        text.heading(
            "Learned filters",
            "Low-pass keeps what a node shares with its neighbours; high-pass, what sets it apart.",
        )
        chart(charts.filter_responses(filters), "filters")
    with middle:
        by_class, basis = run.attention_by_class(view.reviewed)
        text.heading(
            "Attention by class",
            f"Training leads anomalies to the high-pass filter. Shown for {basis} nodes.",
        )
        chart(charts.attention_distribution(by_class), "attention")
    with right:
        text.heading(
            "Attention during training",
            "The mean over the validation nodes of each class, after each pass over the labels.",
        )
        chart(charts.attention_trend(found.tables["history"], len(filters.columns) - 1), "trend")
    text.muted(
        "Each node mixes the filters in its own way. Open a node in Investigate, "
        "then All its features, to see its personal filter."
    )


show()
