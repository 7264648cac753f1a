"""What direction, amounts, ratings and times say of each node, a range of nodes at a time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gadengine.graph import Graph, as_numbers
from gadengine.kernels.sorting import by_owner
from gadengine.machine.parts import balanced, spread
from gadengine.machine.scratch import frame_on_disk, on_disk
from gadengine.machine.shuffle import Columns, Shuffle

SECONDS_A_DAY = 86_400
_LARGEST = float(np.finfo(np.float32).max)


class _Terms(NamedTuple):
    directed: bool
    money: str
    unit: str


def activity_columns(graph: Graph) -> pd.DataFrame:
    rows = graph.edges if len(graph.edges) else graph.events
    measures = {
        name: rows[name]
        for name in ("amount", "rating", "time")
        if name in rows and rows[name].notna().any()
    }
    if not (measures or graph.directed):
        return pd.DataFrame(index=range(len(graph)))
    terms = _Terms(graph.directed, "amount", "days" if graph.dated else "steps")
    if "amount" in measures and graph.mixed_currencies:
        measures["amount"], terms = _relative(rows), terms._replace(money="relative amount")
    began = as_numbers(pd.Series([rows["time"].min()]))[0] if "time" in measures else 0
    ranges, degree = balanced(graph.traffic.sum(axis=0)), np.diff(graph.event_adjacency.indptr)

    def side(near: str, far: str, size: int) -> Shuffle:
        ends = {"node": rows[near].to_numpy(np.int32), "other": rows[far].to_numpy(np.int32)}

        def columns(own: slice) -> Columns:
            values = {name: as_numbers(column.iloc[own]) for name, column in measures.items()}
            if "time" in values:
                values["time"] = (values["time"] - began) / (SECONDS_A_DAY if graph.dated else 1)
            return {name: end[own] for name, end in ends.items()} | values

        return Shuffle(columns, size, "node", ranges)

    # A record has one end.
    sent, received = side("source", "target", len(rows)), side("target", "source", len(graph.edges))
    parts = list(
        spread(_activity, ranges, lambda own: (own, sent[own], received[own], degree[own]), terms)
    )
    return frame_on_disk(
        (name, np.concatenate([part.pop(name) for part in parts])) for name in list(parts[0])
    )


def _relative(rows: pd.DataFrame) -> pd.Series:
    """Each counts in multiples of the median of its own currency, so no two units ever meet."""
    amount, codes = as_numbers(rows["amount"]), rows["currency"].cat.codes.to_numpy()
    usual = pd.Series(amount).where(amount > 0).groupby(codes).transform("median")
    return pd.Series(on_disk(amount / usual.to_numpy()), copy=False)


def _activity(
    nodes: slice, sent: Columns, received: Columns, degree: np.ndarray, terms: _Terms
) -> Columns:
    size = len(degree)
    sent, received = (
        own | {"node": own["node"] - np.int64(nodes.start)} for own in (sent, received)
    )
    either = {name: np.concatenate([sent[name], received[name]]) for name in sent}
    sides = {"sent": sent, "received": received} if terms.directed else {"moved": either}
    columns = _direction(sent, received, degree) if terms.directed else {}
    for side, rows in sides.items():
        if "amount" in rows:
            count, mean, spread = _moments(rows["node"], rows["amount"], size)
            columns[f"total {terms.money} {side}"] = np.nan_to_num(count * mean)
            columns[f"mean {terms.money} {side}"] = mean
            columns[f"spread of {terms.money}s {side}"] = spread
        if "rating" in rows:
            side = {"sent": " given", "received": " received", "moved": ""}[side]
            columns[f"mean rating{side}"] = _moments(rows["node"], rows["rating"], size)[1]
            columns[f"negative ratings{side}"] = np.bincount(rows["node"], rows["rating"] < 0, size)
    if "time" in either:
        columns |= _timing(either["node"], either["time"], size, terms.unit)
    return {name: np.clip(own, -_LARGEST, _LARGEST, dtype=float) for name, own in columns.items()}


def _direction(sent: Columns, received: Columns, degree: np.ndarray) -> Columns:
    (out, receivers), (in_, senders) = (_counts(rows, len(degree)) for rows in (sent, received))
    return {
        "edges out": out,
        "edges in": in_,
        "share of repeated edges": (out + in_ - receivers - senders) / np.maximum(out + in_, 1),
        "reciprocity": (receivers + senders - degree) / np.maximum(degree, 1),
    }


def _counts(rows: Columns, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each node's rows, and the different nodes at their other ends."""
    pairs = np.sort(rows["node"] << 32 | rows["other"])
    distinct = pairs[np.diff(pairs, prepend=-1) > 0]
    return np.bincount(rows["node"], minlength=size), np.bincount(distinct >> 32, minlength=size)


def _moments(
    nodes: np.ndarray, values: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and standard deviation by node; the last two are NaN for a node with no value."""
    if not (known := ~np.isnan(values)).all():
        nodes, values = nodes[known], values[known]
    count = np.bincount(nodes, minlength=size)
    divisor = np.where(count > 0, count, np.nan)
    mean = np.bincount(nodes, values, size) / divisor
    spread = np.sqrt(np.bincount(nodes, (values - mean[nodes]) ** 2, size) / divisor)
    return count, mean, np.where(spread < 1e-12 * np.abs(mean), 0, spread)  # rounding is no spread


def _timing(nodes: np.ndarray, time: np.ndarray, size: int, unit: str) -> Columns:
    order, starts = by_owner(nodes, time, size)
    time, active = time[order], np.flatnonzero(np.diff(starts))
    gaps = np.diff(time, prepend=np.nan)
    gaps[starts[active]] = np.nan
    count, mean, spread = _moments(np.arange(size).repeat(np.diff(starts)), gaps, size)
    first = np.full(size, np.nan)
    first[active] = np.fmin.reduceat(time, starts[active])
    return {
        f"{unit} before first activity": first,
        f"activity span in {unit}": np.nan_to_num(count * mean),
        # Goh and Barabasi (2008): -1 is clockwork, 0 is Poisson, 1 is one burst.
        "burstiness": np.where(count > 1, (spread - mean) / np.maximum(spread + mean, 1e-12), 0),
    }
