"""How far average precision moves when a constant of `rings` is halved or doubled.

python -m benchmarks.constants FOLDER
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import pandas as pd

import gadengine
from benchmarks.data import load
from benchmarks.measure import show
from benchmarks.quality import PLANTED, mean_metrics
from gadengine.detectors.rings import constants
from gadengine.graph import Graph

GRAPHS = (*PLANTED, "facebook", "bitcoin_otc", "amlsim_transactions", "tolokers", "reddit")


def precisions(graphs: dict[str, Graph]) -> pd.Series:
    runs = {name: gadengine.detect(graph, ["rings"]) for name, graph in graphs.items()}
    return pd.Series({name: mean_metrics([run]).loc["rings"].iloc[1] for name, run in runs.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    graphs = {name: load(folder, name) for name in GRAPHS}
    usual, rows = precisions(graphs), []
    for name in filter(str.isupper, list(vars(constants))):
        value = getattr(constants, name)
        rows.append({"Constant": f"`{name}`", "Value": f"{value:.3g}"})
        doubled = min(2 * value, 1) if value < 1 else 2 * value  # a share stays a share
        for head, changed in (("Halved", value / 2), ("Doubled", doubled)):
            with patch.object(constants, name, changed):
                moved = precisions(graphs) - usual
            most = moved.abs().idxmax()
            rows[-1][head] = f"{moved[most]:+.3f} ({most})" if abs(moved[most]) >= 5e-4 else "0"
    show("The largest change in average precision", rows)


if __name__ == "__main__":
    main()
