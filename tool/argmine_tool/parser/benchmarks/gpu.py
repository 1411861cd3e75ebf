"""The parser's suite for a GPU: it trains a tiny parser there, checks it against the CPU, and times both."""

from collections.abc import Iterator
from functools import partial

import torch
from threadpoolctl import threadpool_limits

from argmine import corpora
from argmine._support.devices import choose_device
from argmine_papers.bench.inputs import essay_texts
from argmine_papers.bench.measuring import Entry, entry, in_turns, largest_difference
from argmine_tool.parser.assembly import assemble
from argmine_tool.parser.benchmarks.inputs import parse, parser_folder
from argmine_tool.parser.store import PARSERS


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's one entry, with the name of the GPU."""
    device, (texts, source) = choose_device("cuda"), essay_texts(2 if quick else 40, real=False)
    with parser_folder(tiny=True) as model, threadpool_limits(1):
        stored = PARSERS.load(model)
        parsers = assemble(*stored, device=str(device)), assemble(*stored, device="cpu", precision="float32")
        scores = [list(parser.score(corpora.load("sample")).values()) for parser in parsers]
        gpu, cpu = in_turns(*(partial(parse, parser, texts) for parser in parsers))
    # The GPU computes in bfloat16, so a few close decisions may fall the other way.
    difference = largest_difference(scores[0], scores[1], 0.05)
    figures = {"largest_difference": difference, "gpu": torch.cuda.get_device_name(device)}
    yield entry("Parsing with a tiny encoder", gpu, "float32 on one core", cpu, source, **figures)
