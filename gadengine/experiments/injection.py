"""Plant known anomalies in a copy of a graph, or shuffle its structure away."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN, Graph, ImportReport, as_numbers, numbers_in
from gadengine.options import Injection, RunOptions

ANOMALY_TYPES = ("topology", "attribute", "block")
PAPER_RATIOS = ((9, 1), (7, 3), (1, 1), (3, 7), (1, 9))
"""Topology to attribute anomalies, as in the paper's table XI."""
DONOR_CANDIDATES = 50
SHUFFLE_ROUNDS = 20
MOST_LINKS = 50_000_000


def inject(graph: Graph, injection: Injection, seed: int = 0) -> Graph:
    """A copy of ``graph`` whose only labels are the anomalies planted in it.

    Planted rows follow the graph's own in ``events``. Rings are numbered first, then blocks.

    Args:
        graph: The graph to copy.
        injection: What to plant.
        seed: Seeds the choice of nodes and links.

    Example:
        >>> recipe = gadengine.Injection(rings=2, ring_size=10, attribute_anomalies=5)
        >>> planted = gadengine.inject(gadengine.sample_graph(labels=False), recipe)
        >>> int(planted.labels.sum())
        25
    """
    if injection.attribute_anomalies and not graph.has_attributes:
        raise InputError(
            f"{graph.title} has no node attributes to swap. "
            "Ask for 0 attribute anomalies, or add a node table."
        )
    rng = np.random.default_rng(RunOptions(seed=seed).seed)
    largest = injection.largest_ring or injection.ring_size
    pairs_in_a_block = injection.block_size**2 * (1 + injection.camouflage)
    if (
        injection.rings * largest * (largest - 1) / 2 + injection.blocks * pairs_in_a_block
        > MOST_LINKS
    ):
        raise InputError(
            f"This could plant over {MOST_LINKS:,} links. Ask for fewer or smaller groups."
        )
    sizes = rng.integers(injection.ring_size, largest + 1, injection.rings)
    planted = int(sizes.sum()) + injection.attribute_anomalies
    planted += 2 * injection.blocks * injection.block_size
    if planted >= len(graph):
        raise InputError(
            f"This would plant {planted:,} anomalies among the {len(graph):,} nodes of "
            f"{graph.title}, leaving no normal node. Ask for fewer or smaller groups."
        )

    blocks, covers = _choose_blocks(graph, injection, rng)
    free = np.delete(np.arange(len(graph)), blocks.ravel())
    chosen = rng.choice(free, planted - blocks.size, replace=False)
    *rings, swapped = np.split(chosen, sizes.cumsum())

    kinds = np.full(len(graph), -1, np.int8)
    kinds[chosen] = ANOMALY_TYPES.index("topology")
    kinds[swapped] = ANOMALY_TYPES.index("attribute")
    kinds[blocks] = ANOMALY_TYPES.index("block")
    numbers = np.zeros(len(graph), np.int32)
    for number, members in enumerate([*rings, *blocks], start=1):
        numbers[members] = number

    pairs = [_ring_pairs(members, injection, rng) for members in rings]
    if injection.blocks:
        inside = np.hstack([_block_pairs(one, other, injection, rng) for one, other in blocks])
        honest = covers[kinds[covers] < 0]
        pairs += [inside, _camouflage(graph, inside[0], honest, injection.camouflage, rng)]
    known, graph = graph.labels, graph.without_truth()
    if pairs:
        graph = _add_edges(graph, np.hstack(pairs), rng)
    if len(swapped):
        graph = _swap_attributes(graph, swapped, injection.swap, rng)

    # The graph's own anomalies are neither planted nor normal.
    rest = NORMAL if known is None else np.where(known == ANOMALOUS, UNKNOWN, NORMAL)
    note = (
        f"{planted:,} anomalies are planted in this copy of the graph (seed {seed}): "
        f"{planted - len(swapped):,} in groups, and {len(swapped):,} by their attributes. "
        "Its labels mark those alone, so every metric is measured on planted anomalies."
    )
    return replace(
        graph,
        labels=np.where(kinds >= 0, ANOMALOUS, rest).astype(np.int8),
        anomaly_types=pd.Categorical.from_codes(kinds, ANOMALY_TYPES).remove_unused_categories(),
        planted_rings=numbers,
        import_report=replace(
            graph.import_report,
            counts=graph.import_report.counts | {"planted_nodes": planted},
            notes=[*graph.import_report.notes, note],
        ),
    )


