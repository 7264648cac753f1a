"""Webs: dealings that hang together by passing money on, or by closing loops, within a time.

Chains, scatter-gathers, bipartite schemes and stacks are all webs. Their shape is named later.
"""

import numpy as np
import pandas as pd

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, burst, schemes_calibrated
from gadengine.detectors.rings.ledger import Ledger
from gadengine.kernels.lists import grouped, highest_at
from gadengine.kernels.motifs import RARE, Motifs, join

_FEWEST_DEALINGS = 3
_BEYOND_DOUBT = -3 * np.log(RARE)  # nats
_STRAY = 1 / 2  # of the nats of a web's median dealing


def webs(ledger: Ledger, most: int) -> list[list[Proposal]]:
    """Those without loops and those with, as each has its own tail.

    Motifs are joined by pair, so that the laps of a scheme add up.
    """
    deals, size = ledger.deals, len(ledger)
    repeats = np.bincount(deals.pair)[deals.pair]
    passes, loops = (
        _less_trade(ledger, _spent_once(ledger, ledger.passes)),
        strongest(ledger.loops, size),
    )
    tries = np.where(ledger.is_steady, 1, repeats)  # each dealing of a pair is one
    tries = np.maximum.reduceat(tries[passes.rows], passes.starts)
    passes = passes._replace(nats=passes.nats - np.log(tries))
    passes = passes.only(passes.nats > -np.log(RARE))
    dealings, web = join(Motifs.joined([passes, loops]), deals.pair)
    passed = np.bincount(passes.rows, _shares(passes), size) / np.where(
        ledger.is_steady, repeats, 1
    )
    promise = np.bincount(web, (passed + highest_at(loops.rows, _shares(loops), size))[dealings])
    promise[np.bincount(web) < _FEWEST_DEALINGS] = 0
    best = np.argsort(-promise, kind="stable")[: min(most, np.count_nonzero(promise))]
    judged, nats = np.isin(web, best), np.maximum(passes.best(size), loops.best(size))
    trees: list[Proposal] = []
    meshes: list[Proposal] = []
    for own in grouped(dealings[judged], web[judged]):
        own = own[nats[own] >= _STRAY * np.median(nats[own])]
        if np.mean(ledger.is_steady[own]) < 0.5:  # a salary that happened to come before
            own = own[~ledger.is_steady[own]]
        if len(nodes := deals.accounts_of(own)) < _FEWEST_DEALINGS:
            continue
        among = ledger.index.among(nodes)
        meshed = _meshed(ledger, own, nodes, among)
        # Among people who deal with each other anyway, some sums are bound to match.
        strangeness = np.isin(deals.pair[among], deals.pair[own]).mean() * np.mean(
            ledger.is_one_way[own]
        )
        evidence = passed[own].sum() * strangeness + max(meshed, -np.log(size))
        (meshes if meshed > -np.inf else trees).append(
            {"nodes": nodes, "rows": deals.rows_of(own), "flow": True, "evidence": evidence}
        )
    return [schemes_calibrated(found, len(ledger.scene)) for found in (trees, meshes)]


def _spent_once(ledger: Ledger, passes: Motifs) -> Motifs:
    """At each of its ends a dealing has one pass, the best."""
    account = ledger.deals.target[passes.rows[passes.starts]].repeat(passes.sizes)
    ends = 2 * passes.rows + (ledger.deals.target[passes.rows] == account)
    best = highest_at(ends, passes.nats.repeat(passes.sizes), 2 * len(ledger))
    return passes.only(passes.nats >= np.maximum.reduceat(best[ends], passes.starts))


def _less_trade(ledger: Ledger, passes: Motifs) -> Motifs:
    """An account that passes money on for many, as an exchange does, tells less each time."""
    deals = ledger.deals
    account = deals.target[passes.rows[passes.starts]]
    pairs = pd.unique(deals.pair[passes.rows] * len(ledger.scene) + account.repeat(passes.sizes))
    parties = np.bincount(pairs % len(ledger.scene), minlength=len(ledger.scene))[account]
    return passes._replace(nats=passes.nats / np.maximum(parties / constants.BUSY, 1))


def strongest(motifs: Motifs, size: int) -> Motifs:
    """Less those that a far better motif takes a dealing from. So schemes that touch stay apart."""
    rivals = np.maximum.reduceat(motifs.best(size)[motifs.rows], motifs.starts)
    return motifs.only(motifs.nats >= np.minimum(constants.RIVALRY * rivals, _BEYOND_DOUBT))


def _shares(motifs: Motifs) -> np.ndarray:
    """A motif's nats beyond those that made it one, shared among its dealings."""
    return ((motifs.nats + np.log(RARE)) / motifs.sizes).repeat(motifs.sizes)


def _meshed(ledger: Ledger, chosen: np.ndarray, nodes: np.ndarray, among: np.ndarray) -> float:
    """Its first contacts' nats: against luck, and against a community, which meets any time."""
    deals, when = ledger.deals, ledger.when
    pairs = chosen[deals.opens[chosen]]
    if (closings := len(pairs) - len(nodes)) < 0:
        return -np.inf
    sent, received = ledger.contacts[ledger.acquaintance[pairs].min()]
    total = ledger.pairs[ledger.acquaintance[pairs].min()]
    links = np.log(total / np.maximum(sent[deals.source[pairs]] * received[deals.target[pairs]], 1))
    names = np.log(2 * total / np.maximum(sent[nodes] + received[nodes], 1))
    window = min(ledger.duration(pairs) / ledger.lifetime[nodes].mean(), 1)
    luck = links.sum() - names.sum() - 2 * closings * np.log(len(nodes) / 2)
    luck -= (len(pairs) - 1) * np.log(window)

    met = when[0][among[deals.opens[among]]]
    at_other_times = np.sum((met < when[0][pairs].min()) | (met > when[0][pairs].max()))
    community = burst(len(pairs), len(pairs) + at_other_times, window)
    apart = ledger.sums[1][pairs].max() - ledger.sums[0][pairs].min()
    return min(luck, community) + max(burst(len(pairs), len(pairs), apart), 0) / constants.HABITS
