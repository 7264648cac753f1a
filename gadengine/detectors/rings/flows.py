"""Fan-in, fan-out and cycles, scored against what the graph makes ordinary."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc

from gadengine.detectors.rings.groups import Proposal
from gadengine.graph import Graph
from gadengine.kernels.flows import (
    SMALLEST_FAN,
    RowsByNode,
    best_fans,
    find_cycles,
    quantile_spans,
    rows_by_node,
)

HALF_SURE = 5.0  # nats beyond the ordinary that give a flow a confidence of one half
MOST_FLOWS = 2_000
_BUSY = 32  # dealings; hubs with fewer are all peers of each other
_PERIODS, _HABIT = 12, 3  # a pair that deals in this many of the periods has a standing relation


class Dealings(NamedTuple):
    """The rows of one pair in one period, taken together."""

    source: np.ndarray
    target: np.ndarray
    rows: np.ndarray
    time: np.ndarray
    amount: np.ndarray
    currency: np.ndarray
    first: np.ndarray
    """Where its rows start in ``row_times`` and ``row_amounts``."""
    row_times: np.ndarray
    row_amounts: np.ndarray


def flow_proposals(graph: Graph, usable: np.ndarray) -> Iterator[Proposal]:
    names = graph.edges["currency"].cat.categories if graph.mixed_currencies else ()
    for proposal in _flows(graph, usable):
        code = proposal.pop("currency")
        yield proposal | ({"currency": names[code]} if code >= 0 else {})


def _flows(graph: Graph, usable: np.ndarray) -> Iterator[Proposal]:
    if not graph.directed or not usable.any():
        return
    time, amount = graph.edge_values("time"), graph.edge_values("amount")
    if time is None and amount is None:
        return
    deals = _one_off_dealings(graph, usable, time, amount)
    if not len(deals.rows):
        return
    # Money only shrinks as it is passed on, so amounts are ordered downwards.
    spans = quantile_spans(deals.time), quantile_spans(-_comparable(deals))
    low, high = (np.column_stack(bounds) for bounds in zip(*spans, strict=True))
    # Paying many times at once is evidence as far as it is rare here.
    at_least = np.cumsum(np.bincount(deals.rows)[::-1])[::-1] / len(deals.rows)
    rarity = np.maximum(-np.log(at_least) - 1, 0).astype(np.float32)[deals.rows]

    for axis in (axis for axis, values in enumerate((time, amount)) if values is not None):
        columns = low[:, [axis, 1 - axis]], high[:, [axis, 1 - axis]], rarity
        received = rows_by_node(deals.target, deals.source, *columns, len(graph))
        yield from _fans("fan-in", received, deals)
        sent = rows_by_node(deals.source, deals.target, *columns, len(graph))
        yield from _fans("fan-out", sent, deals)
        if axis == 1:
            sent.low[:, 1], sent.high[:, 1] = 0, 1  # the same sum going round, whatever its dates
        yield from _cycles(sent, deals, in_time_order=axis == 0)


def _comparable(deals: Dealings) -> np.ndarray:
    """The amounts or, with several currencies, their order within each, one after the other."""
    if not deals.currency.any():
        return deals.amount
    order = np.unique(deals.amount, return_inverse=True)[1] + deals.currency * len(deals.amount)
    return np.where(np.isnan(deals.amount), np.nan, order)


def _one_off_dealings(
    graph: Graph, usable: np.ndarray, time: np.ndarray | None, amount: np.ndarray | None
) -> Dealings:
    """Leaves out standing relations, such as a salary or the weekly shop."""
    blank = np.full(np.count_nonzero(usable), np.nan)
    time, amount = (blank if values is None else values[usable] for values in (time, amount))
    source, target = (ends[usable].astype(np.int64) for ends in graph.endpoints)
    elapsed = np.nan_to_num(time - np.fmin.reduce(time))
    period = (elapsed / (elapsed.max() or 1) * (_PERIODS - 1e-6)).astype(np.int64)
    currency = (
        graph.edges["currency"].cat.codes.to_numpy(np.int64)[usable] + 1
        if graph.mixed_currencies
        else 0
    )
    keys = ((currency * len(graph) + source) * len(graph) + target) * _PERIODS + period
    order = np.argsort(keys)
    keys, time, amount = keys[order], time[order], amount[order]
    first = np.flatnonzero(np.diff(keys, prepend=-1))
    keys, rows = keys[first], np.diff(first, append=len(keys))
    _, periods = np.unique(keys // _PERIODS, return_counts=True)
    means = (np.add.reduceat(values, first) / rows for values in (time, amount))
    currency, pair = np.divmod(keys // _PERIODS, len(graph) ** 2)
    ends = (part.astype(np.int32) for part in np.divmod(pair, len(graph)))
    one_off = np.repeat(periods < _HABIT, periods)
    kept = (column[one_off] for column in (*ends, rows, *means, currency, first))
    return Dealings._make([*kept, time, amount])


def _fans(kind: str, by_node: RowsByNode, deals: Dealings) -> Iterator[Proposal]:
    evidence, bounds = best_fans(by_node)
    activity = np.diff(by_node.indptr)
    evidence /= 1 + activity / _BUSY  # a busy hub has seasons and prices of its own
    evidence = _beyond_peers(evidence, activity)
    for hub in _strongest(evidence):
        run = slice(*bounds[hub])
        nodes = np.r_[hub, np.unique(by_node.other[run])]
        yield _proposal(kind, nodes, evidence[hub], deals, by_node.row[run])


def _beyond_peers(evidence: np.ndarray, activity: np.ndarray) -> np.ndarray:
    """Less what the luckiest hub would show, judged from the tail of its equally busy peers.

    A shape that one peer in a hundred shows is thereby ordinary, however improbable in theory.
    """
    band = np.log2(np.maximum(2 * activity // _BUSY, 1)).astype(int) + (activity >= SMALLEST_FAN)
    hubs = int(np.count_nonzero(activity >= SMALLEST_FAN))
    beyond = np.zeros(len(evidence))
    for level in np.unique(band):
        peers = band == level
        share = np.clip(10 / np.count_nonzero(peers), 0.01, 0.25)
        middle, upper = np.quantile(evidence[peers], [1 - 3 * share, 1 - share], method="lower")
        scale = max((upper - middle) / np.log(3), 1.5)  # of an exponential tail
        beyond[peers] = (evidence[peers] - upper) / scale - np.log(max(hubs * share, 1))
    return beyond


def _cycles(by_node: RowsByNode, deals: Dealings, in_time_order: bool) -> Iterator[Proposal]:
    cycles = find_cycles(by_node)
    rivals = Counter(len(path) for path, _ in cycles)
    # By chance each hop adds Exp(1) nats, so their sum has a Gamma tail.
    tails = [gammaincc(len(path) - 1, surprise) * rivals[len(path)] for path, surprise in cycles]
    evidence = -np.log(np.maximum(tails, 1e-300)) - np.log(10)
    for number in _strongest(evidence):
        path = cycles[number][0]
        proposal = _proposal(
            "cycle", by_node.other[path], evidence[number], deals, by_node.row[path]
        )
        yield proposal | {"in_time_order": float(in_time_order)}


def _strongest(evidence: np.ndarray) -> np.ndarray:
    positive = np.flatnonzero(evidence > 0)
    return positive[np.argsort(-evidence[positive], kind="stable")[:MOST_FLOWS]]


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
        "confidence": evidence / (evidence + HALF_SURE),
        "payments": len(rows),
        "duration": np.ptp(deals.row_times[rows]),
        "least_amount": amounts.min(),
        "greatest_amount": amounts.max(),
        "currency": deals.currency[chosen][0] - 1 if np.isfinite(amounts).all() else -1,
    }
