"""Giving nodes the attributes of others."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph, as_numbers

DONOR_CANDIDATES = 50


def swap_attributes(graph: Graph, nodes: np.ndarray, swap: str, rng: np.random.Generator) -> Graph:
    shape = len(nodes), min(DONOR_CANDIDATES, len(graph))
    squares = _inner_products(graph, slice(None), slice(None))
    if swap == "farthest":
        candidates = rng.integers(len(graph), size=shape)
    else:
        # Candidates are neighbours in norm around a rank drawn evenly: choosing cannot bias it.
        by_norm = np.lexsort((rng.random(len(graph)), squares))
        first_rank = rng.integers(len(graph) - shape[1] + 1, size=(len(nodes), 1))
        candidates = by_norm[first_rank + np.arange(shape[1])]
    products = _inner_products(graph, nodes.repeat(shape[1]), candidates.ravel()).reshape(shape)
    distances = squares[nodes, None] + squares[candidates] - 2 * products
    if np.allclose(distances, 0):
        raise InputError(
            f"The nodes of {graph.title} have the same attributes, so a swap changes nothing. "
            "Ask for 0 attribute anomalies."
        )
    if swap == "even":
        distances = -products / np.sqrt(squares[candidates]).clip(1e-12)

    return copy_attributes(
        graph, nodes, candidates[np.arange(len(nodes)), distances.argmax(axis=1)]
    )


def copy_attributes(graph: Graph, nodes: np.ndarray, donors: np.ndarray) -> Graph:
    rows = np.arange(len(graph))
    rows[nodes] = donors
    table, sparse = graph.attributes, graph.sparse_attributes
    return replace(
        graph,
        attributes=table.iloc[rows].set_axis(table.index) if len(table.columns) else table,
        sparse_attributes=None if sparse is None else sparse[rows],
    )


def _inner_products(
    graph: Graph, left: np.ndarray | slice, right: np.ndarray | slice
) -> np.ndarray:
    """Of paired nodes' attributes, categories one-hot. By column, so that nothing is n x d."""
    products = np.zeros(len(graph))[left]
    if graph.sparse_attributes is not None:
        sparse = graph.sparse_attributes.astype(np.float64, copy=False)
        products += sparse[left].multiply(sparse[right]).sum(axis=1)
    for _, column in graph.attributes.items():
        if column.dtype.kind in "biufM":
            values = _comparable(as_numbers(column))
            products += values[left] * values[right]
        else:
            codes = pd.factorize(column)[0]
            products += codes[left] == codes[right]
    return products


def _comparable(values: np.ndarray) -> np.ndarray:
    """Standard scores with gaps at zero. Flags and word weights, from 0 to 1, stay as they are."""
    known = np.isfinite(values)
    present = values[known]
    if (present < 0).any() or (present > 1).any():
        values = (values - present.mean()) / (present.std() or 1)
    return np.where(known, values, 0)
