"""AMNet's network on a graph: training on the labelled rows, and scoring all of them."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from gadengine.detectors.amnet import AMNet
from gadengine.detectors.amnet.filters import chebyshev_terms, normalised_adjacency, responses
from gadengine.detectors.amnet.model import Network
from gadengine.detectors.amnet.training import batches, fit
from gadengine.detectors.detection import Detection, embedding_table
from gadengine.detectors.device import chunk_rows, seeded, upload
from gadengine.graph import Graph
from gadengine.graph.splits import Supervision
from gadengine.machine.parts import blocks


def untrained(inputs: Tensor, settings: AMNet) -> Network:
    with seeded(settings.options.seed):
        sizes = inputs.shape[1], settings.hidden, settings.filters, settings.order
        return Network(*sizes, settings.network == "bernstein").to(inputs.device)


def train(
    graph: Graph, inputs: Tensor, supervision: Supervision, settings: AMNet
) -> tuple[Network, pd.DataFrame]:
    seed, model = settings.options.seed, untrained(inputs, settings)
    # The terms are fixed, so training touches the labelled rows and never the graph.
    parts = batches(supervision, settings.batch_size, seed)
    labelled = upload(np.concatenate(parts), inputs.device)
    operator = normalised_adjacency(graph.adjacency, inputs.device)
    terms = torch.stack(
        [term[labelled] for term in chebyshev_terms(operator, inputs, settings.order)]
    )
    by_part = [part.contiguous() for part in terms.split(list(map(len, parts)), dim=1)]
    return model, fit(model, lambda part: model(by_part[part]), parts, supervision, settings)


@torch.no_grad()
def examine(model: Network, graph: Graph, inputs: Tensor) -> Detection:
    coefficients = model.coefficients().detach()
    filters, terms = coefficients.shape
    filtered = inputs.new_zeros(filters, *inputs.shape)
    operator = normalised_adjacency(graph.adjacency, inputs.device)
    for j, term in enumerate(chebyshev_terms(operator, inputs, terms - 1)):
        filtered.addcmul_(coefficients[:, j, None, None], term)
    rows = chunk_rows(inputs.device, 16 * filters * model.classifier.in_features)
    embeddings = inputs.new_empty(len(inputs), model.classifier.in_features)
    attention = inputs.new_empty(filters, len(inputs))
    for part in blocks(len(inputs), rows):
        embeddings[part], attention[:, part] = model.embed(inputs[part], filtered[:, part])
    logits = model.classifier(embeddings)[:, 0].cpu()

    frequency = np.linspace(0, 1, 101)
    gains = responses(coefficients.cpu().numpy(), frequency)
    nodes = {f"attention_{k}": shares for k, shares in enumerate(attention.cpu().numpy())}
    curves = {"frequency": frequency} | {f"filter_{k}": gain for k, gain in enumerate(gains)}
    tables = {"filters": pd.DataFrame(curves)} | embedding_table(embeddings.cpu().numpy())
    return Detection(pd.DataFrame({"score": logits.numpy()} | nodes), tables)
