"""Sentences labelled by the part that they play in an argument (Rooney et al.)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from argmine.document import Document
from argmine.errors import InputError
from argmine.text.annotation import MODEL, annotate

LABELS = ("None", "Conclusion", "Premise", "PremiseConclusion")
_CONCLUSIONS = ("Conclusion", "MajorClaim")


@dataclass(frozen=True)
class Sentence:
    document: str
    tokens: tuple[tuple[str, str, str], ...]  # word, lemma, tag
    label: str


def sentences(documents: Iterable[Document], *, model: str = MODEL, premises: str = "all") -> list[Sentence]:
    """A sentence takes the labels of the spans that it overlaps.

    With `premises="all"` every proposition under the conclusion is a premise; with `"leaves"`, only one that nothing
    supports or attacks.
    """
    if premises not in ("all", "leaves"):
        raise InputError(f"premises={premises!r}; choose from all, leaves")
    found = []
    for document in documents:
        inner = {relation.target for relation in document.relations} if premises == "leaves" else set()
        marks = [
            (start, end, 1 if component.type in _CONCLUSIONS else 2)
            for component in document.components
            if component.type in _CONCLUSIONS or component.id not in inner
            for start, end in component.spans
        ]
        for _, group in groupby(annotate(document.text, model), key=lambda token: token.sentence):
            tokens = list(group)
            parts = {part for start, end, part in marks if start < tokens[-1].end and tokens[0].start < end}
            factors = tuple((token.word, token.lemma, token.tag) for token in tokens)
            found.append(Sentence(document.id, factors, LABELS[sum(parts)]))
    return found
