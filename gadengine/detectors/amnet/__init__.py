"""AMNet: Chai et al., Can Abnormality be Detected by Graph Neural Networks? (IJCAI 2022)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from gadengine.detectors.amnet.filters import chebyshev_terms, normalised_adjacency, responses
from gadengine.detectors.amnet.model import Network
from gadengine.detectors.amnet.training import batches, fit
from gadengine.detectors.contract import Detection, Detector, Task
from gadengine.detectors.device import chunk_rows, on_device, seeded, upload

BASELINES = {"gcn": "GCN", "graphsage": "GraphSAGE", "gat": "GAT", "gin": "GIN"}


@dataclass(frozen=True)
class AMNet(Detector):
    """Learns which frequencies of the attributes set anomalies apart. Scores are log-odds."""

    name: ClassVar[str] = "amnet"

    filters: int = 2
    order: int = 5
    hidden: int = 64
    beta: float = 0.5
    """The weight of the attention constraint; 0 is the paper's AMNet-AC."""
    margin: float = 0.1
    epochs: int = 200
    patience: int = 40
    batch_size: int = 1024
    learning_rate: float = 0.005
    weight_decay: float = 1.0
    network: str = "bernstein"
    """Or ``chebyshev`` (the paper's AMNet-Cheb), or a baseline: gcn, graphsage, gat, gin."""

    def __post_init__(self) -> None:
        self.require_positive(
            "filters", "order", "hidden", "epochs", "patience", "batch_size", "learning_rate"
        )
        self.require_choice("network", ["bernstein", "chebyshev", *BASELINES])

    def detect(self, task: Task) -> Detection:
        with on_device(task.device) as device:
            matrix = task.features.matrix()
            inputs = upload(
                matrix if matrix.size else np.ones((len(matrix), 1), np.float32), device
            )
            run = self._baseline if self.network in BASELINES else self._filtered
            return run(task, inputs)

    def _filtered(self, task: Task, inputs: Tensor) -> Detection:
        operator = normalised_adjacency(task.graph.adjacency, inputs.device)
        with seeded(task.seed):
            restricted = self.network == "bernstein"
            model = Network(inputs.shape[1], self.hidden, self.filters, self.order, restricted)
        model.to(inputs.device)
        # The terms are fixed, so training touches the labelled rows and never the graph.
        parts = batches(task, self.batch_size)
        labelled = upload(np.concatenate(parts), inputs.device)
        terms = torch.stack(
            [term[labelled] for term in chebyshev_terms(operator, inputs, self.order)]
        )
        by_part = [part.contiguous() for part in terms.split(list(map(len, parts)), dim=1)]
        history = fit(model, lambda part: model(by_part[part]), parts, self, task)

        with torch.no_grad():
            coefficients = model.coefficients()
            filtered = inputs.new_zeros(self.filters, *inputs.shape)
            for j, term in enumerate(chebyshev_terms(operator, inputs, self.order)):
                filtered.addcmul_(coefficients[:, j, None, None], term)
            rows = chunk_rows(inputs.device, 16 * self.filters * self.hidden)
            chunks = map(model.classify, inputs.split(rows), filtered.split(rows, dim=1))
            logits, attention = (torch.cat(parts, -1).cpu() for parts in zip(*chunks, strict=True))
        frequency = np.linspace(0, 1, 101)
        gains = responses(coefficients.detach().cpu().numpy(), frequency)
        nodes = {f"attention_{k}": shares for k, shares in enumerate(attention.numpy())}
        filters = {"frequency": frequency} | {f"filter_{k}": gain for k, gain in enumerate(gains)}
        return Detection(
            pd.DataFrame({"score": logits.numpy()} | nodes),
            {"filters": pd.DataFrame(filters), "history": history},
        )

    def _baseline(self, task: Task, inputs: Tensor) -> Detection:
        from torch_geometric.nn import models

        edges = upload(np.array(task.graph.adjacency.nonzero(), np.int64), inputs.device)
        with seeded(task.seed):
            layers = getattr(models, BASELINES[self.network])(inputs.shape[1], self.hidden, 2)
            model = nn.ModuleList([layers, classifier := nn.Linear(self.hidden, 1)]).to(
                inputs.device
            )

        def logits() -> Tensor:
            return classifier(layers(inputs, edges).relu())[:, 0]

        parts = batches(task, len(task.graph))  # one, as each step passes over the whole graph
        nodes = [upload(part, inputs.device) for part in parts]
        history = fit(model, lambda part: (logits()[nodes[part]], None), parts, self, task)
        with torch.no_grad():
            return Detection(pd.DataFrame({"score": logits().cpu().numpy()}), {"history": history})
