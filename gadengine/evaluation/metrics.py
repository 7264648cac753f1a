"""How sure a ranking's metrics are, its curves, and the recovery of planted groups."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from gadengine.kernels.ranks import Ranking

CURVE_POINTS = 400
TAIL = 0.025  # on each side of a 95 % interval


def auc_interval(ranking: Ranking) -> tuple[float, float]:
    """95 %, from each class's placements among the other, as in DeLong et al. (1988).

    A few anomalies that all rank high show no spread, though the next may rank last. So each
    bound adds to each class one node at its own extreme, as Clopper and Pearson's does to a count.
    """
    recall, false_alarms = ranking.recall, ranking.false_alarm_rate
    classes = (
        (1 - (false_alarms[1:] + false_alarms[:-1]) / 2, np.diff(ranking.hits)),
        ((recall[1:] + recall[:-1]) / 2, np.diff(ranking.seen - ranking.hits)),
    )
    mirrored = [(1 - placements, counts) for placements, counts in classes]
    return _lower_bound(*classes), 1 - _lower_bound(*mirrored)


def _lower_bound(*classes: tuple[np.ndarray, np.ndarray]) -> float:
    """Of the mean placement: a Beta law with the moments of the Bayesian bootstrap."""
    mean, variance = float(np.average(classes[0][0], weights=classes[0][1])), 0.0
    for placements, counts in classes:
        placements, counts = np.r_[placements, 0], np.r_[counts, 1]
        centred = placements - np.average(placements, weights=counts)
        variance += np.average(centred**2, weights=counts) / (counts.sum() + 1)
        mean *= 1 - 1 / counts.sum()
    if mean < 1e-12:
        return 0.0
    trials = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * trials, (1 - mean) * trials, TAIL)) if trials > 0 else 0.0


def average_precision_interval(ranking: Ranking) -> tuple[float, float]:
    """95 %, as Clopper and Pearson's with one trial an anomaly (after Boyd et al., 2013)."""
    hits = min(ranking.average_precision, 1) * ranking.positives
    misses = ranking.positives - hits
    low, high = betaincinv([hits, hits + 1], [misses + 1, max(misses, 1e-9)], [TAIL, 1 - TAIL])
    return float(low), float(high)


def curve_points(ranking: Ranking) -> pd.DataFrame:
    """ROC and PR points, thinned for drawing."""
    picked = np.unique(np.linspace(0, len(ranking.seen) - 1, CURVE_POINTS).astype(int))
    begun = ranking.seen > 0
    columns = {
        "false_alarm_rate": ranking.false_alarm_rate,
        "recall": ranking.recall,
        "precision": np.where(begun, ranking.precision, ranking.precision[begun][0]),
    }
    return pd.DataFrame({name: values[picked] for name, values in columns.items()})


def ring_recovery(planted: np.ndarray, groups: list[np.ndarray]) -> float:
    """The mean, over the R planted rings, of the best F1 among the first 2R groups."""
    rings = [np.flatnonzero(planted == ring) for ring in np.unique(planted[planted > 0])]
    return scheme_recovery(rings, groups)


def scheme_recovery(schemes: list[np.ndarray], groups: list[np.ndarray]) -> float:
    """Likewise, for schemes that may share members."""
    listed = [set(group.tolist()) for group in groups[: 2 * len(schemes)]]
    best = (
        max((2 * len(own & group) / (len(own) + len(group)) for group in listed), default=0)
        for own in (set(scheme.tolist()) for scheme in schemes)
    )
    return float(np.mean(list(best)))
