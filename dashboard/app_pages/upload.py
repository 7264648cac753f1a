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
from gadengine.options import RunOptions, options_of
from gadengine.runs.plan import estimate_memory, free_name
from gadengine.wording import listing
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


def belonging(graph: Graph) -> tuple[str | None, str | None]:
    """The name of the project to join or start, and any run whose model is to score it."""
    library = visitor.library()
    placed, names = library.placement(graph), library.projects()["project"].tolist()
    if not names:
        return None, None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = placed.project.name if placed.project else free_name(graph.title[:80], names)
        offered = list(
            dict.fromkeys([usual, *placed.similar, *names, free_name(graph.title[:80], names)])
        )
        project = st.selectbox(
            "Project",
            offered,
            format_func=lambda name: name if name in names else f"New: {name}",
            accept_new_options=True,
            help="Its exports share verdicts and cases. Type a name to start another.",
            width=320,
        )
        runs = library.runs().query("project == @project").set_index("run")
        model = st.selectbox(
            "Model",
            [None, *runs.index],
            format_func=lambda run: (
                "Learn anew"
                if run is None
                else f"{runs['title'][run]}, {runs['created'][run][:16].replace('T', ' ')}"
            ),
            help="An earlier run can score this export with what it learned.",
            width=320,
        )
        if placed.project and project == usual:
            text.muted("This file continues that project, so its verdicts and cases carry over.")
        elif placed.similar and project == usual:
            text.muted(
                f"It shares ids with {listing(placed.similar[:3])}. Choose that to continue it."
            )
    return project, model


def settings(graph: Graph) -> None:
    library, (project, model) = visitor.library(), belonging(graph)
    usual = default_detectors(library.can_learn(graph, project), thorough=True)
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
        chosen = {"model": library.load(model)} if model else {"detectors": detectors}
        jobs.start_analysis(partial(library.detect, graph, project=project, **chosen, **options))


def _with_settings(name: str) -> Detector:
    detector = gadengine.make_detector(name)
    if visitor.hosted() or not detector.settings:  # a visitor's settings could hold the server up
        return detector
    with st.expander(f"{title(name)} settings"):
        return gadengine.make_detector(name, **option_form(detector, name, columns=2))


def kept_choices(files: dict[str, set[str]]) -> dict[str, Any]:
    """A role stays set when a file is added, and is forgotten with the file that it was set for."""
    before, choices = (
        st.session_state.get("files", files),
        st.session_state.setdefault("choices", {}),
    )
    gone = {role for role, own in before.items() if own and not own & files[role]}
    for name in list(choices):
        if "graph" in gone or options_of(ReadOptions)[name].table in gone:
            del choices[name]
    st.session_state["files"] = files
    return choices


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
    identity = {
        role: {file.file_id for file in own if file}
        for role, own in zip(
            ("graph", "nodes", "labels"), (files[0], files[1:2], files[2:]), strict=True
        )
    }
    choices = kept_choices(identity)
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
