"""What a scheme's rows make it: its kind, each member's role, and the money in and out."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gadengine.detectors.rings.calibration import Proposal
from gadengine.detectors.rings.scene import Scene
from gadengine.detectors.rings.structuring import FEWEST_ROWS
from gadengine.graph.money import threshold_over

ROLES = np.array(["origin", "mule", "collector"])
ORIGIN, MULE, COLLECTOR = range(3)
_MOSTLY = 0.8
_ROUND = 2 / 3  # of a cycle's accounts, at least, get their money back
_LITTLE = 0.15  # to pass on less than this share of the money is to be no mule


def described(scene: Scene, scheme: Proposal) -> Proposal:
    """Members come in the order that money reaches them, but a fan's hub is first."""
    rows = np.sort(scheme["rows"])
    if scene.time is not None:
        rows = rows[np.lexsort((scene.target[rows], scene.source[rows], scene.time[rows]))]
    ends = np.column_stack([scene.source[rows], scene.target[rows]])
    nodes, first, local = np.unique(ends, return_index=True, return_inverse=True)
    source, target = local.reshape(-1, 2).T
    pairs = np.array(np.divmod(np.unique(source * len(nodes) + target), len(nodes)))
    sends, receives = (np.bincount(end, minlength=len(nodes)) for end in pairs)
    amount = np.ones(len(rows))
    if scene.amount is not None and not scene.graph.mixed_currencies:
        amount = np.nan_to_num(scene.amount[rows]) + 1e-9
    paid, got = (np.bincount(end, amount, len(nodes)) for end in (source, target))
    role = np.where(got < _LITTLE * paid, ORIGIN, np.where(paid < _LITTLE * got, COLLECTOR, MULE))
    kind, order = (
        _kind(pairs, role, np.minimum(paid, got).sum() / (paid.sum() or 1)),
        np.argsort(first),
    )
    if kind.startswith("fan"):
        order = order[np.argsort(-(sends + receives)[order], kind="stable")]
    if kind == "cycle" or not (role == ORIGIN).any():
        role[source[0]] = ORIGIN
    if scheme.get("kind") == kind == "cycle" and len(nodes) == len(
        scheme["nodes"]
    ):  # its own order holds where times do not
        order = np.roll(
            place := np.searchsorted(nodes, scheme["nodes"]), -np.argmax(place == source[0])
        )
    facts: dict[str, Any] = {
        "nodes": nodes[order],
        "roles": ROLES[role[order]],
        "kind": kind,
    }
    facts |= _money(scene, rows, role[source] == ORIGIN, role[target] != MULE)
    if facts.get("threshold", 0) > 0 and (kind.startswith("fan") or len(nodes) == 2):
        facts["kind"] = "structuring"
    return scheme | facts


def _kind(pairs: np.ndarray, role: np.ndarray, passed_on: float) -> str:
    origins, mules, collectors = np.bincount(role, minlength=3)
    forks = sum(len(end) - len(np.unique(end)) for end in pairs)
    if len(np.intersect1d(*pairs)) >= max(_ROUND * len(role), 3):
        paid = sp.csr_array((np.ones(pairs.shape[1]), tuple(pairs)), (len(role), len(role)))
        if np.bincount(connected_components(paid, connection="strong")[1]).max() >= _ROUND * len(
            role
        ):
            return "cycle" if pairs.shape[1] < 1.5 * len(role) else "ring"
    if forks <= (1 - _MOSTLY) * pairs.shape[1]:
        return "chain"
    if mules <= 1 and min(origins, collectors) == 1:
        return "fan-out" if origins == 1 else "fan-in"
    if not mules or passed_on < _LITTLE:
        return "bipartite"
    if np.any((role[pairs] == MULE).all(axis=0)):
        return "stack"
    if mules > max(origins, collectors):
        return "scatter-gather"
    return "gather-scatter" if mules < min(origins, collectors) else "stack"


def _money(
    scene: Scene, rows: np.ndarray, enters: np.ndarray, arrives: np.ndarray
) -> dict[str, Any]:
    """Nothing where the rows are in several currencies."""
    if scene.amount is None:
        return {}
    facts: dict[str, Any] = {}
    if scene.graph.mixed_currencies:
        currencies = scene.graph.edges["currency"].array[rows]
        if np.ptp(currencies.codes):
            return {}
        facts["currency"] = currencies[0]
    amount = scene.amount[rows]
    limits, counts = np.unique(threshold_over(amount), return_counts=True)
    if counts.max() >= max(_MOSTLY * len(rows), FEWEST_ROWS):
        facts["threshold"] = limits[counts.argmax()]
    return facts | {"money_in": np.nansum(amount[enters]), "money_out": np.nansum(amount[arrives])}