def thin_rings(graph: Graph, share: float, seed: int = 0) -> Graph:
    """The paper's edge-drop variant of a graph whose rings are planted already."""
    if graph.planted_rings is None:
        raise InputError(
            f"{graph.title} has no planted rings to drop links from. Plant some first."
        )
    source, target = (graph.events[end].to_numpy() for end in ("source", "target"))
    rings = graph.planted_rings
    inside = np.flatnonzero(
        (rings[source] == rings[target]) & (rings[source] > 0) & (source != target)
    )
    dropped = np.random.default_rng(seed).choice(inside, round(share * len(inside)), replace=False)
    edges, details = (
        table.drop(table.index[dropped]).reset_index(drop=True) if len(table) else table
        for table in (graph.events, graph.event_attributes)
    )
    return replace(graph, events=edges, event_attributes=details)


def shuffle_edges(graph: Graph, seed: int = 0) -> Graph:
    """A copy with every node's degree and no other structure, by rounds of double edge swaps.

    The rows of one pair move together and keep their amount and rating; times are dealt out anew,
    or a sender's burst would survive. Sources stay apart from targets where they were so. Ground
    truth, identifiers and row attributes no longer hold, and are dropped.
    """
    rng = np.random.default_rng(seed)
    source, target = graph.endpoints
    _, first_row, pair_of_row = np.unique(
        _pair_keys(source, target), return_index=True, return_inverse=True
    )
    tail, head = source[first_row], target[first_row]
    forward = source == tail[pair_of_row]
    oriented = graph.directed or _sources_are_one_side(graph)
    for _ in range(SHUFFLE_ROUNDS):
        if not oriented:
            tail, head = _flip_half(np.stack([tail, head]), rng)
        _swap_heads(tail, head, rng)

    tail, head = tail[pair_of_row], head[pair_of_row]
    edges = graph.edges.drop(columns="row", errors="ignore").assign(
        source=np.where(forward, tail, head), target=np.where(forward, head, tail)
    )
    if "time" in edges:
        edges["time"] = edges["time"].array[rng.permutation(len(edges))]
    note = f"The edges are shuffled in this copy (seed {seed}); every node keeps its degree."
    return replace(
        graph.without_truth(),
        events=edges,
        event_attributes=pd.DataFrame(),
        identifiers=None,
        import_report=ImportReport(notes=[note]),
    )


