"""The one loop of benches and studies: each contender in each arena, with each seed."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gadengine.experiments.bench.contenders import Contender
from gadengine.experiments.bench.journal import Journal, Row
from gadengine.experiments.bench.measures import curves_of, metrics_of, trivial_scores
from gadengine.experiments.bench.protocols import Arena
from gadengine.experiments.bench.results import Results, results_of
from gadengine.experiments.bench.sandbox import Outcome, Sandbox, overran
from gadengine.experiments.bench.tuning import tuned
from gadengine.machine.parts import cluster
from gadengine.package import VERSION

Progress = Callable[[str, float], None]
Measured = tuple[list[Row], list[pd.DataFrame]]
"""Rows, and the curves of those without an error."""


class Fixture(NamedTuple):
    arena: Arena
    contenders: Sequence[Contender]
    seeds: Sequence[int]


@dataclass(frozen=True)
class Fit:
    """One detector with one seed, and the contenders that read it."""

    arena: Arena
    contenders: Sequence[Contender]
    seed: int
    trials: Sequence[str]
    """For each contender, a digest of all that its result depends on."""
    tuned: int = 0
    excuse: str = ""
    """Why it is not to be tried."""

    @classmethod
    def of(cls, arena: Arena, contenders: Sequence[Contender], seed: int, budget: int) -> Fit:
        common = VERSION, arena.name, arena.split_seed, arena.digest, seed
        facts = (
            (*common, own.name, own.identity, own.alpha, own.fusion, budget * bool(own.search))
            for own in contenders
        )
        trials = [hashlib.sha256(repr(own).encode()).hexdigest()[:16] for own in facts]
        return cls(arena, contenders, seed, trials)

    @property
    def places(self) -> Iterator[tuple[tuple, str]]:
        for own, trial in zip(self.contenders, self.trials, strict=True):
            yield (self.arena.name, own.name, self.arena.split_seed, self.seed), trial

    def measured(self, outcome: Outcome) -> Measured:
        """``outcome`` has the scores of the test nodes."""
        arena, rows, curves = self.arena, [], []
        for number, (own, trial) in enumerate(zip(self.contenders, self.trials, strict=True)):
            row = {
                "graph": arena.name,
                "detector": own.name,
                "seed": self.seed,
                "seconds": round(outcome.seconds, 4),
                "error": outcome.error,
                "peak_mb": round(outcome.peak_mb, 1),
                "split_seed": arena.split_seed,
                "protocol": arena.protocol,
                "settings": own.settings,
                "tuned": self.tuned,
                "trial": trial,
            }
            if not outcome.error:
                row |= metrics_of(outcome.scores[number], arena)
                curves.append(curves_of(outcome.scores[number], arena).assign(trial=trial))
            rows.append(row)
        return rows, curves


def run_fixtures(
    fixtures: Sequence[Fixture], sandbox: Sandbox, journal: Journal, budget: int, progress: Progress
) -> Results:
    series = [own for fixture in fixtures for own in _series(fixture, budget)]
    baselines = [own for fixture in fixtures for own in _baselines(fixture)]
    fits = [fit for own in series for fit in own]
    wanted = dict(place for fit in (*fits, *(fit for fit, _ in baselines)) for place in fit.places)
    journal.resume(wanted, overran(sandbox.time_limit))
    for fit, outcome in baselines:
        _record(journal, *([], []) if _is_done(fit, journal) else fit.measured(outcome))

    left = [own for all_ in series if (own := [f for f in all_ if not _is_done(f, journal)])]
    done = len(fits) - sum(map(len, left))
    progress(f"{len(fits) - done:,} of {len(fits):,} fits are to be made", done / len(fits))
    with closing(sandbox):
        ready = _each(_tune, ((own, budget) for own in left), sandbox) if budget else left
        pending = ((fit,) for own in ready for fit in _excused(own, journal, sandbox.time_limit))
        for number, (rows, curves) in enumerate(_each(_perform, pending, sandbox), done + 1):
            _record(journal, rows, curves)
            progress(_in_words(rows[0]), number / len(fits))
    return results_of(*journal.tables(list(wanted.values())))


def _series(fixture: Fixture, budget: int) -> Iterator[list[Fit]]:
    """For each distinct detector, its fits with all the seeds."""
    arena, contenders, seeds = fixture
    for identity in dict.fromkeys(own.identity for own in contenders):
        readers = [own for own in contenders if own.identity == identity]
        yield [Fit.of(arena, readers, seed, budget) for seed in seeds]


def _baselines(fixture: Fixture) -> Iterator[tuple[Fit, Outcome]]:
    scores = trivial_scores(fixture.arena)
    contenders, outcome = [Contender(name) for name in scores], Outcome(list(scores.to_numpy().T))
    return ((Fit.of(fixture.arena, contenders, seed, 0), outcome) for seed in fixture.seeds)


def _is_done(fit: Fit, journal: Journal) -> bool:
    return all(trial in journal.rows for trial in fit.trials)


def _record(journal: Journal, rows: list[Row], curves: list[pd.DataFrame]) -> None:
    if new := [row for row in rows if row["trial"] not in journal.rows]:
        journal.add(new, [own for own in curves if own["trial"].iloc[0] not in journal.rows])


def _excused(fits: list[Fit], journal: Journal, limit: float | None) -> Iterator[Fit]:
    """A learner is not tried without labels, nor any seed after one has run out of time."""
    untaught = fits[0].arena.protocol == "none" and fits[0].contenders[0].needs_labels
    excuse = "needs labels, which the protocol none does not show" if untaught else ""
    for fit in fits:
        yield replace(fit, excuse=excuse)
        if journal.rows.get(fit.trials[0], {}).get("error") == overran(limit):
            excuse = f"not tried, as seed {fit.seed} {overran(limit)}"


def _tune(fits: list[Fit], budget: int, sandbox: Sandbox) -> list[Fit]:
    best, tried = tuned(fits[0].contenders[0], fits[0].arena, budget, sandbox)
    readers = [replace(own, detector=best.detector, make=best.make) for own in fits[0].contenders]
    return [replace(fit, contenders=readers, tuned=tried) for fit in fits]


def _perform(fit: Fit, sandbox: Sandbox) -> Measured:
    if fit.excuse:
        return fit.measured(Outcome(error=fit.excuse))
    outcome = sandbox.attempt(fit.arena.shown, fit.contenders, fit.seed)
    scores = [np.asarray(own)[fit.arena.nodes] for own in outcome.scores]
    return fit.measured(replace(outcome, scores=scores))


def _each[T](work: Callable[..., T], parts: Iterable[tuple], sandbox: Sandbox) -> Iterator[T]:
    """In order, and no sooner than asked for; on the cluster if one is open."""
    if (remote := cluster.get()) is None:
        return (work(*part, sandbox) for part in parts)
    return remote(
        _on_a_node, ((work, part) for part in parts), (sandbox.device, sandbox.time_limit)
    )


_sandbox_of_this_process = cache(Sandbox)


def _on_a_node[T](work: Callable[..., T], part: tuple, *terms: Any) -> T:
    return work(*part, _sandbox_of_this_process(*terms))


def _in_words(row: Row) -> str:
    result = row["error"] or f"AUC {row['auc']:.3f}, AP {row['ap']:.3f}, {row['seconds']:.1f} s"
    split = f", split {row['split_seed']}" * (row["protocol"] != "none" or row["split_seed"] > 0)
    return f"{row['graph']}, {row['detector']}{split}, seed {row['seed']}: {result}"
