"""Who is in a bench, and what tells one setting of a detector from another."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cached_property, partial
from inspect import signature
from typing import Any, cast

from gadengine.detectors.amnet import BASELINES, AMNet
from gadengine.detectors.contract import Detector
from gadengine.detectors.detection import Fusion
from gadengine.detectors.outside import Estimator, as_detector
from gadengine.detectors.registry import DETECTORS, make_detector
from gadengine.errors import InputError
from gadengine.experiments.bench.measures import TRIVIAL, TRIVIAL_BASELINES
from gadengine.experiments.bench.sources import code_of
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
    make: Any = None
    """A partial that makes it anew once a fit is seeded, where it was given by name or class."""

    @property
    def needs_labels(self) -> bool:
        return self.detector is not None and self.detector.needs.labels

    @cached_property
    def identity(self) -> str:
        """The same for contenders that one fit serves. It changes with a setting, or the code."""
        if self.detector is None:
            return DEFAULT
        own = wrapped(self.detector)
        state = vars(own)
        if self.make and _is_plain(self.detector):  # its constructor may draw at random
            state = self.make.keywords | {"": self.make.args}
        facts = type(own), sorted(state.items()), dict(self.search)
        return hashlib.sha256("\n".join(code_of(facts, {})).encode()).hexdigest()

    @property
    def settings(self) -> str:
        """Those that differ from the defaults, as JSON."""
        own = {} if self.detector is None else changed_settings(self.detector)
        if self.make and _is_plain(self.detector):
            own = {name: plain(value) for name, value in self.make.keywords.items()}
        own |= {"alpha": self.alpha} if self.alpha != DEFAULT_ALPHA else {}
        own |= {"fusion": self.fusion} if self.fusion != "weighted" else {}
        return json.dumps(own)

    def with_settings(self, **settings: Any) -> Contender:
        if self.make is None:
            return replace(self, detector=with_settings(self.detector, **settings))
        make = partial(self.make, **settings)
        return replace(self, detector=detector_of(make), make=make)


def contenders_of(wanted: Any) -> list[Contender]:
    """From names and detectors, or from a dict of them by the names to show."""
    if not isinstance(wanted, Mapping):
        several = isinstance(wanted, Sequence) and not isinstance(wanted, str)
        wanted = named(wanted if several else [wanted])
    if taken := [name for name in wanted if name in _RESERVED]:
        raise InputError(f"{taken[0]!r} is the name of a baseline. Choose another.")
    return [
        Contender(str(name), detector_of(entry), make=_maker(entry))
        for name, entry in wanted.items()
    ]


def _maker(entry: Any) -> partial | None:
    if isinstance(entry, str):
        return partial(detector_of, entry)
    return partial(entry) if isinstance(entry, type | partial) else None


def named(entries: Iterable[Any]) -> dict[str, Any]:
    """A second of one name gets "_2", as in a run."""
    found: dict[str, Any] = {}
    for entry in entries:
        if not isinstance(entry, str):
            stem = getattr(detector_of(entry), "name", DEFAULT)
        elif (source := source_of(entry)) is None:
            stem = DEFAULT
        else:
            stem = stem_of(entry) if source == entry else entry.lower()
        found[free_name(stem, [*found, *_RESERVED])] = entry
    return found


def made(names: Iterable[str], assignments: Iterable[str]) -> dict[str, partial]:
    """With their settings as typed."""
    settings = read_settings(sources_of(entries := named(names)), assignments)
    return {n: partial(detector_of, own, **settings.get(n, {})) for n, own in entries.items()}


def sources_of(entries: Mapping[str, str]) -> dict[str, str]:
    """Of those that have settings."""
    return {name: source for name, entry in entries.items() if (source := source_of(entry))}


def source_of(entry: str) -> str | None:
    if entry.lower() in (DEFAULT, "default"):
        return None
    if ":" not in entry and entry.lower() not in (known := (*DETECTORS, *BASELINES)):
        raise InputError(
            f"There is no detector {entry!r}. Choose from {DEFAULT}, {', '.join(known)}, "
            "or name a class as module:Class."
        )
    return AMNet.name if entry.lower() in BASELINES else entry


def detector_of(entry: Any, **settings: Any) -> Detector | None:
    """A general GNN is named as such, though it is a setting of AMNet."""
    if isinstance(entry, type | partial):
        entry = entry()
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


def with_settings(detector: Any, **settings: Any) -> Detector:
    if is_dataclass(detector):
        return replace(cast(Any, detector), **settings)
    if _is_plain(detector):  # its constructor may work something out from them
        kept = {name: getattr(detector, name) for name in parameters_of(detector)}
        return type(detector)(**kept | settings)
    vars(wrapped(twin := deepcopy(detector))).update(settings)
    return twin


def parameters_of(detector: Detector) -> list[str]:
    """The names of the settings that can be changed."""
    if not _is_plain(detector):
        return [*detector.settings]
    parameters = signature(type(detector)).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def _is_plain(detector: Detector | None) -> bool:
    """A subclass with a constructor of its own making, and no declared options."""
    return not (detector is None or is_dataclass(detector) or isinstance(detector, Estimator))
