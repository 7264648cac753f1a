"""The circle's dealings that no scheme holds yet, cut into schemes: webs, then fans, then paths."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush

import numpy as np
from scipy.special import expit

from gadengine.detectors.detection import STRONG
from gadengine.detectors.rings.calibration import Proposal
from gadengine.detectors.rings.ledger import Ledger
from gadengine.detectors.rings.webs import strongest
from gadengine.kernels.books import Motifs
from gadengine.kernels.flows import SMALLEST_FAN
from gadengine.kernels.lists import grouped
from gadengine.kernels.webs import join


def circle_schemes(
    ledger: Ledger, odds: np.ndarray, free: np.ndarray, window: float
) -> list[Proposal]:
    """``window`` is how long schemes last here. The false alarms are the sum of their doubts."""
    free, parts = free & (odds > -1), []
    for search in (_webs, _fans, _paths):
        for chosen in search(ledger, free, window):
            free[chosen] = False
            parts += [chosen] * (len(ledger.deals.accounts_of(chosen)) > 2)
    # A scheme is innocent if most of its dealings are. They share accounts, so their odds overlap.
    evidence = np.array([odds[chosen].mean() * np.sqrt(len(chosen)) for chosen in parts])
    order = np.argsort(-evidence, kind="stable")
    # The whole circle may be a community, so none is a strong lead by association alone.
    surprise = -np.log(STRONG + np.cumsum(expit(-evidence[order])))
    return [
        {
            "nodes": ledger.deals.accounts_of(parts[at]),
            "rows": ledger.deals.rows_of(parts[at]),
            "flow": True,
            "evidence": evidence[at],
            "surprise": nats,
            "by_association": 1.0,
        }
        for at, nats in zip(order, surprise, strict=True)
    ]


def _webs(ledger: Ledger, free: np.ndarray, window: float) -> list[np.ndarray]:
    loops = ledger.loops.only(free[ledger.loops.rows].reshape(-1, 4).all(axis=1))
    found = grouped(*join(strongest(loops)))
    return [web for web in found if len(web) > 4]  # one loop is as often two fans that cross


def _fans(ledger: Ledger, free: np.ndarray, window: float) -> Iterator[np.ndarray]:
    """The fullest window of any account first. The caller takes each from ``free``."""
    time, deals = ledger.when[0], ledger.deals
    chosen = np.flatnonzero(free)
    chosen = chosen[np.argsort(time[chosen], kind="stable")]
    stars = [star for hub in (deals.source, deals.target) for star in grouped(chosen, hub[chosen])]
    queue = [(-len(star), number) for number, star in enumerate(stars)]
    heapify(queue)
    while queue and -queue[0][0] > SMALLEST_FAN:
        promised, number = heappop(queue)
        if len(star := stars[number][free[stars[number]]]):
            sizes = np.searchsorted(time[star], time[star] + window, "right") - np.arange(len(star))
            if sizes.max() == -promised:
                yield star[sizes.argmax() :][: sizes.max()]
            heappush(queue, (-sizes.max(), number))


def _paths(ledger: Ledger, free: np.ndarray, window: float) -> list[np.ndarray]:
    """A dealing leads on to the next that leaves its target, if none comes in between."""
    time, deals, chosen = ledger.when[0], ledger.deals, np.flatnonzero(free)
    account = np.r_[deals.target[chosen], deals.source[chosen]]
    leaves, twice = np.repeat([False, True], len(chosen)), np.tile(chosen, 2)
    order = np.lexsort((leaves, time[twice], account))
    account, leaves, twice = account[order], leaves[order], twice[order]
    hop = (np.diff(account) == 0) & ~leaves[:-1] & leaves[1:] & (np.diff(time[twice]) < window)
    hop &= deals.source[twice[:-1]] != deals.target[twice[1:]]
    rows = np.column_stack([twice[:-1][hop], twice[1:][hop]]).ravel()
    hops = Motifs(rows, np.full(hop.sum(), 2), np.full(hop.sum(), np.inf))
    return grouped(*join(hops))
