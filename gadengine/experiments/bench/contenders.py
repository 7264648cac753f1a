"""Who is in a bench, and what tells one setting of a detector from another."""

from __future__ import annotations

import hashlib
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any

from gadengine.detectors.amnet import BASELINES, AMNet
from gadengine.detectors.contract import Detector
from gadengine.detectors.detection import Fusion
from gadengine.detectors.outside import Estimator, as_detector
from gadengine.detectors.registry import make_detector
from gadengine.errors import InputError
from gadengine.experiments.bench.measures import TRIVIAL, TRIVIAL_BASELINES
from gadengine.options import DEFAULT_ALPHA
from gadengine.runs.assignments import read_settings, stem_of
from gadengine.runs.plan import free_name
from gadengine.runs.runner import plain

DEFAULT = "score"
"""Stands for the default ranking, as in a run."""
_RESERVED = (TRIVIAL, *TRIVIAL_BASELINES)


@dataclass(frozen=True)
class Contender:
    name: str
    detector: Detector | None = None
    """None for the default ranking."""
    alpha: float = DEFAULT_ALPHA
    fusion: Fusion = "weighted"
    search: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The values that tuning may give its settings."""

    @property
    def needs_labels(self) -> bool:
        return self.detector is not None and self.detector.needs.labels

    @cached_property
    def identity(self) -> str:
        """The same for contenders that one fit serves. It changes with a setting, or the code."""
        if self.detector is None:
            return DEFAULT
        own = wrapped(self.detector)
        facts = type(own).__qualname__, sorted(vars(own).items()), dict(self.search)
        digest = hashlib.sha256(re.sub(r" at 0x\w+", "", repr(facts)).encode())
        for module in (kind.__module__ for kind in type(own).__mro__):
            path = Path(getattr(sys.modules.get(module), "__file__", None) or "")
            if not module.startswith("gadengine.") and path.is_file():
                digest.update(path.read_bytes())
        return digest.hexdigest()

    @property
    def settings(self) -> str:
        """Those that differ from the defaults, as JSON."""
        own = {} if self.detector is None else changed_settings(self.detector)
        own |= {"alpha": self.alpha} if self.alpha != DEFAULT_ALPHA else {}
        own |= {"fusion": self.fusion} if self.fusion != "weighted" else {}
        return json.dumps(own)


def contenders_of(wanted: Any) -> list[Contender]:
    """From names and detectors, or from a dict of them by the names to show."""
    if not isinstance(wanted, Mapping):
        several = isinstance(wanted, Sequence) and not isinstance(wanted, str)
        wanted = named(wanted if several else [wanted])
    if taken := [name for name in wanted if name in _RESERVED]:
        raise InputError(f"{taken[0]!r} is the name of a baseline. Choose another.")
    return [Contender(str(name), detector_of(entry)) for name, entry in wanted.items()]


def named(entries: Iterable[Any]) -> dict[str, Any]:
    """A second of one name gets "_2", as in a run."""
    found: dict[str, Any] = {}
    for entry in entries:
        if not isinstance(entry, str):
            stem = as_detector(entry).name
        elif (source := source_of(entry)) is None:
            stem = DEFAULT
        else:
            stem = stem_of(entry) if source == entry else entry.lower()
        found[free_name(stem, [*found, *_RESERVED])] = entry
    return found


def made(names: Iterable[str], assignments: Iterable[str]) -> dict[str, Detector | None]:
    """With their settings as typed."""
    settings = read_settings(sources_of(entries := named(names)), assignments)
    return {name: detector_of(own, **settings.get(name, {})) for name, own in entries.items()}


def sources_of(entries: Mapping[str, str]) -> dict[str, str]:
    """Of those that have settings."""
    return {name: source for name, entry in entries.items() if (source := source_of(entry))}


def source_of(entry: str) -> str | None:
    if entry.lower() in (DEFAULT, "default"):
        return None
    return AMNet.name if entry.lower() in BASELINES else entry


def detector_of(entry: Any, **settings: Any) -> Detector | None:
    """A general GNN is named as such, though it is a setting of AMNet."""
    if not isinstance(entry, str):
        return None if entry is None else as_detector(entry)
    network = {"network": entry.lower()} if entry.lower() in BASELINES else {}
    return make_detector(source, **network | settings) if (source := source_of(entry)) else None


def wrapped(detector: Detector) -> Any:
    """The object that holds its settings."""
    return detector.estimator if isinstance(detector, Estimator) else detector


def changed_settings(detector: Detector) -> dict[str, Any]:
    own = wrapped(detector)
    parameters = signature(type(own)).parameters
    return {
        name: value
        for name in detector.settings
        if (value := plain(getattr(own, name)))
        != plain(getattr(parameters.get(name), "default", 0))
        and name != "kwargs"
    }


def with_settings(detector: Detector, **settings: Any) -> Detector:
    if is_dataclass(detector):
        return replace(detector, **settings)
    vars(wrapped(twin := deepcopy(detector))).update(settings)
    return twin
