"""Our parsers on the field's benchmarks: the run that trains a recipe and scores its parser from raw text."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from argmine import corpora
from argmine.corpora.splitting import Split
from argmine.document import Document
from argmine_papers.runs.run import Method, Run, Tables
from argmine_tool.evaluation import diagnosis
from argmine_tool.evaluation.matching import Comparison, count_table
from argmine_tool.evaluation.scores import without_labels
from argmine_tool.parser.experiments import blanks, everyday, mixture
from argmine_tool.parser.experiments.recipe_training import REAL, REVISIONS, Parts, Recipe, parts, relabelled, trained
from argmine_tool.parser.settings import Settings

JOINED = " without breaks"  # after the name of a test set: each of its texts as one paragraph
BLANKS = " with final blanks"  # after CDCP's test set: see `blanks`
SURE = (0.5, 0.7, 0.9)  # the confidences from which links are counted apart

Data = tuple[dict[str, Parts], dict[str, list[Document]]]  # the corpora to train on, and the test sets


def run_of(recipe: Recipe, tests: Sequence[str]) -> Run:
    """The run that scores a recipe's parser on some test sets, each named as for `corpora.load`."""
    trains_on = sorted({corpus for each in recipe.lineage() for corpus in each.passes})
    # The last two are there for the run's key.
    digests = [corpora.digest(name) for name in sorted({*trains_on, *map(corpus_of, tests)})]
    revision = REVISIONS.get(Settings(**recipe.settings).encoder)
    reading = {"trains_on": trains_on, "tests": list(tests), "digests": digests, "encoder_revision": revision}
    return Run(METHOD, corpus_of(tests[0]), reading=reading, settings=asdict(recipe))


def corpus_of(test: str) -> str:
    """Name the corpus that a test set is from."""
    return test.split()[0].partition(":")[0]


def _load(_: Sequence[Document], trains_on: Sequence[str], tests: Sequence[str], **_key: Any) -> Data:
    def documents(test: str) -> list[Document]:
        loaded = corpora.load(test.split()[0])
        if test.endswith(BLANKS):
            return blanks.with_final_blanks(loaded)
        return list(map(mixture.without_breaks, loaded)) if test.endswith(JOINED) else loaded

    return {corpus: parts(corpus) for corpus in trains_on}, {test: documents(test) for test in tests}


def _train_and_score(run: Run, data: Data, _: Split | None) -> Tables:
    recipe = Recipe.from_dict(run.settings)
    parser = trained(recipe, data[0])
    counts = {}
    by_text: Tables = {}
    bins: dict[str, pd.Series] = {}
    for test, gold in data[1].items():
        parses = list(parser.parse_all(gold))
        if test.endswith(BLANKS):
            counts[test] = dict(pd.DataFrame(map(blanks.counts, gold, parses)).sum())
            continue
        if corpus_of(test) in (*REAL, "sample"):
            by_text[test] = everyday.counts(gold, parses, list(parser.parse_all(gold, given_components=True)))
        is_own_scheme = list(recipe.passes) == [corpus_of(test)]
        labelled = list(map(Comparison, gold if is_own_scheme else relabelled(corpus_of(test), gold), parses))
        counts[test] = {**count_table(labelled).sum(), **_link_counts(gold, parses)}
        bins |= {f"{test}/{name}": row for name, row in diagnosis.calibration(labelled).iterrows()}
    description = parser.description
    about: dict[str, Any] = {name: description.training[name] for name in ("epoch", "seconds", "device")}
    about |= {"link_bias": description.link_bias, "weights_sha256": description.weights_sha256}
    return {
        "counts": pd.DataFrame(counts).T.fillna(0).astype(int),
        "calibration": pd.DataFrame(bins).T,
        "training": pd.DataFrame([about | {"scored_in": parser.precision}]),
        **by_text,
    }


def _link_counts(gold: Sequence[Document], parses: Sequence[Document]) -> Mapping[str, int]:
    """Count links at half overlap, labels ignored, as ``evaluate --unlabelled`` does; and how the surer ones fare."""
    pairs = [
        Comparison(without_labels(ours), without_labels(theirs)) for ours, theirs in zip(gold, parses, strict=True)
    ]
    totals = count_table(pairs).sum()
    counts = {f"unlabelled {kind}": totals[f"edge_50 {kind}"] for kind in ("tp", "fp", "fn")}
    links = []
    for each in pairs:
        right = each.right(at_half=True)
        links += [(link.confidence or 0.0, link.id in right) for link in each.predicted.relations]
    for least in SURE:
        shown = [is_right for confidence, is_right in links if confidence >= least]
        counts |= {f"from {least} shown": len(shown), f"from {least} right": sum(shown)}
    return counts


def _seconds_spent(run: Run) -> float:
    return seconds_in(Recipe.from_dict(run.settings).folder)


def seconds_in(folder: Path) -> float:
    """How long the training in a folder has taken so far. That may be all of it: then only the scoring is left."""
    from argmine._support.training import seconds_spent
    from argmine_tool.parser.fitting import CHECKPOINT

    if (finished := folder / "parser.json").exists():
        return json.loads(finished.read_bytes())["training"]["seconds"]
    return seconds_spent(folder / CHECKPOINT)


# A rerun would score the parser that is kept in its recipe's folder, and so check no training.
METHOD = Method("benchmark", _train_and_score, _load, title="parser", tolerance=None, seconds_spent=_seconds_spent)
