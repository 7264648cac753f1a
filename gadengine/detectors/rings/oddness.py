"""How odd each node is by itself, in nats: -log of the share of nodes at least as odd."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import chdtrc, ndtri

from gadengine.detectors.rings.likeness import Likeness
from gadengine.features import Features
from gadengine.features.counts import column_rarity, tf_idf
from gadengine.graph import Graph
from gadengine.kernels.neighbourhoods import (
    neighbour_mean,
    sparse_affinity,
    two_hop_mean,
    unit_rows,
)
from gadengine.kernels.ranks import percentile

_PRIOR_RATINGS = 2


def tail_evidence(scores: np.ndarray) -> np.ndarray:
    return -np.log1p(-percentile(scores))


def oddness(
    features: Features, ties: sp.csr_array, likeness: Likeness, distrust: np.ndarray | None
) -> pd.DataFrame:
    """A column for each kind of evidence that the graph offers; a node's score is its largest."""
    evidence = {}
    if features.profile.shape[1]:
        evidence["by_attributes"] = _attribute_evidence(features, ties, likeness)
    if features.activity.size:
        # Where attributes explain the links, busy or idle is mostly a matter of what a node is.
        evidence["by_activity"] = _extremeness(features.activity) * (1 - 0.6 * likeness.strength)
    if not evidence:
        evidence["by_structure"] = _extremeness(features.structure)
    if "by_attributes" not in evidence and not {"amount", "rating", "time"} & set(
        features.graph.edges
    ):
        evidence = {name: nats / 2 for name, nats in evidence.items()}  # degrees alone say little
    if distrust is not None:
        standing = percentile(distrust)
        evidence = {name: values * standing / 2 for name, values in evidence.items()}
        evidence["by_ratings"] = tail_evidence(distrust)
    return pd.DataFrame(evidence, dtype=np.float32)


def _extremeness(columns: np.ndarray) -> np.ndarray:
    """By rank, but never more than a Gaussian would allow: light tails hold no outliers."""
    squares = np.einsum("ij,ij->i", columns, columns).astype(np.float64)
    gaussian = chdtrc(max(squares.mean(), 1), squares)
    return np.minimum(tail_evidence(squares), -np.log(np.maximum(gaussian, 1e-30)))


def _attribute_evidence(features: Features, ties: sp.csr_array, likeness: Likeness) -> np.ndarray:
    """Mismatch with the one- and two-hop context, and extremeness where the two go together."""
    vectors = likeness.vectors
    near = neighbour_mean(ties, vectors)
    context = two_hop_mean(ties, vectors, near)
    context += near / 2
    mismatch = -np.einsum("ij,ij->i", vectors, unit_rows(context))
    if features.counts is not None:  # rare words in common, which the leading components lose
        words = tf_idf(features.counts, column_rarity(features.counts))
        shared = np.sqrt(sparse_affinity(ties, words).clip(0))
        mismatch -= likeness.strength / 2 * shared * mismatch.std() / (shared.std() or 1)
    alone = np.diff(ties.indptr) == 0
    mismatch[alone] = np.median(mismatch)
    mismatch_rank = percentile(mismatch)

    if features.counts is None:
        # An extreme row of a centred table already points away from its context.
        extreme, most = _extremeness(features.attributes), 0.2
    else:
        extreme, most = tail_evidence(features.magnitude), 0.55
    weight = most * _corroboration(mismatch_rank, percentile(features.magnitude))
    in_context = tail_evidence((1 - weight) * ndtri(mismatch_rank) + weight * extreme)
    trust = min(3 * likeness.strength, 1)
    return trust * in_context + (1 - trust) * extreme


def _corroboration(mismatch_rank: np.ndarray, magnitude_rank: np.ndarray) -> float:
    """1 where the most extreme nodes also fit their context badly; 0 where size is innocent."""
    z_scores = [0.0]
    for share in (0.02, 0.05):
        if (top := mismatch_rank[magnitude_rank > 1 - share]).size:
            z_scores.append((top.mean() - 0.5) / max((12 * top.size) ** -0.5, 0.02))
    return float(np.clip((max(z_scores) - 0.5) / 2, 0, 1))


def distrust_scores(graph: Graph, rating: np.ndarray, ties: sp.csr_array) -> np.ndarray:
    """The share of negative ratings that a node gets, by weight, and that its friends get.

    A second pass discounts the ratings of raters who are distrusted themselves.
    """
    source, target = graph.endpoints
    if not graph.directed:
        source, target, rating = np.r_[source, target], np.r_[target, source], np.tile(rating, 2)
    strength = np.nan_to_num(np.abs(rating) / np.nanmean(np.abs(rating)))
    negative = rating < 0
    usual = strength[negative].sum() / strength.sum()
    share = np.zeros(len(graph))
    for _ in range(2):
        weight = strength * (1 - share[source])
        against, total = (np.bincount(target, w, len(graph)) for w in (weight * negative, weight))
        share = (against + _PRIOR_RATINGS * usual) / (total + _PRIOR_RATINGS)
    return (share + neighbour_mean(ties, share - usual)) / usual
