"""Opening the analysis that the address names."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import streamlit as st

import gadengine
from frame import address, jobs, visitor
from gadengine.detectors.registry import default_detectors
from gadengine.errors import InputError
from gadengine.experiments.sample import sample_files, sample_graph
from gadengine.runs.run import Run
from gadengine.store.library import data_folder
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
        return _sample()
    folder = (
        Path(given)
        if name == GIVEN and (given := given_folder())
        else visitor.library().folder(name)
    )
    return _load(folder, read_manifest(folder)["data"])


@st.cache_resource(max_entries=6, ttl="1h", show_spinner="Opening the run")
def _load(folder: Path, version_on_disk: str) -> Run:
    run = load_run(folder)
    run.graph.fingerprint  # noqa: B018  (with the adjacency behind it, so that no click waits for them)
    return run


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
