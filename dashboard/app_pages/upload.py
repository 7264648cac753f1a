"""From files to a run: preview, column roles, the account of the import, settings."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

import gadengine
from frame import jobs, text, visitor
from gadengine.detectors.contract import Detector
from gadengine.detectors.registry import DETECTORS, default_detectors, title
from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.io import (
    AmbiguousInput,
    Preview,
    Question,
    ReadOptions,
    Upload,
    describe,
    preview,
    read_graph,
)
from gadengine.options import RunOptions
from gadengine.runs.plan import estimate_memory
from panels.options import option_form
from panels.roles import questions, roles

_FILES = {
    "Rows, or a graph": (
        "One or more tables as CSV, Excel, Parquet or JSON Lines; or GraphML, GEXF, GML, "
        "Pajek, JSON, .mat, .mtx, .npz or .pt"
    ),
    "Node table (optional)": "An id for each node, with any attributes, names or labels",
    "Labels (optional)": "Ids with their labels, or just the ids known to be bad",
}


def attempt(files: list[Any], options: ReadOptions) -> tuple[Preview, Graph | None]:
    edges = [Upload(file.name, file.getvalue()) for file in files[0]]
    nodes, labels = (file and Upload(file.name, file.getvalue()) for file in files[1:])
    found = Preview()
    try:
        found = preview(edges, nodes, labels, options)
        if found.questions or found.problem:
            return found, None
        return found, read_graph(edges, nodes, labels, options)
    except AmbiguousInput as doubt:
        return replace(
            found, questions=[Question(doubt.question, doubt.option, doubt.choices)]
        ), None
    except InputError as error:
        return replace(found, problem=str(error)), None


def settings(graph: Graph) -> None:
    usual = default_detectors(graph.labels is not None, thorough=True)
    bar = st.container(horizontal=True, vertical_alignment="center")
    wanted = bar.button("Run", type="primary", icon=":material/play_arrow:")
    with bar.popover("Settings"), st.container(width=420):
        names = st.multiselect("Detectors", list(DETECTORS), usual, format_func=title) or usual
        options = option_form(RunOptions(), "run")
        detectors = [_with_settings(name) for name in names]
    with bar:
        memory = estimate_memory(graph, detectors) / 1e9
        text.muted(
            f"{', '.join(map(title, names))}. Needs "
            f"{f'about {memory:.1f}' if memory > 0.1 else 'under 0.1'} GB of memory."
        )
    if wanted:
        del st.session_state["import"]
        jobs.start_analysis(partial(gadengine.detect, graph, detectors, **options))


def _with_settings(name: str) -> Detector:
    detector = gadengine.make_detector(name)
    if visitor.hosted() or not detector.settings:  # a visitor's settings could hold the server up
        return detector
    with st.expander(f"{title(name)} settings"):
        return gadengine.make_detector(name, **option_form(detector, name, columns=2))


def show() -> None:
    text.heading(
        "Upload a graph",
        "An edge list is enough; so is a table of sign-ups with devices or e-mails. "
        "Your files stay on the machine that runs this page.",
        1,
    )
    files: list[Any] = [
        column.file_uploader(label, help=hint, accept_multiple_files=several)
        for column, several, (label, hint) in zip(
            st.columns(3), (True, False, False), _FILES.items(), strict=True
        )
    ]
    if not files[0]:
        st.session_state.pop("import", None)
        return
    identity = [file and file.file_id for file in (*files[0], None, *files[1:])]
    if st.session_state.get("files") != identity:
        st.session_state.update(files=identity, choices={})
    choices = st.session_state["choices"]
    key = identity, dict(choices)
    if st.session_state.get("import", [None])[0] != key:
        st.session_state.pop("import", None)
        with st.spinner("Reading"):
            st.session_state["import"] = key, *attempt(files, ReadOptions(**choices))
    _, found, graph = st.session_state["import"]

    with st.container():
        if found.problem:
            text.problem(found.problem)
        questions(found, choices)
        if graph is not None:
            with st.container(border=True):
                summary, *account = describe(graph)
                text.heading(summary)
                text.bullets(account)
                settings(graph)
    if found.tables:
        roles(found, choices)
    if choices:
        st.button("Forget my changes", on_click=choices.clear)


show()
