"""A graph with its degrees and no other structure."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gadengine.graph import Graph, ImportReport
from gadengine.kernels.sides import sources_are_one_side

SHUFFLE_ROUNDS = 20


def shuffle_edges(graph: Graph, seed: int = 0) -> Graph:
    """A copy with every node's degree and no other structure, by rounds of double edge swaps.

    The rows of one pair move together and keep their rating; times and amounts are dealt out anew,
    or a sender's fan would survive. Sources stay apart from targets where they were so. Ground
    truth, identifiers and row attributes no longer hold, and are dropped.
    """
    rng = np.random.default_rng(seed)
    source, target = graph.endpoints
    _, first_row, pair_of_row = np.unique(
        _pair_keys(source, target), return_index=True, return_inverse=True
    )
    tail, head = source[first_row], target[first_row]
    forward = source == tail[pair_of_row]
    oriented = graph.directed or sources_are_one_side(source, target)
    for _ in range(SHUFFLE_ROUNDS):
        if not oriented:
            tail, head = flip_half(np.stack([tail, head]), rng)
        _swap_heads(tail, head, rng)

    tail, head = tail[pair_of_row], head[pair_of_row]
    edges = graph.edges.drop(columns="row", errors="ignore").assign(
        source=np.where(forward, tail, head), target=np.where(forward, head, tail)
    )
    for names in (["time"], ["amount", "currency"]):
        dealt = edges.columns.intersection(names)
        edges[dealt] = edges[dealt].iloc[rng.permutation(len(edges))].set_axis(edges.index)
    note = f"The edges are shuffled in this copy (seed {seed}); every node keeps its degree."
    return replace(
        graph.without_truth(),
        events=edges,
        event_attributes=pd.DataFrame(),
        identifiers=None,
        import_report=ImportReport(notes=[note]),
    )


def _pair_keys(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)


def _swap_heads(tail: np.ndarray, head: np.ndarray, rng: np.random.Generator) -> None:
    """Pair all edges off and trade heads in place, unless that makes a loop or a repeat."""
    couples = rng.permutation(len(tail))[len(tail) % 2 :].reshape(2, -1)
    tails, offered = tail[couples], head[couples[::-1]]
    wanted = _pair_keys(tails, offered).ravel()
    keys = np.sort(np.concatenate([_pair_keys(tail, head), wanted]))
    repeats = pd.Index(wanted).isin(keys[1:][keys[1:] == keys[:-1]]).reshape(2, -1)
    allowed = ~(repeats | (tails == offered)).any(axis=0)
    head[couples[:, allowed]] = offered[:, allowed]


def flip_half(pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(pairs.shape[1]) < 0.5, pairs, pairs[::-1])
