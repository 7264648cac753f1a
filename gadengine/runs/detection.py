"""The calls that run detectors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from threading import Event
from typing import Any

import numpy as np

from gadengine.detectors.registry import (
    WITH_FEW_LABELS,
    default_detectors,
    kind_of,
    make_detector,
    title,
)
from gadengine.errors import InputError
from gadengine.graph import UNKNOWN, labels_of
from gadengine.io import as_graph
from gadengine.options import RunOptions
from gadengine.runs.models import carried_labels, fitted_detectors, require_its_columns
from gadengine.runs.plan import name_columns
from gadengine.runs.run import Run
from gadengine.runs.runner import Runner, Watch
from gadengine.runs.teaching import as_verdicts, carried, teaching


def detect(
    graph: Any,
    detectors: Any = None,
    *,
    alpha: float = RunOptions.alpha,
    seed: int = RunOptions.seed,
    device: str = RunOptions.device,
    verdicts: Any = None,
    model: Run | None = None,
    progress: Callable[[str, float], None] | None = None,
    interim: Callable[[Run], None] | None = None,
    cancel: Event | None = None,
) -> Run:
    """Fit detectors to a graph, score its nodes, and blend the scores into one ranking.

    Args:
        graph: A Graph, a path, a pandas edge list, a networkx graph or PyG data.
        detectors: Names, Detectors, scikit-learn outlier estimators or PyGOD detectors; each gets
            a column. By default, those that suit the data.
        alpha: 0 favours groups and 1 odd nodes. The Run can change it without retraining.
        seed: Seeds every random choice but that of the held-out nodes.
        device: ``auto``, ``cpu`` or ``cuda``.
        verdicts: As for ``learn``.
        model: An earlier run, whose detectors score this graph with no labels and no training.
        progress: Called with each detector's name and the share of its work done.
        interim: Called with the run so far, once one detector has finished and more are to come.
        cancel: Once it is set, the call raises Cancelled.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> list(run.scores())
        ['node', 'rank', 'score', 'rings']
    """
    options = RunOptions(alpha, seed, device)
    graph = as_graph(graph)
    verdicts = None if verdicts is None else as_verdicts(graph, verdicts)
    if model is not None:
        if detectors:
            raise InputError("A model brings its own detectors. Leave out --detectors and --set.")
        require_its_columns(model, graph)
        taught = carried(graph, carried_labels(model, graph), verdicts)
        runner = Runner(graph, taught, options, Watch(progress, None, cancel))
        return runner.reuse(model, fitted_detectors(model))
    taught = teaching(graph, verdicts, seed)
    if detectors is None or detectors in ([], ()):
        detectors = default_detectors(bool(np.any(taught.shown["labels"] != UNKNOWN)))
    runner = Runner(graph, taught, options, Watch(progress, interim, cancel))
    return runner.run(name_columns(detectors))


def learn(run: Run, verdicts: Any, **options: Any) -> Run:
    """A new run in which verdicts count as labels. Label-free results are kept as they are.

    The held-out nodes stay the same, and a verdict on one of them teaches nothing. So
    ``evaluate`` can set the ranking before these verdicts beside the one after.

    Args:
        run: The run that was reviewed. Its settings, seed and device carry over.
        verdicts: ``Verdicts.labels()``, or a dict from id to ``confirmed`` or ``dismissed``.
        **options: As for ``detect``: ``alpha``, ``seed``, ``device``, ``progress``, ``interim``
            and ``cancel``.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> learned = gadengine.learn(run, dict.fromkeys(run.members_of(1), "confirmed"))
        >>> list(learned.detections)
        ['rings', 'proximity']
    """
    verdicts = as_verdicts(run.graph, verdicts)
    if not np.any(labels_of(run.graph, verdicts) != UNKNOWN):
        raise InputError("Confirm or dismiss at least one node first.")
    chosen, watch = _options(run, options)
    again = {name: make_detector(name) for name in default_detectors(labelled=True)}
    notes = []
    settings, at_hand = (
        run.settings["detectors"] | run.settings["skipped"],
        run.detectors | run.skipped,
    )
    for name in (*run.learners, *run.settings["skipped"]):
        if (kind := kind_of(name)) not in (None, WITH_FEW_LABELS):
            again[name] = make_detector(str(kind), **settings[name])
        elif kind is None and name in at_hand:
            again[name] = at_hand[name]
        elif kind is None:
            notes.append(f"{title(name)} is left out: a saved run does not hold its code.")
    taught = teaching(run.graph, verdicts, chosen.seed, run.split)
    runner = Runner(run.graph, taught, chosen, watch)
    runner.keep(run, [name for name in run.detections if name not in run.learners])
    learned = runner.run({name: again[name] for name in again if name not in runner.detections})
    return replace(learned, before=run.score(), notes=[*learned.notes, *notes], project=run.project)


def add_detectors(run: Run, detectors: Any, **watch: Any) -> Run:
    """The run with further label-free detectors. Its ranking and group numbers stay as they are.

    Args:
        run: The run to add to.
        detectors: As for ``detect``. They take the run's seed and device.
        **watch: As for ``detect``: ``progress`` and ``cancel``.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> list(gadengine.add_detectors(run, "sklearn.ensemble:IsolationForest").detections)
        ['rings', 'IsolationForest']
    """
    plan = name_columns(detectors, taken=run.detections)
    if learners := [name for name, detector in plan.items() if detector.needs.labels]:
        raise InputError(f"{title(learners[0])} learns from labels. Give it to detect instead.")
    chosen = _options(run, {})[0]
    runner = Runner(run.graph, teaching(run.graph, None, chosen.seed), chosen, Watch(**watch))
    runner.keep(run, list(run.detections))
    return runner.extend(run, plan)


def _options(run: Run, changes: dict[str, Any]) -> tuple[RunOptions, Watch]:
    chosen = {name: changes.pop(name, run.settings[name]) for name in vars(RunOptions())}
    return RunOptions(**chosen), Watch(**changes)
