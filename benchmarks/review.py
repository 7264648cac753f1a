"""A review replayed on every labelled graph: do labels add to the label-free ranking?

Each cell counts the anomalies among the next 50 unreviewed nodes, without and then with learning.
The reviewer is always right.

python -m benchmarks.review FOLDER
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gadengine
from benchmarks.data import CITATION_GRAPHS, SEEDS, load
from benchmarks.measure import show
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN, Graph, labels_of

NEXT = 50
GRAPHS = (
    *CITATION_GRAPHS, "dblp_hard", "blogcatalog", "facebook", "pubmed_edges_only", "wiki_blocks",
    "reddit", "tolokers", "bitcoin_otc", "amlsim", "amlgentex", "sample",
)  # fmt: skip


def reviews(queue: np.ndarray, truth: np.ndarray, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    """Which nodes get a verdict."""
    bad, good = (queue[truth[queue] == label] for label in (ANOMALOUS, NORMAL))
    yield "Watch list of 5", np.random.default_rng(seed).choice(bad, 5, replace=False)
    yield "20 confirmed", bad[:20]
    yield "20 dismissed", good[:20]
    for size in (20, 50, 100, 200, 400):
        yield f"Top {size}", queue[: min(size, len(queue) - NEXT)]


def hits(score: np.ndarray, truth: np.ndarray, verdicts: np.ndarray) -> int:
    unreviewed = np.flatnonzero((truth != UNKNOWN) & (verdicts == UNKNOWN))
    return int(truth[unreviewed[np.argsort(-score[unreviewed], kind="stable")[:NEXT]]].sum())


def replay(graph: Graph, seeds: range = SEEDS) -> dict[str, np.ndarray]:
    truth, first = labels_of(graph), gadengine.detect(graph.without_truth())
    queue = np.argsort(-first.score(), kind="stable")
    found: dict[str, list[list[int]]] = {}
    for seed in seeds:
        for name, reviewed in reviews(queue[truth[queue] != UNKNOWN], truth, seed):
            verdicts = np.full(len(graph), UNKNOWN, np.int8)
            verdicts[reviewed] = truth[reviewed]
            runs = first, gadengine.learn(first, verdicts, seed=seed)
            found.setdefault(name, []).append([hits(run.score(), truth, verdicts) for run in runs])
    return {name: np.mean(pairs, axis=0) for name, pairs in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    results = {name: replay(load(folder, name)) for name in GRAPHS}
    results["All"] = {
        case: np.sum([own[case] for own in results.values()], 0) for case in results["cora"]
    }
    rows = [
        {"Graph": name} | {case: f"{pair[0]:.0f} → {pair[1]:.0f}" for case, pair in own.items()}
        for name, own in results.items()
    ]
    show(f"Anomalies among the next {NEXT}", rows)


if __name__ == "__main__":
    main()
