"""Farms: more nodes on one identifier, or with one profile, than a household has members."""

from collections.abc import Iterator
from heapq import nlargest
from operator import itemgetter

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, calibrated
from gadengine.detectors.rings.scene import Scene
from gadengine.features import Features
from gadengine.features.encoding import is_categorical
from gadengine.graph import as_numbers
from gadengine.graph.identifiers import MOST_HOLDERS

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
    size, rng = len(profile), np.random.default_rng(0)
    squares = np.einsum("ij,ij->i", profile, profile)
    probes = np.linspace(0, size - 1, _PROBES).astype(int)
    apart = -2 * profile[probes] @ profile.T
    apart += squares
    apart[np.arange(_PROBES), probes] = np.inf
    nearest = np.linalg.norm(profile[probes] - profile[apart.argmin(axis=1)], axis=1)
    radius = max(constants.TWIN * np.median(nearest), 1e-4)
    cuts, pairs = size.bit_length(), []
    for _ in range(_GRIDS):
        axes = rng.standard_normal((profile.shape[1], cuts), np.float32) / np.float32(6 * radius)
        places = profile @ axes
        places += rng.random(cuts, np.float32)
        cells = np.einsum("ij,j", np.floor(places, out=places), rng.random(cuts))
        order = np.argsort(cells)
        same = np.flatnonzero(np.diff(cells[order]) < 1e-9)
        met = np.stack([order[same], order[same + 1]])
        pairs.append(met[:, np.linalg.norm(profile[met[0]] - profile[met[1]], axis=1) <= radius])
    ends = np.hstack(pairs)
    links = sp.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), (size, size))
    return connected_components(links, directed=False)[1]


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
