"""The changes that a user can make. Each returns a new document, in which the changed items are checked."""

from dataclasses import replace
from itertools import count
from typing import Any

from argmine.document import STANCE, STATUS, Component, Document, Relation, Span, spanned
from argmine.errors import InputError
from argmine_tool.unchecked import checked


def confirm(document: Document, *ids: str, **changes: Any) -> Document:
    """Mark some components or relations as checked, and change some of their fields."""
    chosen = set(ids)

    def confirmed(parts: tuple) -> tuple:
        return tuple(checked(replace(each, **changes)) if each.id in chosen else each for each in parts)

    return replace(document, components=confirmed(document.components), relations=confirmed(document.relations))


def mark(document: Document, *, finished: bool) -> Document:
    """Mark a document as finished, which confirms all of it, or as unfinished."""
    if finished:
        document = confirm(document, *(each.id for each in document.components + document.relations))
    return replace(document, metadata={**document.metadata, STATUS: "finished" if finished else "unfinished"})


def add_component(document: Document, selection: Span, kind: str) -> Document:
    """Append a component for some selected text."""
    new = Component(_free_id(document, "T"), kind, "")
    return move(replace(document, components=(*document.components, new)), new, selection)


def move(document: Document, component: Component, selection: Span) -> Document:
    """Make some selected text a component's one span."""
    return _with_spans(document, component, _whole_words(document.text, selection))


def nudge(document: Document, component: Component, *, end: bool, forward: bool) -> Document:
    """Move a component's start or end by one token."""
    if not component.spans:
        raise InputError(f"{component.id} is implicit; select its words and move it there")
    spans, side = sorted(component.spans), -1 if end else 0
    bounds, stops = list(spans[side]), [token[side] for token in document.tokens()]
    ahead = [stop for stop in stops if stop > bounds[side]] if forward else [s for s in stops[::-1] if s < bounds[side]]
    bounds[side] = ahead[0] if ahead else bounds[side]
    if bounds[0] >= bounds[1]:
        raise InputError("a component needs at least one word")
    spans[side] = (bounds[0], bounds[1])
    return _with_spans(document, component, *spans)


def _with_spans(document: Document, component: Component, *spans: Span) -> Document:
    if same := [each.id for each in document.components if each.spans == spans and each.id != component.id]:
        raise InputError(f"these words are {same[0]} already")
    return confirm(document, component.id, spans=spans, text=spanned(document.text, spans))


def without_stance(component: Component) -> dict[str, str]:
    """A component's other attributes."""
    return {name: value for name, value in component.attributes.items() if name != STANCE}


def add_relation(document: Document, source: Component, target: str, label: str, **attributes: str) -> Document:
    """Append a relation. It takes the place of the source's stance, which is a link too."""
    _check_link(document, source.id, target)
    components = tuple(
        replace(each, attributes=without_stance(each)) if each.id == source.id else each for each in document.components
    )
    new = Relation(_free_id(document, "R"), source.id, target, label, attributes=attributes)
    return replace(document, components=components, relations=(*document.relations, new))


def change_relation(document: Document, relation: Relation, **changes: str) -> Document:
    """Change a relation's `target` or `type`. Linked premises share both, so they change together."""
    members = [each for each in document.relations if relation.group and each.group == relation.group] or [relation]
    if changes.get("target", relation.target) != relation.target:
        for each in members:
            _check_link(document, each.source, changes["target"])
    return confirm(document, *(each.id for each in members), **changes)


def _check_link(document: Document, source: str, target: str) -> None:
    if target == source or any((each.id, each.source) == (target, source) for each in document.relations):
        raise InputError(f"{source} cannot point to itself or to its own link")
    if any((each.source, each.target) == (source, target) for each in document.relations):
        raise InputError(f"{source} points to {target} already")


def _free_id(document: Document, prefix: str) -> str:
    taken = {each.id for each in document.components + document.relations}
    return next(name for number in count(1) if (name := f"{prefix}{number}") not in taken)


def _whole_words(text: str, selection: Span) -> Span:
    """Trim a selection's white space, and widen it where it cuts a word of a script that has letter case."""

    def cuts_a_word(at: int) -> bool:
        return 0 < at < len(text) and all(
            each.isdigit() or each.lower() != each.upper() for each in text[at - 1 : at + 1]
        )

    start, end = selection
    if not (words := text[start:end]).strip():
        raise InputError("select some words first")
    start, end = start + len(words) - len(words.lstrip()), start + len(words.rstrip())
    while cuts_a_word(start):
        start -= 1
    while cuts_a_word(end):
        end += 1
    return start, end
