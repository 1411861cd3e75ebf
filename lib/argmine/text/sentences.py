"""Sentences labelled by the part that they play in an argument (Rooney et al.)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from argmine.document import Component, Document
from argmine.errors import InputError
from argmine.text.annotation import MODEL, annotate, annotated

LABELS = ("None", "Conclusion", "Premise", "PremiseConclusion")
_CONCLUSIONS, _PREMISES = ("conclusion", "majorclaim"), ("premise", "evidence")


@dataclass(frozen=True)
class Sentence:
    """A sentence of the document with that id, and one of `LABELS`."""

    document: str
    tokens: tuple[tuple[str, str, str], ...]  # word, lemma, tag
    label: str


def sentences(documents: Iterable[Document], *, model: str = MODEL, premises: str = "all") -> list[Sentence]:
    """Split annotated documents into sentences, each labelled by the components that it overlaps.

    A component is a premise if it supports or attacks another, and a conclusion if it does not. A `Conclusion` or
    `MajorClaim` is always a conclusion, and a `Premise` or `Evidence` always a premise.

    Parameters
    ----------
    documents : iterable of Document
    model : str
        A spaCy model, or ``blank``, which needs no download.
    premises : {"all", "leaves"}
        Whether every proposition under the conclusion is a premise, or only one that nothing supports or attacks.

    Returns
    -------
    list of Sentence

    Examples
    --------
    >>> doc = Document("note", "Hello. Go home.", [Component("T1", "Conclusion", "Go home", ((7, 14),))])
    >>> [sentence.label for sentence in sentences([doc], model="blank")]
    ['None', 'Conclusion']
    """
    if premises not in ("all", "leaves"):
        raise InputError(f"premises={premises!r}; choose from all, leaves")
    found = []
    for document in annotated(documents):
        covered = {role: bytearray(len(document.text)) for role in ("Premise", "Conclusion")}
        for component, role in roles(document, premises):
            for start, end in component.spans:
                covered[role][start:end] = b"\1" * (end - start)
        for _, group in groupby(annotate(document.text, model), key=lambda token: token.sentence):
            tokens = list(group)
            label = "".join(role for role, marks in covered.items() if any(marks[tokens[0].start : tokens[-1].end]))
            found.append(Sentence(document.id, tuple(token[:3] for token in tokens), label or "None"))
    return found


def roles(document: Document, premises: str) -> Iterator[tuple[Component, str]]:
    """Each component as a conclusion or a premise: by its place in the graph, unless its type says outright."""
    sources = {link.source for link in document.links(stances=True)}
    targets = {relation.target for relation in document.relations}
    for component in document.components:
        kind = re.sub(r"[\W_]", "", component.type.lower())
        if kind in _CONCLUSIONS or not (component.id in sources or kind in _PREMISES):
            yield component, "Conclusion"
        elif premises == "all" or component.id not in targets:
            yield component, "Premise"
