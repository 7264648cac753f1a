"""Fans and cycles: dealings that are closer in time and amount than the graph's are by chance."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import gammaincc

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, calibrated, ordinary_tail
from gadengine.detectors.rings.ledger import Ledger
from gadengine.detectors.rings.survey import Fans, at_accounts, fans_in
from gadengine.kernels.books import SUM, TIME, Book, Motifs
from gadengine.kernels.flows import find_cycles
from gadengine.kernels.lists import ranges
from gadengine.machine.scratch import release


def fans_and_cycles(ledger: Ledger, most: int) -> Iterator[list[Proposal]]:
    """What each search finds. Along the sums, a cycle is one sum going round on any dates."""
    for axis in ledger.axes:
        for inward in (True, False):
            yield _proposed(ledger, Fans(*ledger.findings["fans", axis, inward]), inward, most)
        yield calibrated(_cycles(ledger, axis), len(ledger.scene))
        release()
    deals = ledger.deals
    if SUM in ledger.axes and len(standing := np.flatnonzero(deals.standing & deals.opens)):
        for inward in (True, False):
            found = _proposed(ledger, _standing_fans(ledger, standing, inward), inward, most)
            # Regulars who spend as they please are a shop's customers.
            yield [fan for fan in found if deals.steady[ledger.dealing[fan["rows"]]].mean() > 0.5]


def _standing_fans(ledger: Ledger, standing: np.ndarray, inward: bool) -> Fans:
    """A standing relation predicts its own dates. Its amount is judged among others of its kind."""
    rows, accounts = at_accounts(ledger.entries(standing), inward), slice(0, len(ledger.scene))
    release()
    low, high = rows["low"], rows["high"]
    low[:, SUM], high[:, SUM] = _among_hubs(rows["account"], low[:, SUM], high[:, SUM])
    low[:, TIME], high[:, TIME] = 0, 1
    return fans_in(Book.of(rows, accounts, SUM), accounts, SUM)


def _among_hubs(hub: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[np.ndarray]:
    """Spans among these dealings, with one vote a hub, so that none makes its own sums usual."""
    order, dealings = np.argsort(low), np.bincount(hub)
    votes = np.r_[0, np.cumsum(1 / dealings[hub[order]])]
    below, through = (votes[np.searchsorted(low[order], ends)] for ends in (low, high))
    usual = constants.USUAL_HUBS
    return [
        (own + usual * all_) / (votes[-1] + usual) for own, all_ in ((below, low), (through, high))
    ]


def _proposed(ledger: Ledger, fans: Fans, inward: bool, most: int) -> list[Proposal]:
    deals, proposals = ledger.deals, []
    evidence, starts = (
        fans.evidence - np.log(len(fans.hub) or 1),
        np.cumsum(fans.listed) - fans.listed,
    )
    best = np.flatnonzero(evidence > 0)
    best = best[np.argsort(-evidence[best], kind="stable")]
    tail = ordinary_tail(evidence[best], fans.size[best], len(ledger.scene))
    for at, surprise in zip(best[:most], tail.surprise(evidence[best]), strict=False):
        chosen = fans.rows[starts[at] :][: fans.listed[at]]
        others = np.unique((deals.source if inward else deals.target)[chosen])
        if deals.standing[chosen].all():  # the first of each pair stood for all
            chosen = ranges(chosen, deals.repeats[chosen])
        proposals.append(
            {
                "nodes": np.r_[fans.hub[at], others],
                "kind": "fan-in" if inward else "fan-out",
                "rows": deals.rows_of(chosen),
                "flow": True,
                "evidence": evidence[at],
                "surprise": surprise,
            }
        )
    return proposals


def _cycles(ledger: Ledger, axis: int) -> Iterator[Proposal]:
    """Each lap adds its hops where its timing is new. A pair's amounts repeat anyway."""
    deals, laps = ledger.deals, defaultdict(list)
    found = find_cycles(Motifs(*ledger.findings["hops", axis]), deals.source, deals.target)
    starts = found.starts
    all_nats = found.nats + ledger.rarity(found.rows[starts])
    for lap in np.argsort(-all_nats, kind="stable"):
        path = found.rows[starts[lap] :][: found.sizes[lap]]
        laps[frozenset(deals.target[path].tolist())].append((path, all_nats[lap]))
    rivals = Counter(map(len, laps))
    for members, own in laps.items():
        used: set[int] = set()
        hops, total, tail = 0, 0.0, 1.0
        for path, nats in own:
            if used.isdisjoint(path):
                if not used or (axis == TIME and not deals.standing[path].all()):
                    # By chance each hop adds Exp(1) nats, so their sum has a Gamma tail.
                    hops, total = hops + len(path) - 1, total + nats
                    tail = min(tail, gammaincc(hops, total))
                used.update(path)
        evidence = -np.log(max(tail, 1e-300) * rivals[len(members)]) / constants.HABITS
        if evidence > 0:
            yield {
                "nodes": deals.target[own[0][0]],
                "kind": "cycle",
                "rows": deals.rows_of(np.array(sorted(used))),
                "flow": True,
                "evidence": evidence,
                "in_time_order": float(axis == TIME),
            }
