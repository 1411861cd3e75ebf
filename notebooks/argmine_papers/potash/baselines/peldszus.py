"""Simple, Best EG and MP+p of Peldszus and Stede 2015. Each text is one tree under one central claim."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import PredefinedSplit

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

PENALTY = 0.01
INNER_FOLDS = 3
PARSER_EPOCHS = 5
# Weights for the evidence graph, beside a weight of 1 for attachment: not central, function, role.
CANDIDATES = [(1, central, both, both) for central, both in product((0.5, 1, 2, 4), (0, 0.25, 0.75))]


class Evidence(NamedTuple):
    """The base classifiers' probabilities for one text."""

    central: np.ndarray  # (n,)
    opposing: np.ndarray  # (n,)
    attacks: np.ndarray  # (n,)
    attaches: np.ndarray  # (n, n)

    def edges(self) -> np.ndarray:
        """(support or attack, 4, n, n): attachment, the source not being central, function, and the roles' fit."""
        differ = np.outer(self.opposing, 1 - self.opposing) + np.outer(1 - self.opposing, self.opposing)
        outer, attacks = 1 - self.central[:, None], self.attacks[:, None]
        as_support = np.broadcast_arrays(self.attaches, outer, 1 - attacks, 1 - differ)
        return np.array([as_support, np.broadcast_arrays(self.attaches, outer, attacks, differ)])


def predict(training: Sequence[Case], test: Sequence[Case]) -> dict[str, list[Prediction]]:
    """Train the base classifiers. Simple takes their answers as they are, and the other two decode a tree from them."""
    vectorizer = Vectorizer(training)
    cases = [*training, *test]
    base = _BaseClassifiers(cases, vectorizer)
    evidence = base.evidence(np.arange(len(training)), np.arange(len(training), len(cases)))
    # What is tuned or stacked on the base classifiers must see them err as they will on new texts.
    unseen: dict[int, Evidence] = {}
    for inside, outside in _inner_folds(training).split():
        unseen.update(zip(outside, base.evidence(inside, outside), strict=True))
    out_of_fold = [unseen[index] for index in range(len(training))]

    def heads_right(weights: Sequence[float]) -> int:
        trees = (_evidence_tree(each, weights) for each in out_of_fold)
        return sum(np.equal(tree, case.heads).sum() for tree, case in zip(trees, training, strict=True))

    best = max(CANDIDATES, key=heads_right)
    edges = [_edge_features(*each) for each in zip(base.pairs_by_case(), out_of_fold + evidence, strict=True)]
    parser = _train_parser(training, edges[: len(training)])
    return {
        "Simple": [
            Prediction(np.where(each.central > 0.5, "Claim", "Premise").tolist(), pairs_where(each.attaches > 0.5))
            for each in evidence
        ],
        "Best EG": [Prediction.of_forest(_evidence_tree(each, best)) for each in evidence],
        "MP+p": [
            Prediction.of_forest(spanning_forest(case.matrix(features @ parser), single_root=True))
            for case, features in zip(test, edges[len(training) :], strict=True)
        ],
    }


def _inner_folds(cases: Sequence[Case]) -> PredefinedSplit:
    """Deal the documents, largest first, each to the smallest fold. `GroupKFold`'s versions break ties differently."""
    sizes, loads, fold_of = Counter(case.document for case in cases), [0] * INNER_FOLDS, {}
    for document in sorted(sizes, key=lambda name: (sizes[name], name), reverse=True):
        fold_of[document] = fold = loads.index(min(loads))
        loads[fold] += sizes[document]
    return PredefinedSplit([fold_of[case.document] for case in cases])


class _BaseClassifiers:
    """Logistic regressions for central claim, role, function and attachment."""

    def __init__(self, cases: Sequence[Case], vectorizer: Vectorizer) -> None:
        self.cases, self.components, self.pairs = cases, vectorizer.components(cases), vectorizer.pairs(cases)
        self.component_owner = np.repeat(np.arange(len(cases)), [len(case) for case in cases])
        self.pair_owner = np.repeat(np.arange(len(cases)), [len(case.pairs) for case in cases])

    def pairs_by_case(self) -> list[csr_matrix]:
        """Each case's rows of the pair features."""
        return [self.pairs[self.pair_owner == index] for index in range(len(self.cases))]

    def evidence(self, fit: np.ndarray, apply: np.ndarray) -> list[Evidence]:
        """Fit on the cases at the indices `fit`, and give the probabilities for those at `apply`."""
        known, asked = ([self.cases[index] for index in part] for part in (fit, apply))

        def probability(features: csr_matrix, owner: np.ndarray, labels: Sequence[bool] | np.ndarray) -> np.ndarray:
            model = SGDClassifier("log_loss", penalty="elasticnet", alpha=PENALTY, l1_ratio=0.05, random_state=0)
            model.set_params(class_weight="balanced", max_iter=20, tol=None).fit(features[np.isin(owner, fit)], labels)
            return model.predict_proba(features[np.isin(owner, apply)])[:, 1]

        tasks = (
            [head == node for case in known for node, head in enumerate(case.heads)],
            [flag for case in known for flag in case.opposing],
            [flag for case in known for flag in case.attacks],
        )
        columns = [by_component(asked, probability(self.components, self.component_owner, each)) for each in tasks]
        attaches = by_pair(asked, probability(self.pairs, self.pair_owner, linked(known)))
        return [Evidence(*parts) for parts in zip(*columns, attaches, strict=True)]


def _evidence_tree(evidence: Evidence, weights: Sequence[float]) -> tuple[int, ...]:
    """The best tree of the evidence graph, whose edges score a weighted sum of the four probabilities."""
    scores = np.einsum("w,fwij->fij", weights, evidence.edges()).max(axis=0)
    np.fill_diagonal(scores, 0)
    return spanning_forest(scores, single_root=True)


def _edge_features(pairs: csr_matrix, evidence: Evidence) -> csr_matrix:
    """The pair features, and beside them the base classifiers' probabilities."""
    off_diagonal = ~np.eye(len(evidence.central), dtype=bool)
    target_central = np.broadcast_to(evidence.central, off_diagonal.shape)
    stacked = np.array([*evidence.edges().max(axis=0), target_central])[:, off_diagonal].T
    return hstack([pairs, csr_matrix(5 * stacked)], format="csr")  # scaled to count beside thousands of columns


def _train_parser(cases: Sequence[Case], edges: list[csr_matrix]) -> np.ndarray:
    """Averaged MIRA: the least change after which the gold tree beats the best by their number of differences."""
    weights, summed = np.zeros((2, edges[0].shape[1]))
    orders = [np.random.default_rng(epoch).permutation(len(cases)) for epoch in range(PARSER_EPOCHS)]
    for index in np.concatenate(orders):
        case, features = cases[index], edges[index]
        found = spanning_forest(case.matrix(features @ weights), single_root=True)
        wanted = np.array([(case.heads[source] == to) - (found[source] == to) for source, to in case.ordered_pairs])
        direction = features.T @ wanted
        if length := direction @ direction:
            weights += max(0, np.not_equal(found, case.heads).sum() - weights @ direction) / length * direction
        summed += weights
    return summed
