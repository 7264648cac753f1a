"""What `gadengine bench` cannot say by itself: rings recovered, and graphs that need preparing.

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
from gadengine.graph import Graph, labels_of
from gadengine.graph.splits import stratified_split
from gadengine.options import Injection
from gadengine.runs.run import Run, member_positions

PLANTED = (
    *CITATION_GRAPHS,
    "dblp_hard",
    "blogcatalog",
    "pubmed_edges_only",
    "wiki_blocks",
    "sample",
)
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


def recovery(run: Run) -> float:
    assert run.graph.planted_rings is not None
    ranked = run.substructures().query("detector == 'rings'")["substructure"]
    return ring_recovery(
        run.graph.planted_rings, [member_positions(run, number) for number in ranked]
    )


def strong_leads(run: Run) -> list[np.ndarray]:
    numbers = run.substructures().query("lead == 'strong'")["substructure"]
    return [member_positions(run, number) for number in numbers]


def rings(folder: Path) -> None:
    rows = []
    for name in PLANTED:
        graph = load(folder, name)
        assert graph.planted_rings is not None
        run = gadengine.detect(graph, "rings")
        planted = run.membership @ (graph.planted_rings > 0) / run.groups["size"]
        leads = planted[run.groups["confident"].fillna(False)]
        rows.append(
            {
                "Graph": name,
                "Planted": graph.planted_rings.max(),
                "Recovered": f"{recovery(run):.3f}",
                "Strong leads": len(leads),
                "Of them planted": int(np.sum(leads > 0.5)),
            }
        )
    show("Rings recovered", rows)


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


def benched(
    graphs: dict[str, Graph], detectors: list[str], seeds: int = len(SEEDS)
) -> dict[str, str]:
    """A bench's means as cells, over all of these graphs."""
    summary = gadengine.bench(graphs, detectors, seeds=seeds).summary()
    means = summary.drop_duplicates("detector", keep="last").set_index("detector")
    return {f"`{name}`": pair(own["auc"], own["ap"]) for name, own in means.iterrows()}


def tables(folder: Path) -> None:
    names = ("bitcoin_otc", "amlsim_transactions", "sample")
    rows = [{"Graph": n} | benched({n: load(folder, n)}, ["score", "arise"]) for n in names]
    show("Edge lists, without labels", rows)


def bare(folder: Path) -> None:
    rows = []
    for name in ("cora", "blogcatalog", "facebook", "sample", "tolokers", "reddit", "amlgentex"):
        graph = replace(load(folder, name), attributes=pd.DataFrame(), sparse_attributes=None)
        rows.append({"Graph": name} | benched({name: graph}, ["arise"]))
    show("ARISE on the edges alone", rows)


def labelled(folder: Path) -> None:
    rows = []
    for name, shares in SPLITS.items():
        graph = load(folder, name)
        splits = {
            f"split {seed}": replace(graph, split=stratified_split(labels_of(graph), seed, shares))
            for seed in SEEDS
        }
        heading = f"{name} ({'/'.join(f'{100 * share:g}' for share in shares)})"
        rows.append({"Graph (split)": heading} | benched(splits, ["score", "amnet", "trees"], 1))
    show("With labels", rows)


def main() -> None:
    parts = {"rings": rings, "tables": tables, "bare": bare, "fresh": fresh, "labelled": labelled}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.folder)


if __name__ == "__main__":
    main()
