"""Which detectors run, in which order, and under which column names."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np

from gadengine.detectors.contract import Detector, unmet_need
from gadengine.detectors.outside import as_detector
from gadengine.detectors.registry import (
    DETECTORS,
    WITH_FEW_LABELS,
    WITHOUT_LABELS,
    detector_class,
    kind_of,
    make_detector,
    title,
)
from gadengine.errors import InputError
from gadengine.graph import NORMAL, UNKNOWN, Graph
from gadengine.graph.splits import Supervision
from gadengine.machine.limits import free_memory

Plan = dict[str, Detector]
_OTHER_COLUMNS = ("node", "rank", "score")
_NAME = re.compile(r"\w([\w -]{0,58}\w)?")  # it names files too


def name_columns(wanted: Any, taken: Iterable[str] = ()) -> Plan:
    """A column for each detector. A second of one name, say with other settings, gets "_2"."""
    plan: Plan = {}
    for entry in (
        wanted if isinstance(wanted, Sequence) and not isinstance(wanted, str) else [wanted]
    ):
        detector = make_detector(entry) if isinstance(entry, str) else as_detector(entry)
        plan[free_name(_stem(detector), [*plan, *taken])] = detector
    return plan


def free_name(stem: str, taken: Iterable[str]) -> str:
    used = {name.casefold() for name in taken}
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name.casefold() not in used)


def _stem(detector: Detector) -> str:
    name = detector.name
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InputError(
            f"A detector's name is up to 60 letters, digits, spaces, - and _, not {name!r}."
        )
    if name in DETECTORS and type(detector) is detector_class(name):
        return name
    return f"own_{name}" if kind_of(name.lower()) or name.lower() in _OTHER_COLUMNS else name


def runnable(
    wanted: Plan, graph: Graph, supervision: Supervision, done: Iterable[str] = ()
) -> tuple[Plan, list[str]]:
    """Those that can run and those that must stand in or come first, and a note on the rest."""
    unmet = {
        name: need for name in wanted if (need := unmet_need(wanted[name], graph, supervision))
    }
    plan = {name: detector for name, detector in wanted.items() if name not in unmet}
    added = []
    labels = supervision.labels  # where all are normal, none is set apart
    if (
        np.any(labels != UNKNOWN)
        and np.any(labels != NORMAL)
        and any(wanted[name].needs.labels for name in unmet)
    ):
        added += [WITH_FEW_LABELS] * (not any(found.needs.labels for found in plan.values()))
    if added or not (plan or done) or any(detector.needs.evidence for detector in plan.values()):
        added.append(WITHOUT_LABELS)
    plan |= {name: make_detector(name) for name in added if name not in (*plan, *done)}
    notes = [f"{title(name)} did not run: it needs {need}." for name, need in unmet.items()]
    return {name: plan[name] for name in in_order(plan)}, notes


def in_order(names: Iterable[str]) -> list[str]:
    """The registry's detectors in its order, then the others as they were given."""
    kinds = [*DETECTORS, None]
    return sorted(names, key=lambda name: kinds.index(kind_of(name)))


def estimate_memory(graph: Graph, detectors: Iterable[Detector]) -> int:
    """Roughly the bytes that a run needs beyond the graph itself and its working files."""
    needs = [detector.needs for detector in detectors]
    width = min(graph.attributes.shape[1], 64) + 64 * (graph.sparse_attributes is not None) + 16
    # The rows' features that learners read are held whole; the rest goes through in parts.
    learns = any(need.labels for need in needs)
    an_edge = (400 if learns else 60) if {"time", "amount"} & set(graph.events) else 30
    a_node = 4 * width * max((need.feature_copies for need in needs), default=0)
    a_node += max((need.bytes_a_node for need in needs), default=0)
    return a_node * len(graph) + an_edge * max(len(graph.events), graph.edge_count)


def check_memory(graph: Graph, plan: Plan) -> None:
    needed, free = estimate_memory(graph, plan.values()), free_memory()
    if needed > free:
        raise InputError(
            f"{graph.title} needs about {needed / 1e9:.1f} GB more memory for this run, and "
            f"{free / 1e9:.1f} GB is free. Run {WITHOUT_LABELS} alone, or use "
            "fewer attributes or a larger machine."
        )
