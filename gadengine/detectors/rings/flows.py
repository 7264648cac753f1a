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


def flows(scene: Scene, most: int) -> Iterator[list[Proposal]]:
    """What each search finds."""
    for found in map(list, _flows(scene, most)):
        for proposal in found:
            if (code := proposal.pop("currency")) >= 0:
                proposal["currency"] = scene.graph.edges["currency"].cat.categories[code]
        yield found


def _flows(scene: Scene, most: int) -> Iterator[Iterable[Proposal]]:
    graph = scene.graph
    time, amount = graph.edge_values("time"), graph.edge_values("amount")
    if not graph.directed or (time is None and amount is None):
        return
    deals = dealings_of(scene, time, amount)
    # Money only shrinks as it is passed on, so amounts are ordered downwards.
    spans = quantile_spans(deals.time), quantile_spans(-_comparable(deals))
    low, high = (np.column_stack(bounds) for bounds in zip(*spans, strict=True))
    # Paying many times at once is evidence as far as it is rare here.
    at_least = np.cumsum(np.bincount(deals.rows)[::-1])[::-1] / len(deals.rows)
    rarity = np.maximum(-np.log(at_least) - 1, 0).astype(np.float32)[deals.rows]

    for axis in (axis for axis, values in enumerate((time, amount)) if values is not None):
        columns = low[:, [axis, 1 - axis]], high[:, [axis, 1 - axis]], rarity
        sent = rows_by_node(deals.source, deals.target, *columns, len(scene))
        received = rows_by_node(deals.target, deals.source, *columns, len(scene))
        for kind, rows in (("fan-in", received), ("fan-out", sent)):
            yield _fans(kind, _without_rhythm(rows, deals, axis), deals, most)
        if axis == 1:
            sent.low[:, 1], sent.high[:, 1] = 0, 1  # the same sum going round, whatever its dates
        yield calibrated(_cycles(sent, deals, in_time_order=axis == 0), len(scene))


def _comparable(deals: Dealings) -> np.ndarray:
    """The amounts or, with several currencies, their order within each, one after the other."""
    if not deals.currency.any():
        return deals.amount
    order = np.unique(deals.amount, return_inverse=True)[1] + deals.currency * len(deals.amount)
    return np.where(np.isnan(deals.amount), np.nan, order)


def _without_rhythm(rows: RowsByNode, deals: Dealings, time_axis: int) -> RowsByNode:
    """A standing relation predicts its own dates, so they are evidence of nothing."""
    standing = deals.standing[rows.row]
    low, high = rows.low.copy(), rows.high.copy()
    low[standing, time_axis], high[standing, time_axis] = 0, 1
    return rows._replace(low=low, high=high)


def _fans(kind: str, rows: RowsByNode, deals: Dealings, most: int) -> Iterator[Proposal]:
    evidence, bounds = best_fans(rows)
    activity = np.diff(rows.indptr)
    evidence /= 1 + activity / constants.BUSY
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
    """Each lap adds its hops, unless they are standing relations, whose first lap tells all."""
    laps = defaultdict(list)
    for path, nats in sorted(find_cycles(rows), key=lambda lap: -lap[1]):
        laps[frozenset(rows.other[path].tolist())].append((path, nats))
    rivals = Counter(map(len, laps))
    for members, own in laps.items():
        used: set[int] = set()
        hops, total, tail = 0, 0.0, 1.0
        for path, nats in own:
            if used.isdisjoint(path):
                if not used or not deals.standing[rows.row[path]].all():
                    # By chance each hop adds Exp(1) nats, so their sum has a Gamma tail.
                    hops, total = hops + len(path) - 1, total + nats
                    tail = min(tail, gammaincc(hops, total))
                used.update(path)
        evidence = -np.log(max(tail, 1e-300) * rivals[len(members)])
        if evidence > 0:
            proposal = _proposal(
                "cycle", rows.other[own[0][0]], evidence, deals, rows.row[sorted(used)]
            )
            yield proposal | {"in_time_order": float(in_time_order)}


def _proposal(
    kind: str, nodes: np.ndarray, evidence: float, deals: Dealings, chosen: np.ndarray
) -> Proposal:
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
