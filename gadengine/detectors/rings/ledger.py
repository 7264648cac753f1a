"""All dealings, with times and amounts as quantiles: the graph's own scales."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.dealings import Dealings, dealings_of
from gadengine.detectors.rings.scene import Scene
from gadengine.detectors.rings.survey import ONE_OFF, REPEATED, Findings, survey
from gadengine.kernels.books import RARE, SUM, TIME, Motifs, quantile_spans
from gadengine.kernels.flows import mark_answered
from gadengine.kernels.kernel import in_parallel
from gadengine.kernels.lists import RowIndex
from gadengine.kernels.loops import Contacts, find_loops
from gadengine.machine.parts import blocks, on_threads, spread
from gadengine.machine.scratch import Stack, on_disk, release, tidy
from gadengine.machine.shuffle import Columns, Shuffle

_PLAIN = "source", "target", "amount", "currency", "opens"


class Ledger:
    """``when`` and ``sums`` are the share of dealings that lie below each, and not above it."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.deals = scene, (deals := dealings_of(scene))
        measures = {TIME: scene.time, SUM: scene.amount}
        self.axes = [axis for axis, values in measures.items() if values is not None]
        self.when, self.sums = on_threads(self._spans, [TIME, SUM])
        # Paying many times at once is evidence as far as it is rare here.
        at_least = np.cumsum(np.bincount(deals.rows)[::-1])[::-1] / len(deals.rows)
        self._rarity = np.maximum(-np.log(at_least) - 1, 0).astype(np.float32)
        starts = np.searchsorted(deals.source, np.arange(len(scene) + 1, dtype=np.int32))
        self.index, self.answered = RowIndex(starts, None, deals.target), np.empty(len(self), bool)
        in_parallel(mark_answered, len(self), starts, deals.source, deals.target, self.answered)
        self.acquaintance = ((deals.repeats > 1) | self.answered).astype(np.int8) + deals.standing
        """ONE_OFF, REPEATED or STANDING."""
        tidy()

    def __len__(self) -> int:
        return len(self.deals.rows)

    def rarity(self, chosen: np.ndarray | slice) -> np.ndarray:
        return self._rarity[self.deals.rows[chosen]]

    def entries(self, chosen: np.ndarray | slice) -> Columns:
        """What a Book needs of these dealings."""
        bounds = zip(("low", "high"), self.when, self.sums, strict=True)
        numbers = np.r_[chosen].astype(np.int32)
        return (
            {name: getattr(self.deals, name)[chosen] for name in _PLAIN}
            | {name: np.column_stack([when[chosen], sums[chosen]]) for name, when, sums in bounds}
            | {
                "row": numbers,
                "rarity": self.rarity(chosen),
                "acquaintance": self.acquaintance[chosen],
            }
        )

    @cached_property
    def findings(self) -> Findings:
        """The survey of every range of accounts."""
        ranges, starts = self.scene.ranges, self.index.starts
        received = Shuffle(self.entries, len(self), "target", ranges)

        def take(own: slice) -> tuple[slice, Columns, Columns]:
            return own, self.entries(slice(starts[own.start], starts[own.stop])), received[own]

        stacks: dict[tuple, Stack] = defaultdict(Stack)
        for part in spread(survey, ranges, take, self.axes):
            for what, arrays in part.items():
                stacks[what].add(arrays)
        tidy()
        return {what: tuple(stack.columns()) for what, stack in stacks.items()}

    @cached_property
    def dealing(self) -> np.ndarray:
        """That of each row; -1 for distrust."""
        deals, dealing = self.deals, np.full(len(self.scene.source), -1, np.int32)
        for own in blocks(len(self)):
            numbers = np.arange(own.start, own.stop, dtype=np.int32).repeat(deals.rows[own])
            dealing[deals.row_order[deals.first[own.start] :][: len(numbers)]] = numbers
        release()
        return on_disk(dealing)

    @property
    def contacts(self) -> np.ndarray:
        """(acquaintance, 2, nodes): how many each pays, and how many it is paid by."""
        return self.findings["contacts",][0].transpose(1, 2, 0)

    @cached_property
    def pairs(self) -> np.ndarray:
        """How many there are of each acquaintance."""
        return self.contacts[:, 0].sum(axis=1)

    @property
    def lifetime(self) -> np.ndarray:
        return self.findings["lifetime",][0]

    @cached_property
    def passes(self) -> Motifs:
        return self._tempered(Motifs(*self.findings.get(("passes",), Motifs.none())))

    @cached_property
    def loops(self) -> Motifs:
        """Of first contacts. Pairs that meet once, and those that go on, each have their rate."""
        parts = []
        for acquaintance in (ONE_OFF, REPEATED) if TIME in self.axes else ():
            tidy()
            counts, *columns = self.findings.pop(("met", acquaintance))
            parts.append(find_loops(Contacts(np.r_[0, np.cumsum(counts)], *columns)))
        return self._tempered(Motifs.joined([Motifs.none(), *parts]))

    def duration(self, chosen: np.ndarray) -> float:
        """The share of all dealings that fall between the first and the last of these."""
        return float(self.when[1][chosen].max() - self.when[0][chosen].min())

    def _spans(self, axis: int) -> list[np.ndarray]:
        values = self.deals.time if axis == TIME else _downwards(self.deals)
        return [on_disk(bound) for bound in quantile_spans(values)]

    def _tempered(self, motifs: Motifs) -> Motifs:
        """What more dealings do than can be fraud is ordinary, and sets the scale of the nats."""
        best = motifs.best(len(self))
        if np.count_nonzero(best) < constants.MOST_FRAUD * len(self):
            return motifs
        scale = np.quantile(best, 1 - constants.MOST_FRAUD) / -np.log(constants.MOST_FRAUD)
        motifs = motifs._replace(nats=motifs.nats / max(scale, 1))
        return motifs.only(motifs.nats > -np.log(RARE))


def _downwards(deals: Dealings) -> np.ndarray:
    """A key that orders amounts downwards, since money only shrinks as it is passed on.

    Several currencies come one after the other.
    """
    key = -np.arcsinh(deals.amount, dtype=float)  # under 100 either way
    if deals.currency.any():
        key -= 200 * deals.currency
    return key
