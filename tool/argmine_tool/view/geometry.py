"""Coordinates for a graph's outline, for a drawing of a fixed size.

Links that a forest cannot show run in lanes on its right.
"""

import unicodedata
from heapq import heappop, heappush
from typing import NamedTuple

from argmine.document import Component, Document, Link
from argmine_papers.layout import Node, outline
from argmine_tool.view.conventions import MAX_DEPTH, with_confidence

# In pixels.
WIDTH, INDENT, LANE = 560, 44, 14
FONT, LINE, PAD, GAP = 13, 17, 8, 14
MARK_RADIUS = 7

Point = tuple[float, float]


class Box(NamedTuple):
    """A component's rectangle, with its heading and its text broken into lines."""

    component: Component
    heading: list[str]
    lines: list[str]
    x: float
    y: float
    width: float
    height: float


class Arrow(NamedTuple):
    """A link's line, and the place of its sign."""

    link: Link
    points: list[Point]
    mark: Point


class Layout(NamedTuple):
    """The boxes and arrows of a drawing, and its size."""

    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


def layout(document: Document) -> Layout:
    """Place the outline's boxes in a column `WIDTH` pixels wide, and route an arrow for every link."""
    nodes = outline(document)
    partners = {link.relation.id: link.target for link in document.links() if link.joins == "partner"}
    boxes: dict[str, Box] = {}
    y = 1.0
    for node in nodes:
        x = 1.0 + INDENT * min(node.depth, MAX_DEPTH)
        room = WIDTH - x - 2 * PAD
        heading, lines = _wrap(_heading(node, partners), room * 1.05), _wrap(node.component.text, room)
        height = LINE * len(heading + lines) + 1.5 * PAD
        boxes[node.component.id] = Box(node.component, heading, lines, x, y, WIDTH - x, height)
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
        x = WIDTH + LANE * (lane + 1.5)
        arrows[link.relation.id] = Arrow(link, [(WIDTH, start), (x, start), (x, end), (WIDTH, end)], (x, start))
    margin = 2 + LANE * (len(lanes) + 1.2) if lanes else 2
    return Layout(list(boxes.values()), list(arrows.values()), WIDTH + margin, max(y - GAP + 1, 1))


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
