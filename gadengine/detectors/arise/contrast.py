"""ARISE's attribute module: a one-layer GCN that tells a node's own subgraph from another's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gadengine.detectors.adam import Adam
from gadengine.detectors.arise.places import places
from gadengine.detectors.device import chunk_rows, upload
from gadengine.detectors.evidence import flow_features
from gadengine.features import Features
from gadengine.features.counts import scale_rows
from gadengine.kernels.walks import SUBGRAPH_SIZE, sample_subgraphs

if TYPE_CHECKING:
    from gadengine.detectors.arise import Arise


@dataclass(frozen=True)
class Inputs:
    """Dense columns on the device and sparse ones beside them. Row -1 of each is zeros."""

    dense: Tensor
    sparse: sp.csr_array

    @classmethod
    def of(cls, features: Features, device: torch.device) -> Inputs:
        size, counts = len(features.graph), features.counts
        bare = counts is None and not features.attributes.size
        blocks = [places(features)] if bare else [features.attributes, features.activity]
        dense = np.zeros((size + 1, sum(block.shape[1] for block in blocks)), np.float32)
        np.concatenate(blocks, axis=1, out=dense[:-1])
        # As plain columns, this evidence would make a scheme's members explain each other's links.
        dense[:-1] /= 1 + np.square(flow_features(features).clip(0)).sum(axis=1, keepdims=True)
        sparse = sp.csr_array((size, 0), dtype=np.float32)
        if counts is not None:
            sparse = scale_rows(counts, abs(counts).sum(axis=1))
            dense /= max(dense.shape[1], 1)  # to about the same L1 norm
        sparse.resize((size + 1, sparse.shape[1]))
        return cls(upload(dense, device), sparse)

    @property
    def width(self) -> int:
        return self.dense.shape[1] + self.sparse.shape[1]

    def raw(self) -> sp.csr_array:
        return sp.hstack([sp.csr_array(self.dense.cpu().numpy()), self.sparse], "csr")[:-1]

    def project(self, nodes: np.ndarray, weight: Tensor) -> Tensor:
        """X[nodes] W"""
        split = self.dense.shape[1]
        if not self.sparse.nnz:
            return self.dense[upload(nodes, weight.device)] @ weight[:split]
        rows = self.sparse[nodes]
        rows = sp.csr_array(
            (rows.data, rows.indices + split, rows.indptr), (len(nodes), len(weight))
        )
        projected = _SparseProduct.apply(weight, rows)
        if split:
            projected = projected.addmm(self.dense[upload(nodes, weight.device)], weight[:split])
        return projected


class _SparseProduct(torch.autograd.Function):
    """Rows times weights. The gradient is the same product on the transpose, which is several
    times quicker than embedding_bag's own."""

    @staticmethod
    def forward(ctx, weight: Tensor, rows: sp.csr_array) -> Tensor:  # type: ignore[no-untyped-def]
        ctx.rows = rows
        return _bag_product(rows, weight.detach())

    @staticmethod
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[no-untyped-def]
        return _bag_product(ctx.rows.tocsc(), gradient.contiguous()), None


