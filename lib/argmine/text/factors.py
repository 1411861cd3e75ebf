"""A scikit-learn step that turns plain sentences into the sequences that the kernel reads."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from argmine.errors import InputError
from argmine.text.annotation import MODEL, SPACE, check_length, factors, pipeline


@lru_cache(maxsize=8192)
def _remembered(text: str, model: str) -> list[tuple[str, str, str]]:
    """A text's tokens, or an empty list to put them in. A grid search then tags each text once."""
    return []


class Factors(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn each string into a sequence of (word, lemma, tag) tokens, as `sentences` gives them.

    Parameters
    ----------
    model : str
        A spaCy model, or ``blank``, which needs no download.

    Examples
    --------
    >>> Factors(model="blank").transform(["Cars stopped."])
    [(('cars', 'car', 'Xxxx'), ('stopped', 'stopp', 'xxxx'), ('.', '.', '.'))]
    """

    def __init__(self, model: str = MODEL) -> None:
        self.model = model

    def fit(self, X: Iterable[str], y: object = None) -> "Factors":
        """Return the step as it is, since it learns nothing."""
        return self

    def transform(self, X: Iterable[str]) -> list[tuple[tuple[str, str, str], ...]]:
        """Tag strings, given as a list, an array, a Series or a table of one column."""
        table = np.asarray(list(X) if isinstance(X, Iterator) else X, dtype=object)
        if table.ndim == 0 or table.shape[1:] not in ((), (1,)):
            raise InputError(f"Factors takes a list of strings, or one column of them, but got the shape {table.shape}")
        for number, text in enumerate(table.flat):
            if not isinstance(text, str):
                raise InputError(f"Factors takes strings, but row {number} is the {type(text).__name__} {text!r:.50}")
            check_length(text, f"row {number}")
        tagged = {text: _remembered(text, self.model) for text in table.flat}
        new = {text: SPACE.sub(" ", text) for text in tagged if not tagged[text]}
        size = 1 + 100_000 // max([400, *map(len, new)])  # so that a batch has about 100,000 characters at most
        # The dependency parser runs too: only it tells an auxiliary such as "having", which is its own lemma.
        for text, doc in zip(new, pipeline(self.model).pipe(new.values(), batch_size=size), strict=True):
            tagged[text][:] = (factors(token) for token in doc if not token.is_space)
        return [tuple(tagged[text]) for text in table.flat]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string, tags.input_tags.two_d_array = False, True, False
        return tags
