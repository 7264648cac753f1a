"""The sets of links that are searched for dense groups, each against its own background."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal
from gadengine.detectors.rings.scene import Scene
from gadengine.graph import symmetric_adjacency
from gadengine.kernels.dense_groups import SMALLEST_SIDE
from gadengine.kernels.lists import ranges
from gadengine.kernels.sorting import by_owner
from gadengine.machine.parts import spread
from gadengine.machine.scratch import stacked_columns
from gadengine.machine.shuffle import Columns


@dataclass(frozen=True)
class Layer:
    name: str
    ties: sp.csr_array
    activity: np.ndarray
    ends: int
    """By chance, two nodes are linked with the product of their activities over this."""
    nodes: int
    """Any further rows of ``ties`` stand for moments."""
    across: float
    """How many times likelier a link is between the sides of a block."""
    parts: tuple[sp.csr_array, ...] = ()
    """The relations that it is the union of."""
    rows_at: Callable[[np.ndarray], np.ndarray] | None = None
    """The rows of some nodes at some moments."""

    @classmethod
    def of(cls, name: str, ties: sp.csr_array, scene: Scene, *parts: sp.csr_array) -> "Layer":
        return cls(
            name,
            ties,
            np.diff(ties.indptr),
            max(ties.nnz, 1),
            len(scene),
            1 + scene.sidedness,
            parts,
        )

    def counts(self, nodes: np.ndarray, links: int) -> bool:
        """A group within one relation is judged there alone."""
        most = constants.ONE_RELATION * links
        return all(part[nodes][:, nodes].nnz / 2 < most for part in self.parts)

    def described(self, nodes: np.ndarray, first_side: int) -> Proposal:
        named = {"layer": self.name} if self.name else {}
        if self.rows_at and (moments := int(np.sum(nodes >= self.nodes))):
            farm = {"nodes": nodes[nodes < self.nodes], "kind": "farm", "moments": moments}
            return farm | {"rows": self.rows_at(nodes)}
        kind = "block" if first_side < len(nodes) else "ring"
        return {"nodes": nodes, "kind": kind, "first_side": first_side} | named


def layers_of(scene: Scene) -> Iterator[Layer]:
    edges, relations = scene.graph.edges, {}
    if "relation" in edges and edges["relation"].nunique() > 1:
        for name, rows in sorted(edges.groupby("relation", observed=True).indices.items()):
            relations[name] = scene.links_of(rows[scene.friendly[rows]])
    yield Layer.of("", scene.ties, scene, *relations.values())
    for name, ties in relations.items():
        yield Layer.of(f"links of the type {name!r}", ties, scene)
    if scene.has_stars:
        # From the further quartile, which stays put when a smear outnumbers the honest ratings.
        for way, far in (("below", -scene.dissent(0.75)), ("above", scene.dissent(0.25))):
            rows = (far > 0) & (far >= np.quantile(far, 1 - constants.DISSENT))
            layer = Layer.of(f"ratings far {way} the item's others", scene.links_of(rows), scene)
            # Halfway to what any node as busy would show, or a smear would explain itself.
            usual = np.diff(scene.ties.indptr) * rows.mean()
            yield replace(layer, activity=np.sqrt(layer.activity * usual))
    if scene.time is not None:
        yield _moments(scene)


def _moments(scene: Scene) -> Layer:
    """Links from nodes to the moments at which several reached one target together."""
    assert scene.time is not None
    arrivals, size = scene.friendly_rows("target", "time"), len(scene)
    parts = spread(_crowds, scene.ranges, lambda own: (own, arrivals[own]), scene.period)
    crowd, rows, source, counts = stacked_columns(parts)
    timed = scene.friendly & ~np.isnan(scene.time)
    activity = np.r_[np.bincount(scene.source[timed], minlength=size), crowd]
    moment = np.arange(size, len(activity), dtype=np.int32).repeat(crowd)
    ties = symmetric_adjacency(source[counts], moment[counts], len(activity))
    starts = np.cumsum(crowd) - crowd

    def rows_at(nodes: np.ndarray) -> np.ndarray:
        moments = nodes[nodes >= size]
        then = ranges(starts[moments - size], activity[moments])
        return rows[then[np.isin(source[then], nodes)]]

    return Layer("", ties, activity, max(2 * int(timed.sum()), 1), size, 2, rows_at=rows_at)


def _crowds(targets: slice, rows: Columns, period: float) -> tuple[np.ndarray, ...]:
    """The size of each shared moment; then their rows, those rows' sources, and which count."""
    timed = np.flatnonzero(~np.isnan(rows["time"]))
    order, starts = by_owner(rows["target"][timed] - targets.start, rows["time"][timed])
    order, arrivals = timed[order], np.diff(starts)
    target, time = rows["target"][order], rows["time"][order]
    close = constants.LOCKSTEP * period / arrivals.repeat(arrivals)
    opens = (np.diff(target, prepend=-1) > 0) | (np.diff(time, prepend=-np.inf) >= close)
    crowd = np.diff(np.flatnonzero(opens), append=len(opens))
    order, crowd = order[(crowd >= SMALLEST_SIDE).repeat(crowd)], crowd[crowd >= SMALLEST_SIDE]
    source, target = rows["source"][order], rows["target"][order]
    # A regular meets others at its target again and again, so a pair counts for its fullest moment.
    fullest, counts = np.argsort(-crowd.repeat(crowd), kind="stable"), np.zeros(len(order), bool)
    pairs = source.astype(np.int64) << 32 | target
    counts[fullest[np.unique(pairs[fullest], return_index=True)[1]]] = True
    return crowd, rows["row"][order], source, counts
