"""Starting a bench, and its table and curves as they come in."""

import hashlib
import re
from functools import partial
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st

import gadengine
from frame import address, analyses, jobs, text, visitor
from gadengine.detectors.amnet import BASELINES
from gadengine.detectors.registry import DETECTORS, WITH_FEW_LABELS, default_detectors, title
from gadengine.execution import tasks
from gadengine.execution.jobs import Job
from gadengine.experiments.bench import tables
from gadengine.experiments.bench.contenders import DEFAULT
from gadengine.experiments.bench.journal import curves_file
from gadengine.experiments.bench.measures import TRIVIAL_BASELINES
from gadengine.experiments.bench.results import Results
from gadengine.exports.figures import CURVES, Line, stroke
from gadengine.options import BenchOptions, options_of
from gadengine.options.benching import PROTOCOLS
from gadengine.palette import GREY
from gadengine.store import visitors
from panels.performance import overlaid

_OTHERS = {
    "sklearn": ("ensemble:IsolationForest", "ensemble:RandomForestClassifier"),
    "pygod": ("detector:DOMINANT", "detector:CoLA", "detector:GADNR"),
}
_HELP = {name: option.help for name, option in options_of(BenchOptions).items()}


def bench_panel() -> None:
    text.heading(
        "The bench",
        "Detectors on the same splits, beside the trivial baseline. "
        "A graph without labels gets planted anomalies.",
        2,
    )
    if request := _request():
        _start(**request)
    path, job = _file(address.get("bench") or ""), jobs.watched("benching")
    if job is not None and not job.done:
        jobs.progress(job)
        _await_more(job, job.share)
        _results(path, live=True)
        return
    if job is not None and job.error:
        text.problem(job.error)
    _results(path, live=False)


@st.fragment(run_every=1.5)
def _await_more(job: Job, shown: float) -> None:
    """Drawing the same curves again would take cores from the fits, which are being timed."""
    if job.share != shown:
        st.rerun()


def _request() -> dict[str, Any] | None:
    graphs, offered = analyses.choices(), _offered()
    with st.form("bench-form", border=False):
        first, second, third, fourth = st.columns([4.5, 4.5, 2, 1.3])
        chosen = first.multiselect("Graphs", graphs, next(iter(graphs)), graphs.__getitem__)
        detectors = second.multiselect(
            "Detectors",
            offered,
            default_detectors(False, thorough=True),
            lambda name: offered.get(name, name),
            help=None if visitor.hosted() else "Type module:Class to add your own.",
            accept_new_options=not visitor.hosted(),  # an import path runs code
        )
        protocols: dict[str | None, str] = {None: "As they need"} | dict(PROTOCOLS.items())
        options = {
            "protocol": third.selectbox(
                "Labels", protocols, format_func=protocols.__getitem__, help=_HELP["protocol"]
            ),
            "seeds": fourth.number_input("Seeds", 1, 10, 3, help=_HELP["seeds"], key="bench-seeds"),
        }
        with st.container(horizontal=True):
            wanted = st.form_submit_button("Run the bench", type="primary")
            with st.popover("Splits, tuning and settings"):
                options["splits"] = st.number_input("Splits", 1, 10, 1, help=_HELP["splits"])
                options["tune"] = st.number_input("Tuning budget", 0, 50, 0, help=_HELP["tune"])
                options["time_limit"] = st.number_input("Seconds for a fit", 1, 3600, 600)
                typed = st.text_input("Settings", placeholder="arise.epochs=50 gcn.hidden=32")
    if wanted and not (chosen and detectors):
        text.problem("Choose at least one graph and one detector.")
    elif wanted:
        detectors = [name for name in detectors if name in offered or not visitor.hosted()]
        return {"runs": chosen, "detectors": detectors, "assignments": typed.split()} | options
    return None


def _offered() -> dict[str, str]:
    ours = {name: title(name) for name in (DEFAULT, *DETECTORS) if name != WITH_FEW_LABELS}
    others = {
        f"{library}.{path}": path.partition(":")[2]
        for library, paths in _OTHERS.items()
        for path in paths
        if not visitor.hosted() and find_spec(library)
    }
    return ours | BASELINES | others


def _start(runs: list[str], detectors: list[str], assignments: list[str], **options: Any) -> None:
    """The same request gets the same file, and so goes on where it stopped."""
    folders = [analyses.folder(name) for name in runs]
    if visitor.hosted():
        visitors.check_room(visitors.quota(), visitor.library().root)
    request = repr((folders, detectors, assignments, options))
    name = hashlib.sha256(request.encode()).hexdigest()[:16]
    work = partial(tasks.bench, folders, detectors, assignments, out=_file(name), **options)
    if jobs.start("benching", work):
        address.put(bench=name)


def _file(name: str) -> Path | None:
    known = re.fullmatch("[0-9a-f]{16}", name)
    return visitor.library().root / "benches" / f"{name}.csv" if known else None


def _results(path: Path | None, live: bool) -> None:
    if path is None or not path.exists() or not (results := gadengine.load_bench(path)).detectors:
        return
    summary, against = results.summary(), results.reference
    lines = tables.details(summary)
    if (graphs := results.rows["graph"].unique().tolist())[1:] == []:
        lines = lines.drop(columns="Graph")
    head, *body = tables.cells_of(lines, escape, "<b>%s</b>")
    rows = "".join(f"<tr><td>{'</td><td>'.join(line)}</td></tr>" for line in body)
    rows = f"<tr><th>{'</th><th>'.join(head)}</th></tr>{rows}"
    st.html(f'<div class="gad-wide"><table class="gad-metrics">{rows}</table></div>')
    text.muted(tables.method(summary, against))
    for sentence in tables.failures(summary):
        text.problem(sentence)
    if warnings := results.warnings():
        text.notice(" ".join(warnings))
    graph = st.selectbox("Curves of", graphs, width=320) if graphs[1:] else graphs[0]
    overlaid({curve: _lines(results, graph, curve) for curve in CURVES}, "bench")
    if not live:
        _downloads(results, path)


def _lines(results: Results, graph: str, curve: str) -> list[Line]:
    means = results.mean_curves(graph, curve)
    strokes = {name: stroke(name, results.detectors) for name in results.detectors}
    strokes |= {
        name: (GREY, dash)
        for name, dash in zip(TRIVIAL_BASELINES, ("dot", "solid", "dash"), strict=True)
    }
    return [
        Line(name, own.index, own, *style)
        for name, style in strokes.items()
        if name in means and len(own := means[name].dropna())
    ]


def _downloads(results: Results, path: Path) -> None:
    with st.container(horizontal=True):
        for form in ("csv", "md", "tex"):
            make, label = partial(results.table, form), f"Table as {tables.FORMS[form]}"
            st.download_button(label, make, f"table.{form}", on_click="ignore")
        for label, own in {"Every row": path, "Curves' points": curves_file(path)}.items():
            name = "bench" + "".join(own.suffixes)
            st.download_button(label, own.read_bytes, name, on_click="ignore")
