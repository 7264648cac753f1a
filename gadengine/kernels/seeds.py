"""Where to start looking for dense groups: pairs that share improbably many neighbours."""

from typing import NamedTuple

import numpy as np

from gadengine.kernels.kernel import in_parallel, kernel

_WEDGES, _WEDGES_A_LINK = 300_000_000, 30


class Links(NamedTuple):
    """A CSR adjacency whose entries are each link's surprise."""

    indptr: np.ndarray
    indices: np.ndarray
    surprise: np.ndarray

    def only(self, kept: np.ndarray) -> "Links":
        before = np.r_[0, np.cumsum(kept, dtype=self.indptr.dtype)].astype(self.indptr.dtype)
        return Links(before[self.indptr], self.indices[kept], self.surprise[kept])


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
    partners = np.zeros((len(anchors), 2), np.int32)
    promise = np.zeros((len(anchors), 2), np.float32)
    arguments = links, anchors, hub, partners, promise
    in_parallel(_best_partners, len(anchors), *arguments, grain=512)
    seeds = []
    for partner, nats in zip(partners.T, promise.T, strict=True):
        worth = nats / (degree[anchors] + degree[partner] + 1)
        order = np.argsort(-worth, kind="stable")[: np.count_nonzero(nats)]
        seeds.append(np.column_stack([anchors[order], partner[order]]))
    return Seeds(*seeds)


@kernel
def _best_partners(
    start: int,
    stop: int,
    links: Links,
    anchors: np.ndarray,
    hub: int,
    partners: np.ndarray,
    promise: np.ndarray,
) -> None:
    """Each anchor's best linked partner (column 0) and unlinked partner (column 1), and how
    improbable the neighbours that they share are, in nats."""
    indptr, indices = links.indptr, links.indices
    size = len(indptr) - 1
    shared = np.zeros(size, np.int32)
    reached = np.empty(size + 1, np.int32)
    for row in range(start, stop):
        u = anchors[row]
        count, paths = 0, 0
        for w in indices[indptr[u] : indptr[u + 1]]:
            if indptr[w + 1] - indptr[w] <= hub:
                paths += indptr[w + 1] - indptr[w]
                for v in indices[indptr[w] : indptr[w + 1]]:
                    reached[count] = v
                    count += shared[v] == 0
                    shared[v] += 1
        shared[u] = 0
        chance = paths / len(indices)
        for slot in range(indptr[u], indptr[u + 1]):
            v = indices[slot]
            if shared[v]:
                excess = _excess(shared[v], chance * (indptr[v + 1] - indptr[v]))
                if excess + links.surprise[slot] - np.log(size) > promise[row, 0]:
                    partners[row, 0] = v
                    promise[row, 0] = excess + links.surprise[slot] - np.log(size)
                shared[v] = 0
        for v in reached[:count]:
            if shared[v] > 2:
                excess = _excess(shared[v], chance * (indptr[v + 1] - indptr[v])) - np.log(size)
                if excess > promise[row, 1]:
                    partners[row, 1], promise[row, 1] = v, excess
            shared[v] = 0


@kernel
def _excess(seen: int, expected: float) -> float:
    """The Poisson log-likelihood ratio of seeing more than expected."""
    return seen * np.log(seen / expected) - seen + expected if seen > expected else 0.0
