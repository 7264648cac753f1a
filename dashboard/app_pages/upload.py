"""From files to a run: preview, column roles, the account of the import, settings."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import streamlit as st

import gadengine
from frame import jobs, text, visitor
from gadengine.detectors.contract import Detector
from gadengine.detectors.registry import DETECTORS, default_detectors, title
from gadengine.execution import tasks
from gadengine.execution.jobs import Job
from gadengine.graph import Graph
from gadengine.io import ReadOptions, Upload
from gadengine.options import RunOptions, options_of
from gadengine.runs.plan import estimate_memory, free_name
from gadengine.store.graphs import load_graph
from gadengine.store.projects import Placement
from gadengine.wording import listing
from panels.options import option_form
from panels.roles import questions, roles

_BRIEF = 3  # seconds of reading that need no progress bar
_FILES = {
    "Rows, or a graph": (
        "One or more tables as CSV, Excel, Parquet or JSON Lines; or GraphML, GEXF, GML, "
        "Pajek, JSON, .mat, .mtx, .npz or .pt"
    ),
    "Node table (optional)": "An id for each node, with any attributes, names or labels",
    "Labels (optional)": "Ids with their labels, or just the ids known to be bad",
}


@dataclass
class Import:
    """The reading of these files with these choices."""

    key: Any
    job: Job
    folder: tasks.Folder

    @cached_property
    def graph(self) -> Graph:
        return load_graph(self.folder.path)


def start_import(key: Any, files: list[Any], options: ReadOptions) -> Import:
    edges = [Upload(file.name, file.getvalue()) for file in files[0]]
    nodes, labels = (file and Upload(file.name, file.getvalue()) for file in files[1:])
    folder = tasks.Folder()
    work = partial(tasks.read, visitor.library(), (edges, nodes, labels), options, folder)
    return Import(key, jobs.queue(jobs.READING).submit(visitor.owner(), work), folder)


def drop_import() -> None:
    if (old := st.session_state.pop("import", None)) is not None:
        jobs.queue(jobs.READING).stop(old.job)
        old.job.ended.wait(2)


def belonging(graph: Graph, placed: Placement) -> tuple[str | None, str | None]:
    """The name of the project to join or start, and any run whose model is to score it."""
    library = visitor.library()
    names = library.projects()["project"].tolist()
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


def settings(read: Import) -> None:
    library, graph = visitor.library(), read.graph
    project, model = belonging(graph, read.job.result.placement)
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
        chosen = {"model": model} if model else {"detectors": detectors}
        jobs.start_analysis(
            partial(tasks.detect_in, read.folder, project=project, **chosen, **options)
        )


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
        drop_import()
        jobs.queue(jobs.READING).warm_up(tasks.load_reader)
        jobs.queue(jobs.RUNNING).warm_up(tasks.load_engine)
        return
    identity = {
        role: {file.file_id for file in own if file}
        for role, own in zip(
            ("graph", "nodes", "labels"), (files[0], files[1:2], files[2:]), strict=True
        )
    }
    choices = kept_choices(identity)
    key = identity, dict(choices)
    if "import" not in st.session_state or st.session_state["import"].key != key:
        drop_import()
        st.session_state["import"] = start_import(key, files, ReadOptions(**choices))
    job = (read := st.session_state["import"]).job
    with st.spinner("Reading"):
        job.ended.wait(_BRIEF)
    if not job.done:
        jobs.progress(job, lane=jobs.READING)
        return
    if job.error:
        text.problem(job.error)
        st.button("Read again", on_click=drop_import)
        return

    found = job.result.found
    with st.container():
        if found.problem:
            text.problem(found.problem)
        questions(found, choices)
        if job.result.account:
            with st.container(border=True):
                summary, *account = job.result.account
                text.heading(summary)
                text.bullets(account)
                settings(read)
    if found.tables:
        roles(found, choices)
    if choices:
        st.button("Forget my changes", on_click=choices.clear)


show()
