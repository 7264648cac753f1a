"""Polynomial graph filters, on the halved Laplacian L = (I - D^-1/2 A D^-1/2) / 2.

Every filter is kept as coefficients of T_j(I - 2L), the Chebyshev polynomials: M sparse products
give them all, and they stay well conditioned at any order.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
import torch
from numpy.polynomial import chebyshev
from scipy.special import comb
from torch import Tensor

from gadengine.kernels.card import upload_sparse


def normalised_adjacency(adjacency: sp.csr_array, device: torch.device) -> Tensor:
    """I - 2L"""
    degree = np.diff(adjacency.indptr)
    scale = np.maximum(degree, 1).astype(np.float32) ** -0.5
    weights = np.repeat(scale, degree) * scale[adjacency.indices]
    matrix = sp.csr_array((weights, adjacency.indices, adjacency.indptr), adjacency.shape)
    return upload_sparse(matrix, device)


def chebyshev_terms(operator: Tensor, signal: Tensor, order: int) -> Iterator[Tensor]:
    """T_0 X to T_M X, holding two at a time."""
    yield signal
    before, term = signal, operator @ signal
    yield term
    for _ in range(order - 1):
        before, term = term, torch.addmm(before, operator, term, beta=-1, alpha=2)
        yield term


def bernstein_in_chebyshev(order: int) -> np.ndarray:
    """Row m holds the coefficients of C(M, m) L^m (I - L)^(M - m)."""
    points = chebyshev.chebpts1(order + 1)
    frequency, m = (1 - points[:, None]) / 2, np.arange(order + 1)
    values = comb(order, m) * frequency**m * (1 - frequency) ** (order - m)
    return chebyshev.chebfit(points, values, order).T


def responses(coefficients: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """Each filter's gain at the given eigenvalues of L."""
    return chebyshev.chebval(1 - 2 * frequency, coefficients.T)
