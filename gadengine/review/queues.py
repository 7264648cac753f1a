"""What to review next: groups and nodes in rank order, with what is known of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gadengine.graph import ANOMALOUS, labels_of
from gadengine.graph.labels import LABEL_WORDS
from gadengine.kernels.ranks import highest
from gadengine.review.cases import case_states
from gadengine.review.exploration import rows_at
from gadengine.runs.run import Run

if TYPE_CHECKING:
    from gadengine.store.verdicts import Verdicts

STATUSES = ("unreviewed", "confirmed", "dismissed")


def known_bad(run: Run, verdicts: np.ndarray) -> np.ndarray:
    """Labelled anomalous or confirmed; a verdict outranks a label."""
    return labels_of(run.graph, verdicts) == ANOMALOUS


def group_queue(
    run: Run, verdicts: Verdicts, alpha: float | None = None, ranking: str = "score"
) -> pd.DataFrame:
    """``Run.substructures`` as its cases stand now, with density and known-bad members.

    ``to_review`` marks those that are unreviewed, and confirmed ones that have changed since.

    Args:
        run: The run.
        verdicts: ``Library.verdicts`` of the run.
        alpha: As for ``Run.score``.
        ranking: Likewise.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> set(gadengine.review.group_queue(run, gadengine.Library().verdicts(run))["status"])
        {'unreviewed'}
    """
    table, log = run.substructures(alpha, ranking), verdicts.log()
    filed = verdicts.run if verdicts.run and verdicts.run.detections is run.detections else run
    states = case_states(filed, log).assign(
        known_bad=(run.membership @ known_bad(run, verdicts.labels())).astype(int)
    )
    states = states.assign(**filed.groups.filter(["case"])).iloc[table["substructure"] - 1]
    table = table.assign(**states.set_axis(table.index))
    changed = (table["status"] == "confirmed") & (table["change"] == "changed")
    return table.assign(
        density=table["links"] / table["possible"],
        expected_density=table["expected"] / table["possible"],
        to_review=(table["status"] == "unreviewed") | changed,
    )


def node_queue(
    run: Run, verdicts: np.ndarray, top: int, alpha: float | None = None, ranking: str = "score"
) -> pd.DataFrame:
    """The ``top`` highest nodes with their review status, in the order of ``Run.scores``.

    Args:
        run: The run.
        verdicts: ``Verdicts.labels()``.
        top: How many nodes.
        alpha: As for ``Run.score``.
        ranking: Likewise.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> verdicts = gadengine.Library().verdicts(run.graph)
        >>> gadengine.review.node_queue(run, verdicts.labels(), 3)["rank"].tolist()
        [1, 2, 3]
    """
    score = run.score(ranking, alpha)
    nodes = highest(score, top)
    return node_facts(run, verdicts, nodes, score).assign(rank=np.arange(1, len(nodes) + 1))


def row_queue(
    run: Run, top: int, alpha: float | None = None, ranking: str = "score"
) -> pd.DataFrame:
    """The ``top`` highest rows, with their values and their group, indexed by position.

    Args:
        run: The run.
        top: How many rows.
        alpha: As for ``Run.score``.
        ranking: Likewise.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> gadengine.review.row_queue(run, 3)["rank"].tolist()
        [1, 2, 3]
    """
    score = run.row_score(ranking, alpha)
    rows = highest(score, top)
    facts = {
        "rank": np.arange(1, len(rows) + 1),
        "row": run.graph.row_numbers[rows],
        "score": score[rows],
    }
    table = rows_at(run.graph, rows).loc[rows]
    table = table.rename(
        columns={name: f"{name} (file)" for name in ("rank", "score", "substructure")}
    )
    return table.assign(**facts, substructure=run.by_row.substructure[rows])


def node_facts(
    run: Run, verdicts: np.ndarray, nodes: np.ndarray, score: np.ndarray
) -> pd.DataFrame:
    """Of the nodes at these positions, and indexed by them."""
    graph = run.graph
    table = {"node": graph.ids[nodes], "score": score[nodes], "neighbours": graph.degree[nodes]}
    if graph.names is not None:
        table["name"] = graph.names[nodes]
    if totals := [name for name in run.activity if name.startswith("total amount")]:
        table["amount"] = run.activity.iloc[nodes][totals].sum(axis=1).to_numpy()
    if graph.labels is not None:
        table["label"] = LABEL_WORDS[graph.labels[nodes]]
    table["status"] = np.array(["dismissed", "confirmed", "unreviewed"])[verdicts[nodes]]
    return pd.DataFrame(table, index=nodes)
