"""What all views do alike, so that a graph reads the same on a page, in an image and in a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from argmine.document import Component, Document, Relation

MAX_DEPTH = 7  # deeper components are indented no further

DOUBTFUL = 0.3  # a link with a lower confidence is drawn as doubtful: on web:dev, most such links are wrong
NO_ARGUMENT = "no argument found"  # what a view says of a document without components

# Okabe and Ito's colours, which stay apart under colour blindness.
EDGE_COLOURS = {"support": "#0072B2", "attack": "#D55E00", None: "#666666"}
EDGE_SIGNS = {"support": "+", "attack": "×", None: "·"}


def items(document: Document) -> list[Component | Relation]:
    """All that can be pointed at: the components, the relations, and the stances that are drawn as links."""
    return [*document.components, *document.relations, *document.stances()]


def pieces(document: Document, cuts: Iterable[int] = ()) -> Iterator[tuple[int, int, list[Component]]]:
    """Cut the text at `cuts` and at every component's boundaries, since the elements of HTML cannot cross.

    Each piece has its start, its end, and the components that cover it, in the order in which they begin.
    """
    opening = defaultdict(list)
    for component in document.components:
        for start, end in component.spans:
            opening[start].append((end, component))
    ends = (end for spans in opening.values() for end, _ in spans)
    covering: list[tuple[int, Component]] = []
    for start, end in pairwise(sorted({0, len(document.text), *cuts, *opening, *ends})):
        covering = [(stop, component) for stop, component in covering + opening[start] if stop > start]
        yield start, end, [component for _, component in covering]


def is_doubtful(part: Component | Relation) -> bool:
    """Whether it is a link whose confidence, rounded as the views show it, is under `DOUBTFUL`."""
    return isinstance(part, Relation) and part.confidence is not None and round(part.confidence, 2) < DOUBTFUL


def with_confidence(name: str, part: Component | Relation) -> str:
    """A name followed by the part's confidence, if it has one: ``Claim 93%``, or ``supports 20% (doubtful)``."""
    if part.confidence is None:
        return name
    return f"{name} {part.confidence:.0%}{' (doubtful)' if is_doubtful(part) else ''}"
