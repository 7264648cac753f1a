"""The trees for nodes and for rows: what each is trained on, and who scores whom."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from gadengine.detectors.evidence import SUSPICION, coverage, label_free_evidence
from gadengine.detectors.trees.ensemble import Ensemble, Examples, matrix
from gadengine.detectors.trees.inputs import NodeInputs, RowInputs
from gadengine.features import Features
from gadengine.graph import ANOMALOUS, NORMAL, Graph
from gadengine.kernels.ranks import Ranking, highest

if TYPE_CHECKING:
    from gadengine.detectors.trees import Trees

_CHUNK = 100_000
_MOST_EXAMPLES = 50_000  # of a class
_NORMAL_ROWS = 30  # for each anomalous one; more teach little
_SKILL = 0.5, 0.7  # the AUCs that earn no trust, and all
_UNPROVEN = 0.5
_EXPLAINED, _DRIVERS = 5_000, 3
Scored = tuple[np.ndarray, pd.DataFrame]
"""A chance for each, and the features that drive the highest."""


class NodeModel(NamedTuple):
    folds: list[Ensemble]
    unseen: list[pd.Index]
    """The labelled ids that each fold was not shown."""
    trust: float = 1.0
    """How much of the trees' correction counts."""

    @classmethod
    def trained(cls, graph: Graph, labels: np.ndarray, trees: Trees) -> NodeModel:
        inputs, rng = (
            NodeInputs(graph, Features.of(graph)),
            np.random.default_rng(trees.options.seed),
        )
        classes = [
            rng.permutation(np.flatnonzero(labels == label))[:_MOST_EXAMPLES]
            for label in (NORMAL, ANOMALOUS)
        ]
        known, count = np.concatenate(classes), max(min(trees.folds, *map(len, classes)), 2)
        fold, model = np.arange(len(known)) % count, cls([], [])
        covered = coverage(label_free_evidence(graph).score(), labels)
        for number in range(count):
            trees.report(0.25 * number / count)
            shown = known[fold != number]
            examples = Examples(inputs.at(shown), labels[shown], np.ones(len(shown)), covered)
            model.folds.append(Ensemble.trained(examples, trees, trees.options.seed + number))
            model.unseen.append(graph.ids[known[fold == number]])
        columns, correction = inputs.at(known), np.zeros(len(known))
        rows = matrix(columns, model.folds[0].names)
        for number, ensemble in enumerate(model.folds):
            correction[fold == number] = ensemble.correction(rows[fold == number])
        return model._replace(
            trust=max(covered, _skill(correction, columns[SUSPICION], labels[known]))
        )

    def scored(self, graph: Graph, features: Features, report: Callable[[float], None]) -> Scored:
        inputs, names = NodeInputs(graph, features), self.folds[0].names
        unseen_by, chance = np.full(len(graph), -1), np.zeros(len(graph))
        for fold, ids in enumerate(self.unseen):
            unseen_by[graph.ids.isin(ids)] = fold
        weights = np.vstack(
            [np.eye(len(self.folds)), np.full(len(self.folds), 1 / len(self.folds))]
        )
        for chunk in _chunks(len(graph)):
            report(0.5 + 0.25 * chunk[0] / len(graph))
            rows = matrix(inputs.at(chunk), names)
            for ensemble, weight in zip(self.folds, weights[unseen_by[chunk]].T, strict=True):
                if (asked := weight > 0).any():
                    chance[chunk[asked]] += weight[asked] * ensemble.chance(rows[asked], self.trust)
        top = highest(chance, min(_EXPLAINED, len(chance) // 5))
        rows, votes = (
            matrix(inputs.at(top), names),
            zip(self.folds, weights[unseen_by[top]].T, strict=True),
        )
        return chance, _drivers(
            top, names, np.sum([w[:, None] * own.shares(rows, self.trust) for own, w in votes], 0)
        )


class RowModel(NamedTuple):
    """A taught row sees the labels of the other spells alone, as a later row sees earlier ones."""

    ensemble: Ensemble
    spells: int

    @classmethod
    def trained(cls, graph: Graph, labels: np.ndarray, trees: Trees) -> RowModel:
        features, rng = Features.of(graph), np.random.default_rng(trees.options.seed)
        bad = rng.permutation(np.flatnonzero(labels == ANOMALOUS))[:_MOST_EXAMPLES]
        good = np.flatnonzero(labels == NORMAL)
        kept = rng.permutation(good)[: np.clip(_NORMAL_ROWS * len(bad), 20_000, 5 * _MOST_EXAMPLES)]
        shown, spells = np.r_[bad, kept], max(trees.folds, 2)
        weights = np.r_[np.ones(len(bad)), np.full(len(kept), len(good) / len(kept))]
        inputs = RowInputs(graph, features, spells)
        examples = Examples(
            inputs.at(shown), labels[shown], weights, coverage(inputs.suspicion, labels)
        )
        return cls(Ensemble.trained(examples, trees, trees.options.seed), spells)

    def scored(self, graph: Graph, features: Features, report: Callable[[float], None]) -> Scored:
        inputs, names, size = (
            RowInputs(graph, features, self.spells),
            self.ensemble.names,
            len(graph.events),
        )
        chance = np.empty(size, np.float32)
        for chunk in _chunks(size):
            report(0.75 + 0.25 * chunk[0] / size)
            chance[chunk] = self.ensemble.chance(matrix(inputs.at(chunk), names))
        top = highest(chance, min(_EXPLAINED, size // 5))
        return chance, _drivers(top, names, self.ensemble.shares(matrix(inputs.at(top), names)))


def _skill(correction: np.ndarray, suspicion: np.ndarray, labels: np.ndarray) -> float:
    """From 0 to 1, on the lower half of the labels, which are most like those to come."""
    low = suspicion <= np.median(suspicion)
    if len(np.unique(labels[low])) < 2:
        return _UNPROVEN
    return float(
        np.interp(Ranking.of(correction[low], labels[low] == ANOMALOUS).auc, _SKILL, [0, 1])
    )


def _chunks(size: int) -> list[np.ndarray]:
    return np.split(np.arange(size), range(_CHUNK, size, _CHUNK))


def _drivers(positions: np.ndarray, names: list[str], parts: np.ndarray) -> pd.DataFrame:
    """The features with the largest shares of all that raises a score."""
    shares = parts.clip(0) / np.maximum(parts.clip(0).sum(axis=1, keepdims=True), 1e-9)
    best = np.argsort(-shares, axis=1, kind="stable")[:, :_DRIVERS]
    table = {
        "position": positions.repeat(best.shape[1]),
        "feature": pd.Categorical.from_codes(best.ravel(), names),
        "share": np.take_along_axis(shares, best, 1).ravel(),
    }
    return pd.DataFrame(table).query("share >= 0.01").reset_index(drop=True)
