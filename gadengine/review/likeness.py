"""More like this one."""

import numpy as np
import pandas as pd

from gadengine.features import Features
from gadengine.features.encoding import TableEncoder
from gadengine.graph import Ids
from gadengine.kernels.ranks import highest
from gadengine.runs.run import Run

_MOST_EXAMPLES = 50


def similar_nodes(run: Run, nodes: Ids, top: int = 20) -> pd.DataFrame:
    """The nodes most like any of these: in attributes, activity, position and evidence.

    A feature counts as far as the example stands out in it, so that ordinary ones decide nothing.

    Args:
        run: The run.
        nodes: One id or several.
        top: How many to give, with their ``likeness`` from -1 to 1. They are indexed by position.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> list(gadengine.review.similar_nodes(run, run.members_of(1)[0]))
        ['node', 'likeness']
    """
    examples, memo = run.graph.positions(nodes), run.graph.memo
    if "likeness" not in memo:
        free = [found.nodes for name, found in run.detections.items() if name not in run.learners]
        evidence = [TableEncoder().fit_transform(own.select_dtypes("number")) for own in free[:1]]
        rows = np.hstack([Features(run.graph, {}).matrix, *evidence])
        memo["likeness"] = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    likeness = np.full(len(run.graph), -np.inf, np.float32)
    for example in examples[:_MOST_EXAMPLES]:
        np.maximum(likeness, memo["likeness"] @ memo["likeness"][example], out=likeness)
    likeness[examples] = -np.inf
    best = highest(likeness, max(top, 1))
    best = best[np.isfinite(likeness[best])]
    return pd.DataFrame({"node": run.graph.ids[best], "likeness": likeness[best]}, best)
