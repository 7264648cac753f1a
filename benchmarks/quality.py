"""AUC / average precision and ring recovery under default settings, beside baselines and targets.

python -m benchmarks.quality FOLDER
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import gadengine
from benchmarks.data import SEEDS, SPLITS, load
from benchmarks.measure import pair, show
from gadengine.evaluation.metrics import ring_recovery
from gadengine.experiments.injection import Injection, inject, shuffle_edges
from gadengine.graph import ANOMALOUS, Graph
from gadengine.graph.splits import stratified_split
from gadengine.runs.run import Run

Target = tuple[float, float] | None

# Targets for arise, the default ranking, and rings recovered.
LABEL_FREE: dict[str, tuple[Target, Target, float | None]] = {
    "cora": ((0.93, 0.70), (0.985, 0.89), 0.95),
    "citeseer": ((0.92, 0.55), (0.99, 0.90), 0.95),
    "dblp": ((0.85, 0.52), (0.985, 0.82), 0.95),
    "citation": ((0.85, 0.45), (0.982, 0.80), 0.95),
    "acm": ((0.86, 0.52), (0.988, 0.82), 0.95),
    "dblp_hard": (None, (0.92, 0.72), 0.90),
    "blogcatalog": (None, (0.90, 0.65), 0.80),
    "facebook": (None, (0.97, 0.40), None),
    "pubmed_edges_only": (None, (0.99, 0.90), 0.90),
    "wiki_blocks": (None, (0.99, 0.80), 0.80),
    "bitcoin_otc": (None, (0.90, 0.90), None),
    "amlsim_transactions": (None, (0.80, 0.30), None),
    "sample": (None, None, None),
    "tolokers": (None, None, None),
    "reddit": (None, None, None),
}
# Targets for amnet and the default ranking.
LABELLED: dict[str, tuple[Target, Target]] = {
    "reddit": ((0.67, 0.073), (0.70, 0.095)),
    "tolokers": ((0.81, 0.52), (0.855, 0.61)),
    "amlsim": (None, (0.92, 0.80)),
    "bitcoin_otc": (None, (0.99, 0.99)),
}
_LOOSE = Injection(10, 8, 30, 0.5, 0.9, attribute_anomalies=0)
_BLOCKS = Injection(0, blocks=6, block_size=12, density=0.55, densest=0.8, attribute_anomalies=0)
FRESH = [
    ("dblp_clean", "the paper's recipe", Injection(10, attribute_anomalies=150)),
    (
        "dblp_clean",
        "loose rings, even swaps",
        replace(_LOOSE, attribute_anomalies=190, swap="even"),
    ),
    ("dblp_clean", "camouflaged blocks", _BLOCKS),
    ("reddit", "camouflaged blocks", _BLOCKS),
    ("tolokers", "loose rings", _LOOSE),
    ("amlsim_transactions", "loose rings", _LOOSE),
    ("bitcoin_otc", "loose rings", _LOOSE),
]


def mean_metrics(runs: list[Run]) -> pd.DataFrame:
    tables = [comparison.metrics for run in runs if (comparison := run.evaluate())]
    return pd.concat(tables).groupby(level=0, sort=False).mean()[["auc", "average_precision"]]


def against(found: pd.Series, target: Target) -> tuple[str, str]:
    if target is None:
        return pair(*found), ""
    return pair(*found), f"{target[0]:g} / {target[1]:g}".replace("0.", ".") + " **missed**" * bool(
        (found.to_numpy() < target).any()
    )


def recovery(run: Run) -> float:
    assert run.graph.planted_rings is not None
    ranked = run.substructures().query("detector == 'rings'")["substructure"]
    return ring_recovery(run.graph.planted_rings, [run.members_of(number) for number in ranked])


def confident(graph: Graph) -> int:
    return int(gadengine.detect(graph, ["rings"]).groups["confident"].sum())


def label_free(folder: Path) -> None:
    rows, rings, flows = [], [], []
    for name, (for_arise, for_default, for_recovery) in LABEL_FREE.items():
        graph = load(folder, name)
        runs = [gadengine.detect(graph, ["rings", "arise"], seed=seed) for seed in SEEDS]
        metrics = mean_metrics(runs)
        cells = (
            name,
            *(
                pair(*metrics.loc[baseline]) if baseline in metrics.index else ""
                for baseline in ("degree", "degree and norm")
            ),
            *against(metrics.loc["arise"], for_arise),
            *against(metrics.loc["rings"], for_default),
        )
        heads = "Graph", "Degree", "Degree and norm", "`arise`", "Its target", "Default", "Target"
        rows.append(dict(zip(heads, cells, strict=True)))
        groups = runs[0].groups
        if graph.planted_rings is not None:
            found = np.mean([recovery(run) for run in runs])
            rings.append(
                {
                    "Graph": name,
                    "Planted": graph.planted_rings.max(),
                    "Recovered": f"{found:.3f}",
                    "Target": f"{for_recovery:.2f}" + " **missed**" * bool(found < for_recovery)
                    if for_recovery
                    else "",
                    "Confident groups": int(groups["confident"].sum()),
                    "After shuffling the edges": sum(
                        confident(shuffle_edges(graph, seed)) for seed in SEEDS
                    ),
                }
            )
        if "payments" in groups and name != "bitcoin_otc":
            table = groups.assign(bad=runs[0].membership @ (graph.labels == ANOMALOUS)).dropna(
                subset="payments"
            )
            for (kind, sure), part in table.groupby(["kind", "confident"]):
                share = part["bad"].sum() / part["size"].sum()
                flows.append(
                    {
                        "Graph": name,
                        "Kind": kind,
                        "Confident": "yes" if sure else "no",
                        "Groups": len(part),
                        "Members that are fraud": f"{share:.0%}",
                    }
                )
    show("Without labels", rows)
    show("Rings recovered", rings)
    show("Flows", flows)


def fresh(folder: Path) -> None:
    rows = []
    for name, recipe, injection in FRESH:
        graph = load(folder, name)
        runs = [gadengine.detect(inject(graph, injection, 100 + seed), ["rings"]) for seed in SEEDS]
        metrics = mean_metrics(runs)
        rows.append(
            {
                "Graph": name,
                "Planted": recipe,
                "Best baseline": pair(*metrics.drop("rings").max()),
                "Default": pair(*metrics.loc["rings"]),
                "Recovered": f"{np.mean([recovery(run) for run in runs]):.2f}",
            }
        )
    show("Fresh injections", rows)


def labelled(folder: Path) -> None:
    rows = []
    for name, (for_amnet, for_default) in LABELLED.items():
        graph = load(folder, name)
        assert graph.labels is not None
        splits = (stratified_split(graph.labels, seed, SPLITS[name]) for seed in SEEDS)
        metrics = mean_metrics(
            [
                gadengine.detect(replace(graph, split=split), seed=seed)
                for seed, split in enumerate(splits)
            ]
        )
        cells = (
            f"{name} ({'/'.join(f'{100 * share:g}' for share in SPLITS[name])})",
            pair(*metrics.filter(like="degree", axis=0).max()),
            *against(metrics.loc["amnet"], for_amnet),
            pair(*metrics.loc["trees"]),
            *against(metrics.loc["score"], for_default),
        )
        heads = (
            "Graph (split)",
            "Best baseline",
            "`amnet`",
            "Its target",
            "`trees`",
            "Default",
            "Target",
        )
        rows.append(dict(zip(heads, cells, strict=True)))
    show("With labels", rows)


def main() -> None:
    parts = {"label-free": label_free, "fresh": fresh, "labelled": labelled}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.folder)


if __name__ == "__main__":
    main()
