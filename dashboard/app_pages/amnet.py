"""What AMNet learned."""

import streamlit as st

from charts import amnet as charts
from frame import address, analyses, text
from frame.header import header, header_for
from gadengine.detectors.amnet import AMNet
from gadengine.detectors.registry import title
from gadengine.review.insides import attention_by_class
from panels.embeddings import map_panel
from panels.widgets import chart


def show() -> None:
    run = analyses.current()
    columns = [name for name, found in run.detections.items() if "filters" in found.tables]
    if not columns:
        header(controls=False)
        how = (
            f"It learns from at least {AMNet.needs.anomalous} anomalous and {AMNet.needs.normal} "
            "normal nodes: upload labels, or give verdicts and learn from them."
        )
        skipped = (note for note in run.notes if note.startswith(title(AMNet.name)))
        text.notice(next(skipped, f"AMNet's filters are not part of this run. {how}"))
        return
    view = header_for(run, columns, address.choice("ranking", columns), len(columns) > 1)
    found = run.detections[view.ranking]
    filters = found.tables["filters"]
    left, middle, right = st.columns(3, gap="medium")
    with left:
        text.heading(
            "Learned filters",
            "Low-pass keeps what a node shares with its neighbours; high-pass, what sets it apart.",
        )
        chart(charts.filter_responses(filters), "filters")
    with middle:
        by_class, basis = attention_by_class(run, view.ranking, view.reviewed)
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
    map_panel(view)


show()
