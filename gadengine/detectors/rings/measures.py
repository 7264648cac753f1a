"""The kinds of evidence on a single node. Higher is odder."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.likeness import Likeness
from gadengine.detectors.rings.scene import Scene
from gadengine.features import Features
from gadengine.kernels.devices import Array, by_nodes, current_device
from gadengine.kernels.neighbourhoods import Walk, dot, neighbour_mean, unit_rows
from gadengine.machine.scratch import release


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
        measures = [
            _angle(scene, likeness.vectors),
            _distance(scene),
            features.magnitude[scene.order],
        ]
        # Direction counts as much as the two lengths.
        yield Kind("by_attributes", measures, likeness.relevance, False, (2, 1, 1))
    if features.activity.size:
        yield Kind("by_activity", [_squares(features.activity)[scene.order]], constants.CONDUCT)
    yield Kind("by_structure", [*_scatter(scene), _squares(features.structure)[scene.order]], 1)


def _squares(rows: np.ndarray) -> np.ndarray:
    return dot(rows, rows)


def _angle(scene: Scene, vectors: np.ndarray) -> np.ndarray:
    """To its neighbours and theirs, less the walks that return to it."""
    release()
    device, walk = current_device(), Walk(scene.ties)
    rows = device.put(vectors)
    near, returns = walk.means(rows), walk.returns()

    def angles(own: slice) -> Array:
        context = walk.mean(near, own) - returns[own] * rows[own] + near[own] / 2
        return -dot(rows[own], unit_rows(context))

    angle = device.get(by_nodes(angles, len(scene)))
    angle[np.diff(scene.ties.indptr) == 0] = np.median(angle)
    release()
    return angle


def _distance(scene: Scene) -> np.ndarray:
    """Squared, from the multiple of its neighbours' mean that predicts profiles best."""
    device, walk = current_device(), Walk(scene.ties)
    profile = device.put(scene.profile)

    def products(nodes: slice) -> Array:
        own, usual = profile[nodes], walk.mean(profile, nodes)
        return device.xp.stack([dot(own, own), dot(own, usual), dot(usual, usual)], 1)

    own, both, usual = device.get(by_nodes(products, len(scene))).T
    release()
    slope = both.sum(dtype=float) / (usual.sum(dtype=float) or 1)
    return own - 2 * slope * both + slope**2 * usual


def _scatter(scene: Scene) -> list[np.ndarray]:
    """How far its contacts lie from each other, and from it: Qiao and Pang's local affinity.

    A node's place is a vector of random signs, averaged over the nodes three steps away.
    """
    device, walk, size = current_device(), Walk(scene.ties), len(scene)
    degree = np.diff(scene.ties.indptr).astype(np.float32)
    bits = np.unpackbits(scene.colours.astype(np.uint32).view(np.uint8)).reshape(size, -1)
    places, weights = device.put(bits - np.float32(0.5)), device.put(degree)
    for _ in range(3):
        places = walk.means(places)
    centre = sum(device.each(lambda own: weights[own] @ places[own], size)) / max(scene.ties.nnz, 1)
    by_nodes(lambda own: unit_rows(places[own] - centre), size, out=places)

    def affinities(own: slice) -> Array:
        contacts = walk.mean(places, own)
        return device.xp.stack([dot(contacts, contacts), dot(contacts, places[own])], 1)

    return list((1 - device.get(by_nodes(affinities, size)).T) * (degree > 0))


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
