"""The outline of an argument graph and the colours of its types, which every drawing shares.

`outline` arranges the components as a forest: each stands below what it bears on, one step further in. An outline
grows downwards only, so the type keeps its size however many components there are.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from argmine.document import Component, Document, Link

_FILLS = {"majorclaim": "#F9DFA6", "conclusion": "#F9DFA6", "claim": "#C5E3F6", "premise": "#D9F0E6"}
_OTHER_FILLS = ("#EFCFE3", "#F8F4AC", "#DCDCDC", "#F8C8B4", "#CFD0F8", "#D5EBB0", "#B8EDED", "#E3D2BE")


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
