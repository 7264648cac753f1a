"""The same number of settings for each detector, chosen by Optuna and judged on validation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from gadengine.detectors.outside import Estimator, TableEstimator
from gadengine.errors import InputError
from gadengine.experiments.bench.contenders import Contender, changed_settings, parameters_of
from gadengine.experiments.bench.measures import metrics_of
from gadengine.experiments.bench.protocols import Arena
from gadengine.experiments.bench.sandbox import Sandbox
from gadengine.options import options_of

Search = Mapping[str, Sequence[Any]]
_PYGOD: Search = {
    "lr": (0.001, 0.003, 0.01, 0.03),
    "hid_dim": (16, 32, 64, 128),
    "dropout": (0.0, 0.1, 0.3),
    "weight_decay": (0.0, 1e-4, 1e-2),
}
_SCIKIT_LEARN: Search = {
    "n_estimators": (50, 100, 200, 400),
    "max_features": (0.1, 0.3, 1.0),
    "max_depth": (3, 6, 12),
    "n_neighbors": (5, 10, 20, 50, 100),
    "nu": (0.01, 0.05, 0.2, 0.5),
    "C": (0.01, 0.1, 1.0, 10.0),
    "alpha": (0.01, 0.1, 1.0, 10.0),
}
_RANDOM_FIRST = 5


def with_search(contender: Contender, given: Search) -> Contender:
    """A setting that the user changed stays as it is, unless ``given`` names it."""
    if find_spec("optuna") is None:
        raise InputError("Tuning needs Optuna. Install gadengine's extra, tuning.")
    if (detector := contender.detector) is None:
        return contender
    known = parameters_of(detector)
    if wrong := [name for name in given if name not in known or not len(given[name])]:
        raise InputError(f"{contender.name} has no setting {wrong[0]!r} with values to try.")
    if given and not contender.make and (lost := set(known) - detector.settings.keys()):
        raise InputError(
            f"{contender.name} does not keep {min(lost)!r} as an attribute, so it cannot be made "
            "anew with other settings. Give its class in place of an instance."
        )
    usual: Search = {name: option.search for name, option in options_of(detector).items()}
    if isinstance(detector, Estimator):
        usual = _SCIKIT_LEARN if isinstance(detector, TableEstimator) else _PYGOD
    retired = {name for name, value in detector.settings.items() if str(value) == "deprecated"}
    free = detector.settings.keys() - changed_settings(detector).keys() - retired
    search = {name: values for name, values in usual.items() if values and name in free}
    return replace(contender, search=search | dict(given))


def tuned(
    contender: Contender, arena: Arena, budget: int, sandbox: Sandbox
) -> tuple[Contender, int]:
    """The best by average precision, and how many were fitted. Its own settings are the first."""
    import optuna

    if contender.detector is None or not contender.search:
        return contender, 1
    inner, search = arena.for_tuning(), contender.search

    def judged(**settings: Any) -> tuple[float, Contender]:
        """An average precision is never 0, so that stands for a failure."""
        try:
            candidate = contender.with_settings(**settings) if settings else contender
        except Exception:  # a constructor may refuse a value in any way
            return 0, contender
        if (outcome := sandbox.attempt(inner.shown, [candidate], seed=0)).error:
            return 0, candidate
        return metrics_of(outcome.scores[0][inner.nodes], inner)["ap"], candidate

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=_RANDOM_FIRST)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    tried: dict[tuple, tuple[float, Contender]] = {(): judged()}
    most = min(budget, 1 + math.prod(map(len, search.values())))
    for _ in range(20 * most):  # a repeated choice is free
        if len(tried) == most:
            break
        trial = study.ask()
        key = tuple(trial.suggest_categorical(n, range(len(search[n]))) for n in search)
        if key not in tried:
            settings = {name: search[name][at] for name, at in zip(search, key, strict=True)}
            tried[key] = judged(**settings)
        study.tell(trial, tried[key][0])
    fitted = sum(merit > 0 for merit, _ in tried.values())
    return max(tried.values(), key=lambda pair: pair[0])[1], fitted
