"""An engine takes a network's training steps. `TorchEngine` takes them by autograd, and `fast` has quicker ones."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from argmine._support.adam import Adam
from argmine._support.training import Arrays, assign, to_arrays
from argmine.pointer.batches import Batch, Table
from argmine.pointer.network import Network
from argmine.pointer.settings import Settings

_GENERATOR_IN_USE = threading.Lock()


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed torch's CPU generator for a block, without disturbing the caller's draws or another training's."""
    with _GENERATOR_IN_USE, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def new_network(settings: Settings, features: int, types: int, seed: int = 0, kind: type[Network] = Network) -> Network:
    """Build a network whose initial weights follow from the seed."""
    with _seeded(seed):
        return kind(settings, features, types)


def dropout_mask(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> np.ndarray:
    """What dropout multiplies by. Every engine draws it here, so that a seed gives them all the same training."""
    return (random.random(shape, np.float32) >= rate) * np.float32(1 / (1 - rate))


class Engine(Protocol):
    """A network with its optimizer, on the passages of one table."""

    def step(self, batch: Batch, random: np.random.Generator) -> float:
        """Take one step of Adam, and return the loss before it."""

    def scores(self, batch: Batch) -> tuple[np.ndarray, ...]:
        """Return what `Network.forward` does, without dropout."""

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
        def mask(x: Tensor, rate: float) -> Tensor:
            return torch.as_tensor(dropout_mask(x.shape, rate, random), device=x.device)

        seed = int(random.spawn(1)[0].integers(2**62))  # spawning leaves the draws of `random` as they are
        with _seeded(seed):
            if self.features.is_cuda:
                torch.cuda.manual_seed_all(seed)
            loss = self._backward(self.features[batch.rows], batch, mask)
        self._adam.step(self.network.settings.learning_rate)
        return loss.item()

    def _backward(self, features: Tensor, batch: Batch, mask: Callable[[Tensor, float], Tensor]) -> Tensor:
        """Compute the gradients, and return the loss. A dropout layer multiplies its input x by ``mask(x, rate)``."""

        def drop(layer: nn.Dropout, inputs: tuple[Tensor], _output: Tensor) -> Tensor:
            return inputs[0] * mask(inputs[0], layer.p)

        self.network.train()
        with ExitStack() as hooks:
            for layer in self.network.modules():
                if isinstance(layer, nn.Dropout) and layer.p:
                    hooks.enter_context(layer.eval().register_forward_hook(drop))
            loss = self.network.loss(*self.network(features, batch), batch)  # type: ignore[call-arg]
        loss.backward()
        return loss.detach()

    @torch.no_grad()
    def scores(self, batch: Batch) -> tuple[np.ndarray, ...]:
        return tuple(each.numpy(force=True) for each in self.network.eval()(self.features[batch.rows], batch))

    def weights(self) -> Arrays:
        return to_arrays(self.network.state_dict())

    def state(self) -> Arrays:
        return self.weights() | to_arrays(self._adam.state)

    def restore(self, state: Arrays) -> None:
        assign(self.network.state_dict() | self._adam.state, state)
