"""The optimizer of both the pointer model and the parser."""

from collections.abc import Mapping
from typing import Any

import torch
from torch.optim.adamw import adamw


class Adam:
    """Fused AdamW. torch's own class would start CUDA even for weights on the CPU, and fail beside an unusable card."""

    def __init__(self, weights: Mapping[str, torch.Tensor], beta2: float = 0.999, weight_decay: float = 0.0) -> None:
        self.weights = weights
        self.options: dict[str, Any] = {"beta1": 0.9, "beta2": beta2, "eps": 1e-8, "weight_decay": weight_decay}
        self.state = {f"steps/{name}": weight.new_zeros(()) for name, weight in weights.items()}
        for moment in ("mean", "square"):
            self.state |= {f"{moment}/{name}": torch.zeros_like(weight) for name, weight in weights.items()}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Update the weights that have a gradient, and clear their gradients."""
        gradients = {name: weight.grad for name, weight in self.weights.items() if weight.grad is not None}
        weights = [self.weights[name] for name in gradients]
        means, squares, steps = (
            [self.state[f"{kind}/{name}"] for name in gradients] for kind in ("mean", "square", "steps")
        )
        options: dict[str, Any] = self.options | {"lr": rate, "fused": True, "amsgrad": False, "maximize": False}
        adamw(weights, list(gradients.values()), means, squares, [], steps, **options)
        for weight in weights:
            weight.grad = None
