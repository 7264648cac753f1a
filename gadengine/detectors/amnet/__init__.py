"""AMNet: Chai et al., Can Abnormality be Detected by Graph Neural Networks? (IJCAI 2022)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gadengine.detectors.contract import Detector, Gives, Needs, require_fitted, supervision_for
from gadengine.detectors.detection import Detection
from gadengine.detectors.evidence import flow_features
from gadengine.features import Features
from gadengine.graph import Graph
from gadengine.options import option

BASELINES = {"gcn": "GCN", "graphsage": "GraphSAGE", "gat": "GAT", "gin": "GIN"}


class Training(NamedTuple):
    epochs: int
    patience: int
    learning_rate: float
    weight_decay: float


_SPECTRAL = Training(200, 40, 0.005, 1.0)
_GENERAL = Training(1000, 100, 0.01, 0.0)  # an epoch is one step, over the whole graph


def _unset(name: str) -> str:
    return f" Unset: {getattr(_SPECTRAL, name):g}, or {getattr(_GENERAL, name):g} for a baseline."


@dataclass
class AMNet(Detector):
    """Which frequencies of the attributes set anomalies apart, learned from labels.

    Scores are log-odds.
    """

    name = "amnet"
    needs = Needs(anomalous=5, normal=5, device=True, feature_copies=8)
    gives = Gives(blend_prior=0.2)  # stopping early on the validation nodes flatters it there

    filters: int = option(2, "The number of filters, K.", least=1)
    order: int = option(5, "The order of each filter's polynomial, M.", least=1)
    hidden: int = option(64, "The width of the hidden layer.", least=1, search=(16, 32, 64, 128))
    beta: float = option(0.5, "The weight of the attention constraint; 0 is AMNet-AC.", least=0)
    margin: float = option(0.1, "The margin of that constraint.")
    epochs: int | None = option(
        None, f"The most passes over the labels.{_unset('epochs')}", kind=int, least=1
    )
    patience: int | None = option(
        None, f"Stop after this many epochs without a gain.{_unset('patience')}", kind=int, least=1
    )
    batch_size: int = option(1024, "The nodes in a step; a general GNN takes all.", least=1)
    learning_rate: float | None = option(
        None,
        f"AdamW's; the filters take ten times this.{_unset('learning_rate')}",
        kind=float,
        positive=True,
        search=(0.001, 0.003, 0.01, 0.03),
    )
    weight_decay: float | None = option(
        None,
        f"AdamW's; the filters have none.{_unset('weight_decay')}",
        kind=float,
        least=0,
        search=(0.0, 0.1, 1.0, 3.0),
    )
    network: str = option(
        "bernstein",
        "The paper's filters, its AMNet-Cheb, or a general GNN as a baseline.",
        choices=("bernstein", "chebyshev", *BASELINES),
    )

    @property
    def training(self) -> Training:
        given = {name: own for name in Training._fields if (own := getattr(self, name)) is not None}
        return (_GENERAL if self.network in BASELINES else _SPECTRAL)._replace(**given)

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | self.training._asdict()

    def fit(self, graph: Graph) -> Self:
        from gadengine.detectors.device import on_device, upload

        supervision, features = supervision_for(self, graph), Features.of(graph)
        self.reads_rows_ = graph.event_labels is not None
        with on_device(self.options.device) as device:
            inputs = upload(self._inputs(features), device)
            model, self.history_ = self._family().train(graph, inputs, supervision, self)
        self.encoders_, self.weights_ = features.encoders, dict(model.state_dict())
        return self

    def examine(self, graph: Graph) -> Detection:
        from gadengine.detectors.device import on_device, upload

        require_fitted(self)
        with on_device(self.options.device) as device:
            inputs = upload(self._inputs(Features.of(graph, self.encoders_)), device)
            model = self._family().untrained(inputs, self)
            model.load_state_dict(self.weights_)
            found = self._family().examine(model.eval(), graph, inputs)
        return Detection(found.nodes, found.tables | {"history": self.history_})

    @staticmethod
    def explain_node(found: Detection, position: int) -> Iterator[str]:
        if len((attention := found.nodes.filter(like="attention")).columns) > 1:
            high = attention.iloc[:, -1]
            yield (
                f"AMNet gives {high.iloc[position]:.0%} of its attention to the high-pass filter, "
                "which picks out differences from neighbours; "
                f"the average node gets {high.mean():.0%}."
            )

    def _inputs(self, features: Features) -> np.ndarray:
        return np.hstack(
            [features.matrix, *([flow_features(features)] if self.reads_rows_ else [])]
        )

    def _family(self) -> Any:
        from gadengine.detectors.amnet import baselines, spectral

        return baselines if self.network in BASELINES else spectral
