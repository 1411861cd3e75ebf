"""How the runs on AraucariaDB are computed: cross-validation of the kernel and of TF-IDF, and the corpus's statistics.

The classifiers are imported where they are used, so that a notebook waits only for those that it needs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from argmine.document import Document
from argmine.text.sentences import LABELS, sentences
from argmine_papers.runs.run import Method, Run, Tables

Classify = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from training and test indices to the test labels


@dataclass(frozen=True)
class Sentences:
    """A corpus as labelled sentences."""

    tokens: list[tuple]
    labels: np.ndarray
    texts: np.ndarray  # for each sentence, the id of the first document with the same text as its own
    documents: int


def text_groups(documents: Sequence[Document]) -> list[str]:
    """For each document, the id of the first one with the same text: the same letters and digits, in any case."""
    first: dict[str, str] = {}
    return [first.setdefault(re.sub(r"\W", "", each.text.lower()), each.id) for each in documents]


def confusions(gold: Any, predicted: Any, by: Any) -> pd.DataFrame:
    """Count the sentences' pairs of labels, in columns named ``gold>predicted``, with a row for each value of `by`."""
    pairs = {f"{a}>{b}": (gold == a) & (predicted == b) for a, b in product(LABELS, LABELS)}
    return pd.DataFrame(pairs).groupby(by).sum()


def labelled_sentences(documents: Sequence[Document], **reading: Any) -> Sentences:
    """Split and label the documents."""
    text_of = {each.id: group for each, group in zip(documents, text_groups(documents), strict=True)}
    found = sentences(documents, **reading)
    labels, texts = np.array([each.label for each in found]), np.array([text_of[each.document] for each in found])
    return Sentences([each.tokens for each in found], labels, texts, len(documents))


def cross_validate(run: Run, data: Sentences, classify: Classify) -> Tables:
    """The `confusions` for each fold and for each distinct text."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    kind, groups = (StratifiedGroupKFold, data.texts) if run.settings["grouped"] else (StratifiedKFold, None)
    splitter = kind(run.settings["folds"], shuffle=True, random_state=run.seed)
    predicted, folds = data.labels.copy(), np.zeros(len(data.labels), int)
    for fold, (training, test) in enumerate(splitter.split(data.labels, data.labels, groups)):
        predicted[test], folds[test] = classify(training, test), fold
    return {"folds": confusions(data.labels, predicted, folds), "texts": confusions(data.labels, predicted, data.texts)}


def fitting(estimator: Any, data: Sentences) -> Classify:
    """Classify by fitting a scikit-learn estimator to the token sequences."""

    def classify(training: np.ndarray, test: np.ndarray) -> np.ndarray:
        estimator.fit([data.tokens[index] for index in training], data.labels[training])
        return estimator.predict([data.tokens[index] for index in test])

    return classify


def _kernel(run: Run, data: Sentences, _split: None) -> Tables:
    from sklearn.svm import SVC

    from argmine.kernel import FactoredSequenceKernel, SequenceKernelSVC

    shape = {name: run.settings[name] for name in ("n", "decay", "weights", "form")}
    kernel, cost, landmarks = FactoredSequenceKernel(**shape), run.settings["C"], run.settings["landmarks"]
    if landmarks:
        classify = fitting(SequenceKernelSVC(**shape, C=cost, landmarks=landmarks, random_state=run.seed), data)
    else:
        gram = kernel(data.tokens)  # the kernel learns nothing from the data, so all folds share one Gram matrix

        def classify(training: np.ndarray, test: np.ndarray, /) -> np.ndarray:
            svm = SVC(C=cost, kernel="precomputed").fit(gram[np.ix_(training, training)], data.labels[training])
            return svm.predict(gram[np.ix_(test, training)])

    return cross_validate(run, data, classify) | {"computed": pd.DataFrame([{"on": kernel.backend_name}])}


def _tfidf(run: Run, data: Sentences, _split: None) -> Tables:
    from threadpoolctl import threadpool_limits

    from argmine_papers.rooney.baselines import tfidf_classifier

    with threadpool_limits(1):  # the problem is too small for threads to pay
        return cross_validate(run, data, fitting(tfidf_classifier(), data))


def _corpus_stats(_run: Run, data: Sentences, _split: None) -> Tables:
    """How many sentences have each label, and how many have a twin, which is another with the same words."""
    labels_by_wording = defaultdict(list)
    for tokens, label in zip(data.tokens, data.labels, strict=True):
        labels_by_wording[tuple(token[0] for token in tokens)].append(label)
    twins = [labels for labels in labels_by_wording.values() if len(labels) > 1]
    repeats = {
        "documents": data.documents,
        "distinct texts": len(set(data.texts)),
        "sentences": len(data.labels),
        "sentences with a twin": sum(map(len, twins)),
        "twins whose labels all agree": sum(len(labels) for labels in twins if len(set(labels)) == 1),
    }
    counts = Counter(data.labels)
    return {
        "labels": pd.DataFrame({"count": {label: counts[label] for label in LABELS}}),
        "twins": pd.DataFrame({"count": repeats}),
    }


# At decay 1 the kernel's terms are whole numbers, so the exact SVM gives the same counts on every processor. At another
# decay their sum is rounded, in an order that depends on the width of the processor's vectors. L-BFGS, which fits the
# other two classifiers, stops at a point that depends on rounding. A few decisions may then fall the other way.
ROUNDING = 0.005


def _kernel_tolerance(run: Run) -> float:
    return ROUNDING if run.settings["landmarks"] or run.settings["decay"] != 1 else 0


KERNEL = Method("kernel", _kernel, labelled_sentences, title="sequence kernel", tolerance=_kernel_tolerance)
TFIDF = Method("tfidf", _tfidf, labelled_sentences, title="TF-IDF baseline", tolerance=ROUNDING)
CORPUS_STATS = Method("census", _corpus_stats, labelled_sentences, title="count of sentences")
