"""Seeded benchmark inputs of several shapes, with planted anomalies.

    python -m benchmarks.graphs heavy-tailed --nodes 1000000 --edges 5000000 --out FOLDER

writes edges.csv, nodes.csv, labels.csv (a sample of the nodes) and truth.csv (every planted node;
ring 0 is an attribute anomaly). The sparse shape writes graph.mat in place of nodes.csv.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import scipy.io
import scipy.sparse as sp
from numpy.random import Generator

from gadengine.errors import InputError
from gadengine.experiments.injection import inject
from gadengine.graph import ANOMALOUS, Graph
from gadengine.options import Injection

SHAPES = {
    "heavy-tailed": (1_000_000, 5_000_000),
    "payments": (1_000_000, 5_000_000),
    "hub": (1_000_000, 5_000_000),
    "dense": (40_000, 20_000_000),
    "bipartite": (1_000_000, 5_000_000),
    "sparse": (100_000, 500_000),
}
"""Each shape's usual numbers of nodes and edges."""
ATTRIBUTES, VOCABULARY, WORDS_PER_NODE, TOPIC_WORDS = 32, 7000, 40, 100
LABELS, ANOMALOUS_LABELS = 10_000, 500
WITHIN_COMMUNITY = 0.8
FEWEST_NODES = 1000
CHUNK = 500_000


@dataclass(frozen=True)
class _Model:
    """Nodes by rank, the busiest first, dealt in turn into communities."""

    nodes: int
    communities: int
    skew: float
    """Above 1, degrees follow a power law with exponent 1 + skew / (skew - 1)."""
    second_side: int
    """In a bipartite graph the first so many ranks; otherwise 0."""

    def draw_pairs(self, count: int, rng: Generator) -> np.ndarray:
        """Up to ``count`` pairs, each as higher rank * nodes + lower rank."""
        source = self.second_side + self._ranks(self.nodes - self.second_side, count, rng)
        targets = self.second_side or self.nodes
        target = self._ranks(targets, count, rng)
        local = target - target % self.communities + source % self.communities
        target = np.where((rng.random(count) < WITHIN_COMMUNITY) & (local < targets), local, target)
        keys = np.maximum(source, target) * self.nodes + np.minimum(source, target)
        return keys[source != target]

    def _ranks(self, size: int, count: int, rng: Generator) -> np.ndarray:
        return (size * rng.random(count) ** self.skew).astype(np.int64)


def make_graph(shape: str, nodes: int, edges: int, seed: int = 0) -> Graph:
    """A graph with ``edges`` edges of its own, and anomalies planted among them."""
    if shape not in SHAPES:
        raise InputError(f"There is no shape {shape!r}. Choose from {', '.join(SHAPES)}.")
    if nodes < FEWEST_NODES or not nodes <= edges <= nodes**2 // 20:
        raise InputError(
            f"Ask for {FEWEST_NODES} nodes or more, and from n to n * n / 20 edges; "
            f"found {nodes:,} nodes and {edges:,} edges."
        )
    return inject(_clean_graph(shape, nodes, edges, seed), _injection(shape, nodes), seed)


