"""Where to start looking for dense groups: pairs that share improbably many neighbours."""

from typing import NamedTuple

import numpy as np

from gadengine.kernels.kernel import kernel, prefetch, subroutine
from gadengine.machine.parts import slices, spread
from gadengine.machine.scratch import on_disk

_WEDGES, _WEDGES_A_LINK = 300_000_000, 30
_MOST_PATHS = 2**16 - 1
_AHEAD = 8  # links whose far ends' lists are being fetched


class Links(NamedTuple):
    """A CSR adjacency whose entries are each link's surprise."""

    indptr: np.ndarray
    indices: np.ndarray
    surprise: np.ndarray

    def only(self, kept: np.ndarray) -> "Links":
        slots = np.flatnonzero(kept)
        indptr = np.searchsorted(slots, self.indptr).astype(self.indptr.dtype)
        return Links(indptr, on_disk(self.indices[slots]), on_disk(self.surprise[slots]))


class Seeds(NamedTuple):
    rings: np.ndarray
    blocks: np.ndarray


def find_seeds(links: Links, anchors: np.ndarray, thorough: bool) -> Seeds:
    """Pairs to grow rings from (linked) and blocks from (unlinked), best for their cost first.

    Two-step paths through hubs are skipped where they tell nothing or would pass a budget;
    if ``thorough``, those through nodes of ordinary degree never are.
    """
    degree = np.diff(links.indptr)
    ascending = np.r_[0, np.sort(degree)].astype(np.int64)
    budget = max(_WEDGES, _WEDGES_A_LINK * len(links.indices))
    affordable = ascending[int(np.searchsorted(np.cumsum(ascending**2), budget)) - 1]
    telling = np.sqrt(len(links.indices))  # beyond it, chance links a node to all its like
    hub = int(max(min(affordable, telling), 4 * degree.mean() * thorough))
    anchors = anchors[(degree[anchors] > 1) & (degree[anchors] < _MOST_PATHS)].astype(np.int32)
    parts = spread(_partners, slices(len(anchors), 512), lambda own: (anchors[own],), links, hub)
    partners, promise = map(np.concatenate, zip(*parts, strict=True))
    seeds = []
    for partner, nats in zip(partners.T, promise.T, strict=True):
        kept = np.flatnonzero(nats)
        worth = nats[kept] / (degree[anchors[kept]] + degree[partner[kept]] + 1)
        order = kept[np.argsort(-worth, kind="stable")]
        seeds.append(np.column_stack([anchors[order], partner[order]]))
    return Seeds(*seeds)


def _partners(anchors: np.ndarray, links: Links, hub: int) -> tuple[np.ndarray, np.ndarray]:
    """Each anchor's best linked partner (column 0) and unlinked partner (column 1), and how
    improbable the neighbours that they share are, in nats."""
    size = len(links.indptr) - 1
    found = np.zeros((len(anchors), 2), np.int32), np.zeros((len(anchors), 2), np.float32)
    _best_partners(
        anchors, links, hub, np.zeros(size, np.uint16), np.empty(size + 1, np.int32), *found
    )
    return found


@kernel
def _best_partners(
    anchors: np.ndarray,
    links: Links,
    hub: int,
    shared: np.ndarray,
    often: np.ndarray,
    partners: np.ndarray,
    promise: np.ndarray,
) -> None:
    """``shared`` counts from a ``floor`` that rises with each anchor, so it is seldom cleared."""
    indptr, indices, floor, naming = links.indptr, links.indices, 0, np.log(len(shared))
    for row in range(len(anchors)):
        u = anchors[row]
        begin, end, count, paths = indptr[u], indptr[u + 1], 0, 0
        if floor + end - begin > _MOST_PATHS:
            floor = 0
            for v in range(len(shared)):
                shared[v] = 0
        for slot in range(begin, end):
            prefetch(indptr, indices[min(slot + 2 * _AHEAD, len(indices) - 1)])
            ahead = indptr[indices[min(slot + _AHEAD, len(indices) - 1)]]
            for line in range(4):
                prefetch(indices, ahead + 16 * line)
            first, last = indptr[indices[slot]], indptr[indices[slot] + 1]
            if last - first <= hub:
                paths += last - first
                for at in range(np.uint64(first), np.uint64(last)):  # unsigned: no test for below 0
                    far = np.uint32(indices[at])
                    before = max(shared[far], floor)
                    shared[far], often[np.uint64(count)] = before + 1, far
                    count += before == floor + 2
        shared[u], chance = 0, paths / len(indices)
        for slot in range(begin, end):
            v = indices[slot]
            if shared[v] > floor:
                excess = _excess(shared[v] - floor, chance * (indptr[v + 1] - indptr[v]))
                if excess + links.surprise[slot] - naming > promise[row, 0]:
                    partners[row, 0], promise[row, 0] = v, excess + links.surprise[slot] - naming
                shared[v] = 0
        for place in range(count):
            v = often[place]
            if shared[v]:
                excess = _excess(shared[v] - floor, chance * (indptr[v + 1] - indptr[v])) - naming
                if excess > promise[row, 1]:
                    partners[row, 1], promise[row, 1] = v, excess
        floor += end - begin


@subroutine
def _excess(seen: int, expected: float) -> float:
    """The Poisson log-likelihood ratio of seeing more than expected."""
    return seen * np.log(seen / expected) - seen + expected if seen > expected else 0.0
