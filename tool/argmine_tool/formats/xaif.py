"""xAIF, as the OVA editor saves it: an AIF graph, the source text as highlighted HTML, and where nodes are drawn."""

import html
import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from argmine._support.stored import Json
from argmine.document import Document, Span
from argmine.errors import InputError
from argmine_tool.formats import Context, aif, count_changes
from argmine_tool.view.conventions import pieces

_BLOCKS = ("p", "div", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")


def recognise(data: Any) -> bool:
    """Tell whether a JSON value is xAIF, or the form that OVA2 saved before it."""
    return isinstance(data, dict) and ("AIF" in data or "aif" in data or data.keys() >= {"nodes", "edges", "analysis"})


def read(data: Json, context: Context) -> list[Document]:
    """Read the graph, with each proposition at its highlight."""
    graph = data.get("AIF", data.get("aif")) or _ova2_graph(data)
    markup = data.get("text") or data.get("analysis") or ""
    text, highlights = _source(str(markup.get("txt") or "" if isinstance(markup, dict) else markup))
    return [aif.from_graph(graph, text, highlights, context)]


def _source(markup: str) -> tuple[str, aif.Highlights]:
    """Return the plain text, and the spans that are highlighted for each node."""
    from turbohtml import TokenType, tokenize

    text, opened, highlights = "", [], defaultdict[str, list[Span]](list)
    for token in tokenize(markup):
        starts = token.tag if token.type == TokenType.START_TAG else None
        if token.type == TokenType.TEXT:
            text += token.data or ""
        elif starts == "br" or (starts in _BLOCKS and text and not text.endswith("\n")):
            text += "\n"
        elif starts == "span":
            opened.append(((token.attr("id") or "").removeprefix("node"), len(text)))
        elif token.tag == "span" and opened:
            node, start = opened.pop()
            if node and start < len(text):
                if (spans := highlights[node]) and spans[-1][1] >= start:  # one highlight in several pieces
                    start = min(start, spans.pop()[0])
                spans.append((start, len(text)))
    return text, {node: tuple(spans) for node, spans in highlights.items()}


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
    markup = ""
    for start, end, covering in pieces(document):
        markup += "".join(f'<span class="highlighted" id="node{ids[each.id]}">' for each in covering)
        markup += html.escape(document.text[start:end]).replace("\r", "&#13;").replace("\n", "<br>")
        markup += "</span>" * len(covering)
    return markup
