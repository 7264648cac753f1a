"""Other libraries' estimators, under our contract."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from inspect import signature
from typing import Any, Self
from unittest.mock import patch

import numpy as np

from gadengine.detectors.contract import Detector, Needs, require_fitted, supervision_for
from gadengine.errors import InputError
from gadengine.features import Features
from gadengine.graph import UNKNOWN, Graph


def as_detector(given: Any) -> Detector:
    if isinstance(given, type):
        raise InputError(f"{given.__name__} is a class. Give an instance: {given.__name__}().")
    if isinstance(given, Detector):
        return given
    # Told by the class's origin, so that no library is imported just to ask.
    libraries = {kind.__module__.partition(".")[0] for kind in type(given).__mro__}
    if "pygod" in libraries:
        return GraphEstimator(given)
    kind = given.__sklearn_tags__().estimator_type if "sklearn" in libraries else None
    if kind in ("outlier_detector", "classifier"):
        return (TableClassifier if kind == "classifier" else TableEstimator)(given)
    raise InputError(
        f"A {type(given).__name__} is no detector. Give a name, a gadengine.Detector, "
        "a scikit-learn outlier estimator or classifier, or a PyGOD detector."
    )


class Estimator(Detector):
    """Fits a copy, so that the caller's own is left as it was."""

    def __init__(self, estimator: Any) -> None:
        self.estimator, self.name = estimator, type(estimator).__name__

    @property
    def settings(self) -> dict[str, Any]:
        names = signature(type(self.estimator)).parameters
        return {name: value for name, value in vars(self.estimator).items() if name in names}

    @contextmanager
    def _fitting(self, features: Features, estimator: Any) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, ImportError) as error:  # how they refuse a setting
            raise InputError(f"{self.name} could not be fitted: {error}") from error
        self.encoders_, self.estimator_ = features.encoders, estimator
        self.content_ = _content(features)

    def _was_fitted_on(self, features: Features) -> bool:
        return _content(features) == self.content_


def _content(features: Features) -> tuple[int, int]:
    return zlib.crc32(features.matrix.data), zlib.crc32(features.graph.adjacency.indices.data)


class TableEstimator(Estimator):
    """A scikit-learn outlier estimator, on ``Features.matrix``."""

    def fit(self, graph: Graph) -> Self:
        features, estimator = Features.of(graph), self._seeded()
        with self._fitting(features, estimator):
            estimator.fit(features.matrix)
        return self

    def _seeded(self) -> Any:
        estimator = deepcopy(self.estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, self.options.seed))

    def score(self, graph: Graph) -> np.ndarray:
        require_fitted(self)
        features, estimator = Features.of(graph, self.encoders_), self.estimator_
        last = estimator[-1] if hasattr(estimator, "steps") else estimator
        if hasattr(last, "negative_outlier_factor_") and self._was_fitted_on(features):
            return -last.negative_outlier_factor_  # else each node would be its own neighbour
        scorer = getattr(estimator, "decision_function", getattr(estimator, "score_samples", None))
        if scorer is None:
            raise InputError(
                f"{self.name} has no decision_function or score_samples to score this graph with. "
                "A LocalOutlierFactor has them with novelty=True."
            )
        # PyOD's estimators rise with oddness, and scikit-learn's fall.
        sign = 1 if hasattr(last, "decision_scores_") else -1
        return sign * scorer(features.matrix)


class TableClassifier(TableEstimator):
    """A scikit-learn classifier, trained on all the labels that it is shown."""

    needs = Needs(anomalous=1, normal=1)

    def fit(self, graph: Graph) -> Self:
        features, estimator = Features.of(graph), self._seeded()
        labels = supervision_for(self, graph).labels
        with self._fitting(features, estimator):
            estimator.fit(features.matrix[labels != UNKNOWN], labels[labels != UNKNOWN])
        return self

    def score(self, graph: Graph) -> np.ndarray:
        require_fitted(self)
        matrix = Features.of(graph, self.encoders_).matrix
        if hasattr(self.estimator_, "decision_function"):
            return self.estimator_.decision_function(matrix)
        return self.estimator_.predict_proba(matrix)[:, 1]


class GraphEstimator(Estimator):
    """A PyGOD detector, on the undirected links and the attributes, or else derived features."""

    def fit(self, graph: Graph) -> Self:
        from gadengine.detectors.device import seeded

        features, estimator = Features.of(graph), deepcopy(self.estimator)
        if hasattr(estimator, "tot_nodes"):
            estimator.backbone = partial(_backbone, estimator.backbone)
        with (
            self._fitting(features, estimator),
            seeded(self.options.seed),
            _whole_graph_batches(self.estimator),
        ):
            estimator.fit(_as_data(features))
        return self

    def score(self, graph: Graph) -> np.ndarray:
        from gadengine.detectors.device import seeded

        require_fitted(self)
        features = Features.of(graph, self.encoders_)
        if self._was_fitted_on(features):
            return self.estimator_.decision_score_.detach().cpu().numpy()
        with seeded(self.options.seed), _whole_graph_batches(self.estimator):
            return self.estimator_.decision_function(_as_data(features)).detach().cpu().numpy()


def _backbone(kind: Any, tot_nodes: int = 0, **settings: Any) -> Any:
    """PyGOD 1.1's GAD-NR hands its layers an argument that PyG refuses."""
    return kind(**settings)


def _as_data(features: Features) -> Any:
    import torch
    from torch_geometric.data import Data

    x = features.attributes
    if features.counts is not None:
        x = np.hstack([x, features.counts.toarray()])
    edges = np.array(features.graph.adjacency.nonzero(), np.int64)
    return Data(torch.tensor(x if x.size else features.matrix), torch.from_numpy(edges))


@contextmanager
def _whole_graph_batches(estimator: Any) -> Iterator[None]:
    """By default PyGOD samples the whole graph as one batch, with a library that pip lacks."""
    import torch

    def one_batch(data: Any, *_: Any, **__: Any) -> list[Any]:
        data.batch_size, data.n_id = data.num_nodes, torch.arange(data.num_nodes)
        return [data]

    if getattr(estimator, "batch_size", None) == 0 and set(estimator.num_neigh) == {-1}:
        with patch(f"{estimator.fit.__module__}.NeighborLoader", one_batch):
            yield
    else:
        yield
