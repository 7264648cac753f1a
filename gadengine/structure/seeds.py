"""Where to start looking for dense groups: pairs that share improbably many neighbours."""

from typing import NamedTuple

import numpy as np

from gadengine.structure.kernel import in_parallel, kernel

_WEDGES = 300_000_000  # two-step paths to spend, past which none is walked through a hub


class Links(NamedTuple):
    """A CSR adjacency whose entries are each link's surprise."""

    indptr: np.ndarray
    indices: np.ndarray
    surprise: np.ndarray


def best_partners(links: Links, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each anchor's best linked partner (column 0) and unlinked partner (column 1), and how
    improbable the neighbours that they share are, in nats."""
    degree = np.diff(links.indptr)
    ascending = np.sort(degree).astype(np.int64)
    affordable = min(np.searchsorted(np.cumsum(ascending**2), _WEDGES), len(degree) - 1)
    hub = int(max(ascending[affordable], 4 * degree.mean()))
    partners = np.zeros((len(anchors), 2), np.int32)
    promise = np.zeros((len(anchors), 2), np.float32)
    in_parallel(_best_partners, len(anchors), links, anchors, hub, partners, promise, grain=512)
    return partners, promise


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
    indptr, indices = links.indptr, links.indices
    size = len(indptr) - 1
    shared = np.zeros(size, np.uint16)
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
                    shared[v] = min(shared[v] + 1, 65_535)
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
