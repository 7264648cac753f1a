"""What to draw around a group or a node, and where. Nodes keep their places as a view grows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import reverse_cuthill_mckee

from gadengine.graph import Graph, Identifiers, neighbours_at
from gadengine.graph.money import sums_in_words
from gadengine.review.exploration import rows_among
from gadengine.runs.run import Run, member_positions

MOST_MEMBERS = 60
MOST_CONTEXT = 30
MOST_EXPANDED = 25
SPACING = 60.0


@dataclass(frozen=True)
class Drawing:
    nodes: pd.DataFrame
    """Indexed by position: ``label``, ``role`` (member, path, expanded or context), ``x``, ``y``,
    ``score``, and ``heat``, which runs from 0 for the lowest node to 1 for the highest."""
    edges: pd.DataFrame
    """``source``, ``target``, ``rows``, ``in_flow``, and the rest of ``merged_edges``."""
    directed: bool
    notes: list[str]


def draw(
    run: Run,
    score: np.ndarray,
    *,
    substructure: int | None = None,
    node: int | None = None,
    expanded: Sequence[int] = (),
    paths: Sequence[np.ndarray] = (),
) -> Drawing:
    """A substructure or a node, its highest neighbours, and what the user opened, by position."""
    graph, notes = run.graph, []
    members = np.array([node]) if substructure is None else member_positions(run, substructure)
    group = (
        pd.Series({"kind": "node"}) if substructure is None else run.groups.iloc[substructure - 1]
    )
    shown = np.arange(len(members))
    if len(members) > MOST_MEMBERS:
        notes.append(f"Showing the {MOST_MEMBERS} highest-scoring of {len(members):,} members.")
        priority = score[members]
        priority[0] = np.inf if group["kind"].startswith("fan") else priority[0]
        shown = np.sort(_highest(shown, priority, MOST_MEMBERS))
    if group["kind"] in ("core", "community"):  # so that its cliques sit together on the circle
        links = graph.adjacency[members[shown]][:, members[shown]]
        shown = shown[reverse_cuthill_mckee(links, symmetric_mode=True)]
    members = members[shown]
    canvas = _Canvas(graph, members, _arrange(group, shown))

    around = np.setdiff1d(graph.adjacency[members].indices, members)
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
    edges = merged_edges(graph, nodes)
    edges = edges[~(edges["source"].isin(dim) & edges["target"].isin(dim))]
    pairs = pd.MultiIndex.from_frame(edges[["source", "target"]])
    edges = edges.assign(in_flow=pairs.isin(_flow_pairs(group["kind"], members.tolist())))
    return Drawing(pd.DataFrame(table, index=nodes), edges, graph.directed, notes)


def _flow_pairs(kind: str, members: list[int]) -> list[tuple[int, int]]:
    hub, *others = members
    return {
        "cycle": list(zip(members, [*others, hub], strict=True)),
        "fan-in": [(other, hub) for other in others],
        "fan-out": [(hub, other) for other in others],
    }.get(kind, [])


def merged_edges(graph: Graph, nodes: np.ndarray) -> pd.DataFrame:
    """A row for each linked pair of the nodes: its rows, money, mean rating, and what it shares."""
    rows = graph.events.iloc[rows_among(graph, nodes)]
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


def _arrange(group: pd.Series, order: np.ndarray) -> np.ndarray:
    """Places as complex numbers: two columns for a block, else a circle around any hub."""
    if group["kind"] == "block":
        far = order >= group["first_side"]
        height = SPACING * 0.95 * max(far.sum(), (~far).sum())
        places = np.zeros(len(order), complex)
        for side, x in ((~far, -0.45), (far, 0.45)):
            places[side] = height * (x + 1j * np.linspace(-0.5, 0.5, side.sum()))
        return places
    hubs = int(group["kind"] in ("node", "fan-in", "fan-out"))
    size = len(order) - hubs
    radius = max(size * SPACING / (2 * np.pi), 2.5 * SPACING)
    circle = radius * np.exp(2j * np.pi * (np.arange(size) / max(size, 1) - 0.24))
    return np.r_[np.zeros(hubs), circle + 0.7 * circle.real]  # widened, to make room for labels


class _Canvas:
    # Spots near a point, nearest first: Vogel's spiral.
    _SPOTS = SPACING * 0.5 * np.sqrt(np.arange(600)) * np.exp(2.39996j * np.arange(600))

    def __init__(self, graph: Graph, members: np.ndarray, places: np.ndarray) -> None:
        self.graph = graph
        self.places = dict(zip(members.tolist(), places, strict=True))
        self.roles = dict.fromkeys(self.places, "member")

    def add(self, nodes: np.ndarray, anchors: np.ndarray, role: str) -> None:
        """Place each node outside the first anchor that it is linked to."""
        for number, node in enumerate(nodes):
            row = neighbours_at(self.graph, node)
            anchor = anchors[
                np.argmax(row.take(np.searchsorted(row, anchors), mode="clip") == anchors)
            ]
            self.place(node, self.places[anchor], role, np.exp(2j * np.pi * number / len(nodes)))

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
