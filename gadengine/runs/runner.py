"""One run in the making: each detector in turn, and what they found put together."""

from __future__ import annotations

import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any

import numpy as np

from gadengine.detectors.contract import Detector
from gadengine.detectors.detection import Detection, checked
from gadengine.detectors.evidence import keep_evidence
from gadengine.detectors.registry import WITHOUT_LABELS, make_detector
from gadengine.errors import Cancelled
from gadengine.evaluation.baselines import baseline_scores
from gadengine.features import Features
from gadengine.graph import ANOMALOUS, TEST, UNASSIGNED, Graph, view_of
from gadengine.graph.splits import Supervision
from gadengine.kernels.devices import choose
from gadengine.machine.scratch import tidy
from gadengine.options import RunOptions
from gadengine.runs.blend import Blend, choose_blend
from gadengine.runs.groups import group_table
from gadengine.runs.plan import Plan, check_memory, in_order, runnable
from gadengine.runs.run import Run
from gadengine.runs.teaching import Teaching


@dataclass(frozen=True)
class Watch:
    """How the caller follows a run, and stops it."""

    progress: Callable[[str, float], None] | None = None
    interim: Callable[[Run], None] | None = None
    cancel: Event | None = None

    def report(self, name: str, share: float) -> None:
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled
        if self.progress is not None:
            self.progress(name, share)


class Runner:
    def __init__(self, graph: Graph, taught: Teaching, options: RunOptions, watch: Watch) -> None:
        self.graph, self.taught, self.options, self.watch = graph, taught, options, watch
        self.device = choose(options.device)
        self.blind = graph.without_truth()
        self.features = Features.of(self.blind)
        self.supervision = Supervision.of(view_of(self.blind, **taught.shown), options.seed)
        self.skipped: Plan = {}
        self.detections: dict[str, Detection] = {}
        self.fitted: Plan = {}
        self.settings: dict[str, dict[str, Any]] = {}
        self.seconds: dict[str, float] = {}
        self.notes: list[str] = []
        self.models: dict[str, bytes] = {}

    def keep(self, earlier: Run, names: list[str]) -> None:
        """Take over what these detectors found in an earlier run on the same graph."""
        for name in names:
            facts = earlier.settings["detectors"][name], earlier.seconds[name]
            self._record(name, earlier.detections[name], *facts)
        self.fitted = {name: earlier.detectors[name] for name in names if name in earlier.detectors}
        self.models = {name: earlier.models[name] for name in names if name in earlier.models}

    def reuse(self, model: Run, fitted: Plan) -> Run:
        """Score with detectors that are fitted already, and blend them as the model did."""
        check_memory(self.graph, fitted)
        try:
            for name, detector in fitted.items():
                self._apply(name, detector, fit=False)
            reason = f"Ranked with what the run on {model.graph.title} learned."
            run = self._result(model.learners, replace(model.blend, reason=reason))
        finally:
            self.blind.memo.clear()
        settings = run.settings | {"known_bad_rows": model.settings.get("known_bad_rows", 0)}
        return replace(run, settings=settings)

    def run(self, wanted: Plan) -> Run:
        plan = self._checked(wanted)
        learners = [name for name, detector in plan.items() if detector.needs.labels]
        try:
            for name, detector in plan.items():
                if self.watch.interim is not None and len(self.detections) == 1:
                    self.watch.interim(self._result(learners))
                self._apply(name, detector)
            return self._result(learners)
        finally:
            self.blind.memo.clear()  # the features point back at the graph, and are large

    def extend(self, run: Run, wanted: Plan) -> Run:
        try:
            for name, detector in self._checked(wanted).items():
                self._apply(name, detector)
        finally:
            self.blind.memo.clear()
        return replace(
            run,
            detections=self.detections,
            groups=group_table(self.graph, self.detections),
            settings=run.settings | {"detectors": self.settings},
            seconds=self.seconds,
            notes=[*run.notes, *self.notes],
            detectors=self.fitted,
        )

    def _checked(self, wanted: Plan) -> Plan:
        plan, self.notes = runnable(wanted, self.graph, self.supervision, list(self.detections))
        self.skipped = {name: wanted[name] for name in wanted if name not in plan}
        check_memory(self.graph, plan)
        return plan

    def _apply(self, name: str, detector: Detector, fit: bool = True) -> None:
        report = partial(self.watch.report, name)
        report(0)
        graph = view_of(self.blind, **self.taught.shown if detector.needs.labels else {})
        working = deepcopy(detector).using(report, **vars(self.options))
        start = time.perf_counter()
        if fit:
            working.fit(graph)
        found = checked(name, working.examine(graph), graph)
        self._record(name, found, _settings(detector), time.perf_counter() - start)
        self.fitted[name] = working.using()
        tidy()
        report(1)

    def _record(
        self, name: str, found: Detection, settings: dict[str, Any], seconds: float
    ) -> None:
        self.detections[name], self.settings[name], self.seconds[name] = found, settings, seconds
        if name == WITHOUT_LABELS and settings == make_detector(name).settings:
            keep_evidence(self.blind, found)

    def _result(self, learners: list[str], blend: Blend | None = None) -> Run:
        graph, split, notes = (
            self.graph,
            self.taught.split,
            [*filter(None, [self.device.note]), *self.notes],
        )
        if learners:
            notes += self.taught.notes
        elif graph.split is None:
            split = np.full_like(split, UNASSIGNED)  # nothing learns, so all labels can measure
        if graph.labels is not None and len(np.unique(graph.labels[split == TEST])) == 1:
            notes.append("The test rows hold one class only, so nothing can be measured on them.")
        if not graph.has_attributes:
            notes.append("The graph has no node attributes, so they were derived from its edges.")
        names = in_order(self.detections)
        detections = {name: self.detections[name] for name in names}
        learners = [name for name in learners if name in names]
        # A second setting of a detector is there to be compared, not to count twice.
        first = {type(self.fitted[name]): name for name in reversed(learners)}.values()
        priors = {name: self.fitted[name].gives.blend_prior * (name in first) for name in learners}
        settings = vars(self.options) | {
            "ran_on": self.device.title,
            "verdicts": self.taught.verdicts,
            "known_bad_rows": int(np.sum(self.taught.shown.get("event_labels", 0) == ANOMALOUS)),
            "detectors": {name: self.settings[name] for name in names},
            "skipped": {name: _settings(detector) for name, detector in self.skipped.items()},
        }
        return Run(
            graph,
            detections,
            blend
            or choose_blend(
                detections,
                priors,
                [name for name in learners if self.fitted[name].needs.evidence],
                self.supervision,
                self.options.seed,
            ),
            split,
            group_table(graph, detections),
            self.features.activity_table,
            baseline_scores(self.features),
            settings,
            {name: self.seconds[name] for name in names},
            list(dict.fromkeys(notes)),
            learners,
            detectors=dict(self.fitted),
            skipped=self.skipped,
            models=self.models,
            taught=self.taught.shown["labels"] if learners else None,
        )


def _settings(detector: Detector) -> dict[str, Any]:
    return {key: plain(value) for key, value in detector.settings.items()}


def plain(value: Any) -> Any:
    """A setting as JSON holds it. An object may hold data, so only its name is kept."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, list | tuple):
        return [plain(part) for part in value] if len(value) <= 16 else type(value).__name__
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return getattr(value, "__name__", type(value).__name__)
