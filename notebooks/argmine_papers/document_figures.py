"""Figure 1 of each paper, for any document."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from argmine.document import ATTACK, Document, polarity
from argmine_papers import layout as graph_layout
from argmine_papers.lab.style import BLUE, GREY, VERMILION, Canvas, styled, text_width
from argmine_papers.layout import Node, outline


def _branches(node: Node) -> list[tuple[str, list[Node]]]:
    """What bears on a node, as AML groups it: each element's tag, with its members."""
    branches = defaultdict(list)
    for child in node.children:
        relation = child.links[0].relation
        tag = "REFUTATION" if polarity(relation.type) == ATTACK else "LA" if relation.group else "CA"
        branches[tag, relation.group or relation.id].append(child)
    return [(tag, members) for (tag, _), members in branches.items()]


def aml_listing(document: Document, width: int = 62) -> list[str]:
    """The document's tree in the elements of the Argument Markup Language, for display."""

    def unit(node: Node, pad: str) -> Iterator[str]:
        component = node.component
        yield f"{pad}<AU>"
        yield f'{pad}  <PROP identifier="{component.id}" missing="{"no" if component.spans else "yes"}">'
        words = f'<PROPTEXT offset="{component.start if component.spans else -1}">{component.text}</PROPTEXT>'
        yield from textwrap.wrap(
            words, max(width, len(pad) + 40), initial_indent=pad + " " * 4, subsequent_indent=pad + " " * 6
        )
        yield f"{pad}  </PROP>"
        for tag, members in _branches(node):
            yield f"{pad}  <{tag}>"
            for member in members:
                yield from unit(member, pad + " " * 4)
            yield f"{pad}  </{tag}>"
        yield f"{pad}</AU>"

    text = textwrap.wrap(f"<TEXT>{document.text}</TEXT>", width, initial_indent="  ", subsequent_indent="    ")
    roots = (line for node in outline(document, stances=False) if not node.depth for line in unit(node, "  "))
    return ["<ARG>", *text, *roots, "</ARG>"]


_BOX_WIDTH, _INDENT, _LINE, _GAP = 200, 40, 10, 8  # in points


@styled
def listing_and_diagram(document: Document) -> Figure:
    """The AML on the left, and on the right each proposition under the one that it bears on."""
    canvas, lines, size = Canvas(), aml_listing(document), 7
    for row, line in enumerate(lines):
        canvas.text(4, 8 + 9 * row, line, family="monospace", fontsize=size)
    left, fills = 18 + 0.602 * size * max(map(len, lines)), graph_layout.fills(document)
    nodes = outline(document, stances=False)
    texts = {node: textwrap.wrap(node.component.text, 46) for node in nodes}
    heights = {node: _LINE * (len(texts[node]) + 1) + 8 for node in nodes}
    top = max(4, (9 * len(lines) - sum(heights.values()) - _GAP * len(nodes)) / 2)
    boxes: dict[Node, Bbox] = {}
    for node in nodes:
        boxes[node] = box = Bbox.from_bounds(left + _INDENT * node.depth, top, _BOX_WIDTH, heights[node])
        part, top = node.component, box.y1 + _GAP
        fill, dashes = (fills[part.type], "-") if part.spans else ("white", ":")
        canvas.box(box.x0 + box.width / 2, box.y0 + box.height / 2, box.width, box.height, fill, linestyle=dashes)
        heading = f"{part.id}: {part.type}" + ("" if part.spans else ", implicit")
        canvas.text(box.x0 + 5, box.y0 + 9, heading, fontsize=6.5, weight="bold", color="#444444")
        for row, line in enumerate(texts[node], 1):
            canvas.text(box.x0 + 5, box.y0 + 9 + _LINE * row, line, fontsize=7.5)
    for node in nodes:
        for tag, members in _branches(node):
            _join(canvas, tag, [boxes[member] for member in members], boxes[node])
    return canvas.finish(max((box.x1 for box in boxes.values()), default=left) + 2, max(9 * len(lines) + 8, top))


