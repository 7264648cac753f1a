"""The graph as the model sees it: in an order that owes nothing to its ids or its rows' order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.features import Features
from gadengine.graph import Graph, symmetric_adjacency
from gadengine.graph.links import code_sums
from gadengine.kernels.lists import RowIndex
from gadengine.kernels.sides import sides_of, sources_are_one_side
from gadengine.machine.parts import balanced, blocks, on_threads
from gadengine.machine.scratch import on_disk, release, stacked_columns
from gadengine.machine.shuffle import Columns, Shuffle

_ROUNDS = 3  # of colour refinement; nodes that they leave alike are all but interchangeable


@dataclass(frozen=True)
class Scene:
    """Node i here is node ``order[i]`` of the graph. Rows are those of ``graph.edges``."""

    graph: Graph
    order: np.ndarray
    colours: np.ndarray
    """64 bits that stand for each node's place in the graph."""
    place: np.ndarray
    """The inverse of ``order``."""
    source: np.ndarray
    target: np.ndarray

    @classmethod
    def of(cls, graph: Graph) -> "Scene":
        sent = graph.traffic[0].astype(np.int64) * graph.directed
        colours = pd.util.hash_array((sent << 32) + graph.degree)
        for _ in range(_ROUNDS):
            colours = pd.util.hash_array(
                colours * np.uint64(3) + code_sums(graph.adjacency, colours)
            )
        release()
        order, place = (
            _by_colour(colours, Features.of(graph).profile),
            np.empty(len(graph), np.int32),
        )
        place[order] = np.arange(len(graph))
        ends = graph.endpoints
        placed = on_threads(
            lambda own: [place.take(end[own]) for end in ends], blocks(len(ends[0]))
        )
        return cls(graph, order, colours[order], place, *stacked_columns(placed))

    def __len__(self) -> int:
        return len(self.order)

    def links_of(self, rows: np.ndarray | slice) -> sp.csr_array:
        links = symmetric_adjacency(self.source[rows], self.target[rows], len(self))
        release()
        return links

    @cached_property
    def traffic(self) -> np.ndarray:
        return self.graph.traffic.take(self.order, 1)

    @cached_property
    def ranges(self) -> list[slice]:
        """The parts in which rows are taken, by their accounts."""
        return balanced(self.traffic.sum(axis=0))

    def friendly_rows(self, end: str, *measures: str) -> Shuffle:
        """By the range of that end, each with its ``row``. A measure that is absent is NaN."""
        given = {name: getattr(self, name) for name in ("source", "target", *measures)}
        friendly = self.friendly

        def columns(own: slice) -> Columns:
            rows = np.arange(own.start, own.stop, dtype=np.int32)
            block = {"row": rows} | {
                name: np.full(len(rows), np.nan) if values is None else values[own]
                for name, values in given.items()
            }
            kept = friendly[own]
            return block if kept.all() else {name: values[kept] for name, values in block.items()}

        return Shuffle(columns, len(friendly), end, self.ranges)

    @cached_property
    def rating(self) -> np.ndarray | None:
        return self.graph.edge_values("rating")

    @cached_property
    def time(self) -> np.ndarray | None:
        time = self.graph.edge_values("time")
        return None if time is None else on_disk(time)

    @cached_property
    def amount(self) -> np.ndarray | None:
        return self.graph.edge_values("amount")

    @cached_property
    def currency(self) -> np.ndarray:
        """0 for the only one or for none, else its category's code plus 1."""
        if not self.graph.mixed_currencies:
            return np.broadcast_to(np.int32(0), len(self.source))
        return on_disk(self.graph.edges["currency"].cat.codes.to_numpy(np.int32) + np.int32(1))

    @cached_property
    def index(self) -> RowIndex:
        return RowIndex.of(self.source, self.target, len(self))

    @cached_property
    def period(self) -> float:
        """The time that the rows span, but for a few stray dates."""
        return 0 if self.time is None else float(np.ptp(np.nanquantile(self.time, [0.01, 0.99])))

    @property
    def _rates_items(self) -> bool:
        return sources_are_one_side(self.source, self.target)

    @cached_property
    def friendly(self) -> np.ndarray:
        """The rows that tie their ends: all but distrust among equals, if there are others."""
        if self.rating is None or not (self.rating >= 0).any() or self._rates_items:
            return np.ones(len(self.source), bool)
        return ~(self.rating < 0)

    @cached_property
    def ties(self) -> sp.csr_array:
        return self.links_of(slice(None) if self.friendly.all() else self.friendly)

    @cached_property
    def side(self) -> np.ndarray:
        return sides_of(self.ties, self.source, self.target)

    @cached_property
    def sides(self) -> list[np.ndarray | slice]:
        return [self.side == 0, self.side == 1] if self.side.any() else [slice(None)]

    @cached_property
    def sidedness(self) -> float:
        """From 0, where nodes send as much as they receive, to 1 where they go mostly one way."""
        if self.side.any() or not self.graph.directed:
            return float(self.side.any())
        sent, received = self.traffic
        return min(float(np.abs(sent - received).sum() / max(len(self.source), 1)), 1)

    @cached_property
    def profile(self) -> np.ndarray:
        """The attributes, centred on each side."""
        profile = Features.of(self.graph).profile.take(self.order, 0)
        release()
        for side in self.sides:
            profile[side] -= profile[side].mean(axis=0)
        return on_disk(profile)

    @property
    def has_stars(self) -> bool:
        """Ratings of items, as against trust and distrust among equals."""
        return self.rating is not None and bool(self.friendly.all() or self.side.any())

    def dissent(self, quantile: float) -> np.ndarray:
        """How far each row's rating lies above this quantile of its item's."""
        item = np.where(self.side[self.source], self.source, self.target)
        usual = pd.Series(self.rating).groupby(item).transform("quantile", quantile).to_numpy()
        return np.nan_to_num(self.rating - usual)


def _by_colour(colours: np.ndarray, profile: np.ndarray) -> np.ndarray:
    """Nodes of one colour, which are few, go by the size of their profiles."""
    order = np.argsort(colours)
    same = np.diff(colours[order]) == 0
    tied = np.append(same, False) | np.append(False, same)
    nodes = np.sort(order[tied])
    order[tied] = nodes[np.lexsort((np.abs(profile[nodes]).sum(axis=1), colours[nodes]))]
    return order
