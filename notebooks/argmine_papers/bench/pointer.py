"""The benchmark of the pointer model: a training epoch of the CPU engine against autograd, on one thread."""

from collections.abc import Callable, Iterator
from functools import partial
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
from argmine_papers.bench.measuring import (
    Entry,
    Measurement,
    compile_seconds,
    entry,
    in_turns,
    largest_difference,
    measure,
)


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's one entry."""
    passages, source = training_passages(48 if quick else 1265, real=not quick)
    settings = Settings(min_count=4)
    vocabulary = Vocabulary.of(passages, settings)
    table = Table(passages, vocabulary, settings)
    random = np.random.default_rng(0)
    batches = table.batches(random.permutation(len(passages)), settings.batch_size)

    def start(kind: Callable[[Network], Engine]) -> Measurement:
        """Build an engine and take its first steps; all its memory is then in use."""
        network = new_network(settings, table.features.shape[1], len(vocabulary.types))

        def build() -> tuple[Engine, list[float]]:
            engine, draws = kind(network), np.random.default_rng(0)
            return engine, [engine.step(batch, draws) for batch in batches[:3]]

        return measure(build)

    def epoch(engine: Engine) -> list[float]:
        return [engine.step(batch, random) for batch in batches]

    with threadpool_limits(1):
        fast = start(lambda network: CpuEngine(network, table))
        plain = start(lambda network: TorchEngine(network, table, "cpu"))
        difference = largest_difference(fast.result[1], plain.result[1], 1e-3)
        ours, theirs = in_turns(partial(epoch, fast.result[0]), partial(epoch, plain.result[0]))
    functions = [each for name, each in vars(loops).items() if _is_own(loops, name)]
    yield entry(
        "Training epoch of the joint model",
        ours._replace(peak_mb=fast.peak_mb),
        "dense features, packed nn.LSTM, fused Adam",
        theirs._replace(peak_mb=plain.peak_mb),
        source,
        largest_difference=difference,
        **({} if quick else {"compile_seconds": compile_seconds(functions)}),
    )


def _is_own(module: Any, name: str) -> bool:
    """Whether a name is one of the module's own public compiled functions."""
    function = getattr(module, name)
    return hasattr(function, "signatures") and function.__module__ == module.__name__ and not name.startswith("_")
