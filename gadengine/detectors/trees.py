"""Tree ensembles on graph features, after GADBench (Tang et al., 2023)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold

from gadengine.detectors.contract import Detection, Detector, Task
from gadengine.graph import ANOMALOUS, NORMAL, UNKNOWN
from gadengine.kernels.neighbourhoods import neighbour_mean, neighbour_sum

_CHUNK = 100_000
_MOST_EXAMPLES = 50_000  # of a class


@dataclass(frozen=True)
class Trees(Detector):
    """Extra trees and boosted trees, cross-fitted: no node is scored by a model that saw its label.

    Scores are log-odds.
    """

    name: ClassVar[str] = "trees"

    folds: int = 5
    trees: int = 40
    boosting_rounds: int = 80

    def __post_init__(self) -> None:
        self.require_positive("folds", "trees", "boosting_rounds")

    def detect(self, task: Task) -> Detection:
        labels = task.supervision.labels
        table = tree_inputs(task)
        rng = np.random.default_rng(task.seed)
        classes = [
            rng.permutation(np.flatnonzero(labels == label))[:_MOST_EXAMPLES]
            for label in (NORMAL, ANOMALOUS)
        ]
        known = np.concatenate(classes)
        rest = np.setdiff1d(np.arange(len(labels)), known, assume_unique=True)
        folds = max(min(self.folds, *map(len, classes)), 2)
        score = np.zeros(len(labels))
        for fold, (inside, outside) in enumerate(
            StratifiedKFold(folds).split(known, labels[known])
        ):
            models = self._fit(table[known[inside]], labels[known[inside]], task.seed + fold)
            for nodes, weight in ((known[outside], 1), (rest, 1 / folds)):
                for first in range(0, len(nodes), _CHUNK):
                    task.report((fold + first / len(labels)) / folds)
                    chunk = nodes[first : first + _CHUNK]
                    rows = table[chunk]
                    for model in models:
                        score[chunk] += weight * model.predict_proba(rows)[:, 1] / len(models)
        # Rounded, as threads add the trees' votes in any order.
        return Detection(pd.DataFrame({"score": logit(score.clip(1e-5, 1 - 1e-5)).round(6)}))

    def _fit(self, rows: np.ndarray, labels: np.ndarray, seed: int) -> list:
        leaf = int(np.clip(len(labels) // 100, 1, 20))
        forest = ExtraTreesClassifier(
            self.trees,
            criterion="entropy",
            min_samples_leaf=min(leaf, 3),
            max_features=0.3,
            n_jobs=-1,
            random_state=seed,
        )
        boosted = HistGradientBoostingClassifier(
            learning_rate=0.07,
            max_iter=self.boosting_rounds,
            max_leaf_nodes=15,
            min_samples_leaf=leaf,
            max_features=0.3,
            l2_regularization=5,
            early_stopping=False,
            random_state=seed,
        )
        return [forest.fit(rows, labels), boosted.fit(rows, labels)]


def tree_inputs(task: Task) -> np.ndarray:
    """[X, PX, PPX], the scores of ``rings``, and the labels of a node's neighbours.

    Labels two steps away are left out: those walks return, and would bring a node its own.
    """
    adjacency, labels = task.graph.adjacency, task.supervision.labels
    own = task.features.matrix()
    near = neighbour_mean(adjacency, own)
    bad, known = neighbour_sum(
        adjacency, np.column_stack([labels == ANOMALOUS, labels != UNKNOWN])
    ).T
    votes = np.column_stack([bad, known - bad, (bad + 0.1) / (known + 2)])
    label_free = task.earlier["rings"].nodes.to_numpy(np.float32)
    return np.hstack(
        [own, near, neighbour_mean(adjacency, near), label_free, votes], dtype=np.float32
    )
