"""The plainest classifier of sentences, to set beside the kernel. The paper has no baseline of its own."""

from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline


def _words(tokens: Sequence[tuple[str, ...]]) -> list[str]:
    return [word for word, _lemma, _tag in tokens]


def tfidf_classifier() -> Pipeline:
    """TF-IDF of words with logistic regression, over the same token sequences as the kernel."""
    return make_pipeline(TfidfVectorizer(analyzer=_words, sublinear_tf=True), LogisticRegression(C=10, max_iter=1000))
