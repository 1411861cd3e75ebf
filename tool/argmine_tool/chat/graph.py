"""From a language model's answers to a document. Of an answer only offsets and labels are kept, and never its words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import networkx as nx

from argmine.document import Component, Document, Relation, Span
from argmine.errors import InputError
from argmine_tool.chat.prompt import ATTRIBUTE
from argmine_tool.formats.locate import Locator
from argmine_tool.unchecked import UNCHECKED

PART, OVERLAP = 12_000, 2_000  # the most characters in one request, and the fewest that it shares with the next
_GAPS = [re.compile(r"[.!?][\"'”’)]*\s+|[。！？]"), re.compile(r"\s+")]  # between sentences, and else between words

Items = list[dict[str, Any]]  # the components of an answer


def parts(text: str) -> Iterator[Span]:
    """Cut a text into overlapping parts. A blank text has none."""

    def gap_before(limit: int) -> int:
        ends = ([gap.end() for gap in gaps.finditer(text, limit - OVERLAP // 2, limit)] for gaps in _GAPS)
        return next(filter(None, ends), [limit])[-1]

    start = 0
    while len(text) - start > PART:
        yield start, (end := gap_before(start + PART))
        start = gap_before(end - OVERLAP)
    if text.strip():
        yield start, len(text)


def located(items: Items, text: str) -> Items:
    """Replace each `quote` by its `span`: the nearest that no earlier one overlaps, or None."""
    locator, taken, found = Locator(text), [(0, 0)], []
    for item in map(dict, items):
        spans = locator.occurrences(item.pop("quote"), near=taken[-1][1])
        span = next((new for new in spans if all(new[1] <= start or end <= new[0] for start, end in taken)), None)
        found.append(item | {"span": span})
        taken += [span] if span else []
    if items and not taken[1:]:
        raise InputError(f"none of the model's {len(items):,} quotation(s) is in the text")
    return found


def assemble(document: Document, answers: Iterable[tuple[int, Items]], model: str, dropped: Counter[str]) -> Document:
    """Join the `located` answers for the parts that begin at some offsets, and count what is `dropped`.

    Components of two parts that overlap are one. It has the type and the links of the first part that links it.
    """
    graph, covering = nx.DiGraph(), dict[int, Span]()  # the nodes are spans; `covering` has the node at each offset
    for offset, items in answers:
        dropped["quotations that are not in the text, or overlap another"] += sum(not each["span"] for each in items)
        found = []
        for item in filter(lambda each: each["span"], items):
            span = (offset + item["span"][0], offset + item["span"][1])
            if (node := next((covering[at] for at in range(*span) if at in covering), span)) not in graph:
                graph.add_node(node, item=item)
                covering.update(dict.fromkeys(range(*node), node))
            found.append((node, item))
        node_of = {item["id"]: node for node, item in reversed(found)}
        for source, item in found:
            for link in [] if graph.out_degree(source) else item["links"]:
                if not (target := node_of.get(link["target"])):
                    dropped["links to no component"] += 1
                elif nx.has_path(graph, target, source):
                    dropped["links that close a cycle"] += 1
                else:
                    graph.add_edge(source, target, label=link["label"])
                    graph.nodes[source]["item"] = item

    ids = {node: f"T{number}" for number, node in enumerate(sorted(graph), 1)}
    components = []
    for node, name in ids.items():
        item = graph.nodes[node]["item"]
        labels = {key.removeprefix(ATTRIBUTE): item[key] for key in item if key.startswith(ATTRIBUTE) and item[key]}
        words = document.text[slice(*node)]
        components.append(Component(name, item["type"], words, (node,), labels | {UNCHECKED: model}))
    relations = [
        Relation(f"R{number}", ids[source], ids[target], label, attributes={UNCHECKED: model})
        for number, (source, target, label) in enumerate(sorted(graph.edges(data="label")), 1)
    ]
    return replace(document, components=tuple(components), relations=tuple(relations))
