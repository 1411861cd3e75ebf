"""The one layout of an argument graph, from which every drawing is made.

`outline` arranges the components as a forest: each stands below what it bears on, one step further in. An outline
grows downwards only, so the type keeps its size however many components there are. `layout` gives that outline
coordinates, for drawings of a fixed size. Links that a forest cannot show run in lanes on its right.
"""

import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush

from argmine.document import Component, Document, Link, Relation, polarity

# In pixels.
WIDTH, INDENT, LANE = 560, 44, 14
FONT, LINE, PAD, GAP = 13, 17, 8, 14
MARK_RADIUS = 7
MAX_DEPTH = 7  # deeper components are indented no further

DOUBTFUL = 0.5  # a link with a lower confidence is more likely wrong than right, and is drawn as doubtful
NO_ARGUMENT = "no argument found"  # what a view says of a document without components

# Okabe and Ito's colours, which stay apart under colour blindness.
EDGE_COLOURS = {"support": "#0072B2", "attack": "#D55E00", None: "#666666"}
EDGE_SIGNS = {"support": "+", "attack": "×", None: "·"}
_FILLS = {"majorclaim": "#F9DFA6", "conclusion": "#F9DFA6", "claim": "#C5E3F6", "premise": "#D9F0E6"}
_OTHER_FILLS = ("#EFCFE3", "#F8F4AC", "#DCDCDC", "#F8C8B4", "#CFD0F8", "#D5EBB0", "#B8EDED", "#E3D2BE")

Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Node:
    """A component's place in the outline, with all its outgoing links."""

    component: Component
    links: list[Link]
    depth: int
    children: list["Node"] = field(default_factory=list, repr=False)

    @property
    def branch(self) -> Link | None:
        """The link to the node that this one stands under. A root has none."""
        return self.links[0] if self.depth else None


def outline(document: Document, *, to_partner: bool = False, stances: bool = True) -> list[Node]:
    """Arrange the components as a forest, each under the target of its first link.

    Parameters
    ----------
    document : Document
    to_partner, stances : bool
        As for `Document.links`.

    Returns
    -------
    list of Node
        Each component once, depth first. Siblings are in reading order, but undercuts come last, where their arrows
        cross no other. A cycle is opened at its first member.
    """
    components = {each.id: each for each in (*document.explicit, *document.components)}
    outgoing, branches = defaultdict(list), defaultdict(list)
    for link in document.links(to_partner=to_partner, stances=stances):
        outgoing[link.source].append(link)
    for first in (outgoing[name][0] for name in components if outgoing[name]):
        branches[first.target].append(first)

    nodes: dict[str, Node] = {}
    roots_first = sorted(components, key=lambda name: bool(outgoing[name]))
    pending: list[tuple[str, Node | None]] = [(name, None) for name in reversed(roots_first)]
    while pending:
        name, parent = pending.pop()
        if name in nodes:
            continue
        nodes[name] = node = Node(components[name], outgoing[name], parent.depth + 1 if parent else 0)
        if parent:
            parent.children.append(node)
        below = sorted(branches[name], key=lambda link: link.joins == "relation")
        pending += [(link.source, node) for link in reversed(below)]
    return list(nodes.values())


def items(document: Document) -> list[Component | Relation]:
    """All that can be pointed at: the components, the relations, and the stances that are drawn as links."""
    return [*document.components, *document.relations, *document.stances()]


def fills(document: Document) -> dict[str, str]:
    """A background colour for each type of component in a document."""
    return palette(component.type for component in document.components)


def palette(names: Iterable[str]) -> dict[str, str]:
    """A background colour for each of some types.

    The colour follows from the type's name, so it is the same in every drawing unless two names in one drawing clash.
    """
    types = sorted(set(names))
    colours = {name: _FILLS[name.lower()] for name in types if name.lower() in _FILLS}
    free: list[str] = []
    for name in (name for name in types if name.lower() not in _FILLS):
        free = free or list(_OTHER_FILLS)
        wanted = _OTHER_FILLS[zlib.crc32(ascii(name).encode()) % len(_OTHER_FILLS)]
        colours[name] = free.pop(free.index(wanted) if wanted in free else 0)
    return colours


def is_doubtful(part: Component | Relation) -> bool:
    """Whether it is a link whose confidence, rounded as the views show it, is under `DOUBTFUL`."""
    return isinstance(part, Relation) and part.confidence is not None and round(part.confidence, 2) < DOUBTFUL


