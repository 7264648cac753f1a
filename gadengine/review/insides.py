"""The inner workings of a run's detectors, as tables to draw."""

import numpy as np
import pandas as pd

from gadengine.graph import ANOMALOUS, NORMAL, TEST, UNKNOWN, labels_of
from gadengine.kernels.ranks import highest
from gadengine.runs.run import Run


def score_plane(run: Run, detector: str, alpha: float, top: int, most: int) -> pd.DataFrame:
    """Nodes' topology and attribute scores, by position, and whether each is in the ``top``.

    Of a graph with more than ``most`` nodes: the top, the extremes of each score, and a sample.
    """
    nodes, score = run.detections[detector].nodes, run.score(detector, alpha)
    leading = highest(score, top)
    extremes = (highest(nodes[part].to_numpy(), most // 8) for part in ("topology", "attribute"))
    sample = np.arange(0, len(score), -(-len(score) // most))
    shown = np.unique(np.concatenate([leading, *extremes, sample]))
    return nodes.iloc[shown][["topology", "attribute"]].assign(
        node=run.graph.ids[shown],
        score=score[shown],
        top=np.isin(shown, leading),
        anomalous=labels_of(run.graph)[shown] == ANOMALOUS,
    )


def region_tree(run: Run, detector: str, alpha: float) -> pd.DataFrame:
    """Nested groups by number, outer ones first, with each one's ``parent``; 0 is none."""
    regions = run.substructures(alpha, detector).set_index("substructure")
    regions = regions[regions["detector"] == detector].sort_index()
    regions = regions.sort_values("size", ascending=False, kind="stable")
    starts, members = run.membership.indptr, run.membership.indices
    innermost, parents = np.zeros(len(run.graph), int), []
    for number in regions.index:
        inside = members[starts[number - 1] : starts[number]]
        parents.append(innermost[inside[0]])
        innermost[inside] = number
    return regions.assign(parent=np.array(parents, int))


def attention_by_class(
    run: Run, detector: str, verdicts: np.ndarray
) -> tuple[dict[str, np.ndarray], str]:
    """The attention on the high-pass filter, and which nodes that is for."""
    labels, held_out = labels_of(run.graph, verdicts), run.split == TEST
    labels = np.where(held_out, labels, UNKNOWN) if held_out.any() else labels
    high = run.detections[detector].nodes.iloc[:, -1].to_numpy()
    by_class = {"normal": high[labels == NORMAL], "anomalous": high[labels == ANOMALOUS]}
    return by_class, "held-out" if held_out.any() else "labelled"
