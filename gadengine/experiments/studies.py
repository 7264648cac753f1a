"""A study: its variants as a bench's contenders, and their rows as means and spreads."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gadengine.detectors.registry import make_detector
from gadengine.errors import InputError
from gadengine.experiments.bench.contenders import Contender, contenders_of
from gadengine.experiments.bench.journal import PLACE, Journal
from gadengine.experiments.bench.loop import Fixture, Progress, run_fixtures
from gadengine.experiments.bench.measures import TRIVIAL, TRIVIAL_BASELINES
from gadengine.experiments.bench.protocols import Arena, has_both_classes, has_own_split
from gadengine.experiments.bench.results import Results
from gadengine.experiments.bench.sandbox import Sandbox
from gadengine.experiments.injection import inject, thin_rings
from gadengine.experiments.presets import STUDIES, Change
from gadengine.graph import Graph, labels_of
from gadengine.graph.splits import stratified_split
from gadengine.options import Injection

_ALPHAS = tuple(np.linspace(0, 1, 11).round(1).tolist())


class _Line(NamedTuple):
    """Of the result. Without a contender, it is the trivial baseline's."""

    study: str
    variant: str
    x: float
    change: Change
    contender: Contender | None


def run_studies(
    graph: Graph,
    names: Sequence[str],
    seeds: int = 3,
    *,
    detectors: Any = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    injection: Injection | None = None,
    shares: tuple[float, float, float] | None = None,
    rows: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    device: str = "auto",
    progress: Progress = lambda stage, share: None,
) -> pd.DataFrame:
    """A row for each study, variant, point and metric: the mean, spread and time over the seeds.

    Args:
        graph: The graph. If it lacks labels, anomalies are planted afresh for each seed.
        names: The studies, as ``gadengine study`` names them.
        seeds: How many seeds.
        detectors: As for ``bench``, to set beside each study's own variants.
        settings: By detector, for all of its variants.
        injection: What to plant for each seed, in place of the graph's labels.
        shares: Of training, validation and test nodes, to split by class anew for each seed.
        rows: A file for the row of each variant and seed, as ``bench`` has ``out``.
        overwrite: As for ``bench``.
        device: As for ``detect``.
        progress: As for ``bench``.

    Example:
        >>> results = gadengine.run_studies(gadengine.sample_graph(), ["detectors"], seeds=1)
        >>> results["variant"].unique().tolist()
        ['ARISE', 'Rings', 'AMNet', 'Trivial baseline']
    """
    _check(graph, names, seeds)
    if injection is None and not has_both_classes(labels_of(graph)):
        injection = Injection.suited_to(graph)
    guests, held_out = contenders_of(detectors or []), shares is not None or has_own_split(graph)
    groups: dict[tuple[Change, str], list[_Line]] = {}
    lines = [own for name in dict.fromkeys(names) for own in _lines(name, guests, settings or {})]
    learning = {own.study for own in lines if own.contender and own.contender.needs_labels}
    for line in lines:
        protocol = "full" if held_out or line.study in learning else "none"
        groups.setdefault((line.change, protocol), []).append(line)

    fixtures = []
    arenas: dict[tuple[str, str], Arena] = {}
    for (change, protocol), own in groups.items():
        contenders = [line.contender for line in own if line.contender]
        for arena, its_seeds in _arenas(graph, change, protocol, injection, shares, seeds):
            fixtures.append(Fixture(arena, contenders, its_seeds))
            arenas |= {line[:2]: arena for line in own}
    journal = Journal(None if rows is None else Path(rows), overwrite)
    results = run_fixtures(fixtures, Sandbox(device, None), journal, 0, progress)
    table = pd.concat(_summed(line, arenas[line[:2]], results) for line in lines)
    for _, own in table.groupby("study"):
        if own.loc[own["variant"].str.lower() != TRIVIAL, "mean"].isna().all():
            raise InputError(own["error"].iloc[0])
    return table.reset_index(drop=True)


def best_alphas(results: pd.DataFrame) -> list[str]:
    """What each sweep over alpha found, marked as chosen with the labels in view."""
    swept = results[results["metric"] == "auc"].dropna(subset=["x", "mean"])
    best = swept.loc[swept.groupby(["study", "variant"], sort=False)["mean"].idxmax()]
    return [
        f"{row.variant}: the best alpha is {row.x:g} (AUC {row.mean:.3f}). It was picked "
        "by looking at the labels, so that AUC flatters."
        for row in best.itertuples()
    ]


def failures(results: pd.DataFrame) -> list[str]:
    failed = results[results["error"] != ""].drop_duplicates("variant")
    return [f"{row.variant}: {row.error}" for row in failed.itertuples()]


