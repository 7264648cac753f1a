"""The kinds of evidence on a single node. Higher is odder."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.likeness import Likeness
from gadengine.detectors.rings.scene import Scene
from gadengine.features import Features
from gadengine.kernels.neighbourhoods import neighbour_mean, two_hop_mean, unit_rows


class Kind(NamedTuple):
    name: str
    measures: list[np.ndarray]
    relevance: float
    """The share that it takes of the weight which the kinds before it leave."""
    heavy_tailed: bool = True
    """In any graph, as counts are; such a tail earns no more than the kind's weight allows."""
    shares: tuple[int, ...] | None = None


def kinds_of(scene: Scene, likeness: Likeness) -> Iterator[Kind]:
    """From what others say of a node, through what it is and does, to where it lies."""
    features = Features.of(scene.graph)
    if scene.has_stars:
        yield Kind("by_dissent", [_dissent(scene)], constants.CONDUCT)
    elif not scene.friendly.all():
        yield _distrust(scene)
    if scene.profile.size:
        measures = [*_misfit(scene, likeness.vectors), features.magnitude[scene.order]]
        # Direction counts as much as the two lengths.
        yield Kind("by_attributes", measures, likeness.relevance, False, (2, 1, 1))
    if features.activity.size:
        yield Kind("by_activity", [_squares(features.activity)[scene.order]], constants.CONDUCT)
    yield Kind("by_structure", [*_scatter(scene), _squares(features.structure)[scene.order]], 1)


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def _squares(rows: np.ndarray) -> np.ndarray:
    return _dot(rows, rows)


def _misfit(scene: Scene, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its angle to its neighbours and theirs, and its distance from what its neighbours predict."""
    ties, profile = scene.ties, scene.profile
    near = neighbour_mean(ties, vectors)
    context = two_hop_mean(ties, vectors, near)
    context += near / 2
    angle = -_dot(vectors, unit_rows(context))
    angle[np.diff(ties.indptr) == 0] = np.median(angle)
    usual = neighbour_mean(ties, profile)
    usual *= _dot(profile, usual).sum() / (_squares(usual).sum() or 1)
    usual -= profile
    return angle, _squares(usual)


def _scatter(scene: Scene) -> list[np.ndarray]:
    """How far its contacts lie from each other, and from it: Qiao and Pang's local affinity.

    A node's place is a vector of random signs, averaged over the nodes three steps away.
    """
    ties, degree = scene.ties, np.diff(scene.ties.indptr).astype(np.float32)
    bits = np.unpackbits(scene.colours.astype(np.uint32).view(np.uint8)).reshape(len(scene), -1)
    places = bits - np.float32(0.5)
    for _ in range(3):
        places = neighbour_mean(ties, places)
    places = unit_rows(places - degree @ places / max(ties.nnz, 1))
    contacts = neighbour_mean(ties, places)
    return [(1 - _dot(contacts, other)) * (degree > 0) for other in (contacts, places)]


def _dissent(scene: Scene) -> np.ndarray:
    """How much further than others' its ratings lie from their items' medians, as a z-score."""
    squares, ends = scene.dissent(0.5) ** 2, np.r_[scene.source, scene.target]
    total = np.bincount(ends, np.tile(squares - squares.mean(), 2), len(scene))
    return total / np.sqrt(np.bincount(ends, minlength=len(scene)) + 1)


def _distrust(scene: Scene) -> Kind:
    """The share of negative ratings that a node gets, by weight, and that its friends get.

    A second pass discounts raters who are distrusted themselves. Ratings are relevant as far as
    raters agree: by the part of the negative ones' variance that chance does not explain.
    """
    source, target, rating = scene.source, scene.target, scene.rating
    assert rating is not None
    if not scene.graph.directed:
        source, target, rating = np.r_[source, target], np.r_[target, source], np.tile(rating, 2)
    strength, negative = np.nan_to_num(np.abs(rating) / np.nanmean(np.abs(rating))), rating < 0
    usual = strength[negative].sum() / strength.sum()
    share = np.zeros(len(scene))
    for _ in range(2):
        weight = strength * (1 - share[source])
        against, total = (np.bincount(target, w, len(scene)) for w in (weight * negative, weight))
        share = (against + 2 * usual) / (total + 2)  # Laplace's rule
    against, total = (np.bincount(target, w) for w in (negative, None))
    by_chance = len(rating) * negative.var()
    seen = np.sum((against - total * negative.mean()) ** 2)
    relevance = 1 - by_chance / max(seen, by_chance)
    return Kind("by_ratings", [share + neighbour_mean(scene.ties, share - usual)], relevance)
