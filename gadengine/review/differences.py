"""How two runs differ: in their figures, their settings, and the nodes that they suspect."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gadengine.evaluation.comparison import Comparison
from gadengine.graph import ANOMALOUS, NORMAL, TRAIN, UNKNOWN, VALIDATION, labels_of
from gadengine.graph.kinship import Kinship
from gadengine.runs.run import Run
from gadengine.wording import count

SIDES = ("first", "second")


class Differences(NamedTuple):
    metrics: pd.DataFrame
    """Each run's own, with what they were ``measured_on``."""
    together: Comparison | None
    """Both default rankings, on the labelled nodes that they share and neither learned from."""
    settings: pd.DataFrame
    """Those that differ, as text. A detector's are compared where both runs have it."""
    shared: int
    """How many nodes both graphs have."""
    nodes: pd.DataFrame
    """Those with the largest ratio between their two ranks among the shared ones."""


def compare_runs(first: Run, second: Run, top: int = 50) -> Differences:
    """The ``metrics``, the ``settings`` that differ, and the ``nodes`` of most disagreement.

    Args:
        first: A run.
        second: Another, on any graph. Nodes are matched by id.
        top: How many nodes to list.

    Example:
        >>> graph = gadengine.sample_graph()
        >>> runs = [gadengine.detect(graph, "rings", alpha=alpha) for alpha in (0.8, 0.2)]
        >>> gadengine.review.compare_runs(*runs).settings.to_numpy().tolist()
        [['alpha', '0.8', '0.2']]
    """
    runs, there = (first, second), second.graph.ids.get_indexer(first.graph.ids)
    one_project = first.project is not None and first.project == second.project
    if not (one_project or Kinship(first.graph).strength(Kinship(second.graph).sketch)):
        there = np.full_like(there, -1)  # any two graphs may number their nodes alike
    places = np.flatnonzero(there >= 0), there[there >= 0]
    scores = {side: run.score()[at] for side, run, at in zip(SIDES, runs, places, strict=True)}
    one, other = (labels_of(run.graph)[at] for run, at in zip(runs, places, strict=True))
    labels = np.where(one + other == ANOMALOUS + NORMAL, UNKNOWN, np.maximum(one, other))
    unseen = _unseen(first)[places[0]] & _unseen(second)[places[1]]

    ranks = pd.DataFrame(scores).rank(ascending=False)
    gap = np.log(ranks["first"] / ranks["second"]).abs()
    at = gap[gap > 0].nlargest(top).index.to_numpy()
    nodes = pd.DataFrame(
        {"node": first.graph.ids[places[0][at]]}
        | {f"{side}_rank": ranks[side].to_numpy()[at].astype(int) for side in SIDES}
        | {"label": np.array(["normal", "anomalous", ""])[labels[at]]},
        places[0][at],
    )
    sides = _settings(first, second), _settings(second, first)
    settings = pd.DataFrame(dict(zip(SIDES, sides, strict=True))).fillna("")
    settings = settings[settings["first"] != settings["second"]].reset_index(names="setting")
    together = _together(scores, np.where(unseen, labels, UNKNOWN))
    return Differences(_metrics(runs), together, settings, len(ranks), nodes)


def _unseen(run: Run) -> np.ndarray:
    return ~(np.isin(run.split, (TRAIN, VALIDATION)) & bool(run.learners))


def _together(scores: dict[str, np.ndarray], labels: np.ndarray) -> Comparison | None:
    if not (np.any(labels == ANOMALOUS) and np.any(labels == NORMAL)):
        return None
    known = labels != UNKNOWN
    anomalous = labels[known] == ANOMALOUS
    basis = f"{count(len(anomalous), 'shared node')}, {anomalous.sum():,} of them anomalous"
    return Comparison(
        {side: own[known] for side, own in scores.items()}, [], anomalous, None, basis
    )


def _metrics(runs: tuple[Run, Run]) -> pd.DataFrame:
    lines = [
        (side, name, row["auc"], row["average_precision"], comparison.basis)
        for side, run in zip(SIDES, runs, strict=True)
        for comparison in filter(None, (run.evaluate(), run.evaluate_rows()))
        for name, row in comparison.metrics.iterrows()
    ]
    return pd.DataFrame(
        lines, columns=["run", "ranking", "auc", "average_precision", "measured_on"]
    )


def _settings(run: Run, other: Run) -> dict[str, str]:
    graph, chosen, roles = run.graph, run.settings, run.graph.import_report.roles
    facts: dict[str, Any] = {
        "graph": graph.title,
        "nodes": f"{len(graph):,}",
        "rows": f"{len(graph.events):,}",
        **{f"{role} file": digest[:12] for role, digest in graph.import_report.digests.items()},
        **{f"{role} column": own for role, own in roles.items() if isinstance(own, str)},
        "detectors": ", ".join(run.detections),
        "ranking": run.blend.reason,
        "split seed": graph.split_seed,
        **{name: chosen[name] for name in ("alpha", "seed", "device", "verdicts")},
    }
    for detector, own in chosen["detectors"].items():
        if detector in other.settings["detectors"]:
            facts |= {f"{detector}.{name}": value for name, value in own.items()}
    return {name: str(value) for name, value in facts.items()}
