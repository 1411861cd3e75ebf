"""A paragraph's components as the pointer model and its baselines see them (Potash et al., section 3.3)."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from typing import Any

import numpy as np

from argmine.document import Component, Document, Link, Span
from argmine.errors import InputError, notify
from argmine.text.annotation import MODEL, Token, annotate, annotated
from argmine.text.encoders import Transformer, embedded
from argmine.text.paragraphs import paragraphs
from argmine.text.vectors import look_up

POOLINGS = ("avg", "max", "min")
STRUCTURE = ("first", "opening", "body", "closing")
_CONVENTIONS = {  # as keywords for `Document.links`
    "peldszus": {},
    "linked-to-target": {"to_partner": False},
    "all-to-target": {"to_partner": False, "to_undercut_source": False},
}


@dataclass(frozen=True, eq=False)
class Passage:
    """A paragraph with n >= 1 components, in reading order: one example for the pointer model."""

    document: str
    ids: tuple[str, ...]
    words: tuple[tuple[str, ...], ...]
    pooled: np.ndarray  # (n, len(POOLINGS), vector size)
    structure: np.ndarray  # (n, len(STRUCTURE))
    types: tuple[str, ...]
    heads: tuple[int, ...]  # the component that each links to; a root points to itself
    labels: tuple[str, ...] = ()  # of each component's link, such as "supports"; a root's is empty
    options: Mapping[str, Any] = field(default_factory=dict)  # those of `passages` that made it

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Unit:
    """A component with its tokens, and its lead-in: the words of its sentence before it, back to the last component."""

    component: Component
    lead_in: tuple[Token, ...]
    tokens: tuple[Token, ...]
    first: bool  # in its paragraph
    place: str  # of its paragraph: opening, body or closing
    paragraph: str  # the text that the tokens' offsets refer to

    @property
    def words(self) -> tuple[str, ...]:
        """Those of the lead-in, and then the component's."""
        return tuple(token.word for token in self.lead_in + self.tokens)

    @property
    def spans(self) -> list[Span]:
        """Where the lead-in and the tokens stand in the paragraph."""
        return [(token.start, token.end) for token in self.lead_in + self.tokens] or [(0, 0)]


def units(document: Document, model: str = MODEL, scope: str = "paragraph") -> list[list[Unit]]:
    """The explicit components of each passage, with their tokens."""
    found = {}
    for (offset, end), place, components in _paragraphs(document):
        text = document.text[offset : max(end, *(each.end for each in components))]
        tokens = annotate(text, model)
        token_starts, token_ends = [each.start + offset for each in tokens], [each.end + offset for each in tokens]
        previous_end = 0
        for component in components:
            ranges = (range(bisect_right(token_ends, a), bisect_left(token_starts, b)) for a, b in component.spans)
            inside = tuple(tokens[index] for index in sorted(set().union(*ranges)))
            since = max(previous_end, inside[0].sentence + offset) if inside else component.start
            lead_in = tokens[bisect_left(token_starts, since) : bisect_right(token_ends, component.start)]
            found[component.id] = Unit(component, lead_in, inside, component is components[0], place, text)
            previous_end = component.end
    return [[found[name] for name in ids] for ids in _ids_by_passage(document, scope)]


def _paragraphs(document: Document) -> Iterator[tuple[Span, str, list[Component]]]:
    """Yield the span, the place and the components of each paragraph that has any."""
    spans = paragraphs(document.text) or [(0, len(document.text))]
    starts = [start for start, _ in spans]
    members: dict[int, list[Component]] = defaultdict(list)
    for component in document.explicit:
        members[max(bisect_right(starts, component.start) - 1, 0)].append(component)
    opening = 0 if 0 in members else 1  # a first paragraph without components is the title
    for number, components in members.items():
        yield (
            spans[number],
            "opening" if number == opening else "closing" if number == len(spans) - 1 else "body",
            components,
        )


def _ids_by_passage(document: Document, scope: str) -> list[list[str]]:
    groups = [[each.id for each in components] for _, _, components in _paragraphs(document)]
    return [list(chain(*groups))] if scope == "document" and groups else groups


def kept_links(
    document: Document, scope: str = "paragraph", links: str = "peldszus"
) -> tuple[dict[str, Link], Counter[str]]:
    """Choose the one link of each component that the pointer model can express: that to the nearest in its passage.

    Returns
    -------
    kept : dict of Link
        By the id of the source.
    left_out : Counter
        The number of other links, by the reason why they cannot be expressed.
    """
    groups = _ids_by_passage(document, scope)
    passage = {name: number for number, ids in enumerate(groups) for name in ids}
    position = {name: number for number, name in enumerate(passage)}
    candidates = defaultdict(list)
    left_out: Counter[str] = Counter()
    for link in document.links(**_CONVENTIONS[links]):
        if link.source not in passage or link.target not in passage:
            left_out["join an implicit proposition"] += 1
        elif passage[link.source] != passage[link.target]:
            left_out["leave their paragraph"] += 1
        else:
            candidates[link.source].append(link)
    left_out["are further links of a component that has one"] = sum(len(each) - 1 for each in candidates.values())
    kept = {
        source: min(own, key=lambda link: abs(position[link.target] - position[link.source]))
        for source, own in candidates.items()
    }
    return kept, +left_out


