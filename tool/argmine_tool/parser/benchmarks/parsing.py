"""The benchmarks of parsing: against the bare encoder, what the default precision costs in F1, and a large folder."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import torch
from threadpoolctl import threadpool_limits

from argmine import corpora
from argmine.document import Document
from argmine_papers.bench.inputs import essay_texts
from argmine_papers.bench.measuring import Entry, Measurement, entry, measure
from argmine_tool.evaluation.scores import evaluate
from argmine_tool.parser import pretrained
from argmine_tool.parser.api import Parser
from argmine_tool.parser.benchmarks.folder import growth, processor
from argmine_tool.parser.loading import load
from argmine_tool.parser.settings import SHIPPED, TINY, Settings
from argmine_tool.parser.train import fit

_ROUNDS = 3


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's three entries."""
    with tempfile.TemporaryDirectory() as tiny:
        fit(corpora.load("sample"), [], Settings(**TINY), Path(tiny))
        model = tiny if quick else SHIPPED / "essays"
        with threadpool_limits(1):
            parser = load(model)
            yield _against_the_encoder(parser, *essay_texts(2 if quick else 12, real=not quick))
            yield _against_float32(parser, load(model, precision="float32"), *annotated_essays(quick, held_out=True))
        # A large encoder costs the same for every essay, and would hide any growth in the rest. The suite `folder`
        # does use a shipped one.
        yield growth(Path(tiny), "a tiny encoder", quick)


def annotated_essays(quick: bool, *, held_out: bool) -> tuple[list[Document], str]:
    """Return the training or the development essays, or the sample in their place, and which they are."""
    if quick or not corpora.is_present("essays"):
        return corpora.load("sample"), "texts of the sample"
    training, development = map(set, corpora.split("essays", "dev"))
    ids, name = (development, "development essays") if held_out else (training, "training essays")
    return [document for document in corpora.load("essays") if document.id in ids], name


def in_turns(ours: Callable[[], Any], theirs: Callable[[], Any]) -> tuple[Measurement, Measurement]:
    """Time two calls alternately, so that a machine whose speed drifts slows both alike, and take the medians."""
    rounds = [(measure(ours), measure(theirs)) for _ in range(_ROUNDS)]
    first, second = (
        Measurement(median(each.seconds for each in side), max(each.peak_mb for each in side), None)
        for side in zip(*rounds, strict=True)
    )
    return first, second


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
    ours, theirs = in_turns(lambda: list(parser.parse_all(texts)), lambda: encode(texts))
    speed = sum(len(text.split()) for text in texts) / ours.seconds
    name, baseline = f"Parsing in {parser.precision}", "the bare encoder in float32"
    return entry(name, ours, baseline, theirs, f"{source}, {processor()}", words_per_second=speed)


def _against_float32(parser: Parser, reference: Parser, gold: Sequence[Document], source: str) -> Entry:
    ours, theirs = measure(lambda: list(parser.parse_all(gold))), measure(lambda: list(reference.parse_all(gold)))
    our_scores, their_scores = evaluate(gold, ours.result), evaluate(gold, theirs.result)

    def described(precision: str, scores: dict[str, Any]) -> str:
        return f"{precision} (component F1 {scores['component_f1']:.4f}, edge F1 {scores['edge_f1']:.4f})"

    return entry(
        f"Parsing in {described(parser.precision, our_scores)}",
        ours,
        described(reference.precision, their_scores),
        theirs,
        f"{len(gold)} {source}, {processor()}",
        **{f"{name}_change": our_scores[name] - their_scores[name] for name in ("component_f1", "edge_f1")},
    )
