"""Engines take the network's training steps: autograd's here, and faster ones in `cpu` and `cuda`."""

from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from torch import nn

from argmine._support.training import Adam, Arrays, assign, to_arrays
from argmine.pointer.batches import Batch, Table
from argmine.pointer.network import Network
from argmine.pointer.settings import Settings


def new_network(settings: Settings, features: int, types: int, seed: int = 0) -> Network:
    """Build a network with torch's usual initial weights, but from a private generator that no other thread uses."""
    network, random = Network(settings, features, types), np.random.default_rng(seed)
    for layer in network.children():
        for weight in layer.parameters():
            bound = (layer.in_features if isinstance(layer, nn.Linear) else layer.hidden_size) ** -0.5  # type: ignore[operator]
            weight.data.copy_(torch.from_numpy(random.uniform(-bound, bound, tuple(weight.shape))))
    return network


class Engine(Protocol):
    """A network with its optimizer, on the passages of one table."""

    def step(self, batch: Batch, random: np.random.Generator) -> float:
        """Take one step of Adam, and return the loss before it."""

    def scores(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Return the link and type scores of `Network.forward`, without dropout."""

    def weights(self) -> Arrays:
        """Return a copy of the weights, named and shaped as `Network` has them."""

    def state(self) -> Arrays:
        """Return the weights and Adam's moments."""

    def restore(self, state: Arrays) -> None:
        """Go back to a state."""


class TorchEngine(Engine):
    """Autograd and fused Adam on any device, with all features there from the start."""

    def __init__(self, network: Network, table: Table, device: str) -> None:
        self.network = network.to(device)
        self.features = torch.from_numpy(table.features).to(device)

    @cached_property
    def _adam(self) -> Adam:
        return Adam(dict(self.network.named_parameters()))

    def step(self, batch: Batch, random: np.random.Generator) -> float:
        torch.manual_seed(random.integers(2**62))
        links, types = self.network.train()(self.features[batch.rows], batch)
        loss = self.network.loss(links, types, batch)
        loss.backward()
        self._adam.step(self.network.settings.learning_rate)
        return loss.item()

    @torch.no_grad()
    def scores(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        links, types = self.network.eval()(self.features[batch.rows], batch)
        return links.cpu().numpy(), types.cpu().numpy()

    def weights(self) -> Arrays:
        return to_arrays(self.network.state_dict())

    def state(self) -> Arrays:
        return self.weights() | to_arrays(self._adam.state)

    def restore(self, state: Arrays) -> None:
        assign(self.network.state_dict() | self._adam.state, state)