def _bag_product(rows: sp.csr_array | sp.csc_array, matrix: Tensor) -> Tensor:
    indices, offsets, weights = (
        upload(part, matrix.device) for part in (rows.indices, rows.indptr, rows.data)
    )
    return F.embedding_bag(
        indices, matrix, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def _propagation_table() -> Tensor:
    """D^-1/2 (A + I) D^-1/2 for every pattern of links, less the masked target's column.

    Each is divided by the nodes that the walk reached, which makes the readout's sum a mean.
    """
    later, earlier = torch.tril_indices(SUBGRAPH_SIZE, SUBGRAPH_SIZE, -1)
    bits = torch.arange(1 << len(later))[:, None] >> torch.arange(len(later)) & 1
    links = torch.eye(SUBGRAPH_SIZE).repeat(len(bits), 1, 1)
    links[:, later, earlier] = links[:, earlier, later] = bits.float()
    scale = links.sum(-1, keepdim=True).rsqrt()
    reached = (links.sum(-1) > 1).sum(-1).clamp(min=1)[:, None, None]
    return (scale * links * scale.mT / reached)[:, :, 1:].contiguous()


class Contrast(nn.Module):
    """Equations 3 to 6, on attributes already multiplied by ``weight``."""

    propagation: Tensor

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(width, hidden)))
        self.bilinear = nn.Parameter(nn.init.xavier_uniform_(torch.empty(hidden, hidden)))
        self.bias = nn.Parameter(torch.zeros(()))
        self.register_buffer("propagation", _propagation_table())

    def query(self, target: Tensor) -> Tensor:
        """(batch, hidden) -> z W~"""
        return target.relu() @ self.bilinear

    def forward(self, query: Tensor, context: Tensor, links: Tensor) -> tuple[Tensor, Tensor]:
        """Logits against each target's own subgraph, and against the one before it in the batch."""
        readout = torch.bmm(self.propagation[links], context).relu_().sum(1)
        own, other = (
            torch.linalg.vecdot(query, readout),
            torch.linalg.vecdot(query, readout.roll(1, 0)),
        )
        return own + self.bias, other + self.bias


def train(
    model: Contrast,
    inputs: Inputs,
    adjacency: sp.csr_array,
    settings: Arise,
    rng: np.random.Generator,
) -> Iterator[float]:
    """Minimise equation 7, yielding the share done."""
    size, device = adjacency.shape[0], model.weight.device
    optimiser = Adam(model.parameters(), settings.learning_rate)
    batches = max(round(size / settings.batch_size), 1)
    steps = min(settings.epochs * batches, settings.most_steps)
    for first in range(0, steps, batches):
        parts = np.array_split(rng.permutation(size), batches)[: steps - first]
        nodes, links = sample_subgraphs(
            adjacency, np.concatenate(parts), int(rng.integers(1 << 62))
        )
        cuts = np.cumsum([len(part) for part in parts[:-1]], dtype=int).tolist()
        epoch = zip(np.split(nodes, cuts), upload(links, device).tensor_split(cuts), strict=True)
        for step, (batch, batch_links) in enumerate(epoch, first):
            projected = inputs.project(batch.ravel(), model.weight).view(*batch.shape, -1)
            target, context = projected.split([1, SUBGRAPH_SIZE - 1], dim=1)
            own, other = model(model.query(target.squeeze(1)), context, batch_links)
            F.softplus(torch.cat([-own, other])).mean().backward()
            optimiser.step()
            if step % 50 == 0:
                yield step / steps


@torch.no_grad()
def embed(model: Contrast, inputs: Inputs) -> Tensor:
    """X W for every node, and for the row of zeros."""
    return inputs.project(np.arange(len(inputs.dense)), model.weight)


@torch.no_grad()
def attribute_scores(
    model: Contrast,
    projected: Tensor,
    adjacency: sp.csr_array,
    rounds: int,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> np.ndarray:
    """Equations 10 and 11. A round gathers three rows a node and never meets the attributes."""
    size, device = adjacency.shape[0], projected.device
    queries = model.query(projected[:-1])
    total = torch.zeros(size, device=device)
    chunks = -(-size // chunk_rows(device, 10 * projected[0].nbytes))
    for done in range(rounds):
        report(done / rounds)
        order = rng.permutation(size)
        sampled, links = sample_subgraphs(adjacency, order, int(rng.integers(1 << 62)))
        for nodes, chunk_links in zip(
            upload(sampled, device).remainder(size + 1).tensor_split(chunks),
            upload(links, device).tensor_split(chunks),
            strict=True,
        ):
            context = F.embedding(nodes[:, 1:], projected)
            own, other = model(F.embedding(nodes[:, 0], queries), context, chunk_links)
            total.index_add_(0, nodes[:, 0], other.sigmoid() - own.sigmoid())
    return (total / rounds).cpu().numpy()
