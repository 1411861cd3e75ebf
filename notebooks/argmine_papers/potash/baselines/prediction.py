"""What a baseline predicts, and the way there: from cases to feature matrices, and from a classifier's output back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import DictVectorizer

from argmine.metrics.f1 import Tally, links_of, tally_pairs, tally_types
from argmine_papers.potash.baselines.features import Case


@dataclass(frozen=True)
class Prediction:
    """A baseline's answer for one case.

    Attributes
    ----------
    types : sequence of str, or None
        Each component's type, if the baseline predicts types.
    links : set of (source, target)
        They are pairs, not heads, because independent classifiers may give a component several.
    """

    types: Sequence[str] | None
    links: set[tuple[int, int]]

    @classmethod
    def of_forest(cls, heads: Sequence[int]) -> "Prediction":
        """The roots are claims, and all other components premises."""
        return cls(["Claim" if head == node else "Premise" for node, head in enumerate(heads)], links_of(heads))

    def counts(self, gold: Case) -> Tally:
        """The right and wrong decisions, counted as the pointer model's are."""
        counts = tally_pairs(links_of(gold.heads), self.links, len(gold.pairs))
        if self.types:
            counts.update(tally_types(gold.types, self.types))
        return counts


class Vectorizer:
    """Turns cases into feature matrices, with the columns that the training cases have."""

    def __init__(self, training: Sequence[Case]) -> None:
        self._components = DictVectorizer().fit([each for case in training for each in case.components])
        self._pairs = DictVectorizer().fit([each for case in training for each in case.pairs])

    def components(self, cases: Sequence[Case]) -> csr_matrix:
        """A row for each component."""
        return _narrow(self._components.transform([each for case in cases for each in case.components]))

    def pairs(self, cases: Sequence[Case]) -> csr_matrix:
        """A row for each ordered pair."""
        return _narrow(self._pairs.transform([each for case in cases for each in case.pairs]))


def _narrow(matrix: csr_matrix) -> csr_matrix:
    """liblinear and SGD take 32-bit indices only."""
    return csr_matrix((matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)), matrix.shape)


def linked(cases: Sequence[Case]) -> np.ndarray:
    """Whether each ordered pair is a gold link."""
    return np.array([case.heads[source] == target for case in cases for source, target in case.ordered_pairs])


def by_component(cases: Sequence[Case], values: np.ndarray) -> list[np.ndarray]:
    """From a value for each component to an (n,) array for each case."""
    return np.split(values, np.cumsum([len(case) for case in cases])[:-1])


def by_pair(cases: Sequence[Case], values: np.ndarray) -> list[np.ndarray]:
    """From a value for each ordered pair to an (n, n) matrix for each case."""
    parts = np.split(values, np.cumsum([len(case.pairs) for case in cases])[:-1])
    return [case.matrix(part) for case, part in zip(cases, parts, strict=True)]


def pairs_where(matrix: np.ndarray) -> set[tuple[int, int]]:
    """The (source, target) pairs at which an (n, n) matrix is true."""
    return {(source, target) for source, target in np.argwhere(matrix).tolist()}
