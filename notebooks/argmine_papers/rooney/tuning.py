"""Nested cross-validation on AraucariaDB: the kernel's SVM and TF-IDF each get the cost C that suits them."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from argmine_papers.rooney.methods import ROUNDING, Sentences, cross_validate, labelled_sentences
from argmine_papers.runs.run import Method, Run, Tables

SCORERS = {"overall": "accuracy", "macro_f1": "f1_macro"}  # our metrics, with scikit-learn's names for them
INNER_FOLDS = 3


def _classifier(kernel: dict[str, Any] | None, data: Sentences) -> tuple[Any, str, Callable[..., Any]]:
    """An estimator, the name of its cost, and a function from sentences and a training part to its input."""
    from sklearn.svm import SVC

    from argmine.kernel import FactoredSequenceKernel
    from argmine_papers.rooney.baselines import tfidf_classifier

    if kernel is None:
        return tfidf_classifier(), "logisticregression__C", lambda rows, _training: [data.tokens[at] for at in rows]
    gram = FactoredSequenceKernel(**kernel)(data.tokens)
    return SVC(kernel="precomputed"), "C", lambda rows, training: gram[np.ix_(rows, training)]


def _nested(run: Run, data: Sentences, _split: None) -> Tables:
    """For each metric, the confusions by text when C is chosen by that metric; and each fold's choices."""
    from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
    from threadpoolctl import threadpool_limits

    estimator, cost, inputs = _classifier(run.settings["kernel"], data)
    costs, inner = run.settings["costs"], StratifiedGroupKFold(INNER_FOLDS, shuffle=True, random_state=run.seed)
    chosen: dict[str, list[float]] = {metric: [] for metric in SCORERS}

    @cache
    def search(training: tuple[int, ...]) -> dict[str, np.ndarray]:
        rows, grid = list(training), GridSearchCV(estimator, {cost: costs}, scoring=SCORERS, refit=False, cv=inner)
        return grid.fit(inputs(rows, rows), data.labels[rows], groups=data.texts[rows]).cv_results_

    def classify(metric: str, training: np.ndarray, test: np.ndarray) -> np.ndarray:
        chosen[metric].append(costs[search(tuple(training))[f"mean_test_{metric}"].argmax()])
        estimator.set_params(**{cost: chosen[metric][-1]}).fit(inputs(training, training), data.labels[training])
        return estimator.predict(inputs(test, training))

    with threadpool_limits(1):  # the problem is too small for threads to pay
        tables = {metric: cross_validate(run, data, partial(classify, metric))["texts"] for metric in SCORERS}
    return tables | {"costs": pd.DataFrame(chosen)}


TUNED = Method("tuned", _nested, labelled_sentences, title="nested cross-validation", tolerance=ROUNDING)
