"""The one call that runs detectors."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from threading import Event
from typing import Any

import numpy as np
import psutil

from gadengine.detectors import DETECTORS, make_detector
from gadengine.detectors.contract import DEFAULT_ALPHA, Detection, Detector, Task, check_alpha
from gadengine.errors import Cancelled, InputError, check_seed
from gadengine.evaluation.baselines import baseline_scores
from gadengine.features import Features
from gadengine.graph import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, Graph
from gadengine.graph.splits import Supervision, complete_split, stratified_split
from gadengine.io import as_graph
from gadengine.runs.blend import choose_blend
from gadengine.runs.groups import group_table
from gadengine.runs.run import LABEL_FREE, Run
from gadengine.wording import title

DEVICES = ("auto", "cpu", "cuda")
FEWEST_TO_HOLD_OUT = 10  # labels of each class; with fewer, all of them teach


def detect(
    graph: Any,
    detectors: Sequence[str | Detector] | None = None,
    *,
    alpha: float = DEFAULT_ALPHA,
    seed: int = 0,
    device: str = "auto",
    verdicts: np.ndarray | None = None,
    reuse: Run | None = None,
    progress: Callable[[str, float], None] | None = None,
    interim: Callable[[Run], None] | None = None,
    cancel: Event | None = None,
) -> Run:
    """Run detectors on a Graph, a path, a pandas edge list, a networkx graph or PyG data.

    ``verdicts`` are labels by node position that teach and are never held out. ``reuse`` is an
    earlier run on this graph whose label-free results are kept. ``progress`` gets each detector's
    name and share done, and ``interim`` the run so far while more detectors are to come. Setting
    ``cancel`` raises Cancelled.
    """
    graph = as_graph(graph)
    check_alpha(alpha)
    if device not in DEVICES:
        raise InputError(f"The device is one of {', '.join(DEVICES)}, not {device!r}.")
    if device == "cuda":
        from gadengine.detectors.device import require_card

        require_card()
    check_seed(seed)
    labels, split = _labels_and_split(graph, verdicts, seed)
    supervision = Supervision.of(labels, split)
    detectors = [detectors] if isinstance(detectors, str) else detectors
    plan, notes = _plan(detectors or default_detectors(labels), supervision)
    if graph.split is None and all(detector.name in LABEL_FREE for detector in plan):
        split = np.full_like(split, UNASSIGNED)  # nothing learns, so all labels can measure
    _check_memory(graph, [detector.name for detector in plan])
    if len(np.unique(labels[split == TEST])) == 1:
        notes.append("The test rows hold one class only, so nothing can be measured on them.")
    if not graph.has_attributes:
        notes.append("The graph has no node attributes, so they were derived from its edges.")

    def report(name: str, done: float) -> None:
        if cancel is not None and cancel.is_set():
            raise Cancelled
        if progress is not None:
            progress(name, done)

    blind = graph.without_truth()
    features = Features(blind)
    detections: dict[str, Detection] = {}
    seconds, chosen = {}, {detector.name: asdict(detector) for detector in plan}
    if reuse is not None:
        for name in (name for name in reuse.detections if name in LABEL_FREE):
            detections[name], seconds[name] = reuse.detections[name], reuse.seconds[name]
            chosen[name] = reuse.settings["detectors"][name]
    reviewed = 0 if verdicts is None else int(np.count_nonzero(verdicts != UNKNOWN))
    settings = {
        "alpha": alpha,
        "seed": seed,
        "device": device,
        "verdicts": reviewed,
        "detectors": chosen,
    }

    def result() -> Run:
        blend = choose_blend(detections, supervision, seed)
        tables = group_table(graph, detections), features.activity_table, baseline_scores(features)
        return Run(graph, dict(detections), blend, split, *tables, settings, dict(seconds), notes)

    for detector in [detector for detector in plan if detector.name not in detections]:
        if interim is not None and len(detections) == 1:
            interim(result())
        task = Task(
            blind, features, supervision, seed, device, detections, partial(report, detector.name)
        )
        task.report(0)
        start = time.perf_counter()
        detections[detector.name] = detector.detect(task)
        seconds[detector.name] = time.perf_counter() - start
        task.report(1)
    return result()


def learn(run: Run, verdicts: np.ndarray, **options: Any) -> Run:
    """A new run in which AMNet and the trees also learn from verdicts."""
    if not np.any(verdicts == ANOMALOUS) and run.graph.labels is None:
        raise InputError(
            "Confirm at least one node first: dismissals alone show nothing to look for."
        )
    settings = {key: run.settings[key] for key in ("alpha", "seed")}
    return detect(
        run.graph, default_detectors(verdicts), verdicts=verdicts, reuse=run, **settings | options
    )


def default_detectors(labels: np.ndarray | None) -> list[str]:
    labelled = labels is not None and np.any(labels != UNKNOWN)
    return ["rings", "amnet", "trees"] if labelled else ["rings"]


def estimate_memory(graph: Graph, detectors: Sequence[str]) -> int:
    """Roughly the bytes that a run needs beyond the graph itself."""
    width = min(graph.attributes.shape[1], 64) + 64 * (graph.sparse_attributes is not None) + 16
    copies = max({"amnet": 8, "trees": 9}.get(name, 5) for name in detectors)
    an_edge = 150 if {"time", "amount"} & set(graph.edges) else 50
    a_node = 4 * width * copies + 600 * ("arise" in detectors)
    return a_node * len(graph) + an_edge * len(graph.edges)


def _check_memory(graph: Graph, detectors: Sequence[str]) -> None:
    needed, free = estimate_memory(graph, detectors), psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{graph.title} needs about {needed / 1e9:.1f} GB more memory for this run, and "
            f"{free / 1e9:.1f} GB is free. Run rings alone, or use "
            "fewer attributes or a larger machine."
        )


def _labels_and_split(
    graph: Graph, verdicts: np.ndarray | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    labels = graph.labels_with(None)
    if graph.split is not None:
        split = graph.split
    elif (
        min(np.count_nonzero(labels == label) for label in (ANOMALOUS, NORMAL))
        >= FEWEST_TO_HOLD_OUT
    ):
        split = stratified_split(labels, seed)
    else:
        split = np.full(len(graph), TRAIN)
    if verdicts is not None:
        labels = graph.labels_with(verdicts)
        split = np.where(verdicts == UNKNOWN, split, TRAIN)
    return labels, complete_split(labels, split, seed)


def _plan(
    wanted: Sequence[str | Detector], supervision: Supervision
) -> tuple[list[Detector], list[str]]:
    """The detectors that can run, in order, and a note on each that cannot."""
    have = supervision.count(ANOMALOUS), supervision.count(NORMAL)
    plan, notes = {}, []
    for entry in wanted:
        name = entry if isinstance(entry, str) else entry.name
        needed = DETECTORS[name].labels_needed if name in DETECTORS else (0, 0)
        if have[0] < needed[0] or have[1] < needed[1]:
            notes.append(
                f"{title(name)} did not run: it needs {needed[0]} anomalous and {needed[1]} normal "
                f"labels to learn from, and has {have[0]} and {have[1]}."
            )
        else:
            plan[name] = make_detector(entry) if isinstance(entry, str) else entry
    if "trees" in plan or not plan:
        plan.setdefault("rings", make_detector("rings"))
    if notes and have[0] and not plan.keys() & {"amnet", "trees"}:
        plan.setdefault("proximity", make_detector("proximity"))
    return [plan[name] for name in DETECTORS if name in plan], notes
