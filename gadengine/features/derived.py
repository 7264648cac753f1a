"""Named node features that come from the edges alone."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gadengine.features.encoding import MOST_CATEGORIES
from gadengine.graph import Graph, numbers_in
from gadengine.kernels.neighbourhoods import neighbour_mean

SECONDS_A_DAY = 86_400


def structure_columns(graph: Graph, core: np.ndarray, triangles: np.ndarray) -> pd.DataFrame:
    degree = graph.degree.astype(np.float64)
    return pd.DataFrame(
        {
            "neighbours": degree,
            "core number": core,
            "neighbours' mean degree": neighbour_mean(graph.adjacency, degree),
            "clustering": triangles / np.maximum(degree * (degree - 1) / 2, 1),
        },
        dtype=np.float32,
    )


def activity_columns(graph: Graph) -> pd.DataFrame:
    """What direction, amounts, ratings and times say of each node, where the graph has them."""
    size, rows = len(graph), graph.edges if len(graph.edges) else graph.events
    source, target = (rows[end].to_numpy(np.int32) for end in ("source", "target"))
    either = (
        np.concatenate([source, target]) if len(graph.edges) else source
    )  # a record has one end
    sides = {"sent": source, "received": target} if graph.directed else {"moved": either}
    columns = _direction(source, target, size) if graph.directed else {}
    amount, rating, time = (numbers_in(rows, name) for name in ("amount", "rating", "time"))
    money = "amount"
    if amount is not None and graph.mixed_currencies:
        # Each counts in multiples of the median of its own currency, so no two units ever meet.
        by_currency = (
            pd.Series(amount).where(amount > 0).groupby(rows["currency"].cat.codes.to_numpy())
        )
        amount, money = amount / by_currency.transform("median").to_numpy(), "relative amount"
    for side, nodes in sides.items():
        if amount is not None:
            count, mean, spread = _moments(nodes, np.resize(amount, len(nodes)), size)
            columns[f"total {money} {side}"] = np.nan_to_num(count * mean)
            columns[f"mean {money} {side}"] = mean
            columns[f"spread of {money}s {side}"] = spread
        if rating is not None:
            ratings = np.resize(rating, len(nodes))
            side = {"sent": " given", "received": " received", "moved": ""}[side]
            columns[f"mean rating{side}"] = _moments(nodes, ratings, size)[1]
            columns[f"negative ratings{side}"] = np.bincount(nodes, ratings < 0, size)
    if time is not None:
        elapsed = (time - np.nanmin(time)) / (SECONDS_A_DAY if graph.dated else 1)
        columns |= _timing(
            either, np.resize(elapsed, len(either)), size, "days" if graph.dated else "steps"
        )
    largest = float(np.finfo(np.float32).max)
    bounded = {
        name: np.clip(values, -largest, largest, dtype=float) for name, values in columns.items()
    }
    return pd.DataFrame(bounded, index=range(size))


def relation_columns(graph: Graph) -> pd.DataFrame:
    """A node's links in each of the commonest relations, and the crowds that share its values."""
    commonest = sorted(graph.relations.items(), key=lambda item: -item[1].nnz)[:MOST_CATEGORIES]
    columns = {f"links of {name}": np.diff(links.indptr) for name, links in commonest}
    if (found := graph.identifiers) is not None:
        for kind, values in found.values.groupby("kind", observed=True).indices.items():
            columns[f"others on its {kind}"] = found.held[:, values] @ (found.holders[values] - 1)
    return pd.DataFrame(columns, index=range(len(graph)))


def _direction(source: np.ndarray, target: np.ndarray, size: int) -> dict[str, np.ndarray]:
    arcs = sp.csr_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    receivers, senders = np.diff(arcs.indptr), np.bincount(arcs.indices, minlength=size)
    mutual = np.diff(arcs.multiply(arcs.T).tocsr().indptr)
    sent, received = np.bincount(source, minlength=size), np.bincount(target, minlength=size)
    return {
        "edges out": sent,
        "edges in": received,
        "share of repeated edges": (sent + received - receivers - senders)
        / np.maximum(sent + received, 1),
        "reciprocity": mutual / np.maximum(receivers + senders - mutual, 1),
    }


def _moments(
    nodes: np.ndarray, values: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and standard deviation by node; the last two are NaN for a node with no value."""
    known = ~np.isnan(values)
    nodes, values = nodes[known], values[known]
    count = np.bincount(nodes, minlength=size)
    divisor = np.where(count > 0, count, np.nan)
    mean = np.bincount(nodes, values, size) / divisor
    spread = np.sqrt(np.bincount(nodes, (values - mean[nodes]) ** 2, size) / divisor)
    return count, mean, np.where(spread < 1e-12 * np.abs(mean), 0, spread)  # rounding is no spread


def _timing(nodes: np.ndarray, time: np.ndarray, size: int, unit: str) -> dict[str, np.ndarray]:
    known = ~np.isnan(time)
    # One sort of plain floats orders the events by node, then by time.
    stride = np.nanmax(time) * 2 + 1
    events = np.sort(nodes[known] * stride + time[known])
    nodes = ((events + stride / 4) / stride).astype(np.int64)
    same_node = nodes[1:] == nodes[:-1]
    count, mean, spread = _moments(nodes[1:][same_node], np.diff(events)[same_node], size)
    start = np.full(size, np.nan)
    start[nodes[::-1]] = (events - nodes * stride)[::-1]
    return {
        f"{unit} before first activity": start,
        f"activity span in {unit}": np.nan_to_num(count * mean),
        # Goh and Barabasi (2008): -1 is clockwork, 0 is Poisson, 1 is one burst.
        "burstiness": np.where(count > 1, (spread - mean) / np.maximum(spread + mean, 1e-12), 0),
    }
