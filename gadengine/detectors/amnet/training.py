"""The training loop that AMNet and its GNN baselines share."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gadengine.detectors.adam import Adam
from gadengine.detectors.amnet.model import margin_violation
from gadengine.detectors.device import upload
from gadengine.graph.splits import Supervision
from gadengine.kernels.ranks import Ranking

if TYPE_CHECKING:
    from gadengine.detectors.amnet import AMNet

FILTER_PACE = 10  # times the learning rate: a few weights, with far to go
Forward = Callable[[int], tuple[Tensor, Tensor | None]]


def batches(supervision: Supervision, size: int, seed: int) -> list[np.ndarray]:
    """The training nodes in batches, then the validation nodes. Fixed batches need no gathering."""
    _, train, validation = supervision
    shuffled = np.random.default_rng(seed).permutation(train)
    return [*np.array_split(shuffled, -(-len(train) // size)), validation]


def fit(
    model: nn.Module,
    forward: Forward,
    parts: list[np.ndarray],
    supervision: Supervision,
    settings: AMNet,
) -> pd.DataFrame:
    """Train, leave the model at its best epoch on validation, and return a row for each epoch.

    ``forward`` maps the number of one of the ``parts`` to its nodes' logits and attention.
    """
    (labels, train, validation), training = supervision, settings.training
    device = next(model.parameters()).device
    class_weight = (0.5 * len(train) / np.bincount(labels[train])).astype(np.float32)
    targets = [upload(labels[part].astype(np.float32), device) for part in parts]
    weights = [upload(class_weight[labels[part]] / len(part), device) for part in parts]
    truth = labels[validation] == 1

    parameters = dict(model.named_parameters())
    theta = [parameters.pop("theta")] if "theta" in parameters else []
    optimisers = [
        Adam(parameters.values(), training.learning_rate, training.weight_decay),
        Adam(theta, FILTER_PACE * training.learning_rate),
    ]
    rng = np.random.default_rng(settings.options.seed)
    history: list[dict[str, float]] = []
    best, best_epoch, best_state = -np.inf, 0, model.state_dict()
    for epoch in range(training.epochs):
        settings.report(epoch / training.epochs)
        for part in rng.permutation(len(parts) - 1):
            logits, attention = forward(part)
            loss = F.binary_cross_entropy_with_logits(logits, targets[part], reduction="none")
            if attention is not None:
                loss = loss + settings.beta * margin_violation(
                    attention, targets[part], settings.margin
                )
            (loss @ weights[part]).backward()
            for optimiser in optimisers:
                optimiser.step()

        with torch.no_grad():
            logits, attention = forward(-1)
        ranking = Ranking.of(logits.cpu().numpy(), truth)
        row = {
            "epoch": epoch + 1,
            "auc": ranking.auc,
            "average_precision": ranking.average_precision,
        }
        if attention is not None:
            for k, shares in enumerate(attention.cpu().numpy()):
                row |= {
                    f"normal_{k}": shares[~truth].mean(),
                    f"anomalous_{k}": shares[truth].mean(),
                }
        history.append(row)
        # A tie goes to the later epoch: a few validation nodes are soon ranked perfectly.
        merit = row["auc"] + row["average_precision"]
        if merit >= best:
            best_epoch = epoch if merit > best else best_epoch
            best, kept, best_state = merit, epoch + 1, deepcopy(model.state_dict())
        if epoch - best_epoch >= training.patience:
            break
    model.load_state_dict(best_state)
    return pd.DataFrame(history).assign(kept=lambda table: table["epoch"] == kept)