def with_confidence(name: str, part: Component | Relation) -> str:
    """A name followed by the part's confidence, if it has one: ``Claim 93%``, or ``supports 40% (doubtful)``."""
    if part.confidence is None:
        return name
    return f"{name} {part.confidence:.0%}{' (doubtful)' if is_doubtful(part) else ''}"


@dataclass(frozen=True)
class Box:
    """A component's rectangle, with its heading and its text broken into lines."""

    component: Component
    heading: list[str]
    lines: list[str]
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Arrow:
    """A link's line, and the place of its sign."""

    link: Link
    points: list[Point]
    mark: Point

    @property
    def polarity(self) -> str | None:
        """Support, attack or None."""
        return polarity(self.link.relation.type)


@dataclass(frozen=True)
class Layout:
    """The boxes and arrows of a drawing, and its size."""

    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


def layout(document: Document, width: float = WIDTH) -> Layout:
    """Place the outline's boxes in a column `width` pixels wide, and route an arrow for every link."""
    nodes = outline(document)
    partners = {link.relation.id: link.target for link in document.links() if link.joins == "partner"}
    boxes: dict[str, Box] = {}
    y = 1.0
    for node in nodes:
        x = 1.0 + INDENT * min(node.depth, MAX_DEPTH)
        room = width - x - 2 * PAD
        heading, lines = _wrap(_heading(node, partners), room * 1.05), _wrap(node.component.text, room)
        height = LINE * len(heading + lines) + 1.5 * PAD
        boxes[node.component.id] = Box(node.component, heading, lines, x, y, width - x, height)
        y += height + GAP

    arrows: dict[str, Arrow] = {}
    for link in (node.branch for node in nodes if node.branch and node.depth <= MAX_DEPTH):
        source, target, undercut = boxes[link.source], boxes[link.target], arrows.get(link.relation.target)
        if link.joins == "relation" and not undercut:
            continue
        tip = (target.x + 12, target.y + target.height)
        if undercut:
            tip = (undercut.mark[0], undercut.mark[1] + MARK_RADIUS)
        level = source.y + PAD + LINE / 2
        arrows[link.relation.id] = Arrow(link, [(source.x, level), (tip[0], level), tip], (source.x - 15, level))

    side_links = [link for node in nodes for link in node.links if link.relation.id not in arrows]
    levels = [
        (boxes[link.source].y + PAD + LINE / 2, boxes[link.target].y + boxes[link.target].height - PAD)
        for link in side_links
    ]
    lanes: list[tuple[float, int]] = []  # a heap of the height from which each lane is free, and its number
    for (start, end), link in sorted(zip(levels, side_links, strict=True), key=lambda pair: min(pair[0])):
        lane = heappop(lanes)[1] if lanes and lanes[0][0] < min(start, end) else len(lanes)
        heappush(lanes, (max(start, end) + 9, lane))
        x = width + LANE * (lane + 1.5)
        arrows[link.relation.id] = Arrow(link, [(width, start), (x, start), (x, end), (width, end)], (x, start))
    margin = 2 + LANE * (len(lanes) + 1.2) if lanes else 2
    return Layout(list(boxes.values()), list(arrows.values()), width + margin, max(y - GAP + 1, 1))


def _heading(node: Node, partners: dict[str, str]) -> str:
    """A component's id and type, and each of its links in words."""
    parts = [with_confidence(f"{node.component.id} {node.component.type}", node.component)]
    if not node.component.spans:
        parts[0] += " (implicit)"
    for _, target, relation, joins in node.links:
        aim = f"the edge from {target}" if joins == "relation" else target
        parts.append(f"{with_confidence(relation.type, relation)} → {aim}")
        if relation.id in partners:
            parts[-1] += f", together with {partners[relation.id]}"
    return " · ".join(parts)


def _ems(character: str) -> float:
    """A generous estimate of a character's width, since the reader's font is not known."""
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%—":
        return 1.0
    if character in " iljtfr.,:;'!|()":
        return 0.31
    return 0.58 if character.isascii() and not character.isupper() else 0.72


def _wrap(text: str, room: float) -> list[str]:
    """Break a text into lines of `room` pixels: between words, and within a word only if it is longer than a line."""

    def width(piece: str) -> float:
        return FONT * sum(map(_ems, piece))

    lines, used = [""], 0.0
    for word in text.split():
        first, *rest = [word] if width(word) <= room else list(word)
        for piece in [f" {first}" if lines[-1] else first, *rest]:
            if used + width(piece) > room:
                lines.append("")
                piece, used = piece.lstrip(), 0.0
            lines[-1] += piece
            used += width(piece)
    return lines
