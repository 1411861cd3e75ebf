"""Faster ways to take the training step of `Network`: derived by hand in `cpu`, and replayed as a graph in `cuda`.

They stand in for the source that they were tested against. Any other network trains by autograd.
"""

import inspect

from argmine._support.source import digest, module_digest
from argmine.errors import notify
from argmine.pointer.batches import Table
from argmine.pointer.engines import Engine, TorchEngine
from argmine.pointer.fast.cuda import CudaEngine
from argmine.pointer.network import Network

AUTOGRAD_SLOWDOWN = 3  # about how many times as long autograd takes
# The modules that define a training step, and their digest when the tests last held the fast engines to them.
STANDS_IN_FOR = ("argmine.pointer.network", "argmine.pointer.engines", "argmine._support.adam")
TESTED_AGAINST = "f4eda999f18a"


def choose_engine(network: Network, table: Table, device: str) -> Engine:
    """Return the fastest engine that is known to take the network's own step, with a note if that is autograd."""
    if not (reason := obstacle(type(network))):
        if device != "cpu":
            return CudaEngine(network, table, device)
        try:
            from argmine.pointer.fast.cpu import CpuEngine

            return CpuEngine(network, table)
        except ImportError as error:  # its loops are built on numba's internals, which a new version may move
            reason = f"the fast engine cannot be imported ({error})"
    notify(f"Training by autograd, which takes about {AUTOGRAD_SLOWDOWN} times as long: {reason}")
    return TorchEngine(network, table, device)


def obstacle(kind: type[Network] = Network) -> str:
    """Say why the fast engines cannot train a class of network, or return "" if they can."""
    edited = step_digest() != TESTED_AGAINST
    if kind is not Network:
        return f"the fast engines know only Network, and not {kind.__name__}"
    if any(each.__module__ != Network.__module__ for each in vars(Network).values() if inspect.isroutine(each)):
        return "a method of Network has been replaced"
    return "the network or its training step is not the one that the fast engines were tested against" if edited else ""


def step_digest() -> str:
    """Return the digest of the modules that the fast engines stand in for."""
    return digest(" ".join(map(module_digest, STANDS_IN_FOR)))
