"""Tree ensembles on graph features, after GADBench (Tang et al., 2023)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit

from gadengine.detectors.contract import Detector, Gives, Needs, require_fitted, supervision_for
from gadengine.detectors.trees.inputs import TreeInputs
from gadengine.features import Features
from gadengine.graph import ANOMALOUS, NORMAL, Graph
from gadengine.options import option

_CHUNK = 100_000
_MOST_EXAMPLES = 50_000  # of a class
_FITTING = 0.5  # its share of the work


@dataclass
class Trees(Detector):
    """What extra trees and boosted trees can learn from labels.

    They are cross-fitted: no node is scored by a model that saw its label. Scores are log-odds.
    """

    name = "trees"
    needs = Needs(anomalous=3, normal=3, evidence=True, feature_copies=9)
    gives = Gives(blend_prior=0.8)

    folds: int = option(5, "The parts that the labels are cut into for cross-fitting.", least=1)
    trees: int = option(40, "The extra trees of each fold.", least=1)
    boosting_rounds: int = option(80, "The boosted trees of each fold.", least=1)

    def fit(self, graph: Graph) -> Self:
        from sklearn.model_selection import StratifiedKFold

        labels, seed = supervision_for(self, graph).labels, self.options.seed
        features = Features.of(graph)
        inputs = TreeInputs(graph, features)
        rng = np.random.default_rng(seed)
        classes = [
            rng.permutation(np.flatnonzero(labels == label))[:_MOST_EXAMPLES]
            for label in (NORMAL, ANOMALOUS)
        ]
        known = np.concatenate(classes)
        rows, folds = inputs.rows(known), max(min(self.folds, *map(len, classes)), 2)
        fitted = []
        for fold, (inside, outside) in enumerate(StratifiedKFold(folds).split(rows, labels[known])):
            self.report(_FITTING * fold / folds)
            models = self._models(rows[inside], labels[known[inside]], seed + fold)
            fitted.append((models, graph.ids[known[outside]]))
        self.encoders_, self.evidence_, self.folds_ = features.encoders, inputs.evidence, fitted
        return self

    def score(self, graph: Graph) -> np.ndarray:
        require_fitted(self)
        inputs = TreeInputs(graph, Features.of(graph, self.encoders_), self.evidence_)
        unseen_by = np.full(len(graph), -1)
        for fold, (_, left_out) in enumerate(self.folds_):
            unseen_by[graph.ids.isin(left_out)] = fold
        chance = np.zeros(len(graph))
        for first in range(0, len(graph), _CHUNK):
            self.report(_FITTING + (1 - _FITTING) * first / len(graph))
            chunk = slice(first, first + _CHUNK)
            rows = inputs.rows(chunk)
            for fold, (models, _) in enumerate(self.folds_):
                weight = np.where(
                    unseen_by[chunk] < 0, 1 / len(self.folds_), unseen_by[chunk] == fold
                )
                if (asked := weight > 0).any():
                    votes = [model.predict_proba(rows[asked])[:, 1] for model in models]
                    chance[chunk][asked] += weight[asked] * np.mean(votes, axis=0)
        # Rounded, as threads add the trees' votes in any order.
        return logit(chance.clip(1e-5, 1 - 1e-5)).round(6)

    def _models(self, rows: np.ndarray, labels: np.ndarray, seed: int) -> list:
        from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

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
