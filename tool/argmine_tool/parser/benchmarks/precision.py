"""What the default precision gains in time and costs in F1, for each English parser on its development texts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from argmine_papers.bench.measuring import Entry, entry, measure
from argmine_tool.evaluation.scores import evaluate
from argmine_tool.parser.benchmarks.inputs import annotated, parse, parser_folder, processor
from argmine_tool.parser.loading import load

_DEVELOPMENT = {"general": "web:dev", "essays": "essays:dev", "cdcp": "cdcp:dev"}


def entries(quick: bool) -> Iterator[Entry]:
    """Yield an entry for each parser."""
    with threadpool_limits(1):
        if quick:
            with parser_folder(tiny=True) as model:
                yield _against_float32("a tiny parser", model, "sample")
        else:
            yield from (_against_float32(name, name, split) for name, split in _DEVELOPMENT.items())


def _against_float32(name: str, model: str | Path, split: str) -> Entry:
    gold, split = annotated(split, quick=False)
    parser, reference = load(model), load(model, precision="float32")
    ours, theirs = (measure(partial(parse, each, gold), cpu_time=True) for each in (parser, reference))
    our_scores, their_scores = evaluate(gold, ours.result), evaluate(gold, theirs.result)
    figures = {"component_agreement": evaluate(theirs.result, ours.result)["component_f1"]}
    for metric in ("component_f1", "edge_f1"):
        figures |= {metric: our_scores[metric], f"baseline_{metric}": their_scores[metric]}
    source = f"{len(gold)} texts of {split}, {processor()}, by CPU time"
    return entry(f"Parsing with {name} in {parser.precision}", ours, "float32", theirs, source, **figures)
