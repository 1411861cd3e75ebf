"""Low-rank adaptation (Hu et al. 2022): the encoder's weights W stay as they are, and W + up @ down is learned."""

from typing import Any

import torch
from torch import Tensor, nn

_SCALE = 2.0


class Adapted(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        bound = frozen.in_features**-0.5
        self.down = nn.Parameter(torch.empty(rank, frozen.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))
        self.rounded: Any = None  # while training, perhaps a quicker stand-in for `frozen`: see rounding.py

    def forward(self, inputs: Tensor) -> Tensor:
        if self.rounded is not None:
            return self.rounded(inputs, _SCALE * self.down, self.up)
        return self.frozen(inputs) + inputs @ (_SCALE * self.down).T @ self.up.T

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        self.frozen.weight.addmm_(self.up, self.down, alpha=_SCALE)
        return self.frozen


def attach(model: nn.Module, rank: int) -> None:
    """Freeze a model, and adapt each of its linear layers."""
    model.requires_grad_(False)
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear):
            model.set_submodule(name, Adapted(layer, rank))


def merge(model: nn.Module) -> None:
    """Add the adapters into the weights, after which they cost no time."""
    for name, layer in list(model.named_modules()):
        if isinstance(layer, Adapted):
            model.set_submodule(name, layer.merged())
