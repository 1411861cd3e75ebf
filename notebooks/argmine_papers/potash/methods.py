"""The runs on the essays and the microtexts that need no network: the baselines, and the search for repeated essays."""

import numpy as np
import pandas as pd

from argmine.corpora.splitting import Split
from argmine.document import Document
from argmine.metrics.f1 import by_document
from argmine_papers.potash import baselines
from argmine_papers.potash.baselines.features import Case, cases
from argmine_papers.runs.run import Method, Run, Tables


def _baselines(run: Run, data: list[Case], split: Split) -> Tables:
    """A table of counts for each baseline, under its name."""
    training, test = ([case for case in data if case.document in part] for part in map(set, split))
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


BASELINES = Method("rivals", _baselines, cases, title="baseline code")
OVERLAP = Method("overlap", _overlap, title="search for repeated essays")
