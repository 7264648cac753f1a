"""Whether one export continues another, judged from small samples of its ids and links."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from gadengine.graph.graph import Graph
from gadengine.graph.links import link_ends, node_blocks
from gadengine.machine.parts import on_threads

_KEPT = 4096
_FEWEST_IDS, _FEWEST_LINKS = 30, 8
_SHARED_IDS, _SHARED_LINKS = 0.2, 0.05
_NEXT_DIGIT = dict(zip("0123456789", "1234567890", strict=True))


class Sketch(NamedTuple):
    """The lowest hashes of each (Broder, 1997)."""

    ids: np.ndarray
    links: np.ndarray


class Kinship:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._codes = pd.util.hash_array(graph.ids.to_numpy(object), categorize=False)

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch(_lowest(self._codes), self._links(np.arange(len(self._graph))))

    def shares_ids(self, earlier: Sketch) -> bool:
        return _overlap(self.sketch.ids, earlier.ids)[0] >= _SHARED_IDS

    def strength(self, earlier: Sketch) -> float:
        """0 unless it has many of their telling ids, or far more links than ids explain."""
        ids, shared_ids = _overlap(self.sketch.ids, earlier.ids)
        if ids < _SHARED_IDS:
            return 0
        links, shared_links = _overlap(self.sketch.links, earlier.links)
        if shared_ids >= _FEWEST_IDS and ids > 2 * _overlap(self._next_ids, earlier.ids)[0]:
            return ids + links
        if shared_links < _FEWEST_LINKS and links < 1:
            return 0
        # Graphs of one make have their hubs and communities at the same numbers, give or take one.
        by_make = _overlap(self._shifted_links, earlier.links)[0]
        beyond = links >= _SHARED_LINKS + 3 * by_make or 1 - links < (1 - by_make) / 10
        return (ids + links) * beyond

    @cached_property
    def _numbers(self) -> pd.Series:
        digits = self._graph.ids.to_series().str.replace(r"\D+", "", regex=True)
        return pd.to_numeric(digits.mask(digits == ""), errors="coerce")

    @cached_property
    def _next_ids(self) -> np.ndarray:
        """Where these are shared as well, as with 0, 1, 2 or user17, the ids merely count."""
        ids = self._graph.ids
        following = ids.str[:-1] + ids.str[-1:].map(lambda last: _NEXT_DIGIT.get(last, "\0"))
        return _lowest(pd.util.hash_array(following.to_numpy(object), categorize=False))

    @cached_property
    def _shifted_links(self) -> np.ndarray:
        return self._links(np.argsort(self._numbers.to_numpy(float), kind="stable"), shift=1)

    def _links(self, order: np.ndarray, shift: int = 0) -> np.ndarray:
        """With ``shift``, each link's later end moves on to the next id in this order."""
        graph, place = self._graph, np.argsort(order).astype(np.int32)
        links = graph.event_adjacency if len(graph.edges) else graph.adjacency
        codes = self._codes[order]
        later_codes = np.roll(codes, -shift)

        def lowest(nodes: slice) -> np.ndarray:
            first, second = (place.take(end) for end in link_ends(links, nodes))
            once = first < second
            return _lowest(pd.util.hash_array(codes[first[once]] + later_codes[second[once]]))

        return _lowest(np.concatenate(list(on_threads(lowest, node_blocks(links)))))


def _lowest(hashes: np.ndarray) -> np.ndarray:
    if len(hashes) > 2 * _KEPT:
        hashes = np.partition(hashes, 2 * _KEPT)[: 2 * _KEPT]
    return np.sort(pd.unique(hashes))[:_KEPT]


def _overlap(one: np.ndarray, other: np.ndarray) -> tuple[float, int]:
    """The share of the smaller set that is in the larger, and the count that this rests on."""
    cut = min(
        (own[-1] for own in (one, other) if len(own) == _KEPT), default=np.iinfo(np.uint64).max
    )
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return shared / max(min(len(own[own <= cut]) for own in (one, other)), 1), shared
