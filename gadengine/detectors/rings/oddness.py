"""How odd each node is by itself: one rule over every kind of evidence that the graph offers."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gadengine.detectors.rings import constants
from gadengine.detectors.rings.likeness import Likeness
from gadengine.detectors.rings.measures import kinds_of
from gadengine.detectors.rings.scene import Scene
from gadengine.kernels.ranks import percentile
from gadengine.machine.parts import on_threads


def oddness(scene: Scene, likeness: Likeness) -> pd.DataFrame:
    """A column for each kind that counts, and ``attribute`` for them all.

    Ranks add as z-scores (Stouffer's method), at their kind's weight. A measure whose tail is
    heavier than an exponential one earns more: each node's excess, times the mean excess.
    """
    columns, total, left = {}, np.zeros(len(scene)), 1.0
    for kind in kinds_of(scene, likeness):
        weight, known = left * kind.relevance, 1 - left
        ranks, excess = np.stack(list(on_threads(partial(_standing, scene), kind.measures)), 1)
        earned = constants.EARNED * (excess.mean(axis=1) * (kind.shares or 1)) @ excess
        columns[kind.name] = np.average(ndtri(ranks), 0, kind.shares)
        total += weight * columns[kind.name] + earned * (weight if kind.heavy_tailed else 1)
        columns[kind.name] += earned
        if not (left := left - weight):
            break
    # Position, the last resort, is something that every node has.
    worth = known + (1 - known) * constants.POSITION if "by_structure" in columns else 1
    nats = -np.log1p(-_standing(scene, total)[0])
    columns["attribute"] = constants.ODDEST * worth * nats / np.log(2 * len(scene))
    return pd.DataFrame(columns, dtype=np.float32)


def _standing(scene: Scene, values: np.ndarray) -> np.ndarray:
    """Each node's percentile on its own side, and its nats beyond an exponential tail."""
    standing = np.zeros((2, len(values)))
    for side in scene.sides:
        own = values[side] - np.median(values[side])
        own = np.round(own / (np.abs(own).mean() or 1), 4)  # so that rounding errors break no tie
        ranks, edge = percentile(own), np.quantile(own, 1 - constants.TAIL)
        fitted = np.log(2) - np.log(2 * constants.TAIL) * own / (edge or np.inf)
        standing[:, side] = ranks, (own > edge) * np.maximum(fitted + np.log1p(-ranks), 0)
    return standing
