"""From a group's evidence, in nats, to the number of groups as strong that are innocent."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from gadengine.detectors.detection import STRONG
from gadengine.detectors.rings import constants

Proposal = dict[str, Any]
"""A row of the groups table, with its ``nodes`` and any ``rows``. A scheme is a ``flow``."""


def calibrated(proposals: Iterable[Proposal], population: int) -> list[Proposal]:
    """The distinct groups of one search, each with ``surprise``: -log of its false alarms.

    ``innocence`` is the chance that a group is a community or a crowd, whatever its evidence.
    """
    groups = distinct(proposals, itemgetter("evidence"))
    evidence = np.array([group["evidence"] for group in groups])
    innocence = np.array([group.get("innocence", 0.0) for group in groups])
    sizes = np.array([len(group["nodes"]) for group in groups])
    with np.errstate(divide="ignore"):
        among_innocent = -np.log(innocence * np.cumsum(innocence))
    # A community adds its doubt to the tail, so that one less well explained is no lead.
    doubt = np.array([group.pop("doubt", 0.0) for group in groups])
    bulk = np.maximum(evidence, innocence * doubt)
    surprise = ordinary_tail(bulk, sizes, population).surprise(evidence)
    # A block is the looser shape, which parts of rings also fit, so only rings have their own tail.
    rings = np.array([group["kind"] == "ring" for group in groups], bool)
    surprise[rings] = ordinary_tail(bulk[rings], sizes[rings], population).surprise(evidence[rings])
    surprise = np.minimum(surprise, among_innocent)
    return [group | {"surprise": nats} for group, nats in zip(groups, surprise, strict=True)]


def schemes_calibrated(schemes: list[Proposal], population: int) -> list[Proposal]:
    """Schemes may share accounts, so all are kept. Those that luck explains show the tail too."""
    evidence = np.array([scheme["evidence"] for scheme in schemes])
    sizes = np.array([len(scheme["nodes"]) for scheme in schemes], int)
    above = evidence - min(np.quantile(np.append(evidence, 0), 0.25), 0)
    surprise = np.minimum(evidence, ordinary_tail(above, sizes, population).surprise(above))
    # Where far more are as strong than chance gives, most are real (Benjamini, Hochberg, 1995).
    order = np.argsort(-surprise, kind="stable")
    by_chance = np.exp(-surprise[order].clip(-20))
    real = 1 - (constants.DOUBT * by_chance + 1) / np.arange(1, len(order) + 1)
    real = np.maximum.accumulate(real[::-1].clip(0))[::-1]
    return [
        schemes[at] | {"surprise": surprise[at], "real": share}
        for at, share in zip(order, real, strict=True)
    ]


def is_strong(group: Proposal) -> bool:
    return group["surprise"] > -np.log(STRONG)


def burst(inside: int, total: int, duration: float) -> float:
    """The nats in so many of the total falling within a share of the period."""
    if inside <= total * duration:
        return 0.0
    outside = total - inside
    spread = xlogy(outside, outside / (total * (1 - duration)))
    return (inside - 1) * np.log(inside / (total * duration)) + spread - np.log(total)


class Tail(NamedTuple):
    """Of a graph's ordinary groups, ``number`` lie above ``start``, by ``scale`` on average."""

    start: float
    scale: float
    number: int

    def surprise(self, evidence: np.ndarray) -> np.ndarray:
        """Never more than the evidence, which allows for luck alone."""
        return np.minimum(evidence, (evidence - self.start) / self.scale - np.log(self.number))


def ordinary_tail(evidence: np.ndarray, sizes: np.ndarray, population: int) -> Tail:
    """An exponential tail through the upper half of the ordinary groups.

    Ordinary are those that follow once MOST_FRAUD of the nodes are in groups, and then, from the
    weakest up, each that the tail so far makes no strong lead.
    """
    best = np.argsort(-evidence, kind="stable")[: np.count_nonzero(evidence > 0)]
    evidence = evidence[best]
    leads = np.searchsorted(np.cumsum(sizes[best]), constants.MOST_FRAUD * population)
    while True:
        ordinary = np.append(evidence[leads:], 0)
        half = len(ordinary) // 2
        excess = np.sum(ordinary[:half] - ordinary[half])
        tail = Tail(ordinary[half], max(excess / (half + 1), 1), half + 1)
        fewer = np.count_nonzero(tail.surprise(evidence[:leads]) > -np.log(STRONG))
        if fewer == leads:
            return tail
        leads = fewer


def distinct(proposals: Iterable[Proposal], merit: Callable[[Proposal], float]) -> list[Proposal]:
    """Best first, less each that is mostly inside a better one: a row is explained once."""
    kept: list[Proposal] = []
    groups_of: dict[int, list[int]] = {}
    for proposal in sorted(proposals, key=lambda p: (-round(merit(p), 3), -len(p["nodes"]))):
        nodes = proposal["nodes"].tolist()
        shared = Counter(chain.from_iterable(filter(None, map(groups_of.get, nodes))))
        if 2 * max(shared.values(), default=0) <= len(nodes):
            for node in nodes:
                groups_of.setdefault(node, []).append(len(kept))
            kept.append(proposal)
    return kept
