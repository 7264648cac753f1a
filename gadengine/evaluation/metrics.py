"""Ranking metrics from one sort. Tied nodes are never ordered by luck."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

CURVE_POINTS = 400
Z_95 = 1.96


@dataclass(frozen=True)
class Ranking:
    """The top ``seen[i]`` nodes hold ``hits[i]`` anomalies.

    There is a point at each end of every tie that holds an anomaly, and the line between two
    points is the mean over all orders of the tied nodes.
    """

    seen: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, anomalous: np.ndarray) -> "Ranking":
        ascending = np.sort(scores)
        values, counts = np.unique(scores[anomalous], return_counts=True)
        above = len(scores) - np.searchsorted(ascending, values[::-1], "right")
        through = len(scores) - np.searchsorted(ascending, values[::-1], "left")
        hits = np.repeat(np.r_[0, np.cumsum(counts[::-1])], 2)
        return cls(np.r_[0, np.column_stack([above, through]).ravel(), len(scores)], hits)

    @property
    def positives(self) -> int:
        return int(self.hits[-1])

    @property
    def recall(self) -> np.ndarray:
        return self.hits / self.positives

    @property
    def false_alarm_rate(self) -> np.ndarray:
        return (self.seen - self.hits) / (self.seen[-1] - self.positives)

    @property
    def precision(self) -> np.ndarray:
        return self.hits / np.maximum(self.seen, 1)

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

    def precision_at(self, k: np.ndarray) -> np.ndarray:
        return np.interp(k, self.seen, self.hits) / k

    def auc_interval(self) -> tuple[float, float]:
        """95 %, from each class's placements among the other (DeLong et al., 1988)."""
        variance = 0.0
        for rate, share, count in (
            (1 - self.false_alarm_rate, self.recall, self.positives),
            (self.recall, self.false_alarm_rate, self.seen[-1] - self.positives),
        ):
            placements = (rate[1:] + rate[:-1]) / 2
            variance += np.diff(share) @ (placements - self.auc) ** 2 / max(count - 1, 1)
        margin = Z_95 * float(np.sqrt(variance))
        return max(self.auc - margin, 0), min(self.auc + margin, 1)

    def average_precision_interval(self) -> tuple[float, float]:
        """95 %, as a Wilson interval with one trial an anomaly (after Boyd et al., 2013)."""
        mean, pull = self.average_precision, Z_95**2 / self.positives
        margin = float(np.sqrt(pull * max(mean * (1 - mean), 0) + pull**2 / 4))
        return (mean + pull / 2 - margin) / (1 + pull), (mean + pull / 2 + margin) / (1 + pull)

    def curves(self) -> pd.DataFrame:
        """ROC and PR points, thinned for drawing."""
        picked = np.unique(np.linspace(0, len(self.seen) - 1, CURVE_POINTS).astype(int))
        precision = np.where(self.seen > 0, self.precision, self.precision[self.seen > 0][0])
        columns = {
            "false_alarm_rate": self.false_alarm_rate,
            "recall": self.recall,
            "precision": precision,
        }
        return pd.DataFrame({name: values[picked] for name, values in columns.items()})


def percentile(scores: np.ndarray) -> np.ndarray:
    """The share of nodes below each one, ties counting half: strictly between 0 and 1."""
    _, tie, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(scores))[tie]


def ring_recovery(planted: np.ndarray, groups: list[np.ndarray]) -> float:
    """The mean, over the R planted rings, of the best F1 among the first 2R groups."""
    sizes = np.bincount(planted)
    rings = np.flatnonzero(sizes[1:]) + 1
    best = np.zeros(len(sizes))
    for group in groups[: 2 * len(rings)]:
        shared = np.bincount(planted[group], minlength=len(sizes))
        best = np.maximum(best, 2 * shared / (sizes + len(group)))
    return float(best[rings].mean())
