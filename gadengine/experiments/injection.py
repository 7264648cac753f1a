"""Plant known anomalies in a copy of a graph."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.experiments.profiles import copy_attributes, swap_attributes
from gadengine.experiments.schemes import (
    borrowed_rows,
    lap,
    laundered,
    smear,
    split_rows,
    with_rows,
)
from gadengine.experiments.shuffling import flip_half
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN, Graph
from gadengine.kernels.sides import sides_of
from gadengine.options import Injection, RunOptions
from gadengine.options.planting import TYPOLOGIES

ANOMALY_TYPES = ("topology", "attribute", "block", "cycle", "farm", "smear", *TYPOLOGIES)
PAPER_RATIOS = ((9, 1), (7, 3), (1, 1), (3, 7), (1, 9))
"""Topology to attribute anomalies, as in the paper's table XI."""
MOST_LINKS = 50_000_000


def inject(graph: Graph, injection: Injection, seed: int = 0) -> Graph:
    """A copy of ``graph`` whose only labels are the anomalies planted in it.

    Planted rows follow the graph's own in ``events``. Groups are numbered in the order of rings,
    blocks, cycles, farms, smears and laundering schemes.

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
    if not graph.has_attributes and (
        injection.attribute_anomalies or injection.farms or injection.clone
    ):
        raise InputError(
            f"{graph.title} has no node attributes to swap or clone. "
            "Ask for 0 attribute anomalies, farms and clones, or add a node table."
        )
    rng = np.random.default_rng(RunOptions(seed=seed).seed)
    largest = injection.largest_ring or injection.ring_size
    if injection.most_rows > MOST_LINKS:
        raise InputError(
            f"This could plant over {MOST_LINKS:,} links. Ask for fewer or smaller groups."
        )
    sizes = rng.integers(injection.ring_size, largest + 1, injection.rings)
    planted = int(sizes.sum()) + injection.attribute_anomalies
    planted += 2 * injection.blocks * injection.block_size
    further = injection.cycles * injection.cycle_size + injection.schemes * injection.scheme_size
    further += (injection.farms + injection.smears) * injection.farm_size
    planted += further
    if planted >= len(graph):
        raise InputError(
            f"This would plant {planted:,} anomalies among the {len(graph):,} nodes of "
            f"{graph.title}, leaving no normal node. Ask for fewer or smaller groups."
        )

    blocks, covers = _choose_blocks(graph, injection, rng)
    free = np.delete(np.arange(len(graph)), blocks.ravel())
    chosen = rng.choice(free, planted - blocks.size - further, replace=False)
    *rings, swapped = np.split(chosen, sizes.cumsum())

    kinds = np.full(len(graph), -1, np.int8)
    kinds[chosen] = ANOMALY_TYPES.index("topology")
    kinds[swapped] = ANOMALY_TYPES.index("attribute")
    kinds[blocks] = ANOMALY_TYPES.index("block")
    cycles = _recruit("cycle", injection.cycles, injection.cycle_size, free, kinds, rng)
    farms = _recruit("farm", injection.farms, injection.farm_size, free, kinds, rng)
    smears = _recruit(
        "smear", injection.smears, injection.farm_size, graph.endpoints[0], kinds, rng
    )
    schemes = [
        (kind, _recruit(kind, 1, injection.scheme_size, free, kinds, rng)[0])
        for kind in injection.typologies
    ]
    groups = [*rings, *blocks.reshape(-1, 2 * injection.block_size), *cycles, *farms, *smears]
    groups += [members for _, members in schemes]
    numbers = np.zeros(len(graph), np.int32)
    for number, members in enumerate(groups, start=1):
        numbers[members] = number

    pairs = [np.empty((2, 0), int), *(_ring_pairs(members, injection, rng) for members in rings)]
    cover, honest = [], np.flatnonzero(kinds < 0)
    if injection.ring_camouflage:
        cover = [
            _camouflage(graph, np.hstack(pairs).ravel(), honest, injection.ring_camouflage / 2, rng)
        ]
    for members in rings if injection.hub_links else ():
        contacts = rng.choice(honest, min(injection.hub_links, len(honest)), replace=False)
        cover.append(np.stack([np.full_like(contacts, members[0]), contacts]))
    if injection.blocks:
        inside = np.hstack([_block_pairs(one, other, injection, rng) for one, other in blocks])
        honest = covers[kinds[covers] < 0]
        pairs += [inside, _camouflage(graph, inside[0], honest, injection.camouflage, rng)]
    known, known_rows, graph = graph.labels, graph.event_labels, graph.without_truth()
    rows = [borrowed_rows(graph, np.hstack(pairs * injection.repeats + cover), rng)]
    rows += [lap(graph, members, rng) for members in cycles * injection.repeats]
    rows += [smear(graph, members, rng) for members in smears * injection.repeats]
    rows += [laundered(graph, *scheme, rng) for scheme in schemes * injection.repeats]
    own_rows = len(graph.events)
    if len(added := pd.concat(rows)):
        graph = with_rows(graph, split_rows(graph, added, injection.split, rng))
    if len(swapped):
        graph = swap_attributes(graph, swapped, injection.swap, rng)
    if cloned := groups if injection.clone else farms:
        donors = np.repeat([members[0] for members in cloned], [*map(len, cloned)])
        graph = copy_attributes(graph, np.concatenate(cloned), donors)

    # The graph's own anomalies are neither planted nor normal.
    rest = NORMAL if known is None else np.where(known == ANOMALOUS, UNKNOWN, NORMAL)
    labels = np.where(kinds >= 0, ANOMALOUS, rest).astype(np.int8)
    if schemes:
        rows_labelled = _row_labels(graph, own_rows, numbers, known_rows)
        graph = replace(graph, event_labels=rows_labelled, own_labels=labels)
    note = (
        f"{planted:,} anomalies are planted in this copy of the graph (seed {seed}): "
        f"{planted - len(swapped):,} in groups, and {len(swapped):,} by their attributes. "
        "Its labels mark those alone, so every metric is measured on planted anomalies."
    )
    return replace(
        graph,
        labels=labels,
        anomaly_types=pd.Categorical.from_codes(kinds, ANOMALY_TYPES).remove_unused_categories(),
        planted_rings=numbers,
        import_report=replace(
            graph.import_report,
            counts=graph.import_report.counts | {"planted_nodes": planted},
            notes=[*graph.import_report.notes, note],
        ),
    )


def _row_labels(graph: Graph, own: int, groups: np.ndarray, known: np.ndarray | None) -> np.ndarray:
    """Planted rows within a group are anomalous. Its camouflage is neither, nor are known ones."""
    source, target = (groups[graph.events[end].to_numpy()[own:]] for end in ("source", "target"))
    earlier = (
        np.full(own, NORMAL) if known is None else np.where(known == ANOMALOUS, UNKNOWN, NORMAL)
    )
    return np.r_[earlier, np.where(source == target, ANOMALOUS, UNKNOWN)].astype(np.int8)


def _recruit(
    kind: str, groups: int, size: int, pool: np.ndarray, kinds: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Groups from the nodes of a pool that have no part yet; ``kinds`` is marked."""
    if not groups:
        return []
    if len(free := np.unique(pool[kinds[pool] < 0])) < groups * size:
        raise InputError(f"Only {len(free):,} nodes can join a {kind}. Ask for fewer or smaller.")
    members = rng.choice(free, (groups, size), replace=False)
    kinds[members] = ANOMALY_TYPES.index(kind)
    return list(members)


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


