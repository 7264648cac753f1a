"""What one sort tells of a ranking. Tied nodes are never ordered by luck."""

from dataclasses import dataclass

import numpy as np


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


def percentile(scores: np.ndarray) -> np.ndarray:
    """The share of nodes below each one, ties counting half: strictly between 0 and 1."""
    _, tie, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(scores))[tie]


def highest(score: np.ndarray, top: int) -> np.ndarray:
    """The positions of the highest scores, in order, without sorting them all."""
    top = min(top, len(score))
    nodes = np.flatnonzero(score >= np.partition(score, -top)[-top])
    return nodes[np.argsort(-score[nodes], kind="stable")][:top]
