"""What to review next: groups and nodes in rank order, with what is known of them."""

import numpy as np
import pandas as pd

from gadengine.graph import ANOMALOUS, NORMAL
from gadengine.runs.run import Run

STATUSES = ("open", "partly reviewed", "confirmed", "dismissed")


def known_bad(run: Run, verdicts: np.ndarray) -> np.ndarray:
    """Labelled anomalous or confirmed; a verdict outranks a label."""
    return run.graph.labels_with(verdicts) == ANOMALOUS


def group_queue(
    run: Run, verdicts: np.ndarray, alpha: float | None = None, ranking: str = "score"
) -> pd.DataFrame:
    table = run.substructures(alpha, ranking)
    members, size = run.membership, table["size"].to_numpy()

    def within(marked: np.ndarray) -> np.ndarray:
        return (members @ marked).astype(int)[table["substructure"] - 1]

    confirmed, dismissed = within(verdicts == ANOMALOUS), within(verdicts == NORMAL)
    stages = [confirmed + dismissed == 0, confirmed + dismissed < size, confirmed > 0]
    return table.assign(
        density=table["links"] / table["possible"],
        expected_density=table["expected"] / table["possible"],
        lead=table["confident"].map({True: "strong", False: "weak"}).fillna(""),
        known_bad=within(known_bad(run, verdicts)),
        status=np.select(stages, STATUSES[:3], STATUSES[3]),
    )


def node_queue(
    run: Run, verdicts: np.ndarray, top: int, alpha: float | None = None, ranking: str = "score"
) -> pd.DataFrame:
    """The ``top`` highest nodes, indexed by position, in the order of ``Run.scores``."""
    score = run.score(ranking, alpha)
    top = min(top, len(score))
    nodes = np.flatnonzero(score >= np.partition(score, -top)[-top])
    nodes = nodes[np.argsort(-score[nodes], kind="stable")][:top]
    return node_facts(run, verdicts, nodes, score).assign(rank=np.arange(1, top + 1))


def node_facts(
    run: Run, verdicts: np.ndarray, nodes: np.ndarray, score: np.ndarray
) -> pd.DataFrame:
    graph = run.graph
    table = {"node": graph.ids[nodes], "score": score[nodes], "neighbours": graph.degree[nodes]}
    if graph.names is not None:
        table["name"] = graph.names[nodes]
    if totals := [name for name in run.activity if name.startswith("total amount")]:
        table["amount"] = run.activity.iloc[nodes][totals].sum(axis=1).to_numpy()
    # UNKNOWN is -1, so it picks the last word.
    if graph.labels is not None:
        table["label"] = np.array(["normal", "anomalous", ""])[graph.labels[nodes]]
    table["status"] = np.array(["dismissed", "confirmed", "open"])[verdicts[nodes]]
    return pd.DataFrame(table, index=nodes)
