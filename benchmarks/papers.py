"""ARISE's tables IV, V, VI, VIII, IX and X beside the published figures, and AMNet's ablation.

python -m benchmarks.papers FOLDER
"""

import argparse
from pathlib import Path
from typing import Self
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from torch import Tensor

import gadengine
from benchmarks.data import CITATION_GRAPHS, load
from benchmarks.measure import show
from gadengine.detectors.amnet import AMNet, model, spectral
from gadengine.detectors.arise import Arise
from gadengine.detectors.detection import Detection
from gadengine.graph import Graph

# Duan et al., in the order of CITATION_GRAPHS. Each row names the result that repeats it.
PUBLISHED = {
    ("IV", "AUC", "variant == 'Weighted'"): (0.9438, 0.9310, 0.8646, 0.8825, 0.8742),
    ("IV", "Average precision", "variant == 'Weighted'"): (0.7750, 0.5500, 0.5483, 0.4924, 0.5632),
    ("V", "A tenth of the links dropped", "study == 'edge-drop' and variant == 'ARISE'"): (
        0.9522,
        0.9297,
        0.8374,
        0.8240,
        0.8390,
    ),
    ("VI", "Raw attributes", "variant == 'Raw attributes'"): (
        0.9270,
        0.8992,
        0.8623,
        0.8721,
        0.8682,
    ),
    ("VIII", "Node pairs", "variant == 'Node pairs'"): (0.9320, 0.9037, 0.8488, 0.8420, 0.8600),
    ("VIII", "No averaging", "variant == 'No averaging'"): (0.9297, 0.9223, 0.8413, 0.8751, 0.8893),
    ("VIII", "Both", "variant == 'Node pairs, no averaging'"): (
        0.9395,
        0.9282,
        0.8640,
        0.8797,
        0.8835,
    ),
    ("IX", "Max", "variant == 'Max'"): (0.9448, 0.9116, 0.8539, 0.8527, 0.8645),
    ("IX", "Sum", "variant == 'Sum'"): (0.9280, 0.8922, 0.8356, 0.8421, 0.8391),
    ("X", "Alpha 0.2", "variant == 'ARISE' and x == 0.2"): (0.9148, 0.8861, 0.8312, 0.8363, 0.8341),
}
ARISE_STUDIES = ["edge-drop", "similarity", "size", "fusion", "alpha"]


class PlainNetwork(model.Network):
    """Equations 4 to 6 as printed: the filtered signals are added with nothing in between."""

    def embed(self, inputs: Tensor, filtered: Tensor) -> tuple[Tensor, Tensor]:
        signals = filtered @ self.get_parameter("encoders.0.weight").T
        weights = self.attention(torch.tanh(self.from_signal(signals) + self.from_input(inputs)))
        attention = weights.softmax(dim=0)
        return (attention * signals).sum(0), attention.squeeze(-1)


class PlainAMNet(AMNet):
    def fit(self, graph: Graph) -> Self:
        with patch.object(spectral, "Network", PlainNetwork):
            return super().fit(graph)

    def examine(self, graph: Graph) -> Detection:
        with patch.object(spectral, "Network", PlainNetwork):
            return super().examine(graph)


def figure(results: pd.DataFrame, row: str, query: str) -> float:
    metric = "average_precision" if row == "Average precision" else "auc"
    return results[results["metric"] == metric].query(query)["mean"].item()


def arise(folder: Path) -> None:
    for first_k in ("up", "down"):
        settings = {Arise.name: {"first_k": first_k}}
        results = {
            name: gadengine.run_studies(load(folder, name), ARISE_STUDIES, settings=settings)
            for name in CITATION_GRAPHS
        }
        rows = [
            {"Table": table, "Row": row}
            | {
                name: f"{figure(results[name], row, query):.3f} ({paper:.3f})".replace("0.", ".")
                for name, paper in zip(CITATION_GRAPHS, published, strict=True)
            }
            for (table, row, query), published in PUBLISHED.items()
        ]
        show(f"ARISE with first_k={first_k}: ours (published)", rows)
        spreads = (own.query("variant == 'Weighted'")["spread"].iloc[0] for own in results.values())
        print("\nThe spread of the AUC:", *map("{:.3f}".format, spreads))


def amnet(folder: Path) -> None:
    graphs = {name: load(folder, name) for name in ("reddit", "tolokers")}
    for kind in (AMNet, PlainAMNet):
        variants = {
            kind.__name__: kind(),
            "Chebyshev filters": kind(network="chebyshev"),
            "No attention constraint": kind(beta=0),
        }
        print(gadengine.bench(graphs, variants, seeds=1, splits=10).table())
    for name, graph in graphs.items():
        runs = (gadengine.detect(graph, PlainAMNet(network="chebyshev"), seed=s) for s in range(10))
        gains = np.array([run.filter_responses() for run in runs])
        heights = np.abs(gains).max(axis=1)
        print(
            f"{name}: {np.mean(gains.min(axis=1) < 0):.0%} of the Chebyshev filters go below 0, "
            f"and their heights differ {np.median(heights.max(1) / heights.min(1)):.1f}-fold."
        )


def main() -> None:
    parts = {"arise": arise, "amnet": amnet}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.folder)


if __name__ == "__main__":
    main()
