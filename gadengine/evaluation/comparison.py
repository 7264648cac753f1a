"""Several rankings, measured on the same nodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gadengine.detectors.registry import title
from gadengine.errors import InputError
from gadengine.evaluation.metrics import auc_interval, average_precision_interval, curve_points
from gadengine.kernels.ranks import Ranking

_K_POINTS = 200


@dataclass(frozen=True)
class Comparison:
    """Rankings on the same nodes, with their ``metrics`` and the points of their ``curves``.

    Example:
        >>> comparison = gadengine.detect(gadengine.sample_graph(), ["rings"]).evaluate()
        >>> comparison.metrics.index.tolist()
        ['rings', 'degree', 'degree and norm']
    """

    scores: dict[str, np.ndarray]
    """By detector or baseline, for the measured nodes alone."""
    baselines: list[str]
    anomalous: np.ndarray
    types: pd.Categorical | None
    basis: str
    """Which nodes were measured, in words."""

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return {name: Ranking.of(scores, self.anomalous) for name, scores in self.scores.items()}

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """AUC and average precision by ranking, with their 95 % intervals."""
        rows = {
            name: (r.auc, *auc_interval(r), r.average_precision, *average_precision_interval(r))
            for name, r in self.rankings.items()
        }
        columns = [
            f"{m}{end}" for m in ("auc", "average_precision") for end in ("", "_low", "_high")
        ]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    @cached_property
    def curves(self) -> dict[str, pd.DataFrame]:
        return {name: curve_points(ranking) for name, ranking in self.rankings.items()}

    def precision_at_k(self, anomaly_type: str | None = None) -> pd.DataFrame:
        """The share of the top K that is anomalous, or of one type, indexed by K.

        Args:
            anomaly_type: One of the graph's ``anomaly_types``; by default, any.

        Example:
            >>> comparison = gadengine.detect(gadengine.sample_graph(), ["rings"]).evaluate()
            >>> float(comparison.precision_at_k()["rings"].iloc[5])
            1.0
        """
        rankings = self.rankings
        if anomaly_type is not None:
            if self.types is None or anomaly_type not in self.types.categories:
                raise InputError(f"No node that was measured has the type {anomaly_type!r}.")
            wanted = np.asarray(self.types == anomaly_type)
            rankings = {name: Ranking.of(scores, wanted) for name, scores in self.scores.items()}
        most = min(max(2 * int(self.anomalous.sum()), 20), len(self.anomalous))
        k = np.unique(np.linspace(1, most, _K_POINTS).astype(int))
        return pd.DataFrame(
            {name: r.precision_at(k) for name, r in rankings.items()}, pd.Index(k, name="k")
        )

    def findings(self) -> list[str]:
        """A sentence for each detector that is not clearly ahead of the baselines.

        Example:
            >>> gadengine.detect(gadengine.sample_graph(), ["rings"]).evaluate().findings()
            []
        """
        floor = self.metrics.loc[self.baselines].max()
        floor["auc"] = max(floor["auc"], 0.5)
        sentences = []
        for name, row in self.metrics.drop(self.baselines).iterrows():
            if all(row[metric] <= floor[metric] for metric in ("auc", "average_precision")):
                sentences.append(f"{title(name)} does no better here than a trivial baseline.")
            elif all(
                row[f"{metric}_low"] <= floor[metric] for metric in ("auc", "average_precision")
            ):
                sentences.append(
                    f"{title(name)} is not clearly better here than a trivial baseline."
                )
        return sentences
