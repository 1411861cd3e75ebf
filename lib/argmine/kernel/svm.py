"""The classifier of Rooney et al.: a support vector machine over the factored sequence kernel."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from argmine._support.host import check_memory, row_blocks
from argmine.errors import InputError
from argmine.kernel.explain import subsequence_shares
from argmine.kernel.factored import FactoredSequenceKernel
from argmine.kernel.nystroem import fit_nystroem
from argmine.kernel.packing import Sequences

if TYPE_CHECKING:
    import pandas as pd


class SequenceKernelSVC(ClassifierMixin, BaseEstimator):
    """A support vector machine over `FactoredSequenceKernel`, as a scikit-learn classifier.

    Parameters
    ----------
    n, decay, weights, normalize, backend, form, order_weights
        As for `FactoredSequenceKernel`.
    C, class_weight
        As for scikit-learn's `SVC`.
    landmarks : int, optional
        By default the fit is exact, and holds the whole Gram matrix. With a number, the kernel is computed against
        only that many training sequences (the Nyström approximation), so that time and memory grow linearly.
    random_state : int, optional
        Draws the landmarks.

    Attributes
    ----------
    support_sequences_ : list
        The only training sequences that prediction compares with.

    Examples
    --------
    >>> X = [["so", "we", "must", "act"], ["because", "it", "rains"], ["so", "we", "stay"], ["because", "it", "pays"]]
    >>> model = SequenceKernelSVC(weights=(1,)).fit(X, ["Conclusion", "Premise", "Conclusion", "Premise"])
    >>> model.predict([["so", "we", "go"]]).tolist()
    ['Conclusion']
    """

    def __init__(
        self,
        n: int = 2,
        decay: float = 1.0,
        weights: Sequence[float] = (1, 1, 1),
        normalize: bool = True,
        backend: str = "auto",
        *,
        form: str = "span",
        order_weights: Sequence[float] | None = None,
        C: float = 1.0,
        class_weight: dict | str | None = None,
        landmarks: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n = n
        self.decay = decay
        self.weights = weights
        self.normalize = normalize
        self.backend = backend
        self.form = form
        self.order_weights = order_weights
        self.C = C
        self.class_weight = class_weight
        self.landmarks = landmarks
        self.random_state = random_state

    def fit(self, X: Sequences, y: Any) -> Self:
        """Learn from sequences X and their labels y. If that fails, the model stays as it was."""
        X, y = list(X), column_or_1d(y)
        check_consistent_length(X, y)
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) < 2 or self.C <= 0 or (self.landmarks is not None and self.landmarks < 1):
            raise InputError("fitting needs at least two classes, a positive C, and landmarks positive or None")
        kernel = FactoredSequenceKernel(
            self.n, self.decay, self.weights, self.normalize, self.backend, self.form, self.order_weights
        )
        if self.landmarks is None:
            remedy = "Use the Nyström mode, which grows linearly: SequenceKernelSVC(landmarks=1000)"
            check_memory(len(X), len(X), remedy)
            svc = SVC(C=self.C, kernel="precomputed", class_weight=self.class_weight).fit(kernel(X), y)
            support, dual_coef, intercept = [X[index] for index in svc.support_], svc.dual_coef_, svc.intercept_
        else:
            check_memory(len(X), min(len(X), self.landmarks) // 2, "Use fewer landmarks.")  # features are float32
            chosen = check_random_state(self.random_state).permutation(len(X))[: self.landmarks]
            svc, support = None, [X[index] for index in chosen]
            signs = np.where(y[:, None] == (classes[1:] if len(classes) == 2 else classes), 1.0, -1.0)
            costs = self.C * compute_sample_weight(self.class_weight, y)
            dual_coef, intercept = fit_nystroem(kernel, X, support, signs, costs)
        self.classes_, self.kernel_, self.svc_ = classes, kernel, svc
        self.support_sequences_, self.dual_coef_, self.intercept_ = support, dual_coef, intercept
        return self

    def decision_function(self, X: Sequences) -> np.ndarray:
        """Score each sequence for each class. With two classes there is one score, positive for the second."""
        check_is_fitted(self)
        if self.svc_ is not None:
            return self._exactly(self.svc_.decision_function, X)
        scores = self._in_blocks(lambda kernels: kernels @ self.dual_coef_ + self.intercept_, X, len(self.dual_coef_))
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Sequences) -> np.ndarray:
        """Return the label of each sequence."""
        check_is_fitted(self)
        if self.svc_ is not None:
            return self._exactly(self.svc_.predict, X)
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)]

    def explain(self, sequence: Sequence, top: int | None = 10) -> "pd.DataFrame":
        """List the subsequences that weigh most in the decision for the predicted label against the runner-up.

        Parameters
        ----------
        sequence : list of tokens
        top : int, optional
            How many subsequences to list; None lists all.

        Returns
        -------
        DataFrame
            The columns are ``subsequence`` (its tokens' first factors, with … for a gap), ``positions``, ``share``
            and ``favours``. A positive share favours the predicted label. All shares and ``attrs["intercept"]`` add
            up to the SVM's decision value; ``attrs`` also has ``label`` and ``against``.

        Examples
        --------
        >>> X = [["so", "we", "act"], ["because", "we", "can"], ["so", "it", "stays"], ["because", "it", "pays"]]
        >>> model = SequenceKernelSVC(weights=(1,)).fit(X, ["Conclusion", "Premise", "Conclusion", "Premise"])
        >>> model.explain(["because", "trees", "cool"])[["subsequence", "favours"]]
          subsequence  favours
        0     because  Premise
        """
        import pandas as pd

        scores = self.decision_function([sequence])[0]
        winner = int(np.searchsorted(self.classes_, self.predict([sequence])[0]))
        ranking = [0, 1] if len(self.classes_) == 2 else np.argsort(-scores).tolist()
        rival = next(index for index in ranking if index != winner)
        coefficients, intercept = self._contest(winner, rival)
        shares = subsequence_shares(self.kernel_, sequence, self.support_sequences_, coefficients)
        label, against = self.classes_[[winner, rival]].tolist()
        rows = [
            (_spelled(sequence, positions), positions, share, label if share > 0 else against)
            for positions, share in sorted(shares.items(), key=lambda item: -abs(item[1]))[:top]
        ]
        table = pd.DataFrame(rows, columns=["subsequence", "positions", "share", "favours"])
        table.attrs = {"label": label, "against": against, "intercept": intercept}
        return table

    def _contest(self, winner: int, rival: int) -> tuple[np.ndarray, float]:
        """The coefficients of the support sequences, and the intercept, that decide for one class against another."""
        if len(self.classes_) == 2:
            sign = 1 if winner == 1 else -1
            return sign * self.dual_coef_.ravel(), sign * float(self.intercept_[0])
        if self.svc_ is None:  # one classifier for each class
            coefficients = self.dual_coef_[:, winner] - self.dual_coef_[:, rival]
            return coefficients, float(self.intercept_[winner] - self.intercept_[rival])
        # libsvm has one classifier for each pair of classes. A support vector has a row for each other class.
        low, high = sorted((winner, rival))
        own_class = np.repeat(range(len(self.classes_)), self.svc_.n_support_)
        coefficients = np.select(
            [own_class == low, own_class == high], [self.dual_coef_[high - 1], self.dual_coef_[low]]
        )
        pair = list(combinations(range(len(self.classes_)), 2)).index((low, high))
        sign = 1 if winner == low else -1
        return sign * coefficients, sign * float(self.intercept_[pair])

    def _exactly(self, method: Callable[[np.ndarray], np.ndarray], X: Sequences) -> np.ndarray:
        """SVC asks for a column for every training sequence, but reads only those of its support vectors."""
        width = self.svc_.shape_fit_[0]

        def widened(kernels: np.ndarray) -> np.ndarray:
            full = np.zeros((len(kernels), width))
            full[:, self.svc_.support_] = kernels
            return method(full)

        return self._in_blocks(widened, X, width)

    def _in_blocks(self, method: Callable[[np.ndarray], np.ndarray], X: Sequences, width: int) -> np.ndarray:
        if not (X := list(X)):
            raise InputError("there are no sequences to classify")
        return np.concatenate(
            [method(self.kernel_(X[rows], self.support_sequences_)) for rows in row_blocks(len(X), width)]
        )


def _spelled(sequence: Sequence, positions: tuple[int, ...]) -> str:
    words: list[str] = []
    for position in positions:
        if words and position - 1 not in positions:
            words.append("…")
        words.append(str(sequence[position][0] if np.ndim(sequence[position]) else sequence[position]))
    return " ".join(words)
