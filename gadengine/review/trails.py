"""Follow the money from one row, in order of time only."""

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph, numbers_in, row_position
from gadengine.review.exploration import rows_at

MOST_HOPS, MOST_ROWS, BRANCHES = 8, 40, 6
_SMALL = 0.05  # of the sum that is followed


def follow_money(graph: Graph, row: int, backwards: bool = False) -> pd.DataFrame:
    """Where a payment's money went next, or where it came from, with each row's ``hop``.

    At each account the next rows count until they add up to the sum. The largest are followed,
    as far as 8 hops and 40 rows.

    Args:
        graph: A directed graph with times.
        row: The row's number in the input, from 1.
        backwards: Whether to go back in time.

    Example:
        >>> trail = gadengine.review.follow_money(gadengine.sample_graph(), 1)
        >>> trail["time"].is_monotonic_increasing, int(trail["hop"].iloc[0])
        (True, 0)
    """
    hops = trail(graph, row_position(graph, row), backwards)
    return rows_at(graph, np.array([*hops])).assign(hop=pd.Series(hops))


def trail(graph: Graph, start: int, backwards: bool) -> dict[int, int]:
    """The hop of each row that is reached, by position."""
    if not can_follow(graph):
        raise InputError(f"{graph.title} needs direction and times for money to be followed.")
    events = graph.events
    ends = [events[end].to_numpy() for end in ("source", "target")]
    near, far = ends[::-1] if backwards else ends
    hops, frontier = {start: 0}, [start]
    for hop in range(1, MOST_HOPS + 1):
        here = np.zeros(len(graph), bool)
        here[far[frontier]] = True
        candidates = np.flatnonzero(here[near])
        reached = []
        for came in frontier:
            own = candidates[(near[candidates] == far[came]) & ~np.isin(candidates, [*hops])]
            for onward in _onward(events.iloc[np.r_[came, own]], backwards)[
                : MOST_ROWS - len(hops)
            ]:
                hops[int(own[onward])] = hop
                reached.append(int(own[onward]))
        if not (frontier := reached):
            break
    return hops


def can_follow(graph: Graph) -> bool:
    return graph.directed and "time" in graph.events and bool(graph.events["time"].notna().any())


def _onward(rows: pd.DataFrame, backwards: bool) -> np.ndarray:
    """Of the rows after the first, those that carry its money on, largest first."""
    if (time := numbers_in(rows, "time")) is None:
        return np.empty(0, int)
    lag = (time[1:] - time[0]) * (-1 if backwards else 1)
    later = np.flatnonzero(lag >= 0)
    later = later[np.argsort(lag[later], kind="stable")]
    if (amount := numbers_in(rows, "amount")) is None or not amount[0] > 0:
        return later[:BRANCHES]
    share = np.nan_to_num(amount[1:] / amount[0])[later]
    if "currency" in rows:  # another currency cannot be compared, so it may be all of it
        codes = rows["currency"].cat.codes.to_numpy()
        share[codes[1:][later] != codes[0]] = 1
    counts = (share >= _SMALL) & (np.cumsum(share) - share < 1 - _SMALL)
    return later[counts][np.argsort(-share[counts], kind="stable")][:BRANCHES]
