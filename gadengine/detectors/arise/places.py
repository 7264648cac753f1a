"""Attributes for a graph that has none.

ARISE takes it that attributes explain a graph's ordinary links, and suspects what they leave
unexplained. So these say where a node is, as far as its links are ordinary.
"""

import numpy as np

from gadengine.features import Features
from gadengine.graph import Graph
from gadengine.kernels.neighbourhoods import neighbour_mean, neighbour_sum
from gadengine.kernels.walks import SUBGRAPH_SIZE

WIDTH = 64


def places(features: Features) -> np.ndarray:
    """diag(trust) (I + diag(ordinariness) P)^4 R, centred, for the walk matrix P and random R.

    It spreads as many steps as a subgraph has nodes. Rows have unit length on average.
    """
    graph = features.graph
    weight = _ordinariness(graph, features.triangles)[:, None]
    place = np.random.default_rng(0).standard_normal((len(graph), WIDTH), np.float32)
    for _ in range(SUBGRAPH_SIZE):
        near = neighbour_mean(graph.adjacency, place)
        place += np.multiply(near, weight, out=near)
    place -= place.mean(axis=0)
    place *= _trust(graph)[:, None]
    place /= np.sqrt(np.einsum("ij,ij->i", place, place).mean()) or 1
    return place


def _ordinariness(graph: Graph, triangles: np.ndarray) -> np.ndarray:
    """1, or less where a node's links close more triangles than its neighbours' degrees predict."""
    degree = np.maximum(graph.degree, 1).astype(np.float64)
    total, squares = neighbour_sum(graph.adjacency, np.column_stack([degree, degree**2])).T
    expected = np.maximum(total.astype(np.float64) ** 2 - squares, 0) / 2 / graph.adjacency.nnz
    return np.minimum((degree + 2 * expected) / (degree + 2 * triangles), 1).astype(np.float32)


def _trust(graph: Graph) -> np.ndarray:
    """The balance of the ratings that a node gets, from 0 to 1. Distrust gives no one a place."""
    if (rating := graph.edge_values("rating")) is None:
        return np.ones(len(graph))
    source, target = graph.endpoints
    rated = target if graph.directed else np.r_[source, target]
    rating = np.resize(np.nan_to_num(rating), len(rated))
    balance, total = (np.bincount(rated, part, len(graph)) for part in (rating, np.abs(rating)))
    return np.divide(balance, total, out=np.ones(len(graph)), where=total > 0).clip(0)
