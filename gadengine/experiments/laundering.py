"""The laundering typologies, as sums that move through layers of accounts."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.random import Generator

from gadengine.graph.money import JUST_UNDER, threshold_above


def scheme_rows(kind: str, members: np.ndarray, usual: float, rng: Generator) -> pd.DataFrame:
    """``usual`` is the size of a typical payment, and ``time`` runs from 0 to 1.

    Each account passes on all that it got, less a fee, in uneven parts, once all has arrived.
    """
    if kind == "structuring":
        parts = 2 * len(members)
        amount = threshold_above(np.array(usual)) * rng.uniform(JUST_UNDER + 0.02, 0.999, parts)
        rows = {"source": members[0], "target": np.resize(members[1:], parts), "amount": amount}
        return pd.DataFrame(rows | {"time": rng.random(parts)})
    layers = np.split(members, np.cumsum(_widths(kind, len(members))))
    held = usual * len(layers[1]) * rng.lognormal(0, 0.3, len(layers[0]))
    steps = []
    for step, (senders, receivers) in enumerate(pairwise(layers)):
        amount = held[:, None] * rng.dirichlet(np.full(len(receivers), 8), len(senders))
        held = amount.sum(axis=0) * rng.uniform(0.96, 0.995, len(receivers))
        source, target = np.meshgrid(senders, receivers, indexing="ij")
        time = (step + rng.random(amount.size)) / (len(layers) - 1)
        rows = {"source": source.ravel(), "target": target.ravel(), "amount": amount.ravel()}
        steps.append(pd.DataFrame(rows | {"time": time}))
    return pd.concat(steps, ignore_index=True)


def _widths(kind: str, size: int) -> list[int]:
    """Of every layer but the last."""
    return {
        "fan-in": [size - 1],
        "fan-out": [1],
        "chain": [1] * (size - 1),
        "scatter-gather": [1, size - 2],
        "gather-scatter": [size // 2, 1],
        "bipartite": [size // 2],
        "stack": [size // 3, size // 3],
    }[kind]
