"""Other corpora in the essays' labels, so that a parser with those labels can be scored on them."""

import re
from dataclasses import replace

from argmine.document import ATTACK, STANCE, Component, Document, Relation, polarity

# The essays leave a connective and the closing punctuation outside a component, and the other corpora do not.
_CONNECTIVES = (
    "admittedly|after all|also|although|and|as a result|because|besides|but|consequently|even though|for example|"
    "for instance|furthermore|hence|however|in addition|in conclusion|moreover|nevertheless|of course|"
    "on the other hand|since|so(?! (?:many|much|far|long))|therefore|though|thus|whereas|yet"
)
_OPENING = re.compile(rf"[\s.,;:–—-]*(?:(?:{_CONNECTIVES})[,\s]+)*", re.IGNORECASE)
_CLOSING = re.compile(r"(?<=\w)[\s.,;:!?–—-]+$")  # not after a bracket or the like, with which it is one token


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
