"""The XML of the argumentative microtexts (Peldszus and Stede): segments, units, and edges that may target edges."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from argmine.corpora.readers import Context, error_at
from argmine.document import Component, Document, Relation, Span, spanned

if TYPE_CHECKING:
    from lxml.etree import _Element

LABELS = {"sup": "support", "exa": "example", "reb": "rebut", "und": "undercut"}
_REQUIRED = {"edu": ("id",), "joint": ("id",), "adu": ("id", "type"), "edge": ("id", "src", "trg", "type")}


def recognise(root: "_Element") -> bool:
    """Tell whether an XML document is an arggraph."""
    return root.tag == "arggraph"


def read(root: "_Element", context: Context) -> list[Document]:
    """Read a graph. Its text is its segments (`edu`), joined by spaces, but for those that an annotator supplied."""
    for element in root:
        if element.tag not in _REQUIRED:
            context.omitted[f"left out <{element.tag}> elements"] += 1
        elif missing := set(_REQUIRED[element.tag]) - set(element.keys()):
            raise error_at(element.sourceline, f"<{element.tag}> lacks its {min(missing)!r}")
    text, spans, unsaid = _segments(root, context)
    relations = tuple(_relations(root))
    sources = {relation.source for relation in relations}
    components = []
    for element in root.iterchildren("adu"):
        unit = element.get("id")
        words = spanned(text, spans[unit]) or " ".join(unsaid.pop(unit, ())) or element.text or ""
        kind, attributes = "Premise" if unit in sources else "Claim", {"role": element.get("type")} | _extras(element)
        components.append(Component(unit, kind, words, tuple(spans[unit]), attributes))
    context.omitted["left out implicit segments that are not a unit by themselves"] += sum(map(len, unsaid.values()))
    metadata = dict(root.items())
    if metadata.get("id") == context.name.rpartition("/")[2]:
        del metadata["id"]
    return [Document(context.name, text, tuple(components), relations, metadata)]


def _extras(element: "_Element") -> dict[str, str]:
    return {key: value for key, value in element.items() if key not in _REQUIRED[element.tag]}


def _segments(root: "_Element", context: Context) -> tuple[str, dict[str, list[Span]], dict[str, list[str]]]:
    """Return the text, and each unit's spans and implicit words, by following `seg` edges through any joints."""
    edges = root.findall("edge[@type='seg']")
    owner = {edge.get("src"): edge.get("trg") for edge in edges}
    context.omitted["left out edges that give a segment to a second unit"] += len(edges) - len(owner)
    spans: dict[str, list[Span]] = defaultdict(list)
    unsaid = defaultdict(list)
    said, start = [], 0
    for segment in root.iterchildren("edu"):
        words, extras = "".join(segment.itertext()), _extras(segment)
        unit, passed = segment.get("id"), set()
        while unit in owner and unit not in passed:
            passed.add(unit)
            unit = owner[unit]
        if extras.pop("implicit", "").lower() in ("true", "yes", "1"):
            unsaid[unit].append(words)
        elif words:
            adjoins = spans[unit] and spans[unit][-1][1] + 1 == start
            spans[unit].append((spans[unit].pop()[0] if adjoins else start, start + len(words)))
            said.append(words)
            start += len(words) + 1
        context.omitted.update(f"left out the attribute {key!r} of segments" for key in extras)
    return " ".join(said), spans, unsaid


def _relations(root: "_Element") -> Iterator[Relation]:
    """Yield the relations. An `add` edge joins another edge, as a linked premise with that edge's label and target."""
    arrows = [edge for edge in root.iterchildren("edge") if edge.get("type") != "seg"]
    edges = {edge.get("id"): edge for edge in arrows}
    joined = {edge.get("trg") for edge in arrows if edge.get("type") == "add"}
    for edge in arrows:
        first, passed = edge, set()
        while first.get("type") == "add":
            if first.get("trg") not in edges or first in passed:
                raise error_at(edge.sourceline, f"the edge {edge.get('id')} is added to no other edge")
            passed.add(first)
            first = edges[first.get("trg")]
        group = first.get("id") if passed or edge.get("id") in joined else None
        label = LABELS.get(first.get("type"), first.get("type"))
        yield Relation(edge.get("id"), edge.get("src"), first.get("trg"), label, group, _extras(edge))
