"""Figure 1 of each paper, for any document."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from argmine.document import ATTACK, Document, polarity
from argmine_papers import layout as graph_layout
from argmine_papers.lab.style import BLUE, GREY, VERMILION, Canvas, styled, text_width
from argmine_papers.layout import Node, outline


def aml_listing(document: Document, width: int = 62) -> list[str]:
    """The document's tree in the elements of AML, for display."""

    def unit(node: Node, pad: str) -> Iterator[str]:
        component, branches = node.component, defaultdict(list)
        for child in node.children:
            relation = child.links[0].relation
            tag = "REFUTATION" if polarity(relation.type) == ATTACK else "LA" if relation.group else "CA"
            branches[tag, relation.group or relation.id].append(child)
        yield f"{pad}<AU>"
        yield f'{pad}  <PROP identifier="{component.id}" missing="{"no" if component.spans else "yes"}">'
        words = f'<PROPTEXT offset="{component.start if component.spans else -1}">{component.text}</PROPTEXT>'
        yield from textwrap.wrap(
            words, max(width, len(pad) + 40), initial_indent=pad + " " * 4, subsequent_indent=pad + " " * 6
        )
        yield f"{pad}  </PROP>"
        for (tag, _), members in branches.items():
            yield f"{pad}  <{tag}>"
            for member in members:
                yield from unit(member, pad + " " * 4)
            yield f"{pad}  </{tag}>"
        yield f"{pad}</AU>"

    text = textwrap.wrap(f"<TEXT>{document.text}</TEXT>", width, initial_indent="  ", subsequent_indent="    ")
    roots = (line for node in outline(document, stances=False) if not node.depth for line in unit(node, "  "))
    return ["<ARG>", *text, *roots, "</ARG>"]


@styled
def listing_and_diagram(document: Document) -> Figure:
    canvas, lines, size = Canvas(), aml_listing(document), 7
    for row, line in enumerate(lines):
        canvas.text(4, 8 + 9 * row, line, family="monospace", fontsize=size)
    left, scale = 18 + 0.602 * size * max(map(len, lines)), 0.62
    drawing, fills = graph_layout.layout(document, width=400), graph_layout.fills(document)
    top = max(4, (9 * len(lines) - scale * drawing.height) / 2)

    def at(x: float, y: float) -> tuple[float, float]:
        return left + scale * x, top + scale * y

    for box in drawing.boxes:
        explicit = bool(box.component.spans)
        centre = at(box.x + box.width / 2, box.y + box.height / 2)
        fill = fills[box.component.type] if explicit else "white"
        canvas.box(*centre, scale * box.width, scale * box.height, fill, linestyle="-" if explicit else ":")
        for row, line in enumerate(box.heading + box.lines):
            look = (
                {"fontsize": 5.9, "weight": "bold", "color": "#444444"} if row < len(box.heading) else {"fontsize": 7.5}
            )
            canvas.text(*at(box.x + graph_layout.PAD, box.y + graph_layout.LINE * (row + 0.85)), line, **look)
    for arrow in drawing.arrows:
        colour, dashes = graph_layout.EDGE_COLOURS[arrow.polarity], "--" if arrow.polarity == ATTACK else "-"
        canvas.arrow([at(*point) for point in arrow.points], colour, linestyle=dashes)
        canvas.axes.plot(*at(*arrow.mark), "o", color=colour, markersize=8.5)
        canvas.text(*at(*arrow.mark), graph_layout.EDGE_SIGNS[arrow.polarity], ha="center", color="white", fontsize=7.5)
    return canvas.finish(left + scale * drawing.width + 2, max(9 * len(lines) + 8, top + scale * drawing.height + 2))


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
