"""The benchmark of the pointer model: a training epoch of the CPU engine against autograd, on one thread."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from argmine.pointer import Settings
from argmine.pointer.batches import Table, Vocabulary
from argmine.pointer.engines import Engine, TorchEngine, new_network
from argmine.pointer.fast import loops
from argmine.pointer.fast.cpu import CpuEngine
from argmine.pointer.network import Network
from argmine_papers.bench.inputs import training_passages
from argmine_papers.bench.measuring import Entry, Measurement, compile_seconds, entry, measure


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's one entry."""
    passages, source = training_passages(48 if quick else 1265, real=not quick)
    settings = Settings(min_count=4)
    vocabulary = Vocabulary.of(passages, settings)
    table = Table(passages, vocabulary, settings)
    random = np.random.default_rng(0)
    batches = table.batches(random.permutation(len(passages)), settings.batch_size)

    def start(kind: Callable[[Network], Engine]) -> Measurement:
        """Build an engine and warm it up; all its memory is then in use."""
        network = new_network(settings, table.features.shape[1], len(vocabulary.types))

        def build() -> Engine:
            engine = kind(network)
            for batch in batches[:3]:
                engine.step(batch, random)
            return engine

        return measure(build)

    def epoch(engine: Engine) -> float:
        return measure(lambda: [engine.step(batch, random) for batch in batches]).seconds

    with threadpool_limits(1):
        started = [
            start(lambda network: CpuEngine(network, table)),
            start(lambda network: TorchEngine(network, table, "cpu")),
        ]
        # The two take turns, so that a busy moment on the machine falls on both.
        rounds = [[epoch(each.result) for each in started] for _ in range(3)]
    ours, theirs = (each._replace(seconds=median(times)) for each, *times in zip(started, *rounds, strict=True))
    functions = [each for name, each in vars(loops).items() if _is_own(loops, name)]
    yield entry(
        "Training epoch of the joint model",
        ours,
        "dense features, packed nn.LSTM, fused Adam",
        theirs,
        source,
        **({} if quick else {"compile_seconds": compile_seconds(functions)}),
    )


def _is_own(module: Any, name: str) -> bool:
    """Whether a name is one of the module's own public compiled functions."""
    function = getattr(module, name)
    return hasattr(function, "signatures") and function.__module__ == module.__name__ and not name.startswith("_")
