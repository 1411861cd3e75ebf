"""The benchmark of `Factors`, against spaCy's own batches with nothing but its tagger and lemmatizer."""

from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from argmine.text import Factors, annotate
from argmine.text.annotation import BLANK, MODEL, pipeline
from argmine_papers.bench.inputs import essay_texts, split_sentences
from argmine_papers.bench.measuring import Entry, check_equal, entry, in_turns

_ROUNDS = 3


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's one entry."""
    import spacy

    texts, source = essay_texts(2 if quick else 400, real=not quick)
    sentences, model = list(dict.fromkeys(split_sentences(texts))), BLANK if quick else MODEL
    # `Factors` remembers what it has tagged, so each round has sentences of its own.
    parts = [sentences[number :: _ROUNDS + 1] for number in range(_ROUNDS + 1)]
    plain = pipeline(BLANK) if quick else spacy.load(MODEL, exclude=["parser", "ner"])
    for_ours, for_theirs = iter(parts), iter(parts)
    works = (lambda: Factors(model).transform(next(for_ours)), lambda: list(plain.pipe(next(for_theirs))))
    with threadpool_limits(1):
        in_turns(*works, rounds=1)  # to warm up
        ours, theirs = in_turns(*works, rounds=_ROUNDS)
        check_equal(ours.result[:50], [tuple(token[:3] for token in annotate(text, model)) for text in parts[-1][:50]])
    source = f"{len(parts[-1]):,} distinct sentences a round, from {source}, 1 thread"
    yield entry("Tagging with Factors", ours, "nlp.pipe with only the tagger and lemmatizer", theirs, source)
