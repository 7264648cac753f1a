"""Opening the analysis that the address names."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

import gadengine
from frame import address, jobs, visitor
from gadengine.detectors.registry import default_detectors
from gadengine.errors import InputError
from gadengine.experiments.sample import sample_files, sample_graph
from gadengine.runs.run import Run
from gadengine.store.library import Library, data_folder
from gadengine.store.runs import MANIFEST, load_run, read_manifest, save_run

SAMPLE, GIVEN = "sample", "given"


def given_folder() -> str | None:
    """The run named by `gadengine dashboard RUN`."""
    return None if visitor.hosted() else os.environ.get("GADENGINE_RUN")


def current() -> Run:
    if (job := jobs.watched("job")) is not None and job.interim is not None:
        return job.interim
    name = address.get("run") or SAMPLE
    if name == SAMPLE:
        return _filed(visitor.library().root, SAMPLE, _sample())
    folder = (
        Path(given)
        if name == GIVEN and (given := given_folder())
        else visitor.library().folder(name)
    )
    version = read_manifest(folder)["data"]
    return _filed(visitor.library().root, version, _load(folder, version))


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


@st.cache_resource(show_spinner="Analysing the sample and compiling the engine. This happens once.")
def _sample() -> Run:
    """Computed by the engine once for each version, then kept."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sample_files())).hexdigest()
    folder = data_folder() / "samples" / f"{gadengine.__version__}-{digest[:12]}"
    if (folder / MANIFEST).exists():
        return load_run(folder)
    run = gadengine.detect(sample_graph(), default_detectors(labelled=True, thorough=True))
    with suppress(InputError):  # a read-only home costs only the next start's time
        save_run(run, folder)
    return run
