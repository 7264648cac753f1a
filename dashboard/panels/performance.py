"""Does it work here? Curves and metrics beside the baselines."""

from html import escape

import streamlit as st

from charts import performance
from frame import text
from frame.header import View
from gadengine.detectors.registry import title
from gadengine.evaluation.comparison import Comparison
from gadengine.exports.figures import CURVES, Line, curve_lines, style_of
from panels.widgets import chart

_BORDERS = {"solid": "solid", "dot": "dotted", "dash": "dashed", "dashdot": "dashed"}


def curves(view: View, comparison: Comparison) -> None:
    shown = _shown(view, comparison)
    left, middle, right = st.columns(3, gap="medium")
    with left, st.container(height=44, border=False):
        text.heading("ROC curve")
    with middle, st.container(height=44, border=False):
        text.heading("Precision and recall")
    with right, st.container(horizontal=True, height=44, border=False):
        text.heading("Precision@K")
        kind = None
        if comparison.types is not None and len(comparison.types.categories):
            kind = st.selectbox(
                "Anomaly type",
                [None, *comparison.types.categories],
                format_func=lambda name: name or "All types",
                label_visibility="collapsed",
                width=170,
            )
    for column, name in zip((left, middle, right), CURVES, strict=True):
        with column:
            lines = curve_lines(comparison, name, kind)
            chart(performance.curves(lines, name, title(shown)), name, legend=False)


def metrics(view: View, comparison: Comparison) -> None:
    text.heading("Does it work here?", f"Measured on {comparison.basis}, with 95% intervals.")
    rows, shown = [], _shown(view, comparison)
    for name, row in comparison.metrics.iterrows():
        mark = swatch(*style_of(comparison, name))
        cells = "".join(
            f"<td>{row[m]:.3f}<small>{row[f'{m}_low']:.2f} to {row[f'{m}_high']:.2f}</small></td>"
            for m in ("auc", "average_precision")
        )
        label = escape(title(name)) + " (baseline)" * (name in comparison.baselines)
        rows.append(f'<tr class="{"shown" * (name == shown)}"><td>{mark}{label}</td>{cells}</tr>')
    head = "<tr><th>Ranking</th><th>AUC</th><th>Average precision</th></tr>"
    st.html(f'<table class="gad-metrics">{head}{"".join(rows)}</table>')
    if findings := comparison.findings():
        text.notice(" ".join(findings))
    if view.alpha != view.run.settings["alpha"] and view.run.has_alpha(view.ranking):
        text.muted("This alpha was picked with the labels in view, so these figures flatter it.")


def swatch(colour: str, dash: str) -> str:
    return f'<i class="gad-swatch" style="border-top: 3px {_BORDERS[dash]} {colour}"></i>'


def overlaid(lines: dict[str, list[Line]], key: str) -> None:
    """Curves side by side, under one legend."""
    entries = (
        f"<span>{swatch(own.colour, own.dash)}{escape(own.name)}</span>" for own in lines["roc"]
    )
    st.html(f'<p class="gad gad-legend">{"".join(entries)}</p>')
    for column, (name, own) in zip(
        st.columns(len(lines), gap="medium"), lines.items(), strict=True
    ):
        with column:
            text.heading(CURVES[name].title)
            chart(performance.curves(own, name), f"{key}-{name}", legend=False)


def _shown(view: View, comparison: Comparison) -> str:
    return view.ranking if view.ranking in comparison.scores else next(iter(comparison.scores))
