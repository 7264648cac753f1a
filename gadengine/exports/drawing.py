"""What to draw around a group or a node, and where. Nodes keep their places as a view grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.special import expit

from gadengine.exports.layouts import SPACING, around_a_circle, in_columns, left_to_right
from gadengine.graph import Graph, Identifiers, neighbours_at
from gadengine.graph.money import sums_in_words
from gadengine.review.exploration import rows_among
from gadengine.runs.run import Run, member_positions, member_roles
from gadengine.wording import number

MOST_MEMBERS = 60
MOST_CONTEXT = 30
MOST_EXPANDED = 25


@dataclass(frozen=True)
class Drawing:
    nodes: pd.DataFrame
    """Indexed by position: ``label``, ``role`` (member, path, expanded or context), ``x``, ``y``,
    ``score``, and ``heat``, which runs from 0 for the lowest node to 1 for the highest."""
    edges: pd.DataFrame
    """``source``, ``target``, ``rows``, ``in_flow``, ``marked``, and as ``merged_edges``."""
    directed: bool
    notes: list[str]


def draw(
    run: Run,
    score: np.ndarray,
    *,
    substructure: int | None = None,
    node: int | None = None,
    rows: np.ndarray | None = None,
    expanded: Sequence[int] = (),
    paths: Sequence[np.ndarray] = (),
    during: tuple[Any, Any] | None = None,
    marked: int | None = None,
) -> Drawing:
    """A substructure, a node or some rows, and what the user opened, all by position.

    Only the rows ``during`` two times are drawn, while nodes keep their places. The pair of
    a ``marked`` row stands out.
    """
    graph, notes = run.graph, []
    group = pd.Series({"kind": "node"})
    if substructure is not None:
        members, group = member_positions(run, substructure), run.groups.iloc[substructure - 1]
        if member_roles(run, substructure).ne("").all() or pd.notna(group.get("moments")):
            rows = run.by_row.of(substructure)
    else:
        members = np.array([node])
    if rows is not None:
        layout = left_to_right(graph.events.iloc[rows])
        members = layout.index.to_numpy()
    shown = np.arange(len(members))
    if len(members) > MOST_MEMBERS:
        notes.append(f"Showing {MOST_MEMBERS} of {len(members):,} members, by score.")
        priority = (
            score[members]
            if rows is None
            else _rows_of(graph.events.iloc[rows], members) + expit(score[members])
        )
        shown = np.sort(_highest(shown, priority, MOST_MEMBERS))
    if group["kind"] in ("core", "community"):  # so that its cliques sit together on the circle
        links = graph.adjacency[members[shown]][:, members[shown]]
        shown = shown[reverse_cuthill_mckee(links, symmetric_mode=True)]
    members = members[shown]
    places = around_a_circle(group, shown) if rows is None else in_columns(layout.iloc[shown])
    canvas = _Canvas(graph, members, places)

    around = np.setdiff1d(graph.adjacency[members].indices, members)[: None if rows is None else 0]
    if len(around) > MOST_CONTEXT:
        notes.append(
            f"Around it, the {MOST_CONTEXT} highest-scoring of {len(around):,} neighbours."
        )
    canvas.add(
        _highest(around, score[around], MOST_CONTEXT),
        members,
        "context" if substructure else "expanded",
    )
    for hub in expanded:
        if hub in canvas.places:
            neighbours = neighbours_at(graph, hub)
            new = neighbours[~np.isin(neighbours, list(canvas.places))]
            canvas.add(_highest(new, score[new], MOST_EXPANDED), np.array([hub]), "expanded")
            canvas.promote([hub, *neighbours[np.isin(neighbours, list(canvas.places))]], "expanded")
            if len(new) > MOST_EXPANDED and hub == expanded[-1]:
                notes.append(
                    f"{len(new) - MOST_EXPANDED:,} more neighbours of {graph.ids[hub]} "
                    "are not drawn; expand again for the next."
                )
    for path in paths:
        for step in range(1, len(path)):
            if path[step] not in canvas.places:
                anchor = path[step - 1] if path[step - 1] in canvas.places else members[0]
                canvas.place(path[step], canvas.places[anchor], "path")
        canvas.promote(path, "path")

    nodes = np.array(list(canvas.places))
    places = np.array(list(canvas.places.values()))
    above = len(score) - np.searchsorted(np.sort(score), score[nodes], "left")
    ids = pd.Series(graph.ids[nodes])
    table = {
        "label": (
            ids if graph.names is None else pd.Series(graph.names[nodes]).fillna(ids)
        ).to_numpy(),
        "role": [canvas.roles[position] for position in nodes],
        "x": places.real,
        "y": places.imag,
        "score": score[nodes],
        "heat": np.clip(np.log(len(score) / above) / np.log(min(len(score), 200)), 0, 1),
    }
    dim = [position for position, role in canvas.roles.items() if role == "context"]
    edges = _edges(graph, nodes, rows, during)
    edges = edges[~(edges["source"].isin(dim) & edges["target"].isin(dim))]
    ends = graph.events[["source", "target"]].iloc[[] if marked is None else [marked]]
    edges = edges.assign(
        marked=edges["source"].isin(ends["source"]) & edges["target"].isin(ends["target"])
    )
    return Drawing(pd.DataFrame(table, index=nodes), edges, graph.directed, notes)


def _rows_of(rows: pd.DataFrame, nodes: np.ndarray) -> np.ndarray:
    return rows[["source", "target"]].stack().value_counts()[nodes].to_numpy()


def _edges(
    graph: Graph, nodes: np.ndarray, flow: np.ndarray | None, during: tuple[Any, Any] | None
) -> pd.DataFrame:
    """A pair in the flow shows the flow's rows alone."""
    rows = graph.events.iloc[at := rows_among(graph, nodes)]
    in_flow = pd.Series(np.isin(at, () if flow is None else flow), rows.index)
    on_its_pair = in_flow.groupby([rows["source"], rows["target"]]).transform("any")
    rows = rows.assign(in_flow=in_flow)[in_flow | ~on_its_pair]
    edges = merged_edges(
        graph, nodes, rows if during is None else rows[rows["time"].between(*during)]
    )
    return edges.assign(in_flow=edges["in_flow"].eq(True))


