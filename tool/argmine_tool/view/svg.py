"""An argument graph as an SVG image."""

import html
import math

from argmine._support.files import XML_FORBIDDEN
from argmine.document import Document, polarity
from argmine_papers.layout import fills
from argmine_tool.view import geometry
from argmine_tool.view.conventions import EDGE_COLOURS, EDGE_SIGNS, NO_ARGUMENT, is_doubtful


def escape(text: str) -> str:
    """Make a text safe in XML or HTML, between tags or in a quoted attribute."""
    return html.escape(XML_FORBIDDEN.sub(" ", text))


def svg(document: Document) -> str:
    """Draw the graph, without the text that it comes from."""
    drawing, colours = geometry.layout(document), fills(document)
    height = max(drawing.height, 2 * geometry.LINE)
    size = f'width="{drawing.width:g}" height="{height:g}" viewBox="0 0 {drawing.width:g} {height:g}"'
    # Arrows that share a trunk lie on one another. The shortest goes on top, so that each stretch shows its own style.
    arrows = sorted(drawing.arrows, key=lambda arrow: -abs(arrow.points[0][1] - arrow.points[-1][1]))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="Helvetica, Arial, sans-serif" '
        f'font-size="{geometry.FONT}">',
        f'<desc>The argument graph of {escape(document.id)}</desc><rect width="100%" height="100%" fill="white"/>',
        *(_box(box, colours[box.component.type]) for box in drawing.boxes),
        *map(_arrow, arrows),
    ]
    if not document.components:
        parts.append(f'<text x="{geometry.PAD}" y="{geometry.LINE + 4}">{NO_ARGUMENT.capitalize()}.</text>')
    return "\n".join([*parts, "</svg>\n"])


def _box(box: geometry.Box, fill: str) -> str:
    """An implicit proposition's box is white and dotted."""
    look = f'fill="{fill}"' if box.component.spans else 'fill="white" stroke-dasharray="2 3"'
    texts = ""
    for row, line in enumerate(box.heading + box.lines, 1):
        style = 'font-size="11" font-weight="bold" fill="#444"' if row <= len(box.heading) else 'fill="#111"'
        x, y = box.x + geometry.PAD, box.y + geometry.LINE * row + 1
        texts += f'<text x="{x:g}" y="{y:g}" {style}>{escape(line)}</text>'
    return (
        f'<g class="box"><rect x="{box.x:g}" y="{box.y:g}" width="{box.width:g}" '
        f'height="{box.height:g}" rx="5" stroke="#777" {look}/>{texts}</g>'
    )


def _arrow(arrow: geometry.Arrow) -> str:
    """An attack is dashed and carries a cross. A support is solid and carries a plus.

    A doubtful link of either kind is dotted, and its head and sign are hollow.
    """
    (from_x, from_y), (x, y) = arrow.points[-2:]
    angle = math.atan2(from_y - y, from_x - x)
    barbs = [(x + 9 * math.cos(angle + turn), y + 9 * math.sin(angle + turn)) for turn in (-0.45, 0.45)]
    line, head = (" ".join(f"{a:.1f},{b:.1f}" for a, b in points) for points in (arrow.points, [(x, y), *barbs]))
    kind = polarity(arrow.link.relation.type)
    colour, (x, y) = EDGE_COLOURS[kind], arrow.mark
    doubtful = is_doubtful(arrow.link.relation)
    dashes = "1.6 3" if doubtful else "5 3" if kind == "attack" else "none"
    fill, ink = ("white", colour) if doubtful else (colour, "white")
    return (
        f'<g class="edge {kind or "other"}" stroke="{colour}" stroke-width="1.6" fill="{fill}">'
        f"<title>{escape(arrow.link.relation.type)}</title>"
        f'<polyline points="{line}" fill="none" stroke="white"/>'
        f'<polyline points="{line}" fill="none" stroke-dasharray="{dashes}"/><polygon points="{head}"/>'
        f'<circle cx="{x:g}" cy="{y:g}" r="{geometry.MARK_RADIUS - 0.8}"/><text x="{x:g}" y="{y + 4.5:g}" '
        f'text-anchor="middle" fill="{ink}" stroke="none" font-weight="bold">'
        f"{EDGE_SIGNS[kind]}</text></g>"
    )
