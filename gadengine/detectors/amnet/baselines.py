"""The general GNNs of the paper's table 1, in AMNet's training loop."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from gadengine.detectors.amnet import BASELINES, AMNet
from gadengine.detectors.amnet.training import batches, fit
from gadengine.detectors.detection import Detection
from gadengine.detectors.device import seeded, upload
from gadengine.graph import Graph
from gadengine.graph.splits import Supervision


class Baseline(nn.Module):
    def __init__(self, kind: str, width: int, hidden: int) -> None:
        from torch_geometric.nn import models

        super().__init__()
        self.layers = getattr(models, BASELINES[kind])(width, hidden, 2)
        self.classifier = nn.Linear(hidden, 1)

    def forward(self, inputs: Tensor, edges: Tensor) -> Tensor:
        return self.classifier(self.layers(inputs, edges).relu())[:, 0]


def untrained(inputs: Tensor, settings: AMNet) -> Baseline:
    with seeded(settings.options.seed):
        return Baseline(settings.network, inputs.shape[1], settings.hidden).to(inputs.device)


def train(
    graph: Graph, inputs: Tensor, supervision: Supervision, settings: AMNet
) -> tuple[Baseline, pd.DataFrame]:
    edges, seed = _edge_index(graph, inputs.device), settings.options.seed
    model = untrained(inputs, settings)
    parts = batches(supervision, len(graph), seed)  # one, as each step passes over the whole graph
    nodes = [upload(part, inputs.device) for part in parts]

    def forward(part: int) -> tuple[Tensor, None]:
        return model(inputs, edges)[nodes[part]], None

    return model, fit(model, forward, parts, supervision, settings)


@torch.no_grad()
def examine(model: Baseline, graph: Graph, inputs: Tensor) -> Detection:
    logits = model(inputs, _edge_index(graph, inputs.device))
    return Detection(pd.DataFrame({"score": logits.cpu().numpy()}))


def _edge_index(graph: Graph, device: torch.device) -> Tensor:
    return upload(np.array(graph.adjacency.nonzero(), np.int64), device)
