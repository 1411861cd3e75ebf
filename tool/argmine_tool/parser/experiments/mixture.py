"""What the general parser learns from: several corpora in the essays' labels, laid out as people paste texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from argmine.document import ATTACK, STANCE, Component, Document, Relation, Span, polarity, squeezed

# The essays leave a connective and the closing punctuation outside a component, and the other corpora do not.
_CONNECTIVES = (
    "admittedly|after all|also|although|and|as a result|because|besides|but|consequently|even though|for example|"
    "for instance|furthermore|hence|however|in addition|in conclusion|moreover|nevertheless|of course|"
    "on the other hand|since|so(?! (?:many|much|far|long))|therefore|though|thus|whereas|yet"
)
_OPENING = re.compile(rf"[\s.,;:–—-]*(?:(?:{_CONNECTIVES})[,\s]+)*", re.IGNORECASE)
_CLOSING = re.compile(r"(?<=\w)[\s.,;:!?–—-]+$")  # not after a bracket or the like, with which it is one token
_SENTENCE_GAP = re.compile(r"(?<=[.!?])\s+(?![a-z])|\s*\n\s*")

_JOINED, _DIVIDED = 0.45, 0.2  # the shares of texts that lose their paragraph breaks, or gain some
_BREAKS = 0.35  # the share of the gaps between sentences at which a divided text breaks
_EXCERPTED, _LONGEST_EXCERPT = 0.5, 3  # the share of texts that also give an excerpt, and its most sentences


def in_essay_labels(document: Document, *, to_partner: bool = True) -> Document:
    """Recast another corpus's graph as a forest in the essays' labels.

    A component keeps its link to the nearest target, and is then a premise. One without a link is a claim, unless its
    corpus calls it a premise. A link to an implicit proposition goes on to that one's target. `to_partner` is as for
    `Document.links`.
    """
    place = {each.id: number for number, each in enumerate(document.explicit)}
    parents = document.parents(to_partner=to_partner)
    links = []
    for source, target, relation, joins in document.links(to_partner=to_partner):
        attacks = joins != "partner" and polarity(relation.type) == ATTACK
        unvisited = dict(parents)  # implicit propositions may form a cycle
        while target not in place and target in unvisited:
            target, onward = unvisited.pop(target)
            attacks ^= polarity(onward.type) == ATTACK
        if source in place and target in place:
            links.append(Relation(relation.id, source, target, "attacks" if attacks else "supports"))
    nearest: dict[str, Relation] = {}
    for link in sorted(links, key=lambda link: abs(place[link.source] - place[link.target])):
        nearest.setdefault(link.source, link)
    components = [
        _typed(_trimmed(each, document.text), is_premise=each.id in nearest or each.type == "Premise")
        for each in document.explicit
    ]
    return replace(document, components=tuple(components), relations=tuple(nearest.values()))


def relabelled(corpus: str, documents: list[Document]) -> list[Document]:
    """A corpus's documents in the essays' labels."""
    if corpus in ("essays", "sample"):
        return documents
    # Half of AraucariaDB's premises are linked, mostly to an implicit partner, so there they point to their target.
    return [in_essay_labels(each, to_partner=corpus != "araucaria") for each in documents]


def _typed(component: Component, *, is_premise: bool) -> Component:
    if is_premise:
        return replace(component, type="Premise", attributes={})
    return replace(component, type="Claim", attributes={STANCE: "For"})


def _trimmed(component: Component, text: str) -> Component:
    words = _CLOSING.sub("", text[component.start : component.end].rstrip())
    kept = _OPENING.sub("", words, count=1)
    end = component.start + len(words)
    return replace(component, text=kept, spans=((end - len(kept), end),)) if kept else component


def whole_arguments(documents: Sequence[Document]) -> list[Document]:
    """Keep one analysis of each text, if it has links and its conclusion stands in the text."""
    kept: dict[str, Document] = {}
    for each in documents:
        if each.relations and any(component.type != "Premise" for component in each.components):
            kept.setdefault(squeezed(each.text), each)
    return list(kept.values())


def without_breaks(document: Document) -> Document:
    """The same text as one paragraph. Every offset holds."""
    return replace(document, text=re.sub(r"\s", " ", document.text))


def repeated(documents: Sequence[Document], passes: float, random: Random) -> list[Document]:
    """Go through documents some number of times, in a shuffled order."""
    order = random.sample(documents, len(documents))
    return [order[number % len(order)] for number in range(round(passes * len(order)))]


def varied(documents: Sequence[Document], passes: float, random: Random) -> Iterator[Document]:
    """Go through documents some number of times, each time in a layout drawn anew, and often with an excerpt."""
    for document in repeated(documents, passes, random):
        if "\n" in document.text.strip():
            yield without_breaks(document) if random.random() < _JOINED else document
        else:
            yield _with_breaks(document, random) if random.random() < _DIVIDED else document
        if random.random() < _EXCERPTED and (found := list(excerpts(document))):
            # A sentence that holds a whole argument is rare in the corpora, and the first thing that people try.
            whole = [each for each in found if each.relations and len(_sentences(each)) == 1]
            yield random.choice(whole or found)


def _with_breaks(document: Document, random: Random) -> Document:
    characters = list(document.text)
    for (_, end), _ in pairwise(_sentences(document)):
        if random.random() < _BREAKS:
            characters[end] = "\n"
    return replace(document, text="".join(characters))


def excerpts(document: Document) -> Iterator[Document]:
    """Each run of a few sentences whose components form one tree, as a text of its own with that root as its claim."""
    sentences = _sentences(document)
    for first, (start, _) in enumerate(sentences):
        for _, end in sentences[first : first + _LONGEST_EXCERPT]:
            part = document.without(each.id for each in document.components if not start <= each.start < end)
            sources = {relation.source for relation in part.relations}
            is_claim = len(part.components) == 1 and part.components[0].type != "Premise"
            if len(part.components) == len(sources) + 1 and (sources or is_claim):
                moved = (replace(each, spans=((each.start - start, each.end - start),)) for each in part.components)
                components = tuple(_typed(each, is_premise=each.id in sources) for each in moved)
                yield replace(part, text=document.text[start:end], components=components)


def _sentences(document: Document) -> list[Span]:
    """Cut between sentences, but never inside a component."""
    gaps = [
        gap.span()
        for gap in _SENTENCE_GAP.finditer(document.text.rstrip())
        if not any(each.start < gap.end() and gap.start() < each.end for each in document.components)
    ]
    return [(start, end) for (_, start), (end, _) in pairwise([(0, 0), *gaps, (len(document.text), 0)])]
