"""Each account's dealings in order, with times and amounts as quantiles: the graph's own scales."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.dealings import Dealings, dealings_of
from gadengine.detectors.rings.scene import Scene
from gadengine.kernels.flows import RowsByNode, quantile_spans, rows_by_node
from gadengine.kernels.lists import RowIndex, highest_at
from gadengine.kernels.motifs import RARE, Money, Motifs, find_loops, find_passes

Spans = tuple[np.ndarray, np.ndarray]
"""For each dealing, the share of all that lie below it, and that are not above it."""
ONE_OFF, REPEATED, STANDING = range(3)
_STEADY = 0.05  # the spread of its amounts, over their mean


class Ledger:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.deals = scene, (deals := dealings_of(scene))
        # Money only shrinks as it is passed on, so amounts are ordered downwards.
        self.when, self.sums = quantile_spans(deals.time), quantile_spans(-_comparable(deals))
        # Paying many times at once is evidence as far as it is rare here.
        at_least = np.cumsum(np.bincount(deals.rows)[::-1])[::-1] / len(deals.rows)
        self.rarity = np.maximum(-np.log(at_least) - 1, 0).astype(np.float32)[deals.rows]
        self.whenever = np.zeros_like(self.rarity), np.ones_like(self.rarity)
        self.is_one_way = ~_is_mutual(deals, len(scene))
        again = (np.bincount(deals.pair)[deals.pair] > 1) | ~self.is_one_way
        self.acquaintance = again.astype(np.int8) + deals.standing
        """ONE_OFF, REPEATED or STANDING."""

    def __len__(self) -> int:
        return len(self.rarity)

    def by_node(self, inward: bool, chosen: np.ndarray, *axes: Spans) -> RowsByNode:
        """At their targets or else their sources, sorted along the first axis."""
        ends = self.deals.source[chosen], self.deals.target[chosen]
        hub, other = ends[::-1] if inward else ends
        rows = self._listed(hub, other, chosen, axes)
        return rows._replace(row=chosen[rows.row])

    @cached_property
    def is_steady(self) -> np.ndarray:
        """A standing relation with one sum, such as a salary, which is no news a second time."""
        pair, amount = self.deals.pair, np.nan_to_num(self.deals.amount).astype(float)
        count, total, squares = (np.bincount(pair, amount**power) for power in range(3))
        return self.deals.standing & (count * squares <= (1 + _STEADY**2) * total**2)[pair]

    @cached_property
    def sent(self) -> RowsByNode:
        return self.by_node(False, np.arange(len(self)), self.when, self.sums)

    @cached_property
    def received(self) -> RowsByNode:
        return self.by_node(True, np.arange(len(self)), self.when, self.sums)

    @cached_property
    def dealing(self) -> np.ndarray:
        """That of each row."""
        dealing = np.zeros(len(self.scene.source), np.int32)
        dealing[self.deals.row_order] = np.repeat(np.arange(len(self)), self.deals.rows)
        return dealing

    @cached_property
    def index(self) -> RowIndex:
        return RowIndex((self.deals.source, self.deals.target), len(self.scene))

    @cached_property
    def contacts(self) -> np.ndarray:
        """(acquaintance, 2, nodes): how many each pays, and how many it is paid by."""
        deals, size = self.deals, len(self.scene)
        kind = self.acquaintance[deals.opens].astype(int) * size
        counts = [np.bincount(kind + end[deals.opens], minlength=3 * size) for end in deals[:2]]
        return np.reshape(counts, (2, 3, size)).swapaxes(0, 1)

    @cached_property
    def pairs(self) -> np.ndarray:
        """How many there are of each acquaintance."""
        return self.contacts[:, 0].sum(axis=1)

    @cached_property
    def lifetime(self) -> np.ndarray:
        """The share of the period in which each account is active, allowing for its gaps."""
        size, ends = len(self.scene), np.r_[self.deals.source, self.deals.target]
        last, first = (
            highest_at(ends, np.tile(t, 2), size) for t in (self.when[1], 1 - self.when[0])
        )
        dealings = np.bincount(ends, minlength=size)
        return np.minimum((last + first - 1) * (dealings + 1) / np.maximum(dealings - 1, 1), 1)

    @cached_property
    def passes(self) -> Motifs:
        money = Money(self.deals.amount, self.deals.currency, self.deals.standing)
        return self._tempered(find_passes(self.received, self.sent, money))

    @cached_property
    def loops(self) -> Motifs:
        """Of first contacts. Pairs that meet once, and those that go on, each have their rate."""
        parts = []
        for acquaintance in (ONE_OFF, REPEATED):
            chosen = np.flatnonzero(self.deals.opens & (self.acquaintance == acquaintance))
            source, target = self.deals.source[chosen], self.deals.target[chosen]
            twice, axes = np.tile(chosen, 2), (self.when, self.sums)
            rows = self._listed(np.r_[source, target], np.r_[target, source], twice, axes)
            parts.append(find_loops(rows._replace(row=twice[rows.row]), rows.row < len(chosen)))
        return self._tempered(Motifs.joined(parts))

    def duration(self, chosen: np.ndarray) -> float:
        """The share of all dealings that fall between the first and the last of these."""
        return float(self.when[1][chosen].max() - self.when[0][chosen].min())

    def _tempered(self, motifs: Motifs) -> Motifs:
        """What more dealings do than can be fraud is ordinary, and sets the scale of the nats."""
        best = motifs.best(len(self))
        if np.count_nonzero(best) < constants.MOST_FRAUD * len(self):
            return motifs
        scale = np.quantile(best, 1 - constants.MOST_FRAUD) / -np.log(constants.MOST_FRAUD)
        motifs = motifs._replace(nats=motifs.nats / max(scale, 1))
        return motifs.only(motifs.nats > -np.log(RARE))

    def _listed(
        self, hub: np.ndarray, other: np.ndarray, chosen: np.ndarray, axes: tuple[Spans, ...]
    ) -> RowsByNode:
        low, high = (
            np.column_stack([bound[chosen] for bound in own]) for own in zip(*axes, strict=True)
        )
        return rows_by_node(hub, other, low, high, self.rarity[chosen], len(self.scene))


def _is_mutual(deals: Dealings, size: int) -> np.ndarray:
    source, target = deals.source[deals.opens], deals.target[deals.opens]
    paid = sp.csr_array((np.ones(len(source), bool), (source, target)), (size, size))
    return paid[target, source][deals.pair - 1]


def _comparable(deals: Dealings) -> np.ndarray:
    """The amounts or, with several currencies, their order within each, one after the other."""
    if not deals.currency.any():
        return deals.amount
    order = np.unique(deals.amount, return_inverse=True)[1] + deals.currency * len(deals.amount)
    return np.where(np.isnan(deals.amount), np.nan, order)
