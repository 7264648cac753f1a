"""torch's fused AdamW without its Optimizer class, which loads a compiler for most of a second."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw

_USUAL = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}


class Adam:
    """It takes the gradients that ``backward`` left on its parameters."""

    def __init__(self, parameters: Iterable[Tensor], rate: float, weight_decay: float = 0) -> None:
        self.parameters = list(parameters)
        self.settings: dict = _USUAL | {"lr": rate, "weight_decay": weight_decay, "fused": True}
        self.means = [torch.zeros_like(p) for p in self.parameters]
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.steps = [p.new_zeros(()) for p in self.parameters]

    @torch.no_grad()
    def step(self) -> None:
        gradients: list = [p.grad for p in self.parameters]
        adamw(self.parameters, gradients, self.means, self.squares, [], self.steps, **self.settings)
        for parameter in self.parameters:
            parameter.grad = None
