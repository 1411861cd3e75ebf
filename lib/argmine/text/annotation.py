"""Tokens, lemmas, tags and sentences, from spaCy."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from argmine.document import Document, as_documents
from argmine.errors import InputError, UnavailableError, notify

MODEL = "en_core_web_lg"
BLANK = "blank"  # needs no download: rules for sentences, a stem for the lemma, the word's shape for the tag
LONGEST_TEXT = 1_000_000  # characters. This is spaCy's limit: its parser needs about 1 GB for each 100,000.
SPACE = re.compile(r"[\s\ud800-\udfff]")  # what spaCy gets as a plain space


class Token(NamedTuple):
    """A word or punctuation mark, with its offsets in the text and spaCy's analysis of it."""

    word: str
    lemma: str
    tag: str
    start: int
    end: int
    sentence: int  # where its sentence starts
    dependency: str
    head: str  # the lemma that it depends on
    depth: int  # in the dependency tree


@cache
def pipeline(model: str) -> Any:
    """Load a spaCy model, once."""
    import spacy
    from thinc.api import use_ops

    if model == BLANK:
        blank = spacy.blank("en")
        blank.add_pipe("sentencizer")
        return blank
    try:
        with use_ops("numpy", use_blis=False):  # NumPy's matrix products are twice as fast as those that spaCy bundles
            return spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise UnavailableError(
            f"spaCy's model {model} is not installed. Run `python -m spacy download {model}`, "
            f"or `conda install -c conda-forge spacy-model-{model}`."
        ) from error


def check_length(text: str, name: str) -> None:
    """Refuse a text that is too long for spaCy. `name` says which it is."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"{name} has {len(text):,} characters, and at most {LONGEST_TEXT:,} can be tagged; split it")


def annotated(documents: Document | Iterable[Document]) -> list[Document]:
    """Check documents that labels are to be read from, before any is tagged."""
    documents = as_documents(documents)
    for document in documents:
        check_length(document.text, f"the document {document.id!r}")
    bare = [document.id for document in documents if not document.explicit]
    if bare and len(bare) == len(documents):
        raise InputError(
            f"none of the {len(bare):,} document(s) has a component in its text, so there are no labels to read. "
            "argmine.text.Factors tags plain sentences; a table's own labels are in each document's metadata"
        )
    if bare:
        notify(f"{len(bare):,} document(s), such as {bare[0]!r}, have no component and count as holding no argument")
    return documents


def factors(token: Any) -> tuple[str, str, str]:
    """The word, lemma and tag of one of spaCy's tokens."""
    lemma = token.lemma_.lower() or re.sub(r"(?<=\w{3})(ing|ed|ly|s)$", "", token.lower_)
    return token.lower_, lemma, token.tag_ or token.shape_


@lru_cache(maxsize=8192)
def annotate(text: str, model: str = MODEL) -> tuple[Token, ...]:
    """The tokens of a text, white space left out; words and lemmas are in lower case."""
    return tuple(
        Token(
            *factors(token),
            start=token.idx,
            end=token.idx + len(token),
            sentence=sentence.start_char,
            dependency=token.dep_,
            head=token.head.lemma_.lower(),
            depth=sum(1 for _ in token.ancestors),
        )
        for sentence in pipeline(model)(SPACE.sub(" ", text)).sents
        for token in sentence
        if not token.is_space
    )