def _check(graph: Graph, names: Sequence[str], seeds: int) -> None:
    if unknown := [name for name in names or [""] if name not in STUDIES]:
        raise InputError(f"There is no study {unknown[0]!r}. Choose from {', '.join(STUDIES)}.")
    if seeds < 1:
        raise InputError(f"A study needs at least one seed, not {seeds}.")
    if "ratios" in names and not graph.has_attributes:
        raise InputError(f"The ratios study swaps attributes, and {graph.title} has none.")
    for name in names:
        if graph.edge_count > (most := STUDIES[name].most_edges or graph.edge_count):
            raise InputError(
                f"The {name} study takes up to {most:,} edges, and "
                f"{graph.title} has {graph.edge_count:,}."
            )


def _lines(
    name: str, guests: list[Contender], settings: Mapping[str, Mapping[str, Any]]
) -> Iterator[_Line]:
    study, entrants = STUDIES[name], []
    for label, variant in study.variants.items():
        if variant.detector != TRIVIAL:
            chosen = {**settings.get(variant.detector, {}), **variant.settings}
            detector = make_detector(variant.detector, **chosen)
            entrants.append(
                (Contender(label, detector, variant.alpha, variant.fusion), variant.change)
            )
    changes = {variant.change: label for label, variant in study.variants.items()}
    for guest in guests:
        stem = guest.name + " (added)" * (guest.name in study.variants)
        for change, label in changes.items():
            entrants.append((replace(guest, name=stem + f", {label}" * (len(changes) > 1)), change))
    for own, change in entrants:
        entrant = replace(own, name=f"{name}: {own.name}")
        if study.sweep != "alpha":
            yield _Line(name, own.name, np.nan, change, entrant)
        for alpha in _ALPHAS * (study.sweep == "alpha"):
            swept = replace(entrant, name=f"{entrant.name} at alpha {alpha:g}", alpha=alpha)
            yield _Line(name, own.name, alpha, change, swept)
    for label, variant in study.variants.items():
        if variant.detector == TRIVIAL:
            yield _Line(name, label, np.nan, None, None)


def _arenas(
    graph: Graph,
    change: Change,
    protocol: str,
    injection: Injection | None,
    shares: tuple[float, float, float] | None,
    seeds: int,
) -> Iterator[tuple[Arena, Sequence[int]]]:
    name = graph.title + ", test nodes" * (protocol == "full")
    if isinstance(change, tuple):
        total = 2 * Injection.suited_to(graph).rings * Injection.ring_size
        injection = Injection.from_ratio(*change, max(total, 150))
        name += ", {}:{}".format(*change)
    elif change:
        name += ", links dropped"
    if not (injection or shares or change):
        yield Arena.of(name, graph, protocol, graph.split_seed), range(seeds)
        return
    for seed in range(seeds):
        own = graph if injection is None else inject(graph, injection, seed)
        own = thin_rings(own, 0.1, seed) if change == "drop" else own
        if shares is not None:
            own = replace(own, split=stratified_split(labels_of(own), seed, shares))
        yield Arena.of(name, own, protocol, seed), [seed]


def _summed(line: _Line, arena: Arena, results: Results) -> pd.DataFrame:
    rows = results.rows[results.rows["graph"] == arena.name]
    trivial = [name for name in TRIVIAL_BASELINES if name in set(rows["detector"])][-1]
    rows = rows[rows["detector"] == (line.contender.name if line.contender else trivial)]
    values = rows.rename(columns={"ap": "average_precision"}).melt(
        "seconds", ["auc", "average_precision"], "metric"
    )
    values = values.assign(variant=line.variant, x=line.x)
    if STUDIES[line.study].sweep == "k" and len(points := results.curves.merge(rows, on=PLACE)):
        points = points[points["curve"].str.startswith("precision")]
        kinds = points["curve"].str.partition(": ")[2].replace("", "all")
        values = points.assign(
            variant=f"{line.variant}, " + kinds, metric="precision", value=points["y"]
        )
    values["measured_on"] = "planted anomalies" if arena.shown.planted else "the graph's labels"
    keys = ["study", "variant", "x", "metric", "measured_on"]
    grouped = values.assign(study=line.study).groupby(
        keys, sort=False, dropna=False, as_index=False
    )
    return grouped.agg(
        mean=("value", "mean"),
        spread=("value", "std"),
        seconds=("seconds", "mean"),
        seeds=("value", "count"),
    ).assign(error=next(filter(None, rows["error"]), ""))
