"""Fans and cycles: dealings that are closer in time and amount than the graph's are by chance."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import gammaincc

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.calibration import Proposal, calibrated, ordinary_tail
from gadengine.detectors.rings.dealings import Dealings, dealings_of
from gadengine.detectors.rings.scene import Scene
from gadengine.kernels.flows import RowsByNode, best_fans, find_cycles, quantile_spans, rows_by_node

Spans = tuple[np.ndarray, np.ndarray]
"""For each dealing, the share of all that lie below it, and that are not above it."""
_FANS = "fan-in", "fan-out"


def flows(scene: Scene, most: int) -> Iterator[list[Proposal]]:
    """What each search finds."""
    for found in map(list, _flows(scene, most)):
        for proposal in found:
            if (code := proposal.pop("currency")) >= 0:
                proposal["currency"] = scene.graph.edges["currency"].cat.categories[code]
        yield found


def _flows(scene: Scene, most: int) -> Iterator[Iterable[Proposal]]:
    graph = scene.graph
    time, amount = scene.time, graph.edge_values("amount")
    if not graph.directed or (time is None and amount is None):
        return
    deals = dealings_of(scene, time, amount)
    # Money only shrinks as it is passed on, so amounts are ordered downwards.
    when, sums = quantile_spans(deals.time), quantile_spans(-_comparable(deals))
    # Paying many times at once is evidence as far as it is rare here.
    at_least = np.cumsum(np.bincount(deals.rows)[::-1])[::-1] / len(deals.rows)
    rarity = np.maximum(-np.log(at_least) - 1, 0).astype(np.float32)[deals.rows]

    def by_node(kind: str, chosen: np.ndarray, *axes: Spans) -> RowsByNode:
        """Sorted along the first axis."""
        hub, other = ends[kind]
        low, high = (
            np.column_stack([bound[chosen] for bound in own]) for own in zip(*axes, strict=True)
        )
        rows = rows_by_node(hub[chosen], other[chosen], low, high, rarity[chosen], len(scene))
        return rows._replace(row=chosen[rows.row])

    ends = dict.fromkeys(["fan-out", "cycle"], (deals.source, deals.target))
    ends["fan-in"] = deals.target, deals.source
    everything, one_off = np.arange(len(rarity)), np.flatnonzero(~deals.standing)
    whenever = np.zeros_like(rarity), np.ones_like(rarity)
    if time is not None:
        yield from (_fans(kind, by_node(kind, one_off, when, sums), deals, most) for kind in _FANS)
        yield calibrated(_cycles(by_node("cycle", everything, when, sums), deals, True), len(scene))
    if amount is not None:
        yield from (_fans(kind, by_node(kind, one_off, sums, when), deals, most) for kind in _FANS)
        sent = by_node("cycle", everything, sums, whenever)  # one sum going round, on any dates
        yield calibrated(_cycles(sent, deals, False), len(scene))
    # A standing relation predicts its own dates. Its amount is judged among others of its kind.
    if amount is not None and len(standing := np.flatnonzero(deals.standing & deals.opens)):
        for kind in _FANS:
            low, high = sums[0].copy(), sums[1].copy()
            hubs = ends[kind][0][standing]
            low[standing], high[standing] = _among_hubs(hubs, low[standing], high[standing])
            yield _fans(kind, by_node(kind, standing, (low, high), whenever), deals, most)


def _among_hubs(hub: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[np.ndarray]:
    """Spans among these dealings, with one vote a hub, so that none makes its own sums usual."""
    order, dealings = np.argsort(low), np.bincount(hub)
    votes = np.r_[0, np.cumsum(1 / dealings[hub[order]])]
    below, through = (votes[np.searchsorted(low[order], ends)] for ends in (low, high))
    usual = constants.USUAL_HUBS
    return [
        (own + usual * all_) / (votes[-1] + usual) for own, all_ in ((below, low), (through, high))
    ]


def _comparable(deals: Dealings) -> np.ndarray:
    """The amounts or, with several currencies, their order within each, one after the other."""
    if not deals.currency.any():
        return deals.amount
    order = np.unique(deals.amount, return_inverse=True)[1] + deals.currency * len(deals.amount)
    return np.where(np.isnan(deals.amount), np.nan, order)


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
        yield _proposal(kind, nodes, nats, deals, rows.row[run]) | {"surprise": beyond}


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
            proposal = _proposal(
                "cycle", rows.other[own[0][0]], evidence, deals, rows.row[sorted(used)]
            )
            yield proposal | {"in_time_order": float(in_time_order)}


def _proposal(
    kind: str, nodes: np.ndarray, evidence: float, deals: Dealings, chosen: np.ndarray
) -> Proposal:
    if deals.standing[chosen].all() and kind in _FANS:  # the first of each pair stood for all
        ends = np.searchsorted(deals.pair, deals.pair[chosen], "right")
        chosen = np.concatenate([*map(np.arange, chosen, ends)])
    spans = zip(deals.first[chosen], deals.rows[chosen], strict=True)
    rows = np.concatenate([np.arange(first, first + count) for first, count in spans])
    amounts = deals.row_amounts[rows] if np.ptp(deals.currency[chosen]) == 0 else np.array([np.nan])
    return {
        "nodes": nodes,
        "kind": kind,
        "evidence": evidence,
        "payments": len(rows),
        "duration": np.ptp(deals.row_times[rows]),
        "least_amount": amounts.min(),
        "greatest_amount": amounts.max(),
        "currency": deals.currency[chosen][0] - 1 if np.isfinite(amounts).all() else -1,
    }
