"""Fans and cycles: dealings that are closer in time and amount than the graph's are by chance."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import gammaincc

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, calibrated, ordinary_tail
from gadengine.detectors.rings.dealings import Dealings
from gadengine.detectors.rings.ledger import Ledger, Spans
from gadengine.kernels.flows import RowsByNode, best_fans, find_cycles
from gadengine.kernels.lists import ranges


def fans_and_cycles(ledger: Ledger, most: int) -> Iterator[list[Proposal]]:
    """What each search finds."""
    scene, deals, when, sums = ledger.scene, ledger.deals, ledger.when, ledger.sums
    one_off = np.flatnonzero(~deals.standing)

    def fans(inward: bool, chosen: np.ndarray, *axes: Spans) -> list[Proposal]:
        rows = ledger.by_node(inward, chosen, *axes)
        return list(_fans("fan-in" if inward else "fan-out", rows, deals, most))

    if scene.time is not None:
        yield from (fans(inward, one_off, when, sums) for inward in (True, False))
        yield calibrated(_cycles(ledger.sent, deals, True), len(scene))
    if scene.amount is None:
        return
    yield from (fans(inward, one_off, sums, when) for inward in (True, False))
    # One sum going round, on any dates.
    sent = ledger.by_node(False, np.arange(len(ledger)), sums, ledger.whenever)
    yield calibrated(_cycles(sent, deals, False), len(scene))
    # A standing relation predicts its own dates. Its amount is judged among others of its kind.
    if len(standing := np.flatnonzero(deals.standing & deals.opens)):
        for inward, hub in ((True, deals.target), (False, deals.source)):
            low, high = sums[0].copy(), sums[1].copy()
            low[standing], high[standing] = _among_hubs(
                hub[standing], low[standing], high[standing]
            )
            found = fans(inward, standing, (low, high), ledger.whenever)
            # Regulars who spend as they please are a shop's customers.
            yield [f for f in found if ledger.is_steady[ledger.dealing[f["rows"]]].mean() > 0.5]


def _among_hubs(hub: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[np.ndarray]:
    """Spans among these dealings, with one vote a hub, so that none makes its own sums usual."""
    order, dealings = np.argsort(low), np.bincount(hub)
    votes = np.r_[0, np.cumsum(1 / dealings[hub[order]])]
    below, through = (votes[np.searchsorted(low[order], ends)] for ends in (low, high))
    usual = constants.USUAL_HUBS
    return [
        (own + usual * all_) / (votes[-1] + usual) for own, all_ in ((below, low), (through, high))
    ]


def _fans(kind: str, rows: RowsByNode, deals: Dealings, most: int) -> Iterator[Proposal]:
    evidence, bounds = best_fans(rows)
    activity = np.diff(rows.indptr)
    parties = np.diff(np.r_[0, np.cumsum(deals.opens[rows.row])][rows.indptr])
    evidence /= constants.HABITS + parties / constants.BUSY
    hubs = np.flatnonzero(evidence)
    # Naming a fan takes its hub, and the first and last of its dealings.
    evidence = evidence[hubs] - np.log(len(hubs) or 1) - 2 * np.log(activity[hubs])
    best = np.argsort(-evidence, kind="stable")
    hubs, evidence = hubs[best], evidence[best]
    sizes = np.diff(bounds[hubs]).ravel() + 1
    surprise = ordinary_tail(evidence, sizes, len(activity)).surprise(evidence)
    for hub, nats, beyond in zip(hubs[:most], evidence[evidence > 0], surprise, strict=False):
        run = slice(*bounds[hub])
        nodes = np.r_[hub, np.unique(rows.other[run])]
        chosen = rows.row[run]
        if deals.standing[chosen].all():  # the first of each pair stood for all
            chosen = ranges(
                chosen, np.searchsorted(deals.pair, deals.pair[chosen], "right") - chosen
            )
        fan = {"nodes": nodes, "kind": kind, "rows": deals.rows_of(chosen), "flow": True}
        yield fan | {"evidence": nats, "surprise": beyond}


def _cycles(rows: RowsByNode, deals: Dealings, in_time_order: bool) -> Iterator[Proposal]:
    """Each lap adds its hops where its timing is new. A pair's amounts repeat anyway."""
    laps = defaultdict(list)
    for path, nats in sorted(find_cycles(rows), key=lambda lap: -lap[1]):
        laps[frozenset(rows.other[path].tolist())].append((path, nats))
    rivals = Counter(map(len, laps))
    for members, own in laps.items():
        used: set[int] = set()
        hops, total, tail = 0, 0.0, 1.0
        for path, nats in own:
            if used.isdisjoint(path):
                if not used or (in_time_order and not deals.standing[rows.row[path]].all()):
                    # By chance each hop adds Exp(1) nats, so their sum has a Gamma tail.
                    hops, total = hops + len(path) - 1, total + nats
                    tail = min(tail, gammaincc(hops, total))
                used.update(path)
        evidence = -np.log(max(tail, 1e-300) * rivals[len(members)]) / constants.HABITS
        if evidence > 0:
            yield {
                "nodes": rows.other[own[0][0]],
                "kind": "cycle",
                "rows": deals.rows_of(rows.row[sorted(used)]),
                "flow": True,
                "evidence": evidence,
                "in_time_order": float(in_time_order),
            }
