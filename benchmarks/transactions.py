"""Laundering on payments from an outside generator, beside IBM's Graph Feature Preprocessor.

python -m benchmarks.transactions FOLDER      (the peer needs `pip install '.[peers]'`)
"""

import argparse
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import gadengine
from benchmarks.data import SEEDS
from benchmarks.measure import pair, show, timed
from gadengine.evaluation.metrics import scheme_recovery
from gadengine.graph import TEST, Graph, labels_of
from gadengine.graph.splits import row_split, stratified_split
from gadengine.kernels.ranks import Ranking

INPUT = ["source", "target", "amount", "day"]
_WINDOW = 28  # days


def read(folder: Path) -> pd.DataFrame:
    return pd.read_parquet(folder / "transactions" / "amlgentex.parquet")


def with_truth(rows: pd.DataFrame) -> Graph:
    return gadengine.as_graph(rows[[*INPUT, "is_laundering"]])


def variants(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The file, and harder ones made from it."""
    rng, patterns = np.random.default_rng(0), np.unique(rows["pattern"])[1:]
    yield "As it is", rows
    yield "Half the schemes", rows[~rows["pattern"].isin(rng.permutation(patterns)[::2])]
    yield "No bipartite schemes", rows[rows["typology"] != "bipartite"]
    yield "The later half of the rows", rows[rows["day"] > rows["day"].median()]
    apart, ends = rows.copy(), ["source", "target"]
    for pattern in patterns:
        own, accounts = rows["pattern"] == pattern, rng.permutation(rows["source"].max() + 1)
        apart.loc[own, ends] = accounts[rows.loc[own, ends]]
    yield "Each scheme on random accounts", apart


def figures(score: Any, truth: Any) -> tuple[float, float]:
    ranking = Ranking.of(np.asarray(score, float), np.asarray(truth) == 1)
    return ranking.auc, ranking.average_precision


def without_labels(rows: pd.DataFrame) -> dict[str, Any]:
    graph = with_truth(rows)
    run, ends, bad = (
        gadengine.detect(graph.without_truth()),
        graph.events[["source", "target"]],
        labels_of(graph),
    )
    schemes = [
        np.unique(own) for pattern, own in ends.groupby(rows["pattern"].to_numpy()) if pattern >= 0
    ]
    ranked = [graph.positions(run.members_of(n)) for n in run.substructures()["substructure"]]
    return {
        "Count of rows": figures(np.bincount(ends.to_numpy().ravel()), bad),
        "Accounts": figures(run.score(), bad),
        "Rows": figures(run.row_score(), rows["is_laundering"]),
        "Recovered": scheme_recovery(schemes, ranked),
        "Of the top 50": sum(bad[group].mean() > 0.5 for group in ranked[:50]),
    }


def label_free(rows: pd.DataFrame) -> None:
    table = [
        {"Payments": name}
        | {
            column: pair(*value) if isinstance(value, tuple) else f"{value:.2g}"
            for column, value in without_labels(own).items()
        }
        for name, own in variants(rows)
    ]
    show("Transactions without labels", table)


def peer(rows: pd.DataFrame, held_out: np.ndarray, seed: int) -> np.ndarray:
    """Fed a day at a time, so that it sees only earlier rows, with every pattern switched on."""
    import xgboost
    from snapml import GraphFeaturePreprocessor

    patterns = "fan", "degree", "scatter-gather", "temp-cycle", "lc-cycle"
    settings = {"num_threads": os.cpu_count(), "time_window": _WINDOW, "vertex_stats_cols": [3, 4]}
    settings |= {f"{name}_tw": _WINDOW for name in (*patterns, "vertex_stats")}
    features = GraphFeaturePreprocessor()
    features.set_params(settings | dict.fromkeys(patterns, True))
    table = np.column_stack([np.arange(len(rows)), rows[["source", "target", "day", "amount"]]])
    days = np.split(table.astype(float), np.flatnonzero(np.diff(rows["day"])) + 1)
    columns = np.vstack([features.transform(np.ascontiguousarray(day)) for day in days])[:, 4:]
    model = xgboost.XGBClassifier(random_state=seed)
    model.fit(columns[~held_out], rows["is_laundering"][~held_out])
    return model.predict_proba(columns)[:, 1]


def ours(*detectors: str) -> Callable[[pd.DataFrame, np.ndarray, int], np.ndarray]:
    return lambda rows, _, seed: gadengine.detect(
        with_truth(rows), detectors, seed=seed
    ).row_score()


def from_earlier_rows(rows: pd.DataFrame, held_out: np.ndarray, seed: int) -> np.ndarray:
    """Trained before the first test row, and then run at the end of each day on the rows so far."""
    taught = rows[INPUT].assign(is_laundering=rows["is_laundering"].mask(held_out), split="train")
    trees = (
        gadengine.make_detector("trees").using(seed=seed).fit(gadengine.as_graph(taught[~held_out]))
    )
    score = np.zeros(len(rows))
    for day, own in rows[held_out].groupby("day").groups.items():
        found = trees.examine(gadengine.as_graph(taught[rows["day"] <= day]))
        score[own] = found.tables["rows"]["score"].to_numpy()[own]
    return score


def labelled_rows(rows: pd.DataFrame) -> None:
    held_out, table = row_split(with_truth(rows)) == TEST, []
    for name, method in {
        "Graph Feature Preprocessor and XGBoost": peer,
        "Default": ours(),
        "`trees`": ours("trees"),
        "`trees`, each day from the rows so far": from_earlier_rows,
    }.items():
        scores, seconds = zip(*(timed(method, rows, held_out, seed) for seed in SEEDS), strict=True)
        reached = [figures(score[held_out], rows["is_laundering"][held_out]) for score in scores]
        table.append(
            {
                "Rows": name,
                "Latest 20%": pair(*np.mean(reached, 0)),
                "Seconds": f"{min(seconds):.1f}",
            }
        )
    show("Rows with labels", table)


def labelled_accounts(rows: pd.DataFrame) -> None:
    graph, metrics = with_truth(rows), []
    for seed in SEEDS:
        split = stratified_split(labels := labels_of(graph), seed, (0.35, 0.15, 0.5))
        run = gadengine.detect(
            replace(graph.without_truth(), labels=labels, split=split), seed=seed
        )
        metrics += (
            [found.metrics[["auc", "average_precision"]]] if (found := run.evaluate()) else []
        )
    means = pd.concat(metrics).groupby(level=0, sort=False).mean()
    show("Accounts with labels (35/15/50)", [{name: pair(*row) for name, row in means.iterrows()}])


def main() -> None:
    parts = {"label-free": label_free, "rows": labelled_rows, "accounts": labelled_accounts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](read(options.folder))


if __name__ == "__main__":
    main()
