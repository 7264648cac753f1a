"""What the dashboard has a worker do. Graphs and runs pass between them as folders."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import gadengine
from gadengine.detectors.registry import default_detectors, look_in_working_folder
from gadengine.errors import InputError
from gadengine.io import AmbiguousInput, Preview, Question, Upload, describe, preview, read_graph
from gadengine.machine.worker import Channel
from gadengine.options import Injection, ReadOptions
from gadengine.runs.run import Run
from gadengine.store import visitors
from gadengine.store.files import explained
from gadengine.store.graphs import load_graph, save_graph
from gadengine.store.library import Library, data_folder
from gadengine.store.projects import Placement
from gadengine.store.runs import load_run, save_run


class Folder:
    """A temporary one, which lasts as long as this object does in the process that made it."""

    def __init__(self) -> None:
        self._owned = tempfile.TemporaryDirectory(prefix="gadengine-", ignore_cleanup_errors=True)
        self.path = Path(self._owned.name)

    def __getstate__(self) -> dict[str, Path]:
        return {"path": self.path}


@dataclass(frozen=True)
class Reading:
    found: Preview
    account: list[str] = field(default_factory=list)
    """What was read, in words. Empty where the files gave no graph."""
    placement: Placement | None = None


def read(
    library: Library,
    files: tuple[list[Upload], Upload | None, Upload | None],
    options: ReadOptions,
    into: Folder,
    channel: Channel,
) -> Reading:
    channel.report("reading", 0)
    found = Preview()
    try:
        found = preview(*files, options)
        if found.questions or found.problem:
            return Reading(found)
        channel.report("reading", 0.2)
        graph = read_graph(*files, options)
    except AmbiguousInput as doubt:
        asked = Question(doubt.question, doubt.option, doubt.choices)
        return Reading(replace(found, questions=[asked]))
    except InputError as error:
        return Reading(replace(found, problem=str(error)))
    channel.report("reading", 0.8)
    save_graph(graph, into.path)
    return Reading(found, describe(graph), library.placement(graph))


def analyse(
    library: Library, make: Callable[..., Run], interim: bool, quota: int | None, channel: Channel
) -> str:
    """``make`` takes the library and the options of ``gadengine.detect``. Gives the run's id."""
    if quota is not None:
        visitors.make_room(quota, library)
    first = Folder()

    def show(run: Run) -> None:
        save_run(run, first.path)
        channel.send("interim", first.path)

    run = make(library, progress=channel.report, interim=show if interim else None)
    channel.report("saving", 1)
    run_id = library.save(run)
    if quota is not None:
        visitors.keep_within(quota, library, run_id)
    return run_id


def detect_in(graph: Folder, library: Library, model: str | None = None, **options: Any) -> Run:
    fitted = None if model is None else library.load(model)
    return library.detect(load_graph(graph.path), model=fitted, **options)


def learn_from(run: Path, verdicts: np.ndarray, library: Library, **watch: Any) -> Run:
    return gadengine.learn(library.filed(load_run(run)), verdicts, **watch)


def add_to(run: Path, detector: str, library: Library, **watch: Any) -> Run:
    return gadengine.add_detectors(library.filed(load_run(run)), detector, **watch)


def plant_in(run: Path, recipe: Injection, _: Library, **watch: Any) -> Run:
    graph = load_run(run).graph
    planted = replace(gadengine.inject(graph, recipe), title=f"{graph.title} (test copy)")
    return gadengine.detect(planted, default_detectors(False, thorough=True), **watch)


def fetch(name: str, _: Library, **watch: Any) -> Run:
    from gadengine.experiments.datasets import load_dataset

    graph = load_dataset(name, data_folder() / "datasets")
    detectors = default_detectors(graph.labels is not None, thorough=True)
    return gadengine.detect(graph, detectors, **watch)


def study(run: Path, name: str, seeds: int, channel: Channel) -> pd.DataFrame:
    graph = load_run(run).graph
    return gadengine.run_studies(
        graph, [name], seeds, progress=lambda _, share: channel.report("study", share)
    )


def bench(
    runs: list[Path], detectors: list[str], assignments: list[str], channel: Channel, **options: Any
) -> None:
    from gadengine.experiments.bench.contenders import made

    channel.report("bench", 0)
    look_in_working_folder(detectors)
    with explained(options["out"]):
        options["out"].parent.mkdir(0o700, parents=True, exist_ok=True)
    graphs = [load_run(run).graph for run in runs]
    gadengine.bench(
        graphs,
        made(detectors, assignments),
        overwrite=True,
        progress=lambda _, share: channel.report("bench", share),
        **options,
    )


def load_reader(_: Channel) -> None:
    """While the user is choosing files."""
    read_graph(Upload("edges.csv", b"from,to\nann,bo"))


def load_engine(_: Channel) -> None:
    """Likewise. In a fresh install, this is when the kernels compile."""
    gadengine.detect(gadengine.sample_graph(labels=False), device="cpu")
