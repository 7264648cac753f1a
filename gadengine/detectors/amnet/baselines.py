"""The general GNNs of the paper's table 1, each step over the whole graph."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from gadengine.detectors.amnet import BASELINES, AMNet
from gadengine.detectors.amnet.training import batches, fit
from gadengine.detectors.detection import Detection, embedding_table
from gadengine.detectors.device import seeded, upload
from gadengine.graph import Graph
from gadengine.graph.splits import Supervision
from gadengine.kernels.card import upload_sparse


class Baseline(nn.Module):
    def __init__(self, kind: str, width: int, hidden: int) -> None:
        from torch_geometric.nn import models

        super().__init__()
        self.kind = kind
        own = {"cached": True} if kind == "gcn" else {}
        self.layers = getattr(models, BASELINES[kind])(width, hidden, 2, **own)
        self.classifier = nn.Linear(hidden, 1)

    def forward(self, inputs: Tensor, edges: Tensor) -> Tensor:
        return self.classifier(self.embed(inputs, edges))[:, 0]

    def embed(self, inputs: Tensor, edges: Tensor) -> Tensor:
        with torch.sparse.check_sparse_tensor_invariants(False):  # else PyG's own matrices warn
            return self.layers(inputs, edges).relu()


def untrained(inputs: Tensor, settings: AMNet) -> Baseline:
    with seeded(settings.options.seed):
        return Baseline(settings.network, inputs.shape[1], settings.hidden).to(inputs.device)


def train(
    graph: Graph, inputs: Tensor, supervision: Supervision, settings: AMNet
) -> tuple[Baseline, pd.DataFrame]:
    edges, seed = _edges(graph, settings.network, inputs.device), settings.options.seed
    model = untrained(inputs, settings)
    parts = batches(supervision, len(graph), seed)  # one, as each step passes over the whole graph
    nodes = [upload(part, inputs.device) for part in parts]

    def forward(part: int) -> tuple[Tensor, None]:
        return model(inputs, edges)[nodes[part]], None

    return model, fit(model, forward, parts, supervision, settings)


@torch.no_grad()
def examine(model: Baseline, graph: Graph, inputs: Tensor) -> Detection:
    embeddings = model.embed(inputs, _edges(graph, model.kind, inputs.device))
    nodes = pd.DataFrame({"score": model.classifier(embeddings)[:, 0].cpu().numpy()})
    return Detection(nodes, embedding_table(embeddings.cpu().numpy()))


def _edges(graph: Graph, kind: str, device: torch.device) -> Tensor:
    """As a sparse matrix where a layer is one product with it, which spares a vector an edge."""
    if kind == "gat":
        return upload(np.array(graph.adjacency.nonzero(), np.int64), device)
    return upload_sparse(graph.adjacency.astype(np.float32), device)
