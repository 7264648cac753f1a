"""Small parts of a large graph: search, source rows, and paths to known-bad nodes."""

import numpy as np
import pandas as pd

from gadengine.graph import Graph, Ids
from gadengine.graph.labels import LABEL_WORDS


def search(graph: Graph, text: str, most: int = 20) -> pd.Index:
    """The ids of the nodes whose id or name holds a text, in any case; an exact id comes first.

    Args:
        graph: The graph.
        text: What to look for. It is no pattern.
        most: The most ids to give.

    Example:
        >>> gadengine.review.search(gadengine.sample_graph(), "navy-yak-7")[0]
        'navy-yak-7'
    """
    exact, matches = graph.ids == text, graph.ids.str.contains(text, case=False, regex=False)
    if graph.names is not None:
        matches |= graph.names.str.contains(text, case=False, regex=False, na=False)
    found = np.r_[np.flatnonzero(exact), np.flatnonzero(matches & ~exact)[:most]]
    return graph.ids[found[:most]]


def rows_among(graph: Graph, nodes: np.ndarray) -> np.ndarray:
    """Positions in ``graph.events`` of the rows with both ends among the nodes."""
    inside = np.zeros(len(graph), bool)
    inside[nodes] = True
    source, target = (graph.events[end].to_numpy() for end in ("source", "target"))
    rows = np.flatnonzero(inside.take(source))
    return rows[inside[target[rows]]]


def source_rows(graph: Graph, nodes: Ids, most: int | None = None) -> pd.DataFrame:
    """The rows among several nodes, or all rows of one, with their ids and other columns.

    Args:
        graph: The graph.
        nodes: One id or several.
        most: The most rows to give.

    Example:
        >>> rows = gadengine.review.source_rows(gadengine.sample_graph(), "grey-newt-27")
        >>> rows.iloc[0][["target", "amount", "row"]].tolist() == ["teak-garage-18", 37.83, 1]
        True
    """
    positions = graph.positions(nodes)
    source, target = (graph.events[end].to_numpy() for end in ("source", "target"))
    rows = (
        np.flatnonzero((source == positions[0]) | (target == positions[0]))
        if len(positions) == 1
        else rows_among(graph, positions)
    )
    return rows_at(graph, rows[:most])


def rows_at(graph: Graph, rows: np.ndarray) -> pd.DataFrame:
    """These events as users know them, in order of time, and indexed by position."""
    table = graph.events.iloc[rows].set_axis(rows)
    table = table.assign(source=graph.ids[table["source"]], target=graph.ids[table["target"]])
    if graph.event_labels is not None:
        table["label"] = LABEL_WORDS[graph.event_labels[rows]]
    if len(graph.event_attributes.columns):
        others = graph.event_attributes.iloc[rows].set_axis(table.index)
        table = table.join(others.rename(columns={name: f"{name} (file)" for name in table}))
    return table.sort_values("time", kind="stable") if "time" in table else table


def paths_to(graph: Graph, starts: Ids, ends: Ids, most: int = 5) -> list[list[str]]:
    """Shortest paths to the nearest of some nodes, ignoring direction, as lists of ids.

    Args:
        graph: The graph.
        starts: The id or ids that a path may start from.
        ends: Those that it may end on.
        most: The most paths to give.

    Example:
        >>> gadengine.review.paths_to(gadengine.sample_graph(), "navy-yak-7", "fir-salon-11")
        [['navy-yak-7', 'fir-salon-11']]
    """
    wanted = np.zeros(len(graph), bool)
    wanted[graph.positions(ends)] = True
    paths = nearest_paths(graph, graph.positions(starts), wanted, most)
    return [graph.ids[path].tolist() for path in paths]


def nearest_paths(
    graph: Graph, starts: np.ndarray, wanted: np.ndarray, most: int = 5
) -> list[np.ndarray]:
    """By position: from any start to the nearest ``wanted`` nodes outside them."""
    parent = np.full(len(graph), -1)
    parent[starts] = frontier = starts
    ends: list[int] = []
    most = min(most, int(wanted.sum() - wanted[starts].sum()))
    while len(frontier) and len(ends) < most:
        reached = graph.adjacency[frontier].indices
        origins = np.repeat(frontier, graph.degree[frontier])
        fresh = parent[reached] < 0
        reached, origins = reached[fresh], origins[fresh]
        parent[reached] = origins
        frontier = reached[parent[reached] == origins]
        ends += frontier[wanted[frontier]][: most - len(ends)].tolist()
    paths = []
    for end in ends:
        path = [end]
        while parent[path[-1]] != path[-1]:
            path.append(parent[path[-1]])
        paths.append(np.array(path[::-1]))
    return paths
