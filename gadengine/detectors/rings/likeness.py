"""What it means for two nodes to be alike in this graph, learned from its own links."""

from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from gadengine.kernels.neighbourhoods import neighbour_mean, pair_products, unit_rows

_PAIRS = 100_000
_BINS = 16
_SAMPLED_LINKS = 1_000_000


class Likeness(NamedTuple):
    vectors: np.ndarray
    """Unit rows, stretched along the directions in which neighbours agree."""
    links: np.ndarray
    """The cosine across each entry of the adjacency."""
    lift: np.ndarray
    """For each entry, the log of how much more often such a pair is linked than a random one."""
    linked: float
    unlinked: float
    """The mean cosine of linked pairs, and of random ones."""
    strength: float
    """From 0, where attributes say nothing of who links to whom, to 1."""


def learn_likeness(adjacency: sp.csr_array, profile: np.ndarray) -> Likeness:
    vectors = _agreeing_directions(adjacency, unit_rows(profile))
    degree = np.diff(adjacency.indptr)
    rows = np.repeat(np.arange(len(degree), dtype=np.int32), degree)
    links = pair_products(vectors, rows, adjacency.indices)

    # Ends are drawn by degree, in an order set by content, so that renaming nodes changes nothing.
    order = np.lexsort((degree, np.round(profile.sum(axis=1), 3)))
    ends = np.searchsorted(np.cumsum(degree[order]), np.linspace(0.5, len(rows) - 0.5, _PAIRS))
    strangers = pair_products(
        vectors, order[ends], np.random.default_rng(0).permutation(order[ends])
    )
    friends = links[:: len(links) // _SAMPLED_LINKS + 1]

    cuts = np.unique(
        np.round(
            [np.quantile(s, np.linspace(0, 1, _BINS // 2 + 1)) for s in (friends, strangers)], 3
        )
    )
    cuts = np.r_[-np.inf, cuts[1:-1], np.inf]
    friend_share, stranger_share = (
        np.histogram(s, cuts)[0] / len(s) + 1e-3 for s in (friends, strangers)
    )
    ratio = np.maximum.accumulate(np.log(friend_share / stranger_share))
    centres = (np.clip(cuts[1:], -1, 1) + np.clip(cuts[:-1], -1, 1)) / 2
    grid = np.interp(np.linspace(-1, 1, 1024), centres, ratio).astype(np.float32)
    lift = grid[((links + 1) * 511.4).astype(np.int16)]

    linked, unlinked = float(friends.mean()), float(strangers.mean())
    strength = np.clip(2 * (linked - unlinked) / (strangers.std() + 1e-6) - 0.5, 0, 1)
    return Likeness(vectors, links, lift * np.float32(strength), linked, unlinked, float(strength))


def _agreeing_directions(adjacency: sp.csr_array, profile: np.ndarray) -> np.ndarray:
    """Canonical correlation of nodes with their neighbours; each axis weighs what it correlates."""
    size, width = profile.shape
    if not width:
        return np.zeros((size, 1), np.float32)
    profile -= profile.mean(axis=0)
    across = profile.T @ neighbour_mean(adjacency, profile) / size
    within = (profile.T @ profile / size).astype(np.float64) + 1e-4 * np.eye(width)
    agreement, axes = scipy.linalg.eigh((across + across.T) / 2, within)
    return unit_rows(profile @ (axes * np.clip(agreement, 1e-3, 1)).astype(np.float32))
