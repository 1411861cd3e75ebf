"""xAIF, as the OVA editor saves it: an AIF graph, the source text as highlighted HTML, and where nodes are drawn."""

import html
import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any

from argmine._support.stored import Json
from argmine.document import Document, Span
from argmine.errors import InputError
from argmine_tool.formats import Context, aif, count_changes

_BLOCKS = ("p", "div", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")


class _Source(HTMLParser):
    """Parses the source text into its plain pieces, and the spans that are highlighted for each node."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.length = 0
        self.highlights: dict[str, list[Span]] = defaultdict(list)
        self._open: list[tuple[str, int]] = []
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br" or (tag in _BLOCKS and self.length and not self.pieces[-1].endswith("\n")):
            self.handle_data("\n")
        elif tag == "span":
            self._open.append(((dict(attrs).get("id") or "").removeprefix("node"), self.length))

    def handle_endtag(self, tag: str) -> None:
        if tag == "span" and self._open:
            node, start = self._open.pop()
            if node and start < self.length:
                spans = self.highlights[node]
                if spans and spans[-1][1] >= start:  # one highlight in several pieces
                    start = min(start, spans.pop()[0])
                spans.append((start, self.length))

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)
        self.length += len(data)


def recognise(data: Any) -> bool:
    """Tell whether a JSON value is xAIF, or the form that OVA2 saved before it."""
    return isinstance(data, dict) and ("AIF" in data or "aif" in data or data.keys() >= {"nodes", "edges", "analysis"})


def read(data: Json, context: Context) -> list[Document]:
    """Read the graph, with each proposition at its highlight."""
    graph = data.get("AIF", data.get("aif")) or _ova2_graph(data)
    markup = data.get("text") or data.get("analysis") or ""
    source = _Source(str(markup.get("txt") or "" if isinstance(markup, dict) else markup))
    highlights = {node: tuple(spans) for node, spans in source.highlights.items()}
    return [aif.from_graph(graph, "".join(source.pieces), highlights, context)]


def _ova2_graph(data: Json) -> Json:
    """Turn OVA2's graph, whose edges hold whole nodes, into AIF."""
    try:
        nodes = [{"nodeID": node["id"], "type": node["type"], "text": node.get("text")} for node in data["nodes"]]
        edges = [{"fromID": edge["from"]["id"], "toID": edge["to"]["id"]} for edge in data["edges"]]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"it has no AIF graph, nor the nodes and edges of OVA2 ({error})") from error
    return {"nodes": nodes, "edges": edges, "participants": data.get("participants")}


def write(document: Document, omitted: Counter[str], labels: Mapping[str, str]) -> str:
    """Write one line of JSON, with the components highlighted and a place for each node."""
    graph, ids = aif.to_graph(document, labels)
    rows = {node["nodeID"]: row for row, node in enumerate(graph["nodes"]) if node["type"] == "I"}
    for edge in graph["edges"]:
        rows.setdefault(edge["toID"], rows.get(edge["fromID"], 0))  # a scheme stands beside its first premise
    places = []
    for node in graph["nodes"]:
        x, y = 250 if node["type"] == "I" else 600, 60 + 120 * rows[node["nodeID"]]
        places.append({"nodeID": node["nodeID"], "visible": True, "x": x, "y": y})
    arrows = [{"fromID": edge["fromID"], "toID": edge["toID"], "visible": True} for edge in graph["edges"]]
    graph |= {name: [] for name in ("schemefulfillments", "participants", "descriptorfulfillments")}
    editor = {"firstname": "", "surname": "", "url": "", "nodes": places, "edges": arrows}
    data = {"AIF": graph, "text": _highlighted(document, ids), "OVA": editor}
    count_changes(document, read(data, Context(document.id))[0], ids, omitted)
    return json.dumps(data, ensure_ascii=False) + "\n"


def _highlighted(document: Document, ids: Mapping[str, str]) -> str:
    """Mark the text up. It is cut at every boundary, since HTML's elements cannot cross."""
    opening = defaultdict(list)
    for component in document.components:
        for start, end in component.spans:
            opening[start].append((end, ids[component.id]))
    cuts = {0, len(document.text), *opening, *(end for spans in opening.values() for end, _ in spans)}
    pieces = []
    covering: list[tuple[int, str]] = []
    for start, end in pairwise(sorted(cuts)):
        covering = [(stop, node) for stop, node in covering + opening[start] if stop > start]
        pieces += [f'<span class="highlighted" id="node{node}">' for _, node in covering]
        pieces.append(html.escape(document.text[start:end]).replace("\r", "&#13;").replace("\n", "<br>"))
        pieces += ["</span>" for _ in covering]
    return "".join(pieces)
