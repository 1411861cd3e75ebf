"""A document's graph as an indented tree, for reading in a terminal."""

import textwrap

from argmine.document import Document, Relation
from argmine_papers.escaping import for_terminal
from argmine_papers.layout import Node, outline
from argmine_tool.view.conventions import NO_ARGUMENT, is_doubtful, with_confidence

_DEEPEST_INDENT = 48  # characters; a longer chain stays at this depth, so that it fits the line
_LONGEST_QUOTE = 48  # characters by which a link names its target


def tree(document: Document, width: int = 100) -> str:
    """Draw the outline in lines of `width` characters, under the document's id.

    A link that the tree cannot show, to a second target or around a cycle, has a line of its own under its source.
    The branch of a doubtful link ends in a question mark.
    """
    lines = [_printable(document.id)]
    texts = {each.id: each.text for each in document.components}
    margins: dict[Node, tuple[str, str]] = {}  # what stands left of a node's first line, and of all below it
    for node in outline(document, to_partner=True):
        first, rest = margins.get(node, ("", ""))
        hanging = rest + ("│  " if node.children else "   ")
        room = max(width, len(first) + 30)
        lines += textwrap.wrap(_printable(_describe(node)), room, initial_indent=first, subsequent_indent=hanging)
        for link in (link for link in node.links if link is not node.branch):
            further = _printable(f"also {_label(link.relation)} → {_shortened(texts[link.target])}")
            lines += textwrap.wrap(further, room, initial_indent=hanging, subsequent_indent=hanging)
        rest = rest[:_DEEPEST_INDENT]
        for child in node.children:
            fork, trunk = "└ " if child is node.children[-1] else "├│"
            twig = "?" if is_doubtful(child.links[0].relation) else "─"
            margins[child] = (f"{rest}{fork}{twig} ", f"{rest}{trunk}  ")
    return "\n".join(lines if document.components else [*lines, f"({NO_ARGUMENT})"])


def _describe(node: Node) -> str:
    component, edge, label = node.component, "", None
    if node.branch:
        edge, label = f"{_label(node.branch.relation)} ← ", node.branch.relation.type
    kind = ", ".join([component.type, *(value for value in component.attributes.values() if value != label)])
    return f"{edge}{with_confidence(kind, component)}: {component.text}"


def _label(relation: Relation) -> str:
    return with_confidence(f"linked {relation.type}" if relation.group else relation.type, relation)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE].rstrip()}…"


def _printable(text: str) -> str:
    """A text on one line, with the characters spelled out by which it could command the terminal."""
    return for_terminal(" ".join(text.split()))
