"""ARISE's tables IV, V, VI, VIII, IX and X beside the published figures, and AMNet's ablation.

python -m benchmarks.papers FOLDER
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.data import CITATION_GRAPHS, SPLITS, load
from benchmarks.measure import pair, show
from gadengine.experiments.studies import run_studies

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


def figure(results: pd.DataFrame, row: str, query: str) -> float:
    metric = "average_precision" if row == "Average precision" else "auc"
    return results[results["metric"] == metric].query(query)["mean"].item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    results = {name: run_studies(load(folder, name), ARISE_STUDIES) for name in CITATION_GRAPHS}
    rows = [
        {"Table": table, "Row": row}
        | {
            name: f"{figure(results[name], row, query):.3f} ({paper:.3f})".replace("0.", ".")
            for name, paper in zip(CITATION_GRAPHS, published, strict=True)
        }
        for (table, row, query), published in PUBLISHED.items()
    ]
    show("ARISE: ours (published)", rows)

    ablation: dict[str, dict[str, str]] = {}
    for name in ("reddit", "tolokers"):
        found = run_studies(load(folder, name), ["amnet-ablation"], shares=SPLITS[name])
        for variant, part in found.groupby("variant", sort=False):
            ablation.setdefault(variant, {"Variant": variant})[name] = (
                f"{pair(*part['mean'])} (± {pair(*part['spread'])})"
            )
    show("AMNet's ablation: AUC / average precision", list(ablation.values()))


if __name__ == "__main__":
    main()
