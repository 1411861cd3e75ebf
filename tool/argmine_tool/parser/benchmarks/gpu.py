"""The parser's suite for a GPU: it trains a tiny parser there, checks it against the CPU, and times both."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits

from argmine import corpora
from argmine._support.devices import choose_device
from argmine_papers.bench.inputs import essay_texts
from argmine_papers.bench.measuring import Entry, entry, largest_difference, measure
from argmine_tool.parser.assembly import assemble
from argmine_tool.parser.settings import TINY, Settings
from argmine_tool.parser.train import fit


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's one entry, with the name of the GPU."""
    device = choose_device("cuda")
    yield _parser(2 if quick else 40, 1 if quick else 20, device) | {"gpu": torch.cuda.get_device_name(device)}


def _parser(count: int, epochs: int, device: torch.device) -> Entry:
    sample, (texts, source) = corpora.load("sample"), essay_texts(count, real=False)
    with tempfile.TemporaryDirectory() as folder:
        trained = fit(sample, [], replace(Settings(**TINY), epochs=epochs), Path(folder), device=str(device))
        weights = load_file(Path(folder, "weights.safetensors"))
    parsers = [
        assemble(trained.description, weights, device=str(device)),
        assemble(trained.description, weights, device="cpu", precision="float32"),
    ]
    with threadpool_limits(1):
        scores = [list(parser.score(sample).values()) for parser in parsers]
        gpu, cpu = (measure(lambda parser=parser: list(parser.parse_all(texts)), 3) for parser in parsers)  # type: ignore[misc]
    # The GPU computes in bfloat16, so a few close decisions may fall the other way.
    difference = largest_difference(scores[0], scores[1], 0.05)
    return entry("Parsing with a tiny encoder", gpu, "float32 on one core", cpu, source, largest_difference=difference)
