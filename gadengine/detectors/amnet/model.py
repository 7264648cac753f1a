"""AMNet's network: K filters, attention over them for each node, and a classifier."""

import torch
from torch import Tensor, nn

from gadengine.detectors.amnet.filters import bernstein_in_chebyshev


class Network(nn.Module):
    """Filter 0 starts low-pass and the last high-pass: filters that start equal stay equal.

    Unless ``restricted``, they are free Chebyshev polynomials, which start at random as in ChebNet.
    """

    basis: Tensor

    def __init__(self, width: int, hidden: int, filters: int, order: int, restricted: bool) -> None:
        super().__init__()
        self.restricted = restricted
        self.register_buffer("basis", torch.tensor(bernstein_in_chebyshev(order)).float())
        distance = torch.linspace(0, 1, filters)[:, None] - torch.linspace(0, 1, order + 1)
        logits = 3 - 6 * distance.abs() * max(filters - 1, 1) ** 0.5
        self.theta = nn.Parameter(logits if restricted else nn.init.xavier_uniform_(logits))
        self.encoders = nn.ModuleList(nn.Linear(width, hidden) for _ in range(filters))
        self.from_signal = nn.Linear(hidden, hidden // 2)
        self.from_input = nn.Linear(width, hidden // 2, bias=False)
        self.attention = nn.Linear(hidden // 2, 1, bias=False)
        self.classifier = nn.Linear(hidden, 1)

    def coefficients(self) -> Tensor:
        """(filters, order + 1), of the Chebyshev terms."""
        return self.theta.sigmoid() @ self.basis if self.restricted else self.theta

    def forward(self, terms: Tensor) -> tuple[Tensor, Tensor]:
        """Chebyshev terms (order + 1, nodes, width) -> logits, and attention (filters, nodes)."""
        embeddings, attention = self.embed(terms[0], torch.tensordot(self.coefficients(), terms, 1))
        return self.classifier(embeddings).squeeze(-1), attention

    def embed(self, inputs: Tensor, filtered: Tensor) -> tuple[Tensor, Tensor]:
        """Equations 4 to 6, from Z_k = g_k X: Z (nodes, hidden), and attention (filters, nodes)."""
        signals = torch.stack(
            [encode(z) for encode, z in zip(self.encoders, filtered, strict=True)]
        ).relu()
        weights = self.attention(torch.tanh(self.from_signal(signals) + self.from_input(inputs)))
        attention = weights.softmax(dim=0)
        return (attention * signals).sum(0), attention.squeeze(-1)


def margin_violation(attention: Tensor, anomalous: Tensor, margin: float) -> Tensor:
    """Equation 9 by node: max(0, r (a_L - a_H) + zeta), r = 1 for anomalies, else -1."""
    return ((2 * anomalous - 1) * (attention[0] - attention[-1]) + margin).relu()
