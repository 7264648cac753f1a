"""ARISE: Duan et al., Graph Anomaly Detection on Attributed Networks via Substructure Awareness."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from gadengine.detectors.arise.contrast import Contrast, Inputs, attribute_scores, embed, train
from gadengine.detectors.arise.regions import PROPOSALS, propose_regions, topology_scores
from gadengine.detectors.contract import Detection, Detector, Task
from gadengine.detectors.device import on_device, seeded

DERIVED_WEIGHT = 1 / 8


@dataclass(frozen=True)
class Arise(Detector):
    """Dense regions of unlike nodes (topology), and nodes unlike their context (attribute)."""

    name: ClassVar[str] = "arise"

    hidden: int = 64
    epochs: int = 100
    batch_size: int = 300
    learning_rate: float = 0.0015
    rounds: int = 256
    most_steps: int = 4_000
    """Training ends here on a graph too large for all its epochs."""
    most_subgraphs: int = 32_000_000
    """Scoring takes fewer rounds, but at least 8, where nodes x rounds would pass this."""
    similarity: str = "embeddings"
    """Or ``attributes``: table VI."""
    regions: str = "k-core"
    """Or a community search from networkx: table VII."""
    size: str = "nodes"
    """Or ``pairs``, as the weight in equation 9: table VIII."""
    averaging: bool = True
    """Whether equation 2 divides by the number of pairs: table VIII."""

    def __post_init__(self) -> None:
        self.require_positive(
            "hidden",
            "epochs",
            "batch_size",
            "learning_rate",
            "rounds",
            "most_steps",
            "most_subgraphs",
        )
        self.require_choice("similarity", ["embeddings", "attributes"])
        self.require_choice("regions", PROPOSALS)
        self.require_choice("size", ["nodes", "pairs"])

    def detect(self, task: Task) -> Detection:
        rng = np.random.default_rng(task.seed)
        adjacency = task.graph.adjacency
        rounds = min(self.rounds, max(self.most_subgraphs // len(task.graph), 8))
        with on_device(task.device) as device:
            inputs = Inputs.of(task.features, device)
            with seeded(task.seed):
                model = Contrast(inputs.width, self.hidden).to(device)
            for done in train(model, inputs, adjacency, self, rng):
                task.report(0.6 * done)
            projected = embed(model, inputs)
            attribute = attribute_scores(
                model, projected, adjacency, rounds, rng, lambda done: task.report(0.6 + 0.4 * done)
            )
            vectors = projected[:-1].relu_().cpu().numpy()
        alone = task.graph.degree == 0  # with no subgraph to differ from
        attribute[alone] = np.median(attribute[~alone])
        topology, tables = topology_scores(
            propose_regions(task, self.regions),
            vectors if self.similarity == "embeddings" else inputs.raw(),
            self,
        )
        # A clique's members are alike in structure, so derived attributes alone would clear them.
        attribute = _min_max(attribute) * (1 if task.graph.has_attributes else DERIVED_WEIGHT)
        return Detection(
            pd.DataFrame({"topology": _min_max(topology), "attribute": attribute}), tables
        )


def _min_max(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.min()) / (np.ptp(scores) or 1)
