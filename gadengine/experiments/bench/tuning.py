"""The same number of settings for each detector, chosen by Optuna and judged on validation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from gadengine.detectors.outside import Estimator
from gadengine.errors import InputError
from gadengine.experiments.bench.contenders import Contender, changed_settings, with_settings
from gadengine.experiments.bench.measures import metrics_of
from gadengine.experiments.bench.protocols import Arena
from gadengine.experiments.bench.sandbox import Sandbox
from gadengine.options import options_of

Search = Mapping[str, Sequence[Any]]
_USUAL: Search = {
    "lr": (0.001, 0.003, 0.01, 0.03),
    "hid_dim": (16, 32, 64, 128),
    "dropout": (0.0, 0.1, 0.3),
    "weight_decay": (0.0, 1e-4, 1e-2),
    "n_estimators": (50, 100, 200, 400),
    "max_features": (0.1, 0.3, 1.0),
    "max_depth": (3, 6, 12),
    "n_neighbors": (5, 10, 20, 50, 100),
    "nu": (0.01, 0.05, 0.2, 0.5),
    "C": (0.01, 0.1, 1.0, 10.0),
}
"""For other libraries' estimators, by the names that PyGOD and scikit-learn give their settings."""
_RANDOM_FIRST = 5


def with_search(contender: Contender, given: Search) -> Contender:
    """A setting that the user changed stays as it is, unless ``given`` names it."""
    if find_spec("optuna") is None:
        raise InputError("Tuning needs Optuna. Install gadengine's extra, tuning.")
    if (detector := contender.detector) is None:
        return contender
    if wrong := [name for name in given if name not in detector.settings or not len(given[name])]:
        raise InputError(f"{contender.name} has no setting {wrong[0]!r} with values to try.")
    declared = {name: option.search for name, option in options_of(detector).items()}
    usual = _USUAL if isinstance(detector, Estimator) else declared
    free = detector.settings.keys() - changed_settings(detector).keys()
    search = {name: values for name, values in usual.items() if values and name in free}
    return replace(contender, search=search | dict(given))


def tuned(
    contender: Contender, arena: Arena, budget: int, sandbox: Sandbox
) -> tuple[Contender, int]:
    """The best by average precision, and how many were tried. Its own settings are the first."""
    import optuna

    if contender.detector is None or not contender.search:
        return contender, 0
    inner, search = arena.for_tuning(), contender.search

    def merit(candidate: Contender) -> float:
        outcome = sandbox.attempt(inner.shown, [candidate], seed=0)
        return 0 if outcome.error else metrics_of(outcome.scores[0][inner.nodes], inner)["ap"]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=_RANDOM_FIRST)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    tried: dict[tuple, tuple[float, Contender]] = {(): (merit(contender), contender)}
    most = min(budget, 1 + math.prod(map(len, search.values())))
    for _ in range(20 * most):  # a repeated choice is free
        if len(tried) == most:
            break
        trial = study.ask()
        key = tuple(trial.suggest_categorical(n, range(len(search[n]))) for n in search)
        if key not in tried:
            settings = {name: search[name][at] for name, at in zip(search, key, strict=True)}
            candidate = replace(contender, detector=with_settings(contender.detector, **settings))
            tried[key] = merit(candidate), candidate
        study.tell(trial, tried[key][0])
    return max(tried.values(), key=lambda pair: pair[0])[1], len(tried)
