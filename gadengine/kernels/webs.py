"""Motifs that share rows, joined into webs."""

import numpy as np

from gadengine.kernels.books import Motifs
from gadengine.kernels.cores import root_of
from gadengine.kernels.kernel import kernel

_STRAYS = 0.2  # the motifs that chance may add to a web


def join(motifs: Motifs, key: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The motifs' rows, and a number for each that the rows of one web share.

    Kruskal's algorithm on the rows, or on their keys. A large web has many rows for chance to add
    to, so the larger it is, the better a motif must be to add to it.
    """
    distinct, keys = np.unique(
        motifs.rows if key is None else key[motifs.rows], return_inverse=True
    )
    parent, held, starts = np.arange(len(distinct)), np.ones(len(distinct), int), motifs.starts
    order = np.argsort(-motifs.nats, kind="stable")
    _join(keys, np.append(starts, len(keys)), motifs.nats, order, parent, held)
    web = parent[keys]
    whole = np.minimum.reduceat(web, starts) == np.maximum.reduceat(web, starts)
    whole = whole.repeat(motifs.sizes)
    rows, first = np.unique(motifs.rows[whole], return_index=True)
    return rows, web[whole][first]


@kernel
def _join(
    keys: np.ndarray,
    starts: np.ndarray,
    nats: np.ndarray,
    order: np.ndarray,
    parent: np.ndarray,
    held: np.ndarray,
) -> None:
    for motif in order:
        own = keys[starts[motif] : starts[motif + 1]]
        largest = root_of(parent, own[0])
        for key in own:
            if held[root_of(parent, key)] > held[largest]:
                largest = root_of(parent, key)
        if nats[motif] > np.log(held[largest] / _STRAYS):
            for key in own:
                root = root_of(parent, key)
                if root != largest:
                    parent[root] = largest
                    held[largest] += held[root]
    for key in range(len(parent)):
        parent[key] = root_of(parent, key)
