"""Webs: dealings that hang together by passing money on, or by closing loops, within a time.

Chains, scatter-gathers, bipartite schemes and stacks are all webs. Their shape is named later.
"""

import numpy as np

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, burst, schemes_calibrated
from gadengine.detectors.rings.ledger import Ledger
from gadengine.kernels.books import RARE, Motifs
from gadengine.kernels.lists import grouped, highest_at
from gadengine.kernels.webs import join
from gadengine.machine.scratch import release

_FEWEST_DEALINGS = 3
_BEYOND_DOUBT = -3 * np.log(RARE)  # nats
_STRAY = 1 / 2  # of the nats of a web's median dealing


def webs(ledger: Ledger, most: int) -> list[list[Proposal]]:
    """Those without loops and those with, as each has its own tail.

    Motifs are joined by pair, so that the laps of a scheme add up.
    """
    deals, size = ledger.deals, len(ledger)
    passes, loops = (
        _less_trade(ledger, _spent_once(ledger, ledger.passes)),
        strongest(ledger.loops),
    )
    # Each dealing of a pair is one try.
    tries = np.where(deals.steady[passes.rows], 1, deals.repeats[passes.rows])
    passes = passes._replace(nats=passes.nats - np.log(np.maximum.reduceat(tries, passes.starts)))
    passes = passes.only(passes.nats > -np.log(RARE))
    dealings, web = join(Motifs.joined([passes, loops]), deals.pair)
    passed = np.bincount(passes.rows, _shares(passes), size)[dealings]
    passed = passed / np.where(deals.steady[dealings], deals.repeats[dealings], 1)
    promise = np.bincount(web, passed + highest_at(loops.rows, _shares(loops), size)[dealings])
    promise[np.bincount(web) < _FEWEST_DEALINGS] = 0
    best = np.argsort(-promise, kind="stable")[: min(most, np.count_nonzero(promise))]
    judged = np.flatnonzero(np.isin(web, best))
    nats = Motifs.joined([passes, loops]).best(size)[dealings]
    release()
    trees: list[Proposal] = []
    meshes: list[Proposal] = []
    for at in grouped(judged, web[judged]):
        at = at[nats[at] >= _STRAY * np.median(nats[at])]
        if (
            np.mean(steady := deals.steady[dealings[at]]) < 0.5
        ):  # a salary that happened to come before
            at = at[~steady]
        own = dealings[at]
        if len(nodes := deals.accounts_of(own)) < _FEWEST_DEALINGS:
            continue
        among = ledger.index.among(nodes)
        meshed = _meshed(ledger, own, nodes, among)
        # Among people who deal with each other anyway, some sums are bound to match.
        strangeness = np.isin(deals.pair[among], deals.pair[own]).mean() * np.mean(
            ~ledger.answered[own]
        )
        evidence = passed[at].sum() * strangeness + max(meshed, -np.log(size))
        (meshes if meshed > -np.inf else trees).append(
            {"nodes": nodes, "rows": deals.rows_of(own), "flow": True, "evidence": evidence}
        )
    return [schemes_calibrated(found, len(ledger.scene)) for found in (trees, meshes)]


def _spent_once(ledger: Ledger, passes: Motifs) -> Motifs:
    """At each of its ends a dealing has one pass, the best."""
    account = ledger.deals.target[passes.rows[passes.starts]].repeat(passes.sizes)
    ends = 2 * passes.rows + (ledger.deals.target[passes.rows] == account)
    return passes.only(passes.nats >= _best_rivals(passes, ends))


def _best_rivals(motifs: Motifs, keys: np.ndarray) -> np.ndarray:
    """For each, the highest nats of any motif that has a row with one of its rows' keys."""
    distinct, key = np.unique(keys, return_inverse=True)
    best = highest_at(key, motifs.nats.repeat(motifs.sizes), len(distinct))
    return np.maximum.reduceat(best[key], motifs.starts)


def _less_trade(ledger: Ledger, passes: Motifs) -> Motifs:
    """An account that passes money on for many, as an exchange does, tells less each time."""
    deals = ledger.deals
    account = deals.target[passes.rows[passes.starts]]
    pairs = np.sort(account.astype(np.int64).repeat(passes.sizes) << 32 | deals.pair[passes.rows])
    parties = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32)[account]
    return passes._replace(nats=passes.nats / np.maximum(parties / constants.BUSY, 1))


def strongest(motifs: Motifs) -> Motifs:
    """Less those that a far better motif takes a dealing from. So schemes that touch stay apart."""
    rivals = _best_rivals(motifs, motifs.rows)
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
    links = np.log(
        total / np.maximum(1.0 * sent[deals.source[pairs]] * received[deals.target[pairs]], 1)
    )
    names = np.log(2 * total / np.maximum(sent[nodes] + received[nodes], 1))
    window = min(ledger.duration(pairs) / ledger.lifetime[nodes].mean(), 1)
    luck = links.sum() - names.sum() - 2 * closings * np.log(len(nodes) / 2)
    luck -= (len(pairs) - 1) * np.log(window)

    met = when[0][among[deals.opens[among]]]
    at_other_times = np.sum((met < when[0][pairs].min()) | (met > when[0][pairs].max()))
    community = burst(len(pairs), len(pairs) + at_other_times, window)
    apart = ledger.sums[1][pairs].max() - ledger.sums[0][pairs].min()
    return min(luck, community) + max(burst(len(pairs), len(pairs), apart), 0) / constants.HABITS
