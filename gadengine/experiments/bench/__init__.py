"""Graphs by detectors by seeds, all on the same splits."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gadengine.detectors.registry import default_detectors
from gadengine.errors import InputError
from gadengine.experiments.bench.contenders import DEFAULT, contenders_of
from gadengine.experiments.bench.journal import Journal
from gadengine.experiments.bench.loop import Fixture, Progress, run_fixtures
from gadengine.experiments.bench.protocols import Arena, has_both_classes, has_own_split
from gadengine.experiments.bench.results import Results
from gadengine.experiments.bench.sandbox import Sandbox
from gadengine.experiments.bench.statistics import ALL_GRAPHS
from gadengine.experiments.bench.tuning import Search, with_search
from gadengine.experiments.injection import inject
from gadengine.graph import Graph, labels_of
from gadengine.io import as_graph
from gadengine.kernels.devices import choose
from gadengine.options import BenchOptions, Injection, ReadOptions, RunOptions
from gadengine.runs.plan import free_name


def bench(
    graphs: Any,
    detectors: Any = None,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    search: Mapping[str, Search] | None = None,
    injection: Injection | Callable[[Graph], Injection | None] | None = None,
    device: str = RunOptions.device,
    progress: Progress = lambda stage, share: None,
    **options: Any,
) -> Results:
    """Measure each detector on each graph with each seed, beside the trivial baselines.

    Fits run in another process, which is never given a test label. One that fails gets its
    ``error`` in its row, and the others go on.

    Args:
        graphs: One or a list, each as for ``detect``, or a dict of them by the names to show. One
            without labels of both classes gets planted anomalies, afresh for each split.
        detectors: A list as for ``detect``, or a dict by the names to show. ``score`` is the
            default ranking, and ``gcn``, ``graphsage``, ``gat`` and ``gin`` are general GNNs.
            A class, or a ``functools.partial`` of one, is made anew under each seed.
        out: A CSV file that gets each row as it comes. What it holds already is not done again.
        overwrite: Whether rows from other data, settings or code, or another file, may be replaced.
        search: For tuning, values to try by detector and setting, beside the usual ones.
        injection: What to plant in place of each graph's labels, or a function of the graph.
        device: As for ``detect``.
        progress: Called with a line on each fit, and the share of all that are done.
        **options: ``protocol`` (none, few or full), ``seeds``, ``splits``, ``split_seed``, ``tune``
            and ``time_limit``, as ``gadengine bench --help`` describes them.

    Example:
        >>> detectors = ["rings", "sklearn.ensemble:IsolationForest"]
        >>> results = gadengine.bench(gadengine.sample_graph(), detectors, seeds=2)
        >>> results.rows["detector"].unique().tolist()
        ['rings', 'IsolationForest', 'degree', 'norm', 'degree and norm']
    """
    chosen, search = BenchOptions(**options), search or {}
    choose(RunOptions(device=device).device)
    contenders = contenders_of(detectors or usual_detectors(chosen.protocol))
    labelled = chosen.tune or any(own.needs_labels for own in contenders)
    protocol = chosen.protocol or ("full" if labelled else "none")
    if any(search.values()) and not chosen.tune:
        raise InputError("Values to search need a budget. Set --tune.")
    if strangers := search.keys() - {own.name for own in contenders}:
        raise InputError(f"The search names {min(strangers)!r}, which is not in this bench.")
    if chosen.tune:
        if protocol == "none":
            raise InputError("Tuning needs validation labels. Set --protocol to few or full.")
        contenders = [with_search(own, search.get(own.name, {})) for own in contenders]
    fixtures = [
        Fixture(arena, contenders, range(chosen.seeds))
        for name, graph, read in _named(graphs, chosen.split_seed)
        for arena in _arenas(name, graph, read, protocol, injection, chosen)
    ]
    journal = Journal(None if out is None else Path(out), overwrite)
    return run_fixtures(
        fixtures, Sandbox(device, chosen.time_limit), journal, chosen.tune, progress
    )


def usual_detectors(protocol: str | None) -> list[str]:
    return [DEFAULT, *default_detectors(protocol not in (None, "none"), thorough=True)]


Reader = Callable[[int], Graph]
"""Takes a split's seed, which picks among a file's published splits."""


def _named(graphs: Any, split_seed: int) -> Iterator[tuple[str, Graph, Reader]]:
    if isinstance(graphs, Mapping):
        sources = list(graphs.items())
    else:
        sources = [
            (None, own) for own in (graphs if isinstance(graphs, list | tuple) else [graphs])
        ]
    if not sources:
        raise InputError("A bench needs at least one graph.")
    taken = [ALL_GRAPHS]
    for name, source in sources:
        read = _reader(source)
        graph = read(split_seed)
        taken.append(free_name(str(name or graph.title), taken))
        yield taken[-1], graph, read


def _reader(source: Any) -> Reader:
    if isinstance(source, Graph):
        return lambda seed: source
    if callable(source) and not hasattr(source, "edge_index"):
        return source
    return lambda seed: as_graph(source, options=ReadOptions(split_seed=seed or None))


def _arenas(
    name: str, graph: Graph, read: Reader, protocol: str, injection: Any, chosen: BenchOptions
) -> list[Arena]:
    recipe = injection(graph) if callable(injection) else injection
    if recipe is None and not has_both_classes(labels_of(graph)):
        recipe = Injection.suited_to(graph)
    arenas: dict[str, Arena] = {}
    for seed in range(chosen.split_seed, chosen.split_seed + chosen.splits):
        if recipe is not None:
            arena = Arena.of(f"{name} (planted)", inject(graph, recipe, seed), protocol, seed)
        else:
            again = arenas and protocol != "none" and has_own_split(graph)
            arena = Arena.of(name, read(seed) if again else graph, protocol, seed)
        arenas.setdefault(arena.digest, arena)  # the same split again would be no second opinion
    return list(arenas.values())