def _choose_blocks(
    graph: Graph, injection: Injection, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Members, shaped (blocks, 2, block_size), and the nodes that camouflage may point at."""
    shape = injection.blocks, 2, injection.block_size
    if not injection.blocks or not (sides := _sides(graph)):
        return rng.choice(len(graph), shape, replace=False), np.arange(len(graph))
    needed, smaller = injection.blocks * injection.block_size, min(map(len, sides))
    if needed > smaller:
        raise InputError(
            f"The blocks need {needed:,} nodes on each side of {graph.title}, and one side has "
            f"{smaller:,}. Ask for fewer or smaller blocks."
        )
    return np.stack([rng.choice(side, shape[::2], replace=False) for side in sides], 1), sides[1]


def _sides(graph: Graph) -> list[np.ndarray]:
    """The linked nodes on each side of a two-sided graph."""
    side = sides_of(graph.event_adjacency, *graph.endpoints)
    return [np.flatnonzero((side == n) & (graph.degree > 0)) for n in (0, 1) if side.any()]


def _ring_pairs(members: np.ndarray, injection: Injection, rng: np.random.Generator) -> np.ndarray:
    pairs = _thin(np.array(np.triu_indices(len(members), 1)), injection, rng)
    return members[flip_half(pairs, rng)]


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


def _camouflage(
    graph: Graph, senders: np.ndarray, honest: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Edges to honest nodes in proportion to their rows, the biased camouflage of Fraudar."""
    rows = sum(np.bincount(ends, minlength=len(graph))[honest] for ends in graph.endpoints)
    if not np.any(rows):
        return np.empty((2, 0), int)
    count = round(share * len(senders))
    return np.stack([rng.choice(senders, count), rng.choice(honest, count, p=rows / np.sum(rows))])
