"""What it means for two nodes to be alike in this graph, learned from its own links."""

from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.scene import Scene
from gadengine.kernels.devices import Array, by_nodes, current_device
from gadengine.kernels.neighbourhoods import Walk, link_products, unit_rows
from gadengine.machine.scratch import on_disk, release

_PAIRS, _FEWER_PAIRS = 100_000, 5_000  # sampled: for means, and for each column's quantile


class Likeness(NamedTuple):
    """The cosine of two nodes as a Gaussian, with one mean for friends and one for strangers."""

    vectors: np.ndarray
    """Unit rows, stretched along the directions in which neighbours agree."""
    profile: np.ndarray
    friends: float
    strangers: float
    variance: float
    relevance: float
    """From 0, where attributes say nothing of a node's company, to 1."""
    near: np.ndarray
    """For each column of the profile, a difference that few linked pairs are within."""

    def without(self, clones: np.ndarray) -> "Likeness":
        """Clones are more alike than friends ever are, so their likeness excuses nothing."""
        if not clones.any():
            return self
        return self._replace(vectors=on_disk(self.vectors * ~clones[:, None]))

    def cosines(self, ties: sp.csr_array) -> np.ndarray:
        """Across each link. Moments have no profile, so their links are as between strangers."""
        if ties.shape[0] > len(self.vectors):
            return np.full(ties.nnz, self.strangers, np.float32)
        return link_products(ties, self.vectors)

    def lift(self, cosines: np.ndarray) -> np.ndarray:
        """The log-likelihood ratio of friends to strangers, which no likeness raises further."""
        return (np.minimum(cosines, self.friends) - (self.friends + self.strangers) / 2) * (
            self._gap / self.variance
        )

    def among(self, nodes: np.ndarray) -> float:
        """The mean cosine of all their pairs."""
        own = self.vectors[nodes]
        products = np.square(own.sum(axis=0)).sum() - np.square(own).sum()
        return float(products) / max(len(own) * (len(own) - 1), 1)

    def share(self, cosine: float, pairs: int) -> float:
        """Where a mean over some pairs lies from strangers (0) to friends (1), less its noise."""
        noise = self.variance / pairs
        share = (cosine - self.strangers - noise**0.5) * self._gap / (self._gap**2 + noise)
        return min(max(share, 0), 1)

    def are_clones(self, nodes: np.ndarray) -> bool:
        """Whether over a household are nearer than friends in most columns where friends differ."""
        if len(nodes) <= constants.HOUSEHOLD:
            return False
        apart = np.sqrt(2 * self.profile.take(nodes, 0).var(axis=0))
        return bool(2 * np.count_nonzero(apart < self.near) > np.count_nonzero(self.near))

    @property
    def _gap(self) -> float:
        return max(self.friends - self.strangers, 0)


def learn_likeness(scene: Scene) -> Likeness:
    ties, rng = scene.ties, np.random.default_rng(0)
    if not scene.profile.size or not ties.nnz:
        return Likeness(
            np.zeros((len(scene), 1), np.float32), scene.profile, 0, 0, 1, 0, np.zeros(1)
        )
    device = current_device()
    vectors = _agreeing_directions(Walk(ties), device.put(scene.profile))
    slots = np.linspace(0, ties.nnz - 1, min(ties.nnz, _PAIRS)).astype(int)
    start, end = np.searchsorted(ties.indptr, slots, "right") - 1, ties.indices[slots]
    friends = device.products(vectors, start, end)
    strangers = device.products(vectors, start, rng.permutation(end))
    peers = friends
    if scene.side.any():  # a node's company is then on its own side, two steps away
        further = ties.indices[rng.integers(ties.indptr[end], ties.indptr[end + 1])]
        peers = device.products(vectors, start, further) * (start != further)
    few = slice(None, None, len(start) // _FEWER_PAIRS + 1)
    gap = max(peers.mean() - strangers.mean(), 0)
    return Likeness(
        on_disk(device.get(vectors)),
        scene.profile,
        float(friends.mean()),
        float(strangers.mean()),
        float(friends.var() + strangers.var()) / 2 + 1e-6,
        min(float(gap**2 / (strangers.var() + 1e-6)), 1),
        np.quantile(
            np.abs(scene.profile[start[few]] - scene.profile[end[few]]), constants.CLONES, 0
        ),
    )


def _agreeing_directions(walk: Walk, profile: Array) -> Array:
    """Canonical correlation of nodes with their neighbours; each axis weighs what it correlates."""
    device, (size, width) = current_device(), profile.shape
    unit = by_nodes(lambda own: unit_rows(profile[own]), size)
    release()
    unit -= sum(device.each(lambda own: unit[own].sum(axis=0), size)) / size

    def moments(own: slice) -> np.ndarray:
        others = walk.mean(unit, own), unit[own]
        return np.array([device.get(unit[own].T @ other) for other in others], float)

    across, within = np.divide(sum(device.each(moments, size)), size)
    agreement, axes = scipy.linalg.eigh((across + across.T) / 2, within + 1e-4 * np.eye(width))
    stretch = device.put((axes * np.clip(agreement, 1e-3, 1)).astype(np.float32))
    return by_nodes(lambda own: unit_rows(unit[own] @ stretch), size, out=unit)
