"""How the runs on the essays and the microtexts are computed: the pointer model, its baselines, and repeated essays.

The models are imported only when a run is computed, so that redrawing from records is quick.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from argmine.corpora.splitting import Split
from argmine.decoding import count_roots, has_cycle, spanning_forest
from argmine.document import Document
from argmine.metrics.f1 import Tally, by_document, tally_links, tally_types
from argmine.text import Passage, passages
from argmine_papers.runs.run import Method, Run, Tables

if TYPE_CHECKING:
    from argmine.pointer import Prediction
    from argmine_papers.potash.baselines.features import Case

LENGTHS = {"1-3": range(1, 4), "4-7": range(4, 8), "8-11": range(8, 12)}  # Table 4's numbers of components


def _pointer(run: Run, data: list[Passage], split: Split) -> Tables:
    """Train the pointer model, and count what it gets right in each held-out document."""
    from argmine.pointer import JointPointer

    training, test = _divided(data, split)
    model = JointPointer(seed=run.seed, **run.settings).fit(
        training,
        checkpoint=run.checkpoint.with_suffix(".safetensors"),
        watch=test if run.split.startswith("inner") else (),  # never the test set
        progress=False,
    )
    pairs = list(zip(test, model.predict(test), strict=True))

    def counts(chosen: Sequence[tuple[Passage, "Prediction"]]) -> pd.DataFrame:
        links = [(gold.document, tally_links(gold.heads, predicted.heads)) for gold, predicted in chosen]
        types = [(gold.document, tally_types(gold.types, predicted.types)) for gold, predicted in chosen]
        return by_document(links + types if model.settings.alpha < 1 else links)

    single_root = all(count_roots(passage.heads) == 1 for passage in training)
    tables = {
        "test": counts(pairs),
        "forest": by_document((gold.document, _as_forest(gold, predicted, single_root)) for gold, predicted in pairs),
        "curve": pd.DataFrame(model.curve_, range(1, len(model.curve_) + 1)).round(4),
        "training": pd.DataFrame([{"epoch": model.epoch_, "words": len(model.vocabulary_.words), "on": model.device_}]),
    }
    if run.corpus != "microtexts":
        tables |= {name: counts([pair for pair in pairs if len(pair[0]) in sizes]) for name, sizes in LENGTHS.items()}
    return tables


def _seconds_spent(run: Run) -> float:
    from argmine._support.training import seconds_spent

    return seconds_spent(run.checkpoint.with_suffix(".safetensors"))


def _as_forest(gold: Passage, predicted: "Prediction", single_root: bool) -> Tally:
    """The link counts under spanning-forest decoding, and the faults of the greedy structure."""
    counts = tally_links(gold.heads, spanning_forest(predicted.link_scores, single_root=single_root))
    cycles, several_roots = has_cycle(predicted.heads), count_roots(predicted.heads) > 1
    counts.update(passages=1, cycles=int(cycles), several_roots=int(several_roots))
    return counts


def _features(documents: Sequence[Document], model: str) -> list["Case"]:
    from argmine_papers.potash.baselines.features import cases

    return cases(documents, model=model)


def _baselines(run: Run, data: list["Case"], split: Split) -> Tables:
    """A table of counts for each baseline, under its name."""
    from argmine_papers.potash import baselines

    training, test = _divided(data, split)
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


def _divided(examples: Sequence[Any], split: Split) -> list[list[Any]]:
    return [[each for each in examples if each.document in part] for part in map(set, split)]


POINTER = Method("pointer", _pointer, passages, seconds_spent=_seconds_spent)
# A method's name is part of its records' keys, and is their folder in results/.
BASELINES = Method("rivals", _baselines, _features, version=1)
OVERLAP = Method("census", _overlap)