def heads(kept: Mapping[str, Link], ids: Sequence[str]) -> tuple[int, ...]:
    """Each component's target among `kept_links`, as an index into `ids`. A root points to itself."""
    index = {name: number for number, name in enumerate(ids)}
    return tuple(index[kept[name].target if name in kept else name] for name in ids)


def passages(
    documents: Iterable[Document],
    *,
    model: str = MODEL,
    vectors: str | None = None,
    lead_in: bool = True,
    links: str = "peldszus",
    scope: str = "paragraph",
    encoder: str | Callable[[list[str]], Any] | None = None,
    layer: int | None = None,
) -> list[Passage]:
    """Turn annotated documents into the pointer model's input: a passage for each paragraph that has components.

    Parameters
    ----------
    documents : iterable of Document
    model : str
        A spaCy model for tokens and word vectors, or ``blank``, which needs no download.
    vectors : str, optional
        A GloVe text file to use in place of the model's vectors.
    lead_in : bool
        Count the words of its sentence before a component, such as "because", among its words.
    links : {"peldszus", "linked-to-target", "all-to-target"}
        Where an edge that targets an edge points. By Peldszus's convention, to that edge's source. Otherwise a linked
        premise points to its partner's target, and with the last an undercut does too.
    scope : {"paragraph", "document"}
        What a passage spans. Take whole documents for a corpus whose links run between paragraphs.
    encoder : str or callable, optional
        In place of word vectors: a transformer of the Hugging Face hub or in a folder, which reads each paragraph; or a
        function from a list of components' texts to an array with a row for each. The model standardises its features.
    layer : int, optional
        The transformer's layer whose states are pooled, from 1. By default it is two thirds of the way up.

    Returns
    -------
    list of Passage
        A component has at most one link, inside its passage. An `argmine.errors.Notice` counts the links left out.

    Examples
    --------
    >>> from argmine import Relation
    >>> claim, premise = Component("T1", "Claim", "Go", ((0, 2),)), Component("T2", "Premise", "it is late", ((7, 17),))
    >>> doc = Document("note", "Go, as it is late.", [claim, premise], [Relation("R1", "T2", "T1", "supports")])
    >>> (passage,) = passages([doc], model="blank")
    >>> passage.words[1], passage.heads
    ((',', 'as', 'it', 'is', 'late'), (0, 0))
    """
    if links not in _CONVENTIONS:
        raise InputError(f"links={links!r}; choose from {', '.join(_CONVENTIONS)}")
    if scope not in ("paragraph", "document"):
        raise InputError(f"scope={scope!r}; choose from paragraph, document")
    options: dict[str, Any] = {"model": model, "vectors": vectors and str(vectors)}
    options |= {"lead_in": lead_in, "links": links, "scope": scope}
    source: Transformer | Callable | str = str(vectors or model)
    if callable(encoder):
        source = options["encoder"] = encoder
    elif encoder:
        source = Transformer(str(encoder), layer)
        options |= {"encoder": source.name, "layer": source.layer}
    found, expressed = [], 0
    left_out: Counter[str] = Counter()
    for document in annotated(documents):
        kept, others = kept_links(document, scope, links)
        for group in units(document, model, scope):
            found.append((document.id, group if lead_in else [replace(unit, lead_in=()) for unit in group], kept))
        expressed, left_out = expressed + len(kept), left_out + others
    if left_out:
        reasons = "; ".join(f"{count:,} {why}" for why, count in left_out.items())
        notify(
            f"{left_out.total():,} of {expressed + left_out.total():,} links are left out of the passages: {reasons}"
        )

    rows = _vectors([unit for _, group, _ in found for unit in group], source)
    known = (each if len(each) else np.zeros((1, each.shape[1])) for each in rows)
    pooled = ([each.mean(0), each.max(0), each.min(0)] for each in known)

    def passage(document: str, group: list[Unit], kept: Mapping[str, Link]) -> Passage:
        ids = tuple(unit.component.id for unit in group)
        structure = [[unit.first, *(unit.place == place for place in STRUCTURE[1:])] for unit in group]
        return Passage(
            document=document,
            ids=ids,
            words=tuple(unit.words for unit in group),
            pooled=np.array([next(pooled) for _ in group], np.float32),
            structure=np.array(structure, np.float32),
            types=tuple(unit.component.type for unit in group),
            heads=heads(kept, ids),
            labels=tuple(kept[name].relation.type if name in kept else "" for name in ids),
            options=options,
        )

    return [passage(*each) for each in found]


def _vectors(units: Sequence[Unit], source: Transformer | Callable | str) -> Iterator[np.ndarray]:
    """For each unit, a row for each of its tokens that has a vector. A function gives one for the whole unit."""
    if isinstance(source, Transformer):
        for text, group in groupby(units, key=lambda unit: unit.paragraph):
            yield from source.states(text, [unit.spans for unit in group])
    elif callable(source):
        yield from embedded(source, [unit.paragraph[unit.spans[0][0] : unit.spans[-1][1]] for unit in units])[:, None]
    else:
        table, size = look_up((word for unit in units for word in unit.words), source)
        yield from (np.reshape([table[word] for word in unit.words if word in table], (-1, size)) for unit in units)
