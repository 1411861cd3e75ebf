"""The Argument Interchange Format as AIFdb serves it: propositions joined through scheme nodes, and no offsets.

An I node is a proposition, and an RA, CA, MA or PA node a relation. In a dialogue, an L node is a locution, the words
that were said, and a YA node leads from it to the proposition that it puts forward.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from argmine._support.stored import Json
from argmine.document import ATTACK, SUPPORT, Component, Document, Relation, Span, polarity, spanned
from argmine.errors import InputError
from argmine_tool.formats import Context, count_changes
from argmine_tool.formats.locate import Locator

SCHEMES = {
    "support": ("RA", "Default Inference"),
    "attack": ("CA", "Default Conflict"),
    "rephrase": ("MA", "Default Rephrase"),
    "preference": ("PA", "Default Preference"),
}
OMIT = "omit"
_LABELS = {kind: label for label, (kind, _) in SCHEMES.items()}
_DIALOGUE = ("L", "YA", "TA")
_SPEAKER = re.compile(r"[^:\n]{1,80}(:\s+|：\s*)(?=\S)")
_REACTION = re.compile("agreeing|challenging", re.IGNORECASE)  # a locution that only reacts to a proposition

Highlights = Mapping[str, tuple[Span, ...]]


class _Node(NamedTuple):
    kind: str
    text: str


def recognise(data: Any) -> bool:
    """Tell whether a JSON value is an AIF graph. A file of the OVA2 editor has these keys too, and its `analysis`."""
    return isinstance(data, dict) and data.keys() >= {"nodes", "edges"} and "analysis" not in data


def read(graph: Json, context: Context) -> list[Document]:
    """Read a graph, and look for its propositions in the text beside it."""
    if (text := context.text_beside()) is None:
        context.omitted["graphs with no .txt of their name beside them, so that every proposition is implicit"] += 1
    return [from_graph(graph, text or "", {}, context)]


def from_graph(graph: Any, text: str, highlights: Highlights, context: Context) -> Document:
    """Make a document of a graph and its source text. `highlights` are the spans that the file gives for some nodes."""
    nodes, edges = _nodes_and_edges(graph)
    context.omitted["left out dialogue nodes: L, YA and TA"] += sum(node.kind in _DIALOGUE for node in nodes.values())
    for key, entries in graph.items():
        if key not in ("nodes", "edges") and isinstance(entries, list):
            context.omitted[f"left out the entries of {key!r}"] += len(entries)
    relations = _relations(nodes, edges, context.omitted)
    premises = {relation.source for relation in relations if relation.type in (SUPPORT, ATTACK)}
    components = []
    for name, spans in _anchors(nodes, edges, text, highlights).items():
        words = nodes[name].text
        wording = spanned(text, spans) or words
        attributes = {"proposition": words} if wording.strip() != words.strip() else {}
        components.append(Component(name, "Premise" if name in premises else "Claim", wording, spans, attributes))
    return Document(context.name, text, tuple(components), tuple(relations))


def _nodes_and_edges(graph: Any) -> tuple[dict[str, _Node], list[tuple[str, str]]]:
    nodes = {}
    try:
        for node in graph["nodes"]:
            kind = node["type"].strip().upper()
            words = (kind in _LABELS and node.get("scheme")) or node.get("text") or ""
            nodes[str(node["nodeID"])] = _Node("I" if kind == "EN" else kind, str(words))  # EN is OVA's enthymeme
        edges = list(dict.fromkeys((str(edge["fromID"]), str(edge["toID"])) for edge in graph["edges"]))
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"AIF needs nodes with nodeID and type, and edges with fromID and toID ({error})") from error
    if len(nodes) < len(graph["nodes"]):
        raise InputError("two of its nodes have the same nodeID")
    if strange := {node.kind for node in nodes.values()} - {"I", *_LABELS, *_DIALOGUE}:
        raise InputError(f"a node has the type {min(strange)!r}; AIF has I, {', '.join([*_LABELS, *_DIALOGUE])}")
    if unknown := {end for edge in edges for end in edge} - nodes.keys():
        raise InputError(f"an edge names the node {min(unknown)}, which does not exist")
    return nodes, edges


def _anchors(nodes: dict[str, _Node], edges: list[tuple[str, str]], text: str, highlights: Highlights) -> Highlights:
    """Place each proposition: at its highlight or its locution's, else where its locution's or its own words are."""
    incoming = defaultdict(list)
    for source, target in edges:
        incoming[target].append(source)
    locator = Locator(text)
    locator.taken.update(span for spans in highlights.values() for span in spans)
    said: dict[str, Span | None] = {}

    def search(locution: str, proposition: str) -> Span | None:
        words = nodes[locution].text
        speaker = None if words == proposition else _SPEAKER.match(words)
        if locution not in said:
            said[locution] = span = locator.find(words)  # with its speaker, which tells equal words apart
            if speaker and span and (name := _SPEAKER.match(text, *span)):
                said[locution] = name.end(), span[1]
            elif speaker:
                said[locution] = locator.find(words[speaker.end() :])
        return said[locution]

    anchors = {}
    for name, node in nodes.items():
        if node.kind != "I":
            continue
        acts = [act for act in incoming[name] if nodes[act].kind == "YA" and not _REACTION.search(nodes[act].text)]
        locutions = [source for act in acts for source in incoming[act] if nodes[source].kind == "L"]
        if marked := [highlights[each] for each in (name, *locutions) if each in highlights]:
            anchors[name] = marked[0]
        else:
            span = next(filter(None, (search(each, node.text) for each in locutions)), None) or locator.find(node.text)
            anchors[name] = (span,) if span else ()
    return anchors


def _relations(nodes: dict[str, _Node], edges: list[tuple[str, str]], omitted: Counter[str]) -> list[Relation]:
    """Give each scheme node a relation from each of its premises to each of its targets."""
    import networkx as nx

    edges = [edge for edge in edges if not any(nodes[end].kind in _DIALOGUE for end in edge)]
    propositions = dict.fromkeys(name for name, node in nodes.items() if node.kind == "I")
    premises, targets = defaultdict(list), defaultdict(list)
    for source, target in edges:
        if source in propositions:
            premises[target].append(source)
    # Outward from the propositions, so that the first target of a scheme always leads to one.
    backward = [(target, source) for source, target in edges if source not in propositions and source in premises]
    for target, scheme in nx.edge_bfs(nx.DiGraph(backward), propositions):
        targets[scheme].append(target)

    relations = []
    for name in filter(targets.get, nodes):
        kind, scheme = nodes[name]
        attributes = {} if scheme in ("", kind, SCHEMES[_LABELS[kind]][1]) else {"scheme": scheme}
        for number, target in enumerate(targets[name], 1):
            first = name if number == 1 else f"{name}/{number}"
            group = first if len(premises[name]) > 1 else None
            for place, source in enumerate(premises[name], 1):
                identifier = first if place == 1 else f"{first}.{place}"
                relations.append(Relation(identifier, source, target, _LABELS[kind], group, attributes))

    direct = sum(nodes[source].kind == nodes[target].kind == "I" for source, target in edges)
    used = sum(len(premises[name]) + len(targets[name]) for name in targets)
    unused_schemes = sum(node.kind in _LABELS and name not in targets for name, node in nodes.items())
    omitted["left out edges that join two propositions with no scheme node between them"] += direct
    omitted["left out scheme nodes that lead from no proposition, or to none"] += unused_schemes
    omitted["left out edges of such scheme nodes"] += len(edges) - direct - used
    return relations


def check_labels(labels: Mapping[str, str]) -> Mapping[str, str]:
    """Return the user's map of relation labels, or refuse it if AIF lacks one of its meanings."""
    if wrong := set(labels.values()) - {*SCHEMES, OMIT}:
        raise InputError(f"a label cannot be mapped to {min(wrong)!r}; choose from support, attack, rephrase, omit")
    return labels


