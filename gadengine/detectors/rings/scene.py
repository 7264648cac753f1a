"""The graph as the model sees it: in an order that owes nothing to its ids or its rows' order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.features import Features
from gadengine.graph import Graph, symmetric_adjacency
from gadengine.kernels.lists import RowIndex
from gadengine.kernels.sides import sides_of, sources_are_one_side

_ROUNDS = 3  # of colour refinement; nodes that they leave alike are all but interchangeable


@dataclass(frozen=True)
class Scene:
    """Node i here is node ``order[i]`` of the graph. Rows are those of ``graph.edges``."""

    graph: Graph
    order: np.ndarray
    colours: np.ndarray
    """64 bits that stand for each node's place in the graph."""
    source: np.ndarray
    target: np.ndarray

    @classmethod
    def of(cls, graph: Graph) -> "Scene":
        sent = np.bincount(graph.endpoints[0], minlength=len(graph)) * graph.directed
        colours = pd.util.hash_array((sent << 32) + graph.degree)
        for _ in range(_ROUNDS):
            colours = pd.util.hash_array(colours * np.uint64(3) + graph.adjacency @ colours)
        profile = Features.of(graph).profile
        order = np.lexsort((np.abs(profile).sum(axis=1), colours))
        place = np.argsort(order).astype(np.int32)
        return cls(graph, order, colours[order], *(place[ends] for ends in graph.endpoints))

    def __len__(self) -> int:
        return len(self.order)

    def links_of(self, rows: np.ndarray) -> sp.csr_array:
        return symmetric_adjacency(self.source[rows], self.target[rows], len(self))

    @cached_property
    def rating(self) -> np.ndarray | None:
        return self.graph.edge_values("rating")

    @cached_property
    def time(self) -> np.ndarray | None:
        return self.graph.edge_values("time")

    @cached_property
    def amount(self) -> np.ndarray | None:
        return self.graph.edge_values("amount")

    @cached_property
    def index(self) -> RowIndex:
        return RowIndex((self.source, self.target), len(self))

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
        return self.links_of(self.friendly)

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
        sent, received = (np.bincount(e, minlength=len(self)) for e in (self.source, self.target))
        return min(float(np.abs(sent - received).sum() / max(len(self.source), 1)), 1)

    @cached_property
    def profile(self) -> np.ndarray:
        """The attributes, centred on each side."""
        profile = Features.of(self.graph).profile[self.order]
        for side in self.sides:
            profile[side] -= profile[side].mean(axis=0)
        return profile

    @property
    def has_stars(self) -> bool:
        """Ratings of items, as against trust and distrust among equals."""
        return self.rating is not None and bool(self.friendly.all() or self.side.any())

    def dissent(self, quantile: float) -> np.ndarray:
        """How far each row's rating lies above this quantile of its item's."""
        item = np.where(self.side[self.source], self.source, self.target)
        usual = pd.Series(self.rating).groupby(item).transform("quantile", quantile).to_numpy()
        return np.nan_to_num(self.rating - usual)
