"""Sums, means and similarities over each node's neighbours, on the current device."""

import numpy as np
import scipy.sparse as sp

from gadengine.graph.links import link_ends
from gadengine.kernels.devices import Array, by_nodes, current_device
from gadengine.machine.scratch import stacked


class Walk:
    """One step of a random walk, for values that stay on the device."""

    def __init__(self, adjacency: sp.csr_array) -> None:
        device, self.size = current_device(), adjacency.shape[0]
        self.sum = device.summing(adjacency)
        self.degree = device.put(
            np.maximum(np.diff(adjacency.indptr), 1, dtype=np.float32)[:, None]
        )

    def mean(self, values: Array, nodes: slice) -> Array:
        """Over the neighbours of each of these; zero for a node with none."""
        total = self.sum(values, nodes)
        total /= self.degree[nodes]
        return total

    def means(self, values: Array) -> Array:
        return by_nodes(lambda nodes: self.mean(values, nodes), self.size)

    def returns(self) -> Array:
        """The chance of being back after two steps."""
        return self.means(1 / self.degree)


def neighbour_sum(adjacency: sp.csr_array, values: np.ndarray) -> np.ndarray:
    """``adjacency @ values``, in float32."""
    device, walk, rows = current_device(), Walk(adjacency), _rows(values)
    total = by_nodes(lambda nodes: walk.sum(rows, nodes), len(values))
    return device.get(total).reshape(values.shape)


def neighbour_mean(adjacency: sp.csr_array, values: np.ndarray) -> np.ndarray:
    return current_device().get(Walk(adjacency).means(_rows(values))).reshape(values.shape)


def two_hop_mean(adjacency: sp.csr_array, values: np.ndarray) -> np.ndarray:
    """The neighbours' mean of the neighbours' mean, less the walks that return to the node."""
    walk, rows = Walk(adjacency), _rows(values)
    total = walk.means(walk.means(rows)) - walk.returns() * rows
    return current_device().get(total).reshape(values.shape)


def link_products(adjacency: sp.csr_array, vectors: np.ndarray) -> np.ndarray:
    """The dot product of the rows at the two ends of each link."""
    device = current_device()
    rows = device.put(vectors)

    def products(nodes: slice) -> np.ndarray:
        return device.products(rows, *link_ends(adjacency, nodes))

    return stacked(device.each(products, adjacency.shape[0]))


def dot(left: Array, right: Array) -> Array:
    """Row by row."""
    xp = np if isinstance(left, np.ndarray) else current_device().xp
    return xp.einsum("ij,ij->i", left, right)


def unit_rows(vectors: Array) -> Array:
    return vectors / (dot(vectors, vectors) ** 0.5).clip(1e-12)[:, None]


def _rows(values: np.ndarray) -> Array:
    rows = np.require(values.reshape(len(values), -1), np.float32, ["C", "W"])
    return current_device().put(rows)
