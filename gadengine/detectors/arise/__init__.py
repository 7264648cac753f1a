"""ARISE: Duan et al., Graph Anomaly Detection on Attributed Networks via Substructure Awareness."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from gadengine.detectors.arise.regions import PROPOSALS, min_max, propose_regions, topology_scores
from gadengine.detectors.contract import Detector, Gives, Needs, require_fitted
from gadengine.detectors.detection import Detection, embedding_table, link_sentence
from gadengine.features import Features
from gadengine.graph import Graph
from gadengine.options import option
from gadengine.wording import standing

_TRAINING = 0.6  # its share of the work


@dataclass
class Arise(Detector):
    """Dense regions of unlike nodes (topology), and nodes unlike their context (attribute)."""

    name = "arise"
    needs = Needs(device=True, bytes_a_node=600)
    gives = Gives(alpha=True, groups=True)

    hidden: int = option(64, "The width of the embeddings.", least=1, search=(16, 32, 64, 128))
    epochs: int = option(100, "Passes over the nodes in training.", least=1, search=(50, 100, 200))
    batch_size: int = option(300, "The nodes in a step.", least=1)
    learning_rate: float = option(0.0015, "Adam's.", positive=True, search=(0.0005, 0.0015, 0.005))
    rounds: int = option(256, "The subgraphs that each node is scored against.", least=1)
    most_steps: int = option(4_000, "Training ends here on a large graph.", least=1)
    most_subgraphs: int = option(
        32_000_000, "Scoring takes fewer rounds, but at least 8, to stay below this.", least=1
    )
    similarity: str = option(
        "embeddings", "What a region's nodes are compared by.", choices=("embeddings", "attributes")
    )
    regions: str = option("k-core", "How regions are proposed.", choices=PROPOSALS)
    first_k: str = option(
        "up",
        "How the mean degree is rounded to the first core's k. Down gives the paper's ablations.",
        choices=("up", "down"),
    )
    size: str = option("nodes", "A region's weight in equation 9.", choices=("nodes", "pairs"))
    averaging: bool = option(True, "Whether equation 2 divides by the number of pairs.")

    def fit(self, graph: Graph) -> Self:
        from gadengine.detectors.arise.contrast import Contrast, Inputs, train
        from gadengine.detectors.device import on_device, seeded

        features, rng = Features.of(graph), np.random.default_rng(self.options.seed)
        with on_device(self.options.device) as device:
            inputs = Inputs.of(features, device)
            with seeded(self.options.seed):
                model = Contrast(inputs.width, self.hidden).to(device)
            for done in train(model, inputs, graph.adjacency, self, rng):
                self.report(_TRAINING * done)
        self.encoders_, self.walks_ = features.encoders, rng
        self.weights_ = dict(model.state_dict())
        return self

    def examine(self, graph: Graph) -> Detection:
        from gadengine.detectors.arise.contrast import Contrast, Inputs, attribute_scores, embed
        from gadengine.detectors.device import on_device, seeded

        require_fitted(self)
        features = Features.of(graph, self.encoders_)
        rounds = min(self.rounds, max(self.most_subgraphs // len(graph), 8))
        with on_device(self.options.device) as device:
            inputs = Inputs.of(features, device)
            with seeded(self.options.seed):
                model = Contrast(inputs.width, self.hidden).to(device)
            model.load_state_dict(self.weights_)
            projected = embed(model, inputs)
            attribute = attribute_scores(
                model,
                projected,
                graph.adjacency,
                rounds,
                deepcopy(self.walks_),
                lambda done: self.report(_TRAINING + (1 - _TRAINING) * done),
            )
            vectors = projected[:-1].relu_().cpu().numpy()
        alone = graph.degree == 0  # with no subgraph to differ from
        attribute[alone] = np.median(attribute[~alone])
        topology, tables = topology_scores(
            propose_regions(features, self),
            vectors if self.similarity == "embeddings" else inputs.raw(),
            self,
        )
        nodes = {"topology": min_max(topology), "attribute": min_max(attribute)}
        return Detection(pd.DataFrame(nodes), tables | embedding_table(vectors))

    @staticmethod
    def explain_group(
        graph: Graph, found: Detection, group: pd.Series, members: np.ndarray
    ) -> Iterator[str]:
        yield link_sentence(group)
        if group["kind"] == "core":
            yield f"Each has at least {group['k']:.0f} links to the others."
        yield (
            f"Their mean similarity is {group['similarity']:.2f}; "
            "the larger a region and the lower this is, the more ARISE suspects it."
        )

    @staticmethod
    def explain_node(found: Detection, position: int) -> Iterator[str]:
        opening = "ARISE tells it from its surroundings more easily than"
        return standing(opening, found.nodes["attribute"].to_numpy(), position)