def merged_edges(graph: Graph, nodes: np.ndarray, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each linked pair of the nodes: its rows, money, mean rating, and what it shares."""
    rows = rows[rows["source"] != rows["target"]]
    if not graph.directed:
        ends = np.sort(rows[["source", "target"]].to_numpy(), axis=1)
        rows = rows.assign(source=ends[:, 0], target=ends[:, 1])
    pairs = rows.groupby(["source", "target"])
    edges = pairs.size().to_frame("rows")
    if "amount" in rows and graph.mixed_currencies:
        edges["amounts"] = [sums_in_words(part) for _, part in pairs]
    elif "amount" in rows:
        edges["amount"] = pairs["amount"].sum()
    if "in_flow" in rows:
        edges["in_flow"] = pairs["in_flow"].any()
    if "rating" in rows:
        edges["rating"] = pairs["rating"].mean()
    if "relation" in rows:
        edges["relations"] = [", ".join(names.dropna().unique()) for _, names in pairs["relation"]]
    edges = edges.reset_index()
    return edges if graph.identifiers is None else _with_shared(edges, graph.identifiers, nodes)


def _with_shared(edges: pd.DataFrame, found: Identifiers, nodes: np.ndarray) -> pd.DataFrame:
    """``shared`` names the kinds of value that a pair shares, whether or not it has rows."""
    cells = found.held[nodes].tocoo()
    held = pd.DataFrame({"source": nodes[cells.row], "value": cells.col})[found.linking[cells.col]]
    pairs = held.merge(held.rename(columns={"source": "target"})).query("source < target")
    pairs["shared"] = found.values["kind"].to_numpy(str)[pairs["value"]]
    kinds = pairs.drop(columns="value").drop_duplicates().groupby(["source", "target"])["shared"]
    shared = kinds.agg(", ".join).reset_index()
    return edges.merge(shared, how="outer").fillna({"rows": 0}).astype({"rows": int})


def _highest(items: np.ndarray, score: np.ndarray, most: int) -> np.ndarray:
    return items[np.argsort(-score, kind="stable")[:most]]


class _Canvas:
    # Spots near a point, nearest first: Vogel's spiral.
    _SPOTS = SPACING * 0.5 * np.sqrt(np.arange(600)) * np.exp(2.39996j * np.arange(600))

    def __init__(self, graph: Graph, members: np.ndarray, places: np.ndarray) -> None:
        self.graph = graph
        self.places = dict(zip(members.tolist(), places, strict=True))
        self.roles = dict.fromkeys(self.places, "member")

    def add(self, nodes: np.ndarray, anchors: np.ndarray, role: str) -> None:
        """Place each node outside the first anchor that it is linked to."""
        for turn, node in enumerate(nodes):
            row = neighbours_at(self.graph, node)
            anchor = anchors[
                np.argmax(row.take(np.searchsorted(row, anchors), mode="clip") == anchors)
            ]
            self.place(node, self.places[anchor], role, np.exp(2j * np.pi * turn / len(nodes)))

    def place(self, node: int, anchor: complex, role: str, heading: complex = 1) -> None:
        outward = 1.7 * anchor / abs(anchor) if anchor else 4.5 * heading
        spots = anchor + SPACING * outward + self._SPOTS
        room = np.abs(spots[:, None] - np.array(list(self.places.values()))).min(axis=1)
        self.places[int(node)] = spots[
            np.argmax(np.minimum(room, SPACING * (0.8 if role == "context" else 1.2)))
        ]
        self.roles[int(node)] = role

    def promote(self, nodes: Sequence[int] | np.ndarray, role: str) -> None:
        self.roles |= {
            int(node): role for node in nodes if self.roles.get(node, "member") != "member"
        }


def edge_words(edge: dict[str, Any]) -> str:
    """What stands on its arrow."""
    if isinstance(sums := edge.get("amounts"), str):
        return sums.replace(" and ", "\n").replace(", ", "\n")
    value = edge.get("amount", edge.get("rating", np.nan))
    return "" if np.isnan(value) else number(value)
