"""How the runs on the essays and the microtexts are computed: the pointer model, its baselines, and repeated essays."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from argmine import corpora
from argmine._support.training import seconds_spent
from argmine.corpora.splitting import Split
from argmine.decoding import count_roots, has_cycle, spanning_forest
from argmine.document import Document
from argmine.metrics.f1 import Tally, by_document, tally_links, tally_types
from argmine.pointer import JointPointer, Prediction
from argmine.text import Passage, passages
from argmine.text.annotation import BLANK
from argmine_papers.potash import baselines
from argmine_papers.potash.baselines.features import Case, cases
from argmine_papers.runs.probes import on_sample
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
    """Train the pointer model, and count what it gets right in each held-out document."""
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


def _seconds_spent(run: Run) -> float:
    return seconds_spent(run.checkpoint.with_suffix(".safetensors"))


def _as_forest(gold: Passage, predicted: Prediction, single_root: bool) -> Tally:
    """The link counts under spanning-forest decoding, and the faults of the greedy structure."""
    counts = tally_links(gold.heads, spanning_forest(predicted.link_scores, single_root=single_root))
    cycles, several_roots = has_cycle(predicted.heads), count_roots(predicted.heads) > 1
    counts.update(passages=1, cycles=int(cycles), several_roots=int(several_roots))
    return counts


def _baselines(run: Run, data: list[Case], split: Split) -> Tables:
    """A table of counts for each baseline, under its name."""
    training, test = divided(data, split)
    return {
        system: by_document((case.document, each.counts(case)) for case, each in zip(test, predictions, strict=True))
        for system, predictions in baselines.predict(training, test, **run.settings).items()
    }


def _overlap(_run: Run, documents: list[Document], split: Split) -> Tables:
    """For each document, the other training document that has the largest share of its five-word phrases."""
    from sklearn.feature_extraction.text import CountVectorizer

    texts = {document.id: document.text for document in documents}
    vectorizer = CountVectorizer(ngram_range=(5, 5), binary=True).fit(texts.values())
    training, test = split
    known = vectorizer.transform(map(texts.get, training))

    def nearest(ids: list[str]) -> pd.DataFrame:
        phrases = vectorizer.transform(map(texts.get, ids))
        shares = (phrases @ known.T).toarray() / np.maximum(phrases.getnnz(axis=1), 1)[:, None]
        shares[np.equal.outer(ids, training)] = 0
        return pd.DataFrame({"nearest": np.array(training)[shares.argmax(axis=1)], "share": shares.max(axis=1)}, ids)

    return {"overlap": nearest(test), "training": nearest(training)}


def _probe_pointer(method: Method) -> Tables:
    """Between them, these three trainings use every layer, feature, drop rate and way of keeping an epoch."""
    tiny = {"input_size": 16, "encoder_size": 8, "epochs": 4, "learning_rate": 0.02, "device": "cpu"}
    ablated = {"seq2seq": False, "input_layer": False, "poolings": ["max"], "structure": False, "min_count": 4}
    dropped = {"alpha": 1, "bag_of_words": False, "feature_dropout": 0.2, "output_dropout": 0.3, "keep": "last"}
    reading: dict[str, Any] = {"model": BLANK}
    return on_sample(
        {
            "joint": Run(method, "sample", "official", 0, reading, tiny),
            "ablated": Run(
                method, "sample", "fold-1", 1, reading | {"lead_in": False}, tiny | ablated | {"patience": 1}
            ),
            "single task": Run(method, "sample", "inner-2", 2, reading, tiny | dropped),
        }
    )


def _probe_baselines(method: Method) -> Tables:
    """The counts, and the sum of each case's features, which shows a change too small to move a count."""
    sums = [
        {part: float(sum(sum(each.values()) for each in getattr(case, part))) for part in ("components", "pairs")}
        for case in method.prepare(corpora.load("sample")[:6], model=BLANK)
    ]
    run = Run(method, "sample", "official", 0, {"model": BLANK}, {"single_trees": True})
    return on_sample({"official": run}) | {"features": pd.DataFrame(sums)}


def _probe_overlap(method: Method) -> Tables:
    """The sample repeats no phrase, so a text is added that joins two of the others."""
    first, second, third = corpora.load("sample")[:3]
    documents = [first, second, third, Document("joined", first.text + second.text)]
    return method.compute(Run(method, "sample"), documents, ([first.id, third.id, "joined"], [second.id]))


def _tolerance(run: Run) -> float:
    """About three standard deviations of a macro F1: over the microtexts' small folds, and over seeds on the essays."""
    return 0.15 if run.corpus == "microtexts" else 0.05


# A method's name is part of its records' keys, and is their folder in results/.
POINTER = Method(
    "pointer",
    _pointer,
    passages,
    probe=_probe_pointer,
    title="pointer model",
    tolerance=_tolerance,
    seconds_spent=_seconds_spent,
)
BASELINES = Method("rivals", _baselines, cases, probe=_probe_baselines, title="baseline code")
OVERLAP = Method("census", _overlap, probe=_probe_overlap, title="search for repeated essays")
