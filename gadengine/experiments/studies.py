"""The papers' experiments, on any graph. Each variant is a setting of a detector, never a copy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gadengine.detectors.amnet import AMNet
from gadengine.detectors.arise import Arise
from gadengine.detectors.detection import Fusion
from gadengine.detectors.registry import make_detector
from gadengine.detectors.rings import Rings
from gadengine.errors import InputError
from gadengine.evaluation.comparison import Comparison
from gadengine.experiments.injection import PAPER_RATIOS, inject, thin_rings
from gadengine.graph import ANOMALOUS, NORMAL, Graph
from gadengine.graph.splits import stratified_split
from gadengine.machine.parts import cluster
from gadengine.options import DEFAULT_ALPHA, Injection
from gadengine.runs.detection import detect
from gadengine.runs.run import Run

_ALPHAS = tuple(np.linspace(0, 1, 11).round(1))
# networkx searches in pure Python, and the baselines pass messages along every edge.
_MOST_EDGES = {"regions": 600_000, "gnn-baselines": 5_000_000}


@dataclass(frozen=True)
class Variant:
    detector: str = Arise.name
    settings: dict[str, Any] = field(default_factory=dict)
    alpha: float = DEFAULT_ALPHA
    fusion: Fusion = "weighted"
    change: str | tuple[int, int] | None = None
    """To the graph: "drop" takes a tenth of the planted links out, and a ratio plants anew."""


@dataclass(frozen=True)
class Study:
    title: str
    source: str
    variants: dict[str, Variant]
    sweep: str | None = None
    """"alpha" or "k", where the result is a curve."""


def _arise(**settings: Any) -> Variant:
    return Variant(Arise.name, settings)


def _amnet(**settings: Any) -> Variant:
    return Variant(AMNet.name, settings)


STUDIES = {
    "detectors": Study(
        "Label-free detectors",
        "ARISE, table IV",
        {"ARISE": _arise(), "Rings": Variant(Rings.name), "Trivial baseline": Variant("baseline")},
    ),
    "edge-drop": Study(
        "Rings with a tenth of their links dropped",
        "ARISE, table V",
        {"ARISE": Variant(change="drop"), "Rings": Variant(Rings.name, change="drop")},
    ),
    "similarity": Study(
        "Raw attributes against embeddings",
        "ARISE, table VI",
        {"Raw attributes": _arise(similarity="attributes"), "Embeddings": _arise()},
    ),
    "regions": Study(
        "Region proposals",
        "ARISE, table VII",
        {
            "Greedy modularity": _arise(regions="greedy-modularity"),
            "Label propagation": _arise(regions="label-propagation"),
            "Louvain": _arise(regions="louvain"),
            "k-core": _arise(),
        },
    ),
    "size": Study(
        "Size and averaging",
        "ARISE, table VIII",
        {
            "Node pairs": _arise(size="pairs"),
            "No averaging": _arise(averaging=False),
            "Node pairs, no averaging": _arise(size="pairs", averaging=False),
            "ARISE": _arise(),
        },
    ),
    "fusion": Study(
        "Fusing the two scores",
        "ARISE, table IX",
        {"Max": Variant(fusion="max"), "Sum": Variant(fusion="sum"), "Weighted": _arise()},
    ),
    "alpha": Study(
        "AUC against alpha",
        "ARISE, figure 6 and table X",
        {"ARISE": _arise(), "Rings": Variant(Rings.name)},
        "alpha",
    ),
    "ratios": Study(
        "AUC against alpha, by topology-to-attribute ratio",
        "ARISE, figure 8",
        {f"{a}:{b}": Variant(change=(a, b)) for a, b in PAPER_RATIOS},
        "alpha",
    ),
    "precision": Study(
        "Precision@K by anomaly type",
        "ARISE, figures 4 and 7",
        {"Alpha 0.2": Variant(alpha=0.2), "Alpha 0.8": _arise()},
        "k",
    ),
    "amnet-ablation": Study(
        "AMNet without its parts",
        "AMNet, table 3",
        {
            "Chebyshev filters": _amnet(network="chebyshev"),
            "No attention constraint": _amnet(beta=0.0),
            "AMNet": _amnet(),
        },
    ),
    "amnet-filters": Study(
        "Number and order of filters",
        "AMNet, section 3.3",
        {
            f"K = {k}, M = {m}": _amnet(filters=k, order=m)
            for k, m in ((1, 5), (2, 2), (2, 5), (2, 8), (3, 5), (4, 5))
        },
    ),
    "gnn-baselines": Study(
        "AMNet against general GNNs",
        "AMNet, table 1",
        {name: _amnet(network=name.lower()) for name in ("GCN", "GraphSAGE", "GAT", "GIN")}
        | {"AMNet": _amnet()},
    ),
}


def run_studies(
    graph: Graph,
    names: Sequence[str],
    seeds: int = 3,
    *,
    injection: Injection | None = None,
    shares: tuple[float, float, float] | None = None,
    device: str = "auto",
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> pd.DataFrame:
    """A row for each study, variant, point and metric: the mean, spread and time over the seeds.

    Args:
        graph: The graph. If it lacks labels, anomalies are planted afresh for each seed.
        names: The studies, as ``gadengine study`` names them.
        seeds: How many seeds.
        injection: What to plant for each seed, in place of the graph's labels.
        shares: Of training, validation and test nodes, to split by class anew for each seed.
        device: As for ``detect``.
        progress: Called with each variant and the share of all work done.

    Example:
        >>> results = gadengine.run_studies(gadengine.sample_graph(), ["detectors"], seeds=1)
        >>> results["variant"].unique().tolist()
        ['ARISE', 'Rings', 'Trivial baseline']
    """
    _check(graph, names, seeds)
    if injection is None and not {ANOMALOUS, NORMAL} <= set(
        np.unique([] if graph.labels is None else graph.labels)
    ):
        injection = Injection.suited_to(graph)
    terms = graph, names, injection, shares, device

    def here(seed: int) -> list[dict[str, Any]]:
        return _one_seed(seed, *terms, lambda label, done: progress(label, (seed + done) / seeds))

    remote, each = cluster.get(), range(seeds)
    by_seed = map(here, each) if remote is None else remote(_one_seed, zip(each), terms)
    rows: list[dict[str, Any]] = []
    for done, own in enumerate(by_seed, 1):
        rows += own
        progress("studies", done / seeds)
    keys = ["study", "variant", "x", "metric", "measured_on"]
    grouped = pd.DataFrame(rows).groupby(keys, sort=False, dropna=False, as_index=False)
    return grouped.agg(
        mean=("value", "mean"),
        spread=("value", "std"),
        seconds=("seconds", "mean"),
        seeds=("value", "size"),
    )


def _one_seed(
    seed: int,
    graph: Graph,
    names: Sequence[str],
    injection: Injection | None,
    shares: tuple[float, float, float] | None,
    device: str,
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> list[dict[str, Any]]:
    work, rows = [(name, label) for name in names for label in STUDIES[name].variants], []
    planted = graph if injection is None else inject(graph, injection, seed)
    if shares is not None and planted.labels is not None:
        planted = replace(planted, split=stratified_split(planted.labels, seed, shares))
    runs: dict[tuple[str, object], Run] = {}
    for number, (name, label) in enumerate(work):
        study, share = STUDIES[name], number / len(work)
        variant = study.variants[label]
        chosen = Rings.name if variant.detector == "baseline" else variant.detector
        detector = make_detector(chosen, **variant.settings)
        key = repr(detector), variant.change
        if key not in runs:
            data = _changed(graph, planted, variant.change, seed)
            tick = lambda *_, label=label, share=share: progress(label, share)  # noqa: E731
            runs[key] = detect(data, [detector], seed=seed, device=device, progress=tick)
        run = runs[key]
        if chosen not in run.detections:
            raise InputError(run.notes[0])
        common = {
            "study": name,
            "measured_on": "planted anomalies" if run.planted else "the graph's labels",
            "seconds": run.seconds.get(variant.detector, 0.0),
        }
        rows += [common | row for row in _measure(run, study, label)]
    return rows


def best_alphas(results: pd.DataFrame) -> list[str]:
    """What each sweep over alpha found, marked as chosen with the labels in view."""
    swept = results[(results["metric"] == "auc") & results["x"].notna()]
    best = swept.loc[swept.groupby(["study", "variant"], sort=False)["mean"].idxmax()]
    return [
        f"{row.variant}: the best alpha is {row.x:g} (AUC {row.mean:.3f}). It was picked "
        "by looking at the labels, so that AUC flatters."
        for row in best.itertuples()
    ]


def _check(graph: Graph, names: Sequence[str], seeds: int) -> None:
    if unknown := [name for name in names or [""] if name not in STUDIES]:
        raise InputError(f"There is no study {unknown[0]!r}. Choose from {', '.join(STUDIES)}.")
    if seeds < 1:
        raise InputError(f"A study needs at least one seed, not {seeds}.")
    if "ratios" in names and not graph.has_attributes:
        raise InputError(f"The ratios study swaps attributes, and {graph.title} has none.")
    for name in names:
        if graph.edge_count > _MOST_EDGES.get(name, np.inf):
            raise InputError(
                f"The {name} study takes up to {_MOST_EDGES[name]:,} edges, and "
                f"{graph.title} has {graph.edge_count:,}."
            )


def _changed(
    graph: Graph, planted: Graph, change: str | tuple[int, int] | None, seed: int
) -> Graph:
    if isinstance(change, tuple):
        total = 2 * Injection.suited_to(graph).rings * Injection.ring_size
        return inject(graph, Injection.from_ratio(*change, max(total, 150)), seed)
    return thin_rings(planted, 0.1, seed) if change else planted


def _measure(run: Run, study: Study, label: str) -> Iterator[dict[str, Any]]:
    variant = study.variants[label]
    for alpha in _ALPHAS if study.sweep == "alpha" else [variant.alpha]:
        comparison = run.evaluate(alpha, variant.fusion)
        if comparison is None or variant.detector not in (*comparison.scores, "baseline"):
            raise InputError(
                "This study needs held-out nodes of both classes: about 15 labels of each, "
                "or test rows of each in a given split."
            )
        name = comparison.baselines[-1] if variant.detector == "baseline" else variant.detector
        if study.sweep == "k":
            yield from _precision_by_type(comparison, name, label)
        else:
            for metric in ("auc", "average_precision"):
                x = alpha if study.sweep else np.nan
                yield {
                    "variant": label,
                    "x": x,
                    "metric": metric,
                    "value": comparison.metrics.loc[name, metric],
                }


def _precision_by_type(comparison: Comparison, name: str, label: str) -> Iterator[dict[str, Any]]:
    for kind in (None, *([] if comparison.types is None else comparison.types.categories)):
        for k, value in comparison.precision_at_k(kind)[name].iloc[::5].items():
            yield {
                "variant": f"{label}, {kind or 'all'}",
                "x": k,
                "metric": "precision",
                "value": value,
            }
