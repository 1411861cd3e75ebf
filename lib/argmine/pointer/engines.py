"""An engine takes training steps. There are two that compute the same thing: torch's, and a faster one for the CPU."""

from functools import cached_property
from typing import Protocol

import numpy as np
import torch

from argmine.pointer.batches import Batch, Table
from argmine.pointer.network import Network

Arrays = dict[str, np.ndarray]


class Engine(Protocol):
    def step(self, batch: Batch, random: np.random.Generator) -> float:
        """Take one step of Adam, and return the loss before it."""

    def scores(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Link and type scores, without dropout."""

    def weights(self) -> Arrays:
        """A copy of the weights, named and shaped as `Network` has them."""

    def state(self) -> Arrays:
        """All that `restore` needs to go on as if never interrupted."""

    def restore(self, state: Arrays) -> None: ...


class TorchEngine:
    """Autograd and fused Adam, with all features on the device from the start."""

    def __init__(self, network: Network, table: Table, device: str) -> None:
        self.network = network.to(device)
        self.features = torch.from_numpy(table.features).to(device)

    @cached_property
    def adam(self) -> torch.optim.Adam:
        return torch.optim.Adam(self.network.parameters(), self.network.settings.learning_rate, fused=True)

    def step(self, batch: Batch, random: np.random.Generator) -> float:
        torch.manual_seed(random.integers(2**62))
        self.adam.zero_grad()
        links, types = self.network.train()(self.features[batch.rows], batch)
        loss = self.network.loss(links, types, batch)
        loss.backward()
        self.adam.step()
        return loss.item()

    @torch.no_grad()
    def scores(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        links, types = self.network.eval()(self.features[batch.rows], batch)
        return links.cpu().numpy(), types.cpu().numpy()

    def weights(self) -> Arrays:
        return {name: value.cpu().numpy().copy() for name, value in self.network.state_dict().items()}

    def state(self) -> Arrays:
        moments = self.adam.state_dict()["state"]
        return self.weights() | {
            f"{index}:{key}": value.cpu().numpy() for index in moments for key, value in moments[index].items()
        }

    def restore(self, state: Arrays) -> None:
        self.network.load_state_dict({name: torch.tensor(value) for name, value in state.items() if ":" not in name})
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for name in filter(lambda name: ":" in name, state):
            index, key = name.split(":")
            moments.setdefault(int(index), {})[key] = torch.tensor(state[name])
        self.adam.load_state_dict(self.adam.state_dict() | {"state": moments})
