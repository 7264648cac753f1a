"""Anomalies that a simulated reviewer finds in 200 reviews, with and without learning from them.

The reviewer starts with no labels, takes the highest unreviewed nodes, is always right, and
presses "Learn from my verdicts" after every 20.

python -m benchmarks.review FOLDER
"""

import argparse
from pathlib import Path

import numpy as np

import gadengine
from benchmarks.data import SEEDS, load
from benchmarks.measure import show
from gadengine.graph import ANOMALOUS, UNKNOWN
from gadengine.runs.run import Run

REVIEWS, BATCH = 200, 20


def found_by_learning(first: Run, truth: np.ndarray, seed: int) -> int:
    run, verdicts = first, np.full(len(truth), UNKNOWN, np.int8)
    for reviewed in range(0, REVIEWS, BATCH):
        if reviewed and np.any(verdicts == ANOMALOUS):
            run = gadengine.learn(first, verdicts, seed=seed)
        batch = np.argsort(np.where(verdicts == UNKNOWN, -run.score(), np.inf), kind="stable")[
            :BATCH
        ]
        verdicts[batch] = truth[batch]
    return int(np.count_nonzero(verdicts == ANOMALOUS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, rows = parser.parse_args().folder, []
    for name in ("tolokers", "reddit", "amlsim"):
        graph = load(folder, name)
        assert graph.labels is not None
        first = gadengine.detect(graph.without_truth())
        static = graph.labels[np.argsort(-first.score(), kind="stable")[:REVIEWS]].sum()
        learned = [found_by_learning(first, graph.labels, seed) for seed in SEEDS]
        rows.append(
            {
                "Graph": name,
                "By chance": f"{REVIEWS * graph.labels.mean():.0f}",
                "Static ranking": static,
                "Learning": f"{np.mean(learned):.0f} ({min(learned)} to {max(learned)})",
                "Ratio": f"{np.mean(learned) / static:.1f}",
            }
        )
    show("Anomalies found in 200 reviews", rows)


if __name__ == "__main__":
    main()
