"""Opening the analysis that the address names."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import streamlit as st

from frame import address, jobs, visitor
from gadengine.errors import InputError
from gadengine.experiments.sample import SAMPLE_RUN, SAMPLE_TITLE
from gadengine.runs.run import Run
from gadengine.store.library import Library
from gadengine.store.runs import load_run, read_manifest

SAMPLE, GIVEN = "sample", "given"


def given_folder() -> str | None:
    """The run named by `gadengine dashboard RUN`."""
    return None if visitor.hosted() else os.environ.get("GADENGINE_RUN")


def current() -> Run:
    if (job := jobs.watched("job")) is not None and (first := job.interim) is not None:
        with suppress(InputError):  # the job has ended just now, and taken it along
            return _load(first, job.id)
    version = read_manifest(where := folder())["data"]
    return _filed(visitor.library().root, version, _load(where, version))


def choices() -> dict[str, str]:
    """Every run that can be opened, in words by its name in an address. The open one is first."""
    known, titles = {}, [SAMPLE_TITLE]
    if given_folder():
        titles.append(opened(GIVEN).graph.title)
        known[GIVEN] = f"{titles[-1]} · from the command line"
    runs = visitor.library().runs()
    namesakes = runs["title"].duplicated(keep=False) | runs["title"].isin(titles)
    for run, has_namesake in zip(runs.itertuples(), namesakes, strict=True):
        which = f" · {pd.Timestamp(run.created):%d %b %H:%M} · {run.run[-6:]}"
        known[run.run] = run.title + which * has_namesake
    known[SAMPLE] = SAMPLE_TITLE
    return dict(sorted(known.items(), key=lambda pair: pair[0] != address.get("run")))


def opened(name: str) -> Run:
    return _load(where := folder(name), read_manifest(where)["data"])


def folder(name: str | None = None) -> Path:
    name = name or address.get("run") or SAMPLE
    if name == GIVEN and (given := given_folder()):
        return Path(given)
    return SAMPLE_RUN if name == SAMPLE else visitor.library().folder(name)


def is_provisional() -> bool:
    """Whether the page shows a job's first ranking, on which no other job can build."""
    return (job := jobs.watched("job")) is not None and job.interim is not None


def _filed(root: Path, version: str, run: Run) -> Run:
    """With its cases in this visitor's library. Only what filing adds is kept for the session."""
    known = st.session_state.setdefault("filed", {})
    if (root, version) not in known:
        try:
            filed = Library(root).filed(run)
        except InputError:  # a read-only home: it can be looked at, and not judged
            filed = replace(run, project=None)
        known[root, version] = filed.project, filed.groups
    project, groups = known[root, version]
    if (project, groups is run.groups) == (run.project, True):
        return run
    copy = replace(run, project=project, groups=groups)
    vars(copy).update({name: getattr(run, name) for name in ("membership", "roles", "by_row")})
    return copy


@st.cache_resource(max_entries=6, ttl="1h", show_spinner="Opening the run")
def _load(folder: Path, version_on_disk: str) -> Run:
    return load_run(folder)
