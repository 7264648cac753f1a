"""The rows of planted schemes, and the ways in which a fraudster disguises them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from gadengine.errors import InputError
from gadengine.experiments.laundering import scheme_rows
from gadengine.graph import Graph, numbers_in

SMEARED, COVERING = 3, 10
"""The items that a smear marks down, and the popular ones that it rates as others do."""
_DURATIONS = 0.002, 0.2  # as shares of the period


def borrowed_rows(graph: Graph, pairs: np.ndarray, rng: Generator) -> pd.DataFrame:
    """Each borrows a real row's values, so that no amount or time gives it away."""
    own, ratings = graph.events, numbers_in(graph.events, "rating")
    trusting = np.empty(0, int) if ratings is None else np.flatnonzero(ratings > 0)
    lenders = rng.choice(trusting if len(trusting) else len(own), pairs.shape[1])
    source, target = pairs.astype(own["source"].dtype)
    rows = own.iloc[lenders].assign(source=source, target=target)
    if ratings is not None:
        rows["rating"] = rows["rating"].abs()  # matters only where every rating is distrust
    return rows


def lap(graph: Graph, members: np.ndarray, rng: Generator) -> pd.DataFrame:
    """A large sum goes round once. Each hop passes it on soon, less a small cut."""
    own, size = graph.events, len(members)
    ends = members.astype(own["source"].dtype)
    rows = (
        _large_row(graph, "a cycle", rng)
        .iloc[[0] * size]
        .assign(source=ends, target=np.roll(ends, -1))
    )
    rows["amount"] = rows["amount"].to_numpy() * rng.uniform(0.97, 0.995, size).cumprod()
    shares = rng.uniform(0.001, 0.015, size).cumsum()
    rows["time"] = own["time"].quantile(0.01)
    rows["time"] += _lapses(graph, shares + rng.uniform(0, max(1 - shares[-1], 0)))
    return rows


def laundered(graph: Graph, kind: str, members: np.ndarray, rng: Generator) -> pd.DataFrame:
    """Payments as large as the graph's upper tenth, over hours or weeks of a quarter's rows."""
    lender = _large_row(graph, "a laundering scheme", rng)
    scheme = scheme_rows(kind, members, lender["amount"].iloc[0], rng)
    ends = scheme[["source", "target"]].astype(lender["source"].dtype)
    rows = (
        lender.iloc[[0] * len(scheme)]
        .reset_index(drop=True)
        .assign(**ends, amount=scheme["amount"])
    )
    duration = np.exp(rng.uniform(*np.log(_DURATIONS)))
    shares = scheme["time"].to_numpy() * duration + rng.uniform(0, 1 - duration)
    return rows.assign(time=graph.events["time"].quantile(0.01) + _lapses(graph, shares))


def _large_row(graph: Graph, scheme: str, rng: Generator) -> pd.DataFrame:
    own = graph.events
    if not graph.directed or not {"amount", "time"} <= set(own):
        raise InputError(f"{graph.title} needs direction, amounts and times to hold {scheme}.")
    return own.iloc[[rng.choice(np.flatnonzero(own["amount"] >= own["amount"].quantile(0.9)))]]


def smear(graph: Graph, members: np.ndarray, rng: Generator) -> pd.DataFrame:
    """The lowest rating for a few well-liked items, hidden among usual ones for popular items."""
    own = graph.events
    if "rating" not in own or own["target"].nunique() < 2 * (SMEARED + COVERING):
        raise InputError(f"{graph.title} needs ratings of more items to hold a smear.")
    items = own.groupby("target")["rating"].agg(["size", "mean"]).sort_values("size")
    liked = items.tail(10 * COVERING).nlargest(2 * SMEARED, "mean").index
    victims = rng.choice(liked, SMEARED, replace=False)
    rows = [borrowed_rows(graph, np.reshape(np.meshgrid(members, victims), (2, -1)), rng)]
    rows[0]["rating"] = own["rating"].min()
    for item in items.drop(victims).index[-COVERING:]:
        usual = own.iloc[rng.choice(np.flatnonzero(own["target"] == item), len(members))]
        rows.append(usual.assign(source=members.astype(own["source"].dtype)))
    return pd.concat(rows)


def split_rows(graph: Graph, rows: pd.DataFrame, parts: int, rng: Generator) -> pd.DataFrame:
    """Each amount in uneven parts, paid in quick succession."""
    if parts == 1:
        return rows
    if "amount" not in rows:
        raise InputError(f"{graph.title} has no amounts to split.")
    shares = rng.dirichlet(np.ones(parts), len(rows)).ravel()
    rows = rows.iloc[np.arange(len(rows)).repeat(parts)].reset_index(drop=True)
    rows["amount"] *= shares
    if "time" in rows:
        rows["time"] += _lapses(graph, rng.uniform(0, 0.001, len(rows)))
    return rows


def _lapses(graph: Graph, shares: np.ndarray) -> np.ndarray:
    """Shares of the graph's whole period, in its unit of time."""
    time = graph.events["time"]
    return (pd.Series(shares) * (time.quantile(0.99) - time.quantile(0.01))).to_numpy()


def with_rows(graph: Graph, added: pd.DataFrame) -> Graph:
    own = graph.events
    edges = pd.concat([own, added], ignore_index=True)
    for name in {"id", "row"} & set(own):  # a planted row has neither
        edges[name] = _padded(own[[name]], len(edges))[name]
    details = graph.event_attributes
    if len(details.columns):
        details = _padded(details, len(edges))
    return replace(graph, events=edges, event_attributes=details)


def _padded(table: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Extend with gaps, in nullable types: as floats, long ids would lose digits."""
    table = table.reset_index(drop=True)
    for name in table.select_dtypes(["integer", "bool"]):
        table[name] = table[name].convert_dtypes()
    return table.reindex(pd.RangeIndex(rows))
