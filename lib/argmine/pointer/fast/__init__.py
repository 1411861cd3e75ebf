"""Faster ways to take the training step of `Network`: derived by hand in `cpu`, and replayed as a graph in `cuda`.

They were written for the paper's equations, so they are used only once a trial step shows that the network has those.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from torch.overrides import TorchFunctionMode

from argmine.errors import notify
from argmine.pointer.batches import Table
from argmine.pointer.engines import Engine, TorchEngine
from argmine.pointer.fast.cuda import CudaEngine
from argmine.pointer.network import Network

# The CPU engine has the gradients of these. Any other, such as a clamp, might begin to matter after the trial step.
_KNOWN_OPERATIONS = {"linear", "sigmoid", "tanh", "dropout", "log_softmax", "nll_loss"}
_KNOWN_OPERATIONS |= {"add", "mul", "cat", "squeeze", "masked_fill", "__getitem__"}
_TOLERANCE = 3e-4  # relative; rounding makes about 5e-6


def choose_engine(network: Network, table: Table, device: str) -> Engine:
    """Return the fastest engine that is known to take the network's own step, with a note if that is autograd."""
    try:
        from argmine.pointer.fast.cpu import CpuEngine

        if type(network) is not Network:
            obstacle = f"the fast engines know only Network, and not {type(network).__name__}"
        elif _agrees_with_autograd(CpuEngine(network, table), network, table):
            return CpuEngine(network, table) if device == "cpu" else CudaEngine(network, table, device)
        else:
            obstacle = "Network differs from the equations of the fast engines"
    except Exception as error:  # the network has layers that the engine lacks, or numba lacks what the engine needs
        obstacle = f"the fast engines fail ({type(error).__name__}: {str(error).strip():.100})"
    notify(f"Training by autograd, which takes about three times as long: {obstacle}")
    return TorchEngine(network, table, device)


def _agrees_with_autograd(engine: Any, network: Network, table: Table) -> bool:
    """Take one step on the longest passages both ways, with the same dropout, and compare loss and gradients."""
    batch, autograd = table.batch(np.argsort(-table.lengths)[:8]), TorchEngine(network, table, "cpu")
    with _Operations() as operations:
        loss = autograd.loss(batch, np.random.default_rng(0))
    loss.backward()
    gradients = {name: weight.grad.numpy() for name, weight in network.named_parameters() if weight.grad is not None}
    network.zero_grad()

    def close(ours: Any, theirs: Any) -> bool:
        return bool(np.linalg.norm(ours - theirs) <= _TOLERANCE * np.linalg.norm(theirs) + 1e-8)

    return (
        operations.names <= _KNOWN_OPERATIONS
        and gradients.keys() == engine.parameters.keys()
        and close(engine.step(batch, np.random.default_rng(0)), loss.item())
        and all(close(engine.parameters[name].first_gradient(), gradients[name]) for name in gradients)
    )


class _Operations(TorchFunctionMode):
    """Collects the names of the operations that a gradient flows through."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def __torch_function__(self, function: Callable, types: Any, arguments: tuple = (), keywords: Any = None) -> Any:
        result = function(*arguments, **keywords or {})
        if getattr(result, "requires_grad", False):
            self.names.add(function.__name__)
        return result
