"""Small parts of a large graph: search, source rows, and paths to known-bad nodes."""

import numpy as np
import pandas as pd

from gadengine.graph import Graph


def search(graph: Graph, text: str, most: int = 20) -> np.ndarray:
    """The nodes whose id or name holds the text, in any case; an exact id comes first."""
    exact, matches = graph.ids == text, graph.ids.str.contains(text, case=False, regex=False)
    if graph.names is not None:
        matches |= graph.names.str.contains(text, case=False, regex=False, na=False)
    return np.r_[np.flatnonzero(exact), np.flatnonzero(matches & ~exact)[:most]][:most]


def rows_among(graph: Graph, nodes: np.ndarray) -> np.ndarray:
    """Positions in ``graph.edges`` of the rows that join two of the nodes."""
    inside = np.zeros(len(graph), bool)
    inside[nodes] = True
    source, target = graph.endpoints
    rows = np.flatnonzero(inside.take(source))
    return rows[inside[target[rows]]]


def source_rows(graph: Graph, nodes: np.ndarray, most: int | None = None) -> pd.DataFrame:
    """The rows behind a group, or all rows of a single node, with their ids and other columns."""
    source, target = graph.endpoints
    rows = (
        rows_among(graph, nodes)
        if len(nodes) > 1
        else np.flatnonzero((source == nodes[0]) | (target == nodes[0]))
    )
    rows = rows[:most]
    table = graph.edges.iloc[rows].assign(
        source=graph.ids[source[rows]], target=graph.ids[target[rows]]
    )
    if len(graph.edge_details.columns):
        table = table.join(graph.edge_details.iloc[rows].set_axis(table.index), rsuffix=" (file)")
    return table.sort_values("time", kind="stable") if "time" in table else table


def paths_to(
    graph: Graph, starts: np.ndarray, wanted: np.ndarray, most: int = 5
) -> list[np.ndarray]:
    """Shortest undirected paths from any start to the nearest ``wanted`` nodes outside them."""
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
