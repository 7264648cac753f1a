"""Exports of the open run, and the list of saved ones."""

from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from frame import address, analyses, text, visitor
from frame.header import View, header
from gadengine.detectors.registry import title
from gadengine.errors import InputError
from gadengine.experiments.sample import SAMPLE_TITLE
from gadengine.exports.rankings import MOST_EXPLAINED
from gadengine.exports.report import html_report
from gadengine.exports.tables import LEARNED, TABLE_FORMATS, export_table, tables_of
from gadengine.store.library import Library
from gadengine.wording import count
from panels.versus import versus

_SHOWN = 20


def exports(view: View) -> None:
    (report, tables), offered = st.columns(2, border=True), tables_of(view.run)
    with report:
        text.heading(
            "A report for a colleague",
            "One HTML file that opens offline: cases, drawings, verdicts, curves and settings.",
        )
        write = partial(html_report, view.run, view.verdicts, view.alpha, ranking=view.ranking)
        st.download_button(
            "Download the report",
            write,
            "report.html",
            "text/html",
            type="primary",
            on_click="ignore",
        )
    with tables:
        text.heading(
            "Tables",
            "The ranking with its reasons, or metrics, curves and embeddings.",
        )
        with st.container(horizontal=True):
            table = st.selectbox(
                "Table", offered, format_func=str.capitalize, label_visibility="collapsed"
            )
            top = st.number_input(
                "Top K",
                1,
                MOST_EXPLAINED,
                None,
                placeholder="Top K: all",
                label_visibility="collapsed",
                width=170,
            )
            ranking = view.ranking
            if table in LEARNED and LEARNED[table] not in _kept_by(view, ranking):
                ranking = "score"  # which stands for the first detector that has it
            for form, label in zip(TABLE_FORMATS, ("CSV", "Parquet"), strict=True):
                make = partial(
                    export_table,
                    view.run,
                    view.verdicts,
                    table,
                    form,
                    view.alpha,
                    ranking,
                    top,
                )
                st.download_button(f"Download {label}", make, f"{table}.{form}", on_click="ignore")


def _kept_by(view: View, ranking: str) -> list[str]:
    return list(view.run.detections[ranking].tables) if ranking in view.run.detections else []


def delete(library: Library, run_id: str) -> None:
    with suppress(InputError):  # gone already, as after a double click
        library.delete(run_id)
    if address.get("run") == run_id:
        address.open_run(analyses.SAMPLE)


def entry(run_id: str, name: str, about: str, library: Library | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        text.heading(name, about, badge="open now" * (address.get("run") == run_id))
        if st.button("Open", key=f"open-{run_id}"):
            address.open_run(run_id)
            address.go("overview")
        if library is not None:
            with st.popover("Delete", key=f"delete-{run_id}"):
                text.muted("This removes the run and its copy of the graph. Verdicts stay.")
                st.button(
                    "Delete for good",
                    key=f"confirm-{run_id}",
                    on_click=delete,
                    args=[library, run_id],
                )


def saved_runs() -> None:
    library = visitor.library()
    runs = library.runs()
    where = visitor.allowance() if visitor.hosted() else f"Kept in {library.root}."
    text.heading("Saved runs", f"They reopen without retraining. {where}", 2)
    if analyses.given_folder():
        entry(analyses.GIVEN, "The run named on the command line", analyses.given_folder() or "")
    everything = len(runs) > _SHOWN and st.toggle(f"Show all {len(runs):,}")
    for run in (runs if everything else runs.head(_SHOWN)).itertuples():
        facts = [
            *[f"Project {run.project}"] * (pd.notna(run.project) and run.project != run.title),
            *[run.period] * bool(pd.notna(run.period) and run.period),
            f"run {pd.Timestamp(run.created):%d %b %Y, %H:%M:%S} UTC with seed {run.seed}",
            f"{count(run.nodes, 'node')}, {count(run.edges, 'edge')}",
            ", ".join(map(title, run.detectors.split(", "))),
            *[f"learned from verdicts on {count(run.verdicts, 'node')}"] * bool(run.verdicts),
            *([count(int(run.strong_leads), "strong lead")] if pd.notna(run.strong_leads) else []),
            run.run[-6:],
        ]
        entry(run.run, run.title, " · ".join(facts), library)
    entry(analyses.SAMPLE, SAMPLE_TITLE, "Synthetic, with planted fraud")


exports(view := header())
versus(view)
saved_runs()
