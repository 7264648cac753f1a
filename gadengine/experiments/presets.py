"""The papers' experiments as presets of the bench. Each variant is a setting of a detector."""

from dataclasses import dataclass, field
from typing import Any

from gadengine.detectors.amnet import BASELINES, AMNet
from gadengine.detectors.arise import Arise
from gadengine.detectors.detection import Fusion
from gadengine.detectors.rings import Rings
from gadengine.experiments.bench.measures import TRIVIAL
from gadengine.experiments.injection import PAPER_RATIOS
from gadengine.options import DEFAULT_ALPHA

Change = str | tuple[int, int] | None
"""To the graph: "drop" takes a tenth of the planted links out, and a ratio plants anew."""


@dataclass(frozen=True)
class Variant:
    detector: str = Arise.name
    settings: dict[str, Any] = field(default_factory=dict)
    alpha: float = DEFAULT_ALPHA
    fusion: Fusion = "weighted"
    change: Change = None


@dataclass(frozen=True)
class Study:
    title: str
    source: str
    variants: dict[str, Variant]
    sweep: str | None = None
    """"alpha" or "k", where the result is a curve."""
    most_edges: int | None = None


def _arise(**settings: Any) -> Variant:
    return Variant(Arise.name, settings)


def _amnet(**settings: Any) -> Variant:
    return Variant(AMNet.name, settings)


STUDIES = {
    "detectors": Study(
        "The detectors side by side",
        "ARISE, table IV",
        {
            "ARISE": _arise(),
            "Rings": Variant(Rings.name),
            "AMNet": _amnet(),
            "Trivial baseline": Variant(TRIVIAL),
        },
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
        most_edges=600_000,  # networkx searches in pure Python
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
        {title: _amnet(network=name) for name, title in BASELINES.items()} | {"AMNet": _amnet()},
        most_edges=5_000_000,  # each step passes messages along every edge
    ),
}