def write_graph(graph: Graph, folder: Path, seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    prefix = "n" if graph.sparse_attributes is None else ""  # a matrix file numbers its nodes

    # Shuffled, or the planted rows would all stand at the end of the file.
    _write_csv(folder / "edges.csv", graph.events, rng.permutation(len(graph.events)), prefix)
    if graph.sparse_attributes is None:
        _write_csv(folder / "nodes.csv", graph.attributes, np.arange(len(graph)), prefix)
    else:
        matrices = {"Network": graph.adjacency, "Attributes": graph.sparse_attributes}
        scipy.io.savemat(folder / "graph.mat", matrices)
    truth = pd.DataFrame({"label": graph.labels, "ring": graph.planted_rings})
    planted = (truth["label"] == ANOMALOUS).to_numpy()
    _write_csv(folder / "labels.csv", truth[["label"]], _labelled(planted, rng), prefix)
    _write_csv(folder / "truth.csv", truth[["ring"]], np.flatnonzero(planted), prefix)


def _clean_graph(shape: str, nodes: int, edges: int, seed: int) -> Graph:
    rng = np.random.default_rng([seed, 1])  # apart from the stream that plants
    community_size = max(200, 20 * edges // nodes)
    model = _Model(
        nodes,
        communities=max(4, nodes // community_size),
        skew=1.2 if shape == "dense" else 2.5,
        second_side=nodes // 5 if shape == "bipartite" else 0,
    )
    spokes = nodes // 2 if shape == "hub" else 0
    source, target = _distinct_pairs(model, edges - spokes, rng)
    if spokes:
        source = np.append(source, 1 + rng.choice(nodes - 1, spokes, replace=False))
        target = np.append(target, np.zeros(spokes, np.int32))
    if not model.second_side:
        flipped = rng.integers(2, size=edges, dtype=bool)
        source, target = np.where(flipped, target, source), np.where(flipped, source, target)

    # Ids in rank order would give the engine a memory locality that real files lack.
    node_of_rank = rng.permutation(nodes).astype(np.int32)
    community = np.empty(nodes, np.int32)
    community[node_of_rank] = np.arange(nodes) % model.communities
    table = pd.DataFrame({"source": node_of_rank[source], "target": node_of_rank[target]})
    if shape == "payments":
        table["amount"] = rng.lognormal(4, 1.2, edges).round(2) + 1
        table["time"] = np.datetime64("2025-01-01", "s") + rng.integers(90 * 86_400, size=edges)
    graph = Graph(pd.RangeIndex(nodes), table, directed=shape == "payments", title=shape)
    if shape == "sparse":
        return replace(graph, sparse_attributes=_words(community, rng))
    return replace(graph, attributes=_numbers(community, rng))


def _distinct_pairs(model: _Model, count: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    keys = np.empty(0, np.int64)
    while len(keys) < count:
        draws = range(0, count - len(keys) + count // 50, CHUNK)
        keys = np.concatenate([keys, *(model.draw_pairs(min(CHUNK, count), rng) for _ in draws)])
        keys.sort()
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
    keys = np.delete(keys, rng.choice(len(keys), len(keys) - count, replace=False))
    return (keys // model.nodes).astype(np.int32), (keys % model.nodes).astype(np.int32)


def _numbers(community: np.ndarray, rng: Generator) -> pd.DataFrame:
    """A community's own centre, plus noise."""
    values = rng.standard_normal((ATTRIBUTES, len(community)), np.float32)
    for column in values:
        column += 1.5 * rng.standard_normal(community.max() + 1, np.float32)[community]
    names = [f"x{number}" for number in range(ATTRIBUTES)]
    return pd.DataFrame(values.round(3, out=values).T, columns=names, copy=False)


def _words(community: np.ndarray, rng: Generator) -> sp.csr_array:
    """Word presence: half from a community's own topic, half from the common stock."""
    topics = rng.integers(VOCABULARY, size=(community.max() + 1, TOPIC_WORDS), dtype=np.int32)
    lengths = 1 + rng.poisson(WORDS_PER_NODE, len(community))
    row = np.arange(len(community), dtype=np.int32).repeat(lengths)
    topical = topics[community[row], rng.integers(TOPIC_WORDS, size=len(row), dtype=np.int32)]
    common = (VOCABULARY * rng.random(len(row)) ** 3).astype(np.int32)
    word = np.where(rng.random(len(row)) < 0.5, topical, common)
    present = sp.csr_array((np.ones(len(row), bool), (row, word)), (len(community), VOCABULARY))
    return present.astype(np.float32)


def _injection(shape: str, nodes: int) -> Injection:
    groups = max(3, nodes // 5000)
    smallest = 30 if shape == "dense" else 12  # a small ring is ordinary in a dense graph
    return Injection(
        rings=0 if shape == "bipartite" else groups,
        ring_size=smallest,
        largest_ring=2 * smallest,
        density=0.7,
        densest=1.0,
        blocks=groups if shape == "bipartite" else 0,
        attribute_anomalies=15 * groups,
        swap="even",
    )


def _labelled(planted: np.ndarray, rng: Generator) -> np.ndarray:
    """As in real case files, anomalies are far commoner among labels than in the graph."""
    anomalous, normal = np.flatnonzero(planted), np.flatnonzero(~planted)
    known = rng.choice(anomalous, min(ANOMALOUS_LABELS, len(anomalous) // 2), replace=False)
    cleared = rng.choice(normal, min(LABELS - len(known), len(normal) // 2), replace=False)
    return np.sort(np.concatenate([known, cleared]))


def _with_ids(table: pd.DataFrame, rows: np.ndarray, prefix: str) -> pa.Table:
    columns = {} if "source" in table else {"node": rows}
    columns |= {name: column.to_numpy()[rows] for name, column in table.items()}
    for name in columns.keys() & {"node", "source", "target"}:
        digits = pa.array(columns[name]).cast(pa.string())
        columns[name] = pc.binary_join_element_wise(prefix, digits, "")
    return pa.table(columns)


def _write_csv(path: Path, table: pd.DataFrame, rows: np.ndarray, prefix: str) -> None:
    """In chunks, since text ids take several times the memory of the graph."""
    plain = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write(f"{','.join(_with_ids(table, rows[:1], prefix).column_names)}\n".encode())
        for start in range(0, len(rows), CHUNK):
            pyarrow.csv.write_csv(
                _with_ids(table, rows[start : start + CHUNK], prefix), file, plain
            )


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a seeded benchmark graph.")
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--nodes", type=int)
    parser.add_argument("--edges", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    usual_nodes, usual_edges = SHAPES[options.shape]
    nodes = options.nodes or usual_nodes
    edges = options.edges or usual_edges * nodes // usual_nodes
    try:
        graph = make_graph(options.shape, nodes, edges, options.seed)
    except InputError as error:
        parser.error(str(error))
    write_graph(graph, options.out, options.seed)


if __name__ == "__main__":
    main()
