"""Farms: more nodes on one identifier, or with one profile, than a household has members."""

from collections.abc import Iterator
from heapq import nlargest
from operator import itemgetter

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.linalg import block_diag
from scipy.sparse.csgraph import connected_components

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, calibrated
from gadengine.detectors.rings.scene import Scene
from gadengine.features import Features
from gadengine.features.encoding import is_categorical
from gadengine.graph import as_numbers
from gadengine.graph.identifiers import MOST_HOLDERS
from gadengine.kernels.devices import Array, by_nodes, current_device
from gadengine.kernels.neighbourhoods import dot
from gadengine.machine.parts import on_threads
from gadengine.machine.scratch import release

_PUBLIC = "IP address"  # carriers and offices put any number of strangers behind one
_MOST_FARMS = 2_000  # the largest are judged; more are a sign that they are ordinary
_PROBES, _SAMPLE, _GRIDS = 64, 20_000, 4  # more of each only sharpens an estimate


def shared_identifiers(scene: Scene) -> Iterator[list[Proposal]]:
    if (found := scene.graph.identifiers) is None:
        return
    holders = found.held[scene.order].T.tocsr()
    for kind, values in found.values.groupby("kind", observed=True).indices.items():
        own = holders[values]
        proposals = (
            farm | {"shared": kind, "innocence": float(kind == _PUBLIC)} for farm in _farms(own)
        )
        yield calibrated(proposals, len(np.unique(own.indices)))


def shared_profiles(scene: Scene) -> list[Proposal]:
    """No stronger than their profile is rare: where there are few profiles, many must share one."""
    if not scene.profile.size:
        return []
    kin = _near_identical(scene.profile)
    members = sp.csr_array((np.ones(len(kin), bool), (kin, np.arange(len(kin)))))
    if not (farms := nlargest(_MOST_FARMS, _farms(members), key=itemgetter("evidence"))):
        return []
    rarity = _rarity(scene, [scene.order[farm["nodes"]] for farm in farms])
    for farm, nats in zip(farms, rarity, strict=True):
        size, names = len(farm["nodes"]), np.log(len(scene))
        by_chance = (size - 1) * (nats - names + np.log(size) - 1) - names
        farm |= {"shared": "profile", "evidence": min(farm["evidence"], by_chance)}
        farm["innocence"] = _crowding(scene.profile, farm["nodes"])
    return calibrated(farms, len(scene))


def _farms(members: sp.csr_array) -> Iterator[Proposal]:
    """Beyond a household, the sizes of innocent groups fall off as a power."""
    sizes = np.diff(members.indptr)
    for row in np.flatnonzero((sizes > constants.HOUSEHOLD) & (sizes <= MOST_HOLDERS)):
        nodes = np.sort(members.indices[members.indptr[row] : members.indptr[row + 1]])
        evidence = constants.SHARING * np.log(len(nodes) / constants.HOUSEHOLD)
        yield {"nodes": nodes, "kind": "farm", "evidence": evidence}


def _near_identical(profile: np.ndarray) -> np.ndarray:
    """A number for each node, shared by those a few small steps apart.

    Nodes that fall in one cell of a random grid are compared (Datar et al., 2004).
    """
    device, (size, width), rng = current_device(), profile.shape, np.random.default_rng(0)
    rows = device.put(profile)
    radius, cuts = max(constants.TWIN * _usual_distance(profile, rows), 1e-4), size.bit_length()
    draws = [
        (
            rng.standard_normal((width, cuts), np.float32),
            rng.random(cuts, np.float32),
            rng.random(cuts),
        )
        for _ in range(_GRIDS)
    ]
    axes, offsets, mixes = zip(*draws, strict=True)
    terms = np.hstack(axes) / np.float32(6 * radius), np.hstack(offsets), block_diag(*mixes).T
    turn, shift, mix = map(device.put, terms)

    def cells_of(own: slice) -> Array:
        return device.xp.asarray(device.xp.floor(rows[own] @ turn + shift), dtype=mix.dtype) @ mix

    def twins(cells: np.ndarray) -> np.ndarray:
        order = np.argsort(cells)
        same = np.flatnonzero(np.diff(cells[order]) < 1e-9)
        met = np.stack([order[same], order[same + 1]])
        return met[:, np.linalg.norm(profile[met[0]] - profile[met[1]], axis=1) <= radius]

    ends = np.hstack(list(on_threads(twins, device.get(by_nodes(cells_of, size)).T)))
    release()
    links = sp.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), (size, size))
    return connected_components(links, directed=False)[1]


def _usual_distance(profile: np.ndarray, rows: Array) -> float:
    """From a node to the nearest other one: the median over some probes."""
    device, probes = current_device(), np.linspace(0, len(profile) - 1, _PROBES).astype(int)
    pull = device.put(-2 * profile[probes])

    def nearest(own: slice) -> np.ndarray:
        apart = pull @ rows[own].T
        apart += dot(rows[own], rows[own])
        inside = np.flatnonzero((own.start <= probes) & (probes < own.stop))
        apart[device.put(inside), device.put(probes[inside] - own.start)] = np.inf
        return own.start + device.get(apart.argmin(1))

    rivals = np.array(list(device.each(nearest, len(profile))))
    distances = np.linalg.norm(profile[rivals] - profile[probes], axis=2)
    return float(np.median(np.where(rivals == probes, np.inf, distances).min(axis=0)))


def _crowding(profile: np.ndarray, nodes: np.ndarray) -> float:
    """The share of outsiders within twice the group's radius: high in a throng, 0 on a spike."""
    step, centre = len(profile) // _SAMPLE + 1, profile[nodes].mean(axis=0)
    reach = 2 * np.linalg.norm(profile[nodes] - centre, axis=1).max()
    near = step * np.flatnonzero(np.linalg.norm(profile[::step] - centre, axis=1) < reach)
    outsiders = step * len(np.setdiff1d(near, nodes))
    return outsiders / (outsiders + len(nodes))


def _rarity(scene: Scene, groups: list[np.ndarray]) -> np.ndarray:
    """-log of the chance that a node has a group's values, were the columns independent.

    A blank, a zero, or a value that is the commonest beyond the group too, may
    be a default that is filled in for many at once.
    """
    nodes, starts = np.concatenate(groups), np.cumsum([0, *map(len, groups[:-1])])
    sizes, step = np.diff(starts, append=len(nodes)), len(scene) // _SAMPLE + 1
    sample, nats = scene.order[::step], np.zeros(len(groups))
    for _, column in scene.graph.attributes.items():
        values = _as_numbers(column)
        known, counts = np.unique(values[sample], return_counts=True)
        low, high = (pick.reduceat(values[nodes], starts) for pick in (np.minimum, np.maximum))
        below = np.r_[0, np.cumsum(counts)]
        within = below[np.searchsorted(known, high, "right")] - below[np.searchsorted(known, low)]
        default = np.where(counts.max() * step > 2 * sizes, known[counts.argmax()], 0)
        tells = (low * high > 0) & ((default < low) | (high < default))
        nats += tells * np.log(len(sample) / np.maximum(within, 1))
    if (words := Features.of(scene.graph).counts) is not None:
        used = np.maximum(np.bincount(words.indices, minlength=words.shape[1]), 1)
        nats += (words[nodes[starts]] != 0) @ np.log(len(scene) / used)
    return nats


def _as_numbers(column: pd.Series) -> np.ndarray:
    if not is_categorical(column):
        return as_numbers(column)
    codes = pd.factorize(column, sort=True)[0]
    return np.where(codes < 0, np.nan, codes + 1)
