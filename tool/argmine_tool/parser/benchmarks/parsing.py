"""The benchmarks of parsing: against the bare encoder, on short texts against long ones, and from a cold start."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from math import nan
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from argmine_papers.bench.inputs import essay_texts, split_sentences
from argmine_papers.bench.measuring import Entry, Measurement, entry, in_turns, measure
from argmine_tool.parser import pretrained
from argmine_tool.parser.api import Parser
from argmine_tool.parser.benchmarks.inputs import ARGMINE, parse, parser_folder, processor, words
from argmine_tool.parser.loading import load

SENTENCE = "We should close the road, because it is loud."


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's three entries."""
    texts, source = essay_texts(2 if quick else 4, real=not quick)
    with parser_folder(tiny=quick) as model:
        with threadpool_limits(1):
            parser = load(model)
            yield _against_the_encoder(parser, texts, source)
            yield _short_texts(parser, texts, source)
        yield _start(model, rounds=1 if quick else 5)


def _cpu_times(*works: Callable[[], object]) -> list[Measurement]:
    """Time work on one thread by its CPU time, which other processes hardly change."""
    return [measure(work, cpu_time=True) for work in works]


def _against_the_encoder(parser: Parser, texts: list[str], source: str) -> Entry:
    bare = pretrained.fetch(parser.description.settings.encoder, parser.description.encoder_revision)
    device = parser.network.device
    bare.model.to(device)

    @torch.inference_mode()
    def encode(texts: list[str]) -> None:
        """Each token once, with no padding on a CPU; a GPU gains more by taking all at once."""
        pieces = bare.tokenizer(texts, truncation=True, max_length=512, return_overflowing_tokens=True)["input_ids"]
        for batch in [pieces] if device.type == "cuda" else [[piece] for piece in pieces]:
            inputs = bare.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(device)
            bare.model(**inputs).last_hidden_state[0, 0, 0].item()

    parser.parse(texts[0])  # to warm up
    encode(texts[:1])
    ours, theirs = _cpu_times(partial(parse, parser, texts), partial(encode, texts))
    speed = words(texts) / ours.seconds
    name, baseline = f"Parsing in {parser.precision}", "the bare encoder in float32"
    return entry(name, ours, baseline, theirs, f"{source}, {processor()}, by CPU time", words_per_second=speed)


def _short_texts(parser: Parser, texts: list[str], source: str) -> Entry:
    """Both sides have the same words, so the ratio is also that of their words a second."""
    sentences = split_sentences(texts)
    ours, theirs = _cpu_times(partial(parse, parser, sentences), partial(parse, parser, texts))
    source = f"the {len(sentences):,} sentences of {source}, {processor()}, by CPU time"
    speed = words(sentences) / ours.seconds
    return entry("Parsing one-sentence texts", ours, "the same words as essays", theirs, source, words_per_second=speed)


def _start(model: Path, rounds: int) -> Entry:
    """Whole processes. The caller has loaded the parser before, which filled the cache of encoders."""
    run = partial(subprocess.run, input=SENTENCE, text=True, stdout=subprocess.DEVNULL, check=True)
    commands = [*ARGMINE, "parse", "-", "--model", str(model)], [sys.executable, "-c", "import torch"]
    timed = in_turns(*(partial(run, command) for command in commands), rounds=rounds)
    ours, theirs = (each._replace(peak_mb=nan) for each in timed)  # this process's memory says nothing of theirs
    name, times = "argmine parse from start to end", ours.seconds / theirs.seconds
    return entry(name, ours, "Python's import of torch", theirs, "one sentence", times_as_long=times)