def to_graph(document: Document, labels: Mapping[str, str]) -> tuple[Json, dict[str, str]]:
    """Return a document's AIF graph, and the id that each component and relation has when the graph is read."""
    meanings = {each.type: polarity(each.type, labels) or each.type.lower() for each in document.relations}
    for label, meaning in meanings.items():
        if meaning not in (*SCHEMES, OMIT):
            raise InputError(
                f"AIF must know whether {label!r} is a support or an attack. Say so with --map '{label}=support' "
                f"(or =attack, =rephrase, =omit); in Python, labels={{{label!r}: 'support'}}"
            )
    document = document.without(each.id for each in document.relations if meanings[each.type] == OMIT)
    nodes: list[Json] = []

    def new_node(kind: str, text: str) -> str:
        nodes.append({"nodeID": str(len(nodes) + 1), "text": text, "type": kind})
        return nodes[-1]["nodeID"]

    ids = {each.id: new_node("I", each.attributes.get("proposition", each.text)) for each in document.components}
    node_of = dict(ids)
    schemes: dict[tuple[str, ...], tuple[str, set[str]]] = {}  # linked premises share one node
    for relation in document.relations:
        kind, default = SCHEMES[meanings[relation.type]]
        if (key := (relation.group or relation.id, relation.target, kind)) not in schemes:
            schemes[key] = new_node(kind, relation.attributes.get("scheme", default)), set()
        node_of[relation.id], premises = schemes[key]
        if relation.source not in premises:
            ids[relation.id] = f"{node_of[relation.id]}.{len(premises) + 1}" if premises else node_of[relation.id]
            premises.add(relation.source)
    steps = [step for each in document.relations for step in ((each.source, each.id), (each.id, each.target))]
    pairs = dict.fromkeys((node_of[source], node_of[target]) for source, target in steps)
    edges = [{"edgeID": str(n), "fromID": a, "toID": b, "formEdgeID": None} for n, (a, b) in enumerate(pairs, 1)]
    return {"nodes": nodes, "edges": edges, "locutions": []}, ids


def write(document: Document, omitted: Counter[str], labels: Mapping[str, str]) -> str:
    """Write the graph as one line of JSON. The text goes beside it."""
    graph, ids = to_graph(document, labels)
    count_changes(document, from_graph(graph, document.text, {}, Context(document.id)), ids, omitted)
    return json.dumps(graph, ensure_ascii=False) + "\n"
