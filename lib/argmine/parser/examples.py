"""A gold graph reduced to what the parser can predict: disjoint spans, each with at most one link."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from argmine.document import Component, Document, Relation
from argmine.parser.tokens import Tokens

LONGEST_LINK = 48  # in components


class Link(NamedTuple):
    """A link's label. Every link points to a component; `joins` says what of that component it bears on.

    An undercut bears on the component's own `relation`, and a linked premise is the component's `partner` in it.
    """

    type: str
    joins: Literal["component", "relation", "partner"] = "component"


@dataclass(frozen=True)
class Example:
    tokens: Tokens
    spans: np.ndarray  # [components, 2]: the first and the last token
    components: list[Component]
    heads: np.ndarray  # a root points to itself
    links: list[Link | None]

    @property
    def paragraph(self) -> np.ndarray:
        return self.tokens.paragraph[self.spans[:, 0]]

    def excerpt(self, first: int, last: int) -> "Example":
        """Some paragraphs as a text of their own; or the whole, if a link leaves them."""
        start, stop = self.tokens.paragraph.searchsorted([first, last + 1])
        low, high = self.paragraph.searchsorted([first, last + 1])
        heads = self.heads[low:high]
        if ((heads < low) | (heads >= high)).any():
            return self
        spans = self.spans[low:high] - start
        return Example(self.tokens[start:stop], spans, self.components[low:high], heads - low, self.links[low:high])


@dataclass(frozen=True)
class Inexpressible:
    """How many gold components and relations no output of the parser could hold, by reason."""

    components: Counter[str]
    relations: Counter[str]

    def in_words(self, documents: Sequence[Document]) -> str:
        lines = []
        for part, reasons in (("components", self.components), ("relations", self.relations)):
            total = sum(len(getattr(document, part)) for document in documents)
            why = "; ".join(f"{count:,}: it {reason}" for reason, count in reasons.most_common())
            lines.append(
                f"The decoder cannot express {reasons.total():,} of {total:,} gold {part}" + f" ({why})" * bool(why)
            )
        return "\n".join(lines)


def example(document: Document, tokens: Tokens, lost: Inexpressible) -> Example:
    """What cannot be expressed is counted in `lost`."""
    spans, components = _disjoint(document, tokens, lost.components)
    index = {component.id: number for number, component in enumerate(components)}
    heads = np.arange(len(components))
    links: list[Link | None] = [None] * len(components)
    relations = {relation.id: relation for relation in document.relations}
    for relation in document.relations:
        aim, link = _aim(relation, relations)
        source, target = index.get(relation.source), index.get(aim)
        if source is None or target is None:
            lost.relations["joins a component that is left out"] += 1
        elif links[source] is not None:
            lost.relations["is a second relation from one component"] += 1
        elif abs(source - target) > LONGEST_LINK:
            lost.relations[f"reaches over more than {LONGEST_LINK} components"] += 1
        elif _root(heads, target) == source:
            lost.relations["closes a cycle"] += 1
        else:
            heads[source], links[source] = target, link
    return Example(tokens, np.array(spans, dtype=np.int64).reshape(-1, 2), components, heads, links)


def _disjoint(document: Document, tokens: Tokens, lost: Counter[str]) -> tuple[list[tuple[int, int]], list[Component]]:
    spans: list[tuple[int, int]] = []
    components = []
    lost.update("is not in the text" for each in document.components if not each.spans)
    for component in document.explicit:
        span = tokens.covering(component.start, component.end)
        if span is None or not (tokens.may_begin[span[0]] and tokens.may_end[span[1]]):
            lost["holds no word"] += 1
        elif tokens.paragraph[span[0]] != tokens.paragraph[span[1]]:
            lost["runs over several paragraphs"] += 1
        elif spans and span[0] <= spans[-1][1]:
            lost["overlaps another"] += 1
        else:
            spans.append(span)
            components.append(component)
    return spans, components


def _aim(relation: Relation, relations: dict[str, Relation]) -> tuple[str, Link]:
    if relation.group not in (None, relation.id):
        return relations[relation.group or ""].source, Link("", "partner")
    if relation.target in relations:
        return relations[relation.target].source, Link(relation.type, "relation")
    return relation.target, Link(relation.type)


def _root(heads: np.ndarray, node: int) -> int:
    while heads[node] != node:
        node = heads[node]
    return node
