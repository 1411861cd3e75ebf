"""Low-rank adaptation (Hu et al. 2022): the encoder's weights W stay as they are, and W + up @ down is learned."""

import torch
from torch import Tensor, nn

_SCALE = 2.0


class Adapted(nn.Module):
    """A frozen linear layer with its adapter."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        bound = frozen.in_features**-0.5
        self.down = nn.Parameter(torch.empty(rank, frozen.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        """From [..., inputs] to [..., outputs]."""
        rows = inputs.flatten(0, -2)  # [rows, inputs]
        outputs = torch.addmm(self.frozen(rows), rows @ self.down.T, self.up.T, alpha=_SCALE)  # [rows, outputs]
        return outputs.unflatten(0, inputs.shape[:-1])


def attach(model: nn.Module, rank: int) -> None:
    """Freeze a model, and adapt each of its linear layers."""
    model.requires_grad_(False)
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear):
            model.set_submodule(name, Adapted(layer, rank))


@torch.no_grad()
def merge(model: nn.Module) -> None:
    """Add the adapters into the weights, after which they cost no time."""
    for name, layer in list(model.named_modules()):
        if isinstance(layer, Adapted):
            layer.frozen.weight.addmm_(layer.up, layer.down, alpha=_SCALE)
            model.set_submodule(name, layer.frozen)
