"""The bench, planted anomalies, the papers' studies, and public data sets."""

import io
from functools import partial

import streamlit as st

from charts.studies import study_chart
from charts.theme import METRICS
from frame import analyses, jobs, text, visitor
from frame.header import header
from gadengine.errors import InputError
from gadengine.execution import tasks
from gadengine.experiments.datasets import DATASETS
from gadengine.experiments.presets import STUDIES
from gadengine.experiments.studies import best_alphas, failures
from gadengine.graph import Graph
from gadengine.options import Injection
from gadengine.options.planting import EVASIONS, SCHEMES
from gadengine.store.files import write_csv
from panels.bench import bench_panel
from panels.options import option_form
from panels.widgets import chart


def planting(graph: Graph) -> None:
    text.heading(
        "Test on my graph",
        "Would the label-free detectors catch a ring here? This plants "
        "anomalies in a copy, and measures on them.",
        2,
    )
    with st.form("injection", border=False):
        usual = Injection.suited_to(graph)
        form = partial(option_form, usual, f"plant-{graph.fingerprint}", 2)
        recipe = form()
        for section in (SCHEMES, EVASIONS):
            with st.expander(section):
                recipe |= form(section)
        wanted = st.form_submit_button("Plant and detect", type="primary")
    if not wanted:
        return
    try:
        jobs.start_analysis(partial(tasks.plant_in, analyses.folder(), Injection(**recipe)))
    except InputError as error:
        text.problem(str(error))


def public_data() -> None:
    text.heading("Public data sets", "Downloaded through PyG when you ask, and only then.", 2)
    with st.container(horizontal=True):
        name = st.selectbox("Data set", DATASETS, label_visibility="collapsed")
        wanted = st.button("Fetch and analyse")
    if wanted:
        jobs.start_analysis(partial(tasks.fetch, name))


def studies() -> None:
    text.heading(
        "The papers' studies",
        "On this graph's labels; if it has none, on anomalies planted afresh for each seed.",
        2,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Study",
            list(STUDIES),
            format_func=lambda key: f"{STUDIES[key].title} ({STUDIES[key].source})",
        )
        seeds = st.number_input("Seeds", 1, 10, 3, width=130)
        if st.button("Run the study", type="primary"):
            jobs.start("study", partial(tasks.study, analyses.folder(), name, seeds))
    job = jobs.watched("study")
    if job is None:
        return
    if not job.done:
        jobs.progress(job)
    elif job.error:
        text.problem(job.error)
    else:
        results, first = job.result, job.result.iloc[0]
        study = STUDIES[first["study"]]
        text.heading(
            study.title,
            f"Measured on {first['measured_on']}: the mean and standard "
            f"deviation of {first['seeds']} seeds.",
        )
        chart(study_chart(results, study.sweep), "study")
        for sentence in (*best_alphas(results), *failures(results)):
            text.muted(sentence)
        table = (
            results.drop(columns=["study", "measured_on", "seeds", "error"])
            .dropna(axis=1, how="all")
            .replace({"metric": METRICS})
        )
        st.dataframe(
            table.rename(columns={"x": study.sweep or "x"}).rename(columns=str.capitalize).round(3),
            hide_index=True,
        )
        write_csv(results, buffer := io.BytesIO())
        st.download_button(
            "Download the table", buffer.getvalue(), f"{first['study']}.csv", on_click="ignore"
        )


def show() -> None:
    graph = header(controls=False).run.graph
    if analyses.is_provisional():
        text.notice("Experiments on this graph can start once its run has finished.")
        return
    with st.container(border=True):
        bench_panel()
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(border=True):
        planting(graph)
    with right, st.container(border=True):
        studies()
    if not visitor.hosted():  # visitors do not get to make the server download
        with right, st.container(border=True):
            public_data()


show()
