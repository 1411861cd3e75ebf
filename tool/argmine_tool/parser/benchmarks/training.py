"""The benchmark of training the parser: whole steps at the default precision, against plain float32 autograd."""

from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from argmine._support.devices import choose_device
from argmine_papers.bench.measuring import Entry, entry, in_turns, largest_difference
from argmine_tool.parser.benchmarks.inputs import annotated, processor
from argmine_tool.parser.fitting import prepare
from argmine_tool.parser.settings import TINY, Settings

_STEPS = 5


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's one entry."""
    documents, source = annotated("essays:train", quick)
    settings, device = Settings(**TINY) if quick else Settings(), choose_device("auto")
    with threadpool_limits(1):
        fast, plain = (prepare(documents, [], settings, device, precision) for precision in ("auto", "float32"))
        # The first step warms up. Both start from the same weights, so their losses must nearly agree.
        difference = largest_difference(fast.step(0) / plain.step(0), 1, tolerance=0.02)
        steps = range(1, 1 + _STEPS)
        ours, theirs = in_turns(lambda: list(map(fast.step, steps)), lambda: list(map(plain.step, steps)))
        source += f", {processor()}"
    tokens = sum(len(example.tokens) for step in steps for example in fast.steps[step])
    yield entry(
        f"{_STEPS} training steps of the parser in {fast.parser.precision}",
        ours,
        "autograd in float32",
        theirs,
        f"{tokens:,} tokens of {source}",
        largest_difference=difference,
    )
