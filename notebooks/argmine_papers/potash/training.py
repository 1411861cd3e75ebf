"""One run of the pointer model: train it on a split, and count what it gets right in each held-out document."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import pandas as pd

from argmine._support.training import seconds_spent
from argmine.corpora.splitting import Split
from argmine.decoding import count_roots, has_cycle, spanning_forest
from argmine.metrics.f1 import Tally, by_document, tally_links, tally_types
from argmine.pointer import JointPointer, Prediction, fast
from argmine.text import Passage, passages
from argmine_papers.runs.run import Method, Run, Tables

LENGTHS = {"1-3": range(1, 4), "4-7": range(4, 8), "8-11": range(8, 12)}  # Table 4's numbers of components


def divided(examples: Sequence[Any], split: Split) -> list[list[Any]]:
    """The examples of a split's training documents, and those of its held-out ones."""
    return [[each for each in examples if each.document in part] for part in map(set, split)]


def count(gold: Sequence[Passage], predicted: Sequence[Prediction], types: bool = True) -> pd.DataFrame:
    """The true positives, false positives and false negatives in each document: of links, and of each type."""
    pairs = list(zip(gold, predicted, strict=True))
    tallies = [(passage.document, tally_links(passage.heads, guess.heads)) for passage, guess in pairs]
    tallies += [(passage.document, tally_types(passage.types, guess.types)) for passage, guess in pairs if types]
    return by_document(tallies)


def _pointer(run: Run, data: list[Passage], split: Split) -> Tables:
    training, test = divided(data, split)
    model = JointPointer(seed=run.seed, **run.settings).fit(
        training,
        checkpoint=run.checkpoint.with_suffix(".safetensors"),
        watch=test if run.split.startswith("inner") else (),  # never the test set
        progress=False,
    )
    predictions, learns_types = model.predict(test), model.settings.alpha < 1

    single_root = all(count_roots(passage.heads) == 1 for passage in training)
    forests = [
        (gold.document, _as_forest(gold, guess, single_root)) for gold, guess in zip(test, predictions, strict=True)
    ]
    tables = {
        "test": count(test, predictions, learns_types),
        "forest": by_document(forests),
        "curve": pd.DataFrame(model.curve_, range(1, len(model.curve_) + 1)).round(4),
        "training": pd.DataFrame([{"epoch": model.epoch_, "words": len(model.vocabulary_.words), "on": model.device_}]),
    }
    for name, sizes in LENGTHS.items() if run.corpus != "microtexts" else ():
        fits = [len(passage) in sizes for passage in test]
        tables[name] = count(list(compress(test, fits)), list(compress(predictions, fits)), learns_types)
    return tables


def _first_epochs(run: Run) -> Run:
    return replace(run, settings={**run.settings, "epochs": min(3, run.settings["epochs"])})


def _slowdown() -> float:
    return fast.AUTOGRAD_SLOWDOWN if fast.obstacle() else 1


def _seconds_spent(run: Run) -> float:
    return seconds_spent(run.checkpoint.with_suffix(".safetensors"))


def _as_forest(gold: Passage, predicted: Prediction, single_root: bool) -> Tally:
    """The link counts under spanning-forest decoding, and the faults of the greedy structure."""
    counts = tally_links(gold.heads, spanning_forest(predicted.link_scores, single_root=single_root))
    cycles, several_roots = has_cycle(predicted.heads), count_roots(predicted.heads) > 1
    counts.update(passages=1, cycles=int(cycles), several_roots=int(several_roots))
    return counts


def _tolerance(run: Run) -> float:
    """About three standard deviations of a macro F1: over the microtexts' small folds, and over seeds on the essays."""
    return 0.15 if run.corpus == "microtexts" else 0.05


# A method's name is part of its records' keys, and is their folder in results/.
POINTER = Method(
    "pointer",
    _pointer,
    passages,
    title="pointer model",
    tolerance=_tolerance,
    first_steps=_first_epochs,
    slowdown=_slowdown,
    seconds_spent=_seconds_spent,
)