def _join(canvas: Canvas, tag: str, sources: list[Bbox], target: Bbox) -> None:
    """One arrow for a branch. Linked premises are first tied together by a bar, since they support only as a whole."""
    colour, dashes = (VERMILION, "--") if tag == "REFUTATION" else (BLUE, "-")
    x, levels = sources[0].x0, [box.y0 + box.height / 2 for box in sources]
    middle = (levels[0] + levels[-1]) / 2
    if len(sources) > 1:
        for y in levels:
            canvas.arrow([(x, y), (x - 10, y)], colour, head="-")
        x -= 10
        canvas.axes.plot([x, x], [levels[0], levels[-1]], color=colour, linewidth=2.5)
        canvas.text(x + 5.5, (levels[0] + levels[1]) / 2, "linked", rotation=90, ha="center", color=colour, fontsize=7)
    canvas.arrow([(x, middle), (target.x0 + 12, middle), (target.x0 + 12, target.y1)], colour, linestyle=dashes)


_TEXT_WIDTH, _SIZE, _LEADING = 250, 9, 17


def numbers(document: Document) -> dict[str, int]:
    """Each component's number in the figures, by its id: AC1 is the first in the text."""
    return {component.id: number for number, component in enumerate(document.explicit, 1)}


@styled
def text_and_tree(document: Document) -> Figure:
    """Claims have a wavy underline and premises a straight one, as in the pointer paper."""
    canvas, number = Canvas(), numbers(document)
    bottom = _marked_text(canvas, document, number)
    document = document.without(each.id for each in document.components if not each.spans)
    places: dict[str, tuple[float, float]] = {}

    def place(node: Node, x: float, y: float) -> float:
        """Centre a node over its subtree, which begins at x. Returns where the next may begin."""
        end = x
        for child in node.children:
            end = place(child, end, y + 50)
        end = max(end, x + 70)
        places[node.component.id] = ((x + end) / 2, y)
        return end

    left, right, top = _TEXT_WIDTH + 25.0, 0.0, 18.0
    for node in outline(document, to_partner=True, stances=False):
        if not node.depth:
            right = max(right, place(node, left, top))
            top = max(y for _, y in places.values()) + 42
    fills = graph_layout.fills(document)
    for component in document.explicit:
        x, y = places[component.id]
        canvas.box(x, y, 60, 28, fills[component.type], f"AC{number[component.id]}\n")
        canvas.text(x, y + 6, component.type, ha="center", fontsize=7.5, color="#333333")
    for source, (target, relation) in document.parents().items():
        (x, y), (to_x, to_y), attack = places[source], places[target], polarity(relation.type) == ATTACK
        ends = [(x, y - 14), (to_x + np.clip((x - to_x) / 4, -24, 24), to_y + 14)]
        canvas.arrow(ends, VERMILION if attack else BLUE, linestyle="--" if attack else "-")
    return canvas.finish(max(right, _TEXT_WIDTH), max(bottom, top - 24))


def _marked_text(canvas: Canvas, document: Document, numbers: dict[str, int]) -> float:
    """Set the text word by word, and return where it ends."""
    owners = {at: each for each in document.explicit for start, end in each.spans for at in range(start, end)}
    cuts = {bound for each in document.explicit for bound in (each.start, each.end)}
    marked = "".join("\0" * (at in cuts) + character for at, character in enumerate(document.text))
    x, y, at, space = 0.0, 14.0, 0, text_width("i i", _SIZE) - text_width("ii", _SIZE)
    for gap, word in re.findall(r"([\s\0]*)([^\s\0]+)", marked):
        at += len(gap.replace("\0", ""))
        owner, joined = owners.get(at), owners.get(at) is owners.get(at - 1)
        closes = owner is not None and at + len(word) >= owner.end
        shown = "[" * (owner is not None and not joined and at == owner.start) + word + "]" * closes
        at += len(word)
        width, lead = text_width(shown, _SIZE), space * bool(gap.replace("\0", ""))
        if "\n" in gap or (lead and x + lead + width + 18 * closes > _TEXT_WIDTH):
            x, y, lead = 0, y + _LEADING * (1.4 if "\n" in gap else 1), 0
        canvas.text(x + lead, y, shown, va="baseline", fontsize=_SIZE)
        if owner:
            along = np.arange(x if joined else x + lead, x + lead + width, 0.25)
            wave = 0 if owner.type == "Premise" else 0.9
            canvas.axes.plot(along, y + 3.6 + wave * np.sin(1.3 * along), color=BLUE if wave else GREY, linewidth=0.7)
        x += lead + width
        if owner and closes:
            canvas.text(x + 0.5, y + 2.5, label := f"AC{numbers[owner.id]}", va="baseline", fontsize=6, weight="bold")
            x += 1.2 * text_width(label, 6)
    return y + 10