def _choose_blocks(
    graph: Graph, injection: Injection, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Members, shaped (blocks, 2, block_size), and the nodes that camouflage may point at."""
    shape = injection.blocks, 2, injection.block_size
    sides = _sides(graph) if injection.blocks else None
    if sides is None:
        return rng.choice(len(graph), shape, replace=False), np.arange(len(graph))
    needed, smaller = injection.blocks * injection.block_size, min(map(len, sides))
    if needed > smaller:
        raise InputError(
            f"The blocks need {needed:,} nodes on each side of {graph.title}, and one side has "
            f"{smaller:,}. Ask for fewer or smaller blocks."
        )
    return np.stack([rng.choice(side, shape[::2], replace=False) for side in sides], 1), sides[1]


def _sources_are_one_side(graph: Graph) -> bool:
    source, target = graph.endpoints
    is_source = np.zeros(len(graph), bool)
    is_source[source] = True
    return len(source) > 0 and not is_source[target].any()


def _sides(graph: Graph) -> tuple[np.ndarray, np.ndarray] | None:
    """The linked nodes on each side of a bipartite graph; None for any other graph."""
    source, target = graph.endpoints
    if _sources_are_one_side(graph):
        return np.flatnonzero(np.bincount(source)), np.flatnonzero(np.bincount(target))
    # In the double cover, a node meets its own copy only by way of an odd cycle.
    cover = sp.block_array([[None, graph.adjacency], [graph.adjacency, None]], format="csr")
    own, copy = connected_components(cover, connection="strong")[1].reshape(2, -1)
    if (own == copy).any():
        return None
    linked = graph.degree > 0
    return np.flatnonzero(linked & (own < copy)), np.flatnonzero(linked & (own > copy))


def _ring_pairs(members: np.ndarray, injection: Injection, rng: np.random.Generator) -> np.ndarray:
    pairs = _thin(np.array(np.triu_indices(len(members), 1)), injection, rng)
    return members[_flip_half(pairs, rng)]


def _block_pairs(
    first: np.ndarray, second: np.ndarray, injection: Injection, rng: np.random.Generator
) -> np.ndarray:
    row, column = _thin(np.indices((len(first), len(second))).reshape(2, -1), injection, rng)
    return np.stack([first[row], second[column]])


def _thin(pairs: np.ndarray, injection: Injection, rng: np.random.Generator) -> np.ndarray:
    """Keep a drawn share of a group's pairs, among them a path that leaves no member out."""
    density = rng.uniform(injection.density, injection.densest or injection.density)
    on_path = np.isin(pairs[1] - pairs[0], (0, 1))
    count = max(round(density * len(on_path)), on_path.sum())
    return pairs[:, np.argsort(rng.random(len(on_path)) - on_path)[:count]]


def _flip_half(pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(pairs.shape[1]) < 0.5, pairs, pairs[::-1])


def _camouflage(
    graph: Graph, senders: np.ndarray, honest: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Edges to honest nodes in proportion to their rows, the biased camouflage of Fraudar."""
    rows = sum(np.bincount(ends, minlength=len(graph))[honest] for ends in graph.endpoints)
    if not np.any(rows):
        return np.empty((2, 0), int)
    count = round(share * len(senders))
    return np.stack([rng.choice(senders, count), rng.choice(honest, count, p=rows / np.sum(rows))])


def _add_edges(graph: Graph, pairs: np.ndarray, rng: np.random.Generator) -> Graph:
    """Each new row borrows a real row's values, so that no amount or time gives it away."""
    own, count = graph.events, pairs.shape[1]
    ratings = numbers_in(own, "rating")
    trusting = np.empty(0, int) if ratings is None else np.flatnonzero(ratings > 0)
    lenders = rng.choice(trusting if len(trusting) else len(own), count)
    source, target = pairs.astype(own["source"].dtype)
    added = own.iloc[lenders].assign(source=source, target=target)
    if ratings is not None:
        added["rating"] = added["rating"].abs()  # matters only where every rating is distrust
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


def _swap_attributes(graph: Graph, nodes: np.ndarray, swap: str, rng: np.random.Generator) -> Graph:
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

    rows = np.arange(len(graph))
    rows[nodes] = candidates[np.arange(len(nodes)), distances.argmax(axis=1)]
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


def _pair_keys(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)


def _swap_heads(tail: np.ndarray, head: np.ndarray, rng: np.random.Generator) -> None:
    """Pair all edges off and trade heads in place, unless that makes a loop or a repeat."""
    couples = rng.permutation(len(tail))[len(tail) % 2 :].reshape(2, -1)
    tails, offered = tail[couples], head[couples[::-1]]
    wanted = _pair_keys(tails, offered).ravel()
    keys = np.sort(np.concatenate([_pair_keys(tail, head), wanted]))
    repeats = pd.Index(wanted).isin(keys[1:][keys[1:] == keys[:-1]]).reshape(2, -1)
    allowed = ~(repeats | (tails == offered)).any(axis=0)
    head[couples[:, allowed]] = offered[:, allowed]
