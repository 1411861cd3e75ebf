"""The Base Classifier and the ILP Joint Model of Stab and Gurevych 2017."""

from collections.abc import Sequence

import numpy as np
from sklearn.svm import LinearSVC

from argmine.decoding import spanning_forest
from argmine_papers.potash.baselines.features import Case
from argmine_papers.potash.baselines.prediction import (
    Prediction,
    Vectorizer,
    by_component,
    by_pair,
    linked,
    pairs_where,
)

COST = 0.03


def predict(training: Sequence[Case], test: Sequence[Case]) -> dict[str, list[Prediction]]:
    """Train one SVM for types and one for links. The ILP model reconciles their answers."""
    vectorizer = Vectorizer(training)
    labels = [label for case in training for label in case.types]
    type_svm = LinearSVC(C=COST, class_weight="balanced", random_state=0).fit(vectorizer.components(training), labels)
    link_svm = LinearSVC(C=COST, random_state=0).fit(vectorizer.pairs(training), linked(training))
    types = by_component(test, type_svm.predict(vectorizer.components(test)))
    links = by_pair(test, link_svm.predict(vectorizer.pairs(test)))
    return {
        "Base Classifier": [Prediction(each.tolist(), pairs_where(r)) for each, r in zip(types, links, strict=True)],
        "ILP Joint Model": [reconcile(each, r) for each, r in zip(types, links, strict=True)],
    }


def reconcile(types: np.ndarray, links: np.ndarray) -> Prediction:
    """The forest of most weight. The ILP's constraints describe a branching, so no ILP solver is needed."""
    major = types == "MajorClaim"
    r = links * np.outer(~major, ~major)
    others = (~major).sum() - 1
    claim_score = (r.sum(axis=0) - r.sum(axis=1) + others) / max(r.sum() + others, 1)
    weights = r / 2 + (claim_score[None, :] - claim_score[:, None]) / 4 + (types == "Claim")[None, :] / 4
    weights[major, :] = weights[:, major] = -np.inf
    np.fill_diagonal(weights, 1e-9)  # a link of no weight is not made
    forest = Prediction.of_forest(spanning_forest(weights))
    return Prediction(np.where(major, "MajorClaim", np.array(forest.types)).tolist(), forest.links)
