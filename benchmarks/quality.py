"""AUC / average precision and ring recovery under default settings, beside baselines.

python -m benchmarks.quality FOLDER
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import gadengine
from benchmarks.data import CITATION_GRAPHS, SEEDS, SPLITS, load
from benchmarks.measure import pair, show
from gadengine.evaluation.metrics import ring_recovery
from gadengine.experiments.injection import inject
from gadengine.graph.splits import stratified_split
from gadengine.options import Injection
from gadengine.runs.run import Run, member_positions

GRAPHS = (
    *CITATION_GRAPHS, "dblp_hard", "blogcatalog", "facebook", "pubmed_edges_only", "wiki_blocks",
    "bitcoin_otc", "amlsim_transactions", "sample", "tolokers", "reddit",
)  # fmt: skip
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


def cells(metrics: pd.DataFrame, heads: dict[str, str]) -> dict[str, str]:
    return {
        head: pair(*metrics.loc[name]) if name in metrics.index else ""
        for name, head in heads.items()
    }


def recovery(run: Run) -> float:
    assert run.graph.planted_rings is not None
    ranked = run.substructures().query("detector == 'rings'")["substructure"]
    return ring_recovery(
        run.graph.planted_rings, [member_positions(run, number) for number in ranked]
    )


def strong_leads(run: Run) -> list[np.ndarray]:
    numbers = run.substructures().query("lead == 'strong'")["substructure"]
    return [member_positions(run, number) for number in numbers]


def label_free(folder: Path) -> None:
    rows, rings = [], []
    for name in GRAPHS:
        graph = load(folder, name)
        runs = [gadengine.detect(graph, ["rings", "arise"], seed=seed) for seed in SEEDS]
        heads = {"degree": "Degree", "degree and norm": "Degree and norm", "arise": "`arise`"}
        rows.append({"Graph": name} | cells(mean_metrics(runs), heads | {"rings": "Default"}))
        groups = runs[0].groups
        if graph.planted_rings is not None:
            found = np.mean([recovery(run) for run in runs])
            planted = runs[0].membership @ (graph.planted_rings > 0) / groups["size"]
            leads = planted[groups["confident"].fillna(False)]
            rings.append(
                {
                    "Graph": name,
                    "Planted": graph.planted_rings.max(),
                    "Recovered": f"{found:.3f}",
                    "Strong leads": len(leads),
                    "Of them planted": int(np.sum(leads > 0.5)),
                }
            )
    show("Without labels", rows)
    show("Rings recovered", rings)


def fresh(folder: Path) -> None:
    rows = []
    for name, recipe, injection in FRESH:
        graph = load(folder, name)
        runs = [gadengine.detect(inject(graph, injection, 100 + seed), ["rings"]) for seed in SEEDS]
        metrics, own = mean_metrics(runs), strong_leads(gadengine.detect(graph, ["rings"]))
        leads = [(run.graph, lead) for run in runs for lead in strong_leads(run)]
        new = sum(
            np.mean(np.asarray(planted.planted_rings)[lead] > 0) <= 0.5
            and not any(np.isin(lead, old).mean() > 0.5 for old in own)
            for planted, lead in leads
        )
        rows.append(
            {
                "Graph": name,
                "Planted": recipe,
                "Best baseline": pair(*metrics.drop("rings").max()),
                "Default": pair(*metrics.loc["rings"]),
                "Recovered": f"{np.mean([recovery(run) for run in runs]):.2f}",
                "New false leads": f"{new} of {len(leads)}",
            }
        )
    show("Fresh injections", rows)


def bare(folder: Path) -> None:
    rows = []
    for name in ("cora", "blogcatalog", "facebook", "sample", "tolokers", "reddit", "amlgentex"):
        graph = replace(load(folder, name), attributes=pd.DataFrame(), sparse_attributes=None)
        metrics = mean_metrics([gadengine.detect(graph, "arise", seed=seed) for seed in SEEDS])
        rows.append({"Graph": name} | cells(metrics, {"degree": "Degree", "arise": "`arise`"}))
    show("ARISE on the edges alone", rows)


def labelled(folder: Path) -> None:
    rows = []
    for name in SPLITS:
        graph = load(folder, name)
        assert graph.labels is not None
        splits = (stratified_split(graph.labels, seed, SPLITS[name]) for seed in SEEDS)
        metrics = mean_metrics(
            [
                gadengine.detect(replace(graph, split=split), seed=seed)
                for seed, split in enumerate(splits)
            ]
        )
        shares = "/".join(f"{100 * share:g}" for share in SPLITS[name])
        baseline = pair(*metrics.filter(like="degree", axis=0).max())
        rows.append(
            {"Graph (split)": f"{name} ({shares})", "Best baseline": baseline}
            | cells(metrics, {"amnet": "`amnet`", "trees": "`trees`", "score": "Default"})
        )
    show("With labels", rows)


def main() -> None:
    parts = {"label-free": label_free, "bare": bare, "fresh": fresh, "labelled": labelled}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.folder)


if __name__ == "__main__":
    main()
