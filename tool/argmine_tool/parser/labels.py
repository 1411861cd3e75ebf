"""What the parser learns from a corpus: each gold graph as disjoint spans and their links, and the label scheme."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import networkx as nx
import numpy as np

from argmine.document import Component, Document, Span
from argmine_tool.parser.tokens import Tokens
from argmine_tool.unchecked import UNCHECKED

ABSENT = ""  # the value of an attribute that a component does not have
_MOST_VALUES = 8  # an attribute with more is free text or a number, not a label
_SHORTEST_REACH, _LONGEST_REACH = 12, 48  # of links, in components


class LinkLabel(NamedTuple):
    """A relation's type, and what of the target component it bears on, as in `Document.links`."""

    type: str
    joins: Literal["component", "relation", "partner"] = "component"


class Edge(NamedTuple):
    """A link between two components, given by their places in reading order."""

    source: int
    target: int
    label: LinkLabel


@dataclass
class Inexpressible:
    """How many gold components and relations no output of the parser could hold, by reason."""

    components: Counter[str] = field(default_factory=Counter)
    relations: Counter[str] = field(default_factory=Counter)

    def in_words(self, documents: Sequence[Document]) -> str:
        """Describe the counts, beside the totals of the documents that they are from."""
        lines = []
        for part, reasons in vars(self).items():
            total = sum(len(getattr(document, part)) for document in documents)
            line = f"The decoder cannot express {reasons.total():,} of {total:,} gold {part}"
            why = "; ".join(f"{count:,}: it {reason}" for reason, count in reasons.most_common())
            lines.append(f"{line} ({why})" if why else line)
        return "\n".join(lines)


@dataclass(frozen=True)
class Example:
    """A training text with its gold graph, which has no cycle."""

    tokens: Tokens
    spans: np.ndarray  # [components, 2]: the first and the last token
    components: list[Component]
    edges: list[Edge]
    decoys: frozenset[int] = frozenset()  # the places of the spans that are no components: see `with_decoys`

    @classmethod
    def of(cls, document: Document, tokens: Tokens, lost: Inexpressible) -> "Example":
        """Reduce a document's graph to what the decoder can give, and count in `lost` what does not fit."""
        spans, components = _disjoint_spans(document, tokens, lost.components)
        index = {component.id: number for number, component in enumerate(components)}
        graph, edges = nx.empty_graph(len(components), nx.DiGraph), []
        # Only a component's first link can be an undercut or join a partner, so those come first.
        for link in sorted(document.links(), key=lambda link: link.joins == "component"):
            source, target = index.get(link.source), index.get(link.target)
            if source is None or target is None:
                lost.relations["joins a component that is left out"] += 1
            elif graph.has_edge(source, target):
                lost.relations["is a second relation between two components"] += 1
            elif link.joins != "component" and graph.out_degree(source):
                lost.relations["is a second undercut or linked premise from one component"] += 1
            elif abs(source - target) > _LONGEST_REACH:
                lost.relations[f"reaches over more than {_LONGEST_REACH} components"] += 1
            elif nx.has_path(graph, target, source):
                lost.relations["closes a cycle"] += 1
            else:
                graph.add_edge(source, target)
                # A linked premise takes its partner's type, so it needs none of its own.
                label = LinkLabel("" if link.joins == "partner" else link.relation.type, link.joins)
                edges.append(Edge(source, target, label))
        return cls(tokens, np.array(spans, dtype=np.int64).reshape(-1, 2), components, edges)

    @cached_property
    def paragraph(self) -> np.ndarray:
        """[components]: the paragraph of each."""
        return self.tokens.paragraph[self.spans[:, 0]]

    @property
    def is_root(self) -> np.ndarray:
        """[components]: whether each has no target."""
        return ~np.isin(np.arange(len(self.components)), [edge.source for edge in self.edges])

    def with_decoys(self, false_spans: np.ndarray, reach: int) -> "Example":
        """Put some [spans, 2] that overlap no component among them, unless a link would then be longer than `reach`.

        Of a verdict that is stated three times, the labels mark one. Heads that saw only gold spans would never learn
        to choose among the three, which is what parsing asks of them.
        """
        spans = np.concatenate([self.spans, false_spans])
        order = spans[:, 0].argsort()
        place = order.argsort().tolist()
        edges = [Edge(place[source], place[target], label) for source, target, label in self.edges]
        if any(abs(edge.source - edge.target) > reach for edge in edges):
            return self
        components = self.components + self.components[:1] * len(false_spans)  # a decoy's labels are never read
        decoys = frozenset(place[len(self.spans) :])
        return Example(self.tokens, spans[order], [components[each] for each in order], edges, decoys)

    def excerpt(self, first: int, last: int) -> "Example":
        """Return some paragraphs as a text of their own; or the whole, if a link leaves them."""
        start, stop = self.tokens.paragraph.searchsorted([first, last + 1])
        low, high = self.paragraph.searchsorted([first, last + 1]).tolist()
        edges = [
            Edge(source - low, target - low, label) for source, target, label in self.edges if low <= source < high
        ]
        if not all(0 <= edge.target < high - low for edge in edges):
            return self
        return Example(self.tokens[start:stop], self.spans[low:high] - start, self.components[low:high], edges)


def _disjoint_spans(document: Document, tokens: Tokens, lost: Counter[str]) -> tuple[list[Span], list[Component]]:
    spans: list[Span] = []
    components = []
    lost.update("is not in the text" for each in document.components if not each.spans)
    for component in document.explicit:
        span = tokens.covering(component.start, component.end)
        if span is None or not (tokens.may_begin[span[0]] and tokens.may_end[span[1]]):
            lost["holds no word"] += 1
        elif tokens.paragraph[span[0]] != tokens.paragraph[span[1]]:
            lost["runs over several paragraphs"] += 1
        elif spans and span[0] <= spans[-1][1]:
            lost["overlaps another"] += 1
        else:
            spans.append(span)
            components.append(component)
    return spans, components


@dataclass(frozen=True)
class Scheme:
    """A corpus's annotation scheme, as far as its training documents show it: the labels, and how they combine."""

    roles: dict[str, list[str]]  # type -> which of "root", "source" and "target" a component of it can be
    links: list[LinkLabel]
    attributes: dict[str, dict[str, list[str]]]  # name -> type -> the values that it takes there
    reach: int  # how many components away a link may point
    crosses_paragraphs: bool
    single_root: bool
    several_targets: bool = False  # of one component; without them, a parse is a forest

    @classmethod
    def of(cls, examples: Sequence[Example], earlier: "Scheme | None" = None) -> "Scheme":
        """Read the scheme off some examples.

        A few examples do not show all of a scheme. So if they use only the types of an `earlier` one, they extend it.
        """
        examples = [each for each in examples if each.components]
        roles = defaultdict(set)
        for each in examples:
            for component, is_root in zip(each.components, each.is_root, strict=True):
                roles[component.type].add("root" if is_root else "source")
            for edge in each.edges:
                roles[each.components[edge.target].type].add("target")
        edges = [(each, edge) for each in examples for edge in each.edges]
        longest = max((abs(edge.target - edge.source) for _, edge in edges), default=0)
        crosses = any(each.paragraph[edge.source] != each.paragraph[edge.target] for each, edge in edges)
        scheme = cls(
            roles={name: sorted(roles[name]) for name in sorted(roles)},
            links=sorted({edge.label for _, edge in edges}),
            attributes=_attributes([component for each in examples for component in each.components]),
            reach=max(_SHORTEST_REACH, longest),
            # Texts of one paragraph say nothing against links between paragraphs.
            crosses_paragraphs=crosses or all(each.tokens.paragraph[-1] == 0 for each in examples),
            single_root=bool(longest) and all(each.is_root.sum() == 1 for each in examples),
            several_targets=any(len(each.edges) > (~each.is_root).sum() for each in examples),
        )
        if earlier and scheme.roles.keys() <= earlier.roles.keys():
            return earlier._extended(scheme, crosses)
        return scheme

    def _extended(self, other: "Scheme", crosses: bool) -> "Scheme":
        """Allow what either scheme allows. If `other` has new relation labels, its labels replace this scheme's."""
        same_labels = {link.type for link in other.links} <= {"", *(link.type for link in self.links)}

        def values(name: str, kind: str) -> list[str]:
            having = [each for each in (self, other) if kind in each.roles]
            return sorted({value for each in having for value in each.attributes.get(name, {}).get(kind, [ABSENT])})

        return Scheme(
            roles={kind: sorted({*roles, *other.roles.get(kind, ())}) for kind, roles in self.roles.items()},
            links=sorted({*self.links, *other.links}) if same_labels else other.links,
            attributes={
                name: {kind: values(name, kind) for kind in self.roles}
                for name in sorted(self.attributes | other.attributes)
            },
            reach=max(self.reach, other.reach),
            crosses_paragraphs=self.crosses_paragraphs or crosses,
            single_root=self.single_root and other.single_root,
            several_targets=self.several_targets or other.several_targets,
        )

    @property
    def types(self) -> list[str]:
        """The component types, in the order of the model's outputs."""
        return list(self.roles)

    def values(self, attribute: str) -> list[str]:
        """List an attribute's values, in the order of the model's outputs."""
        return sorted({value for values in self.attributes[attribute].values() for value in values})

    def plays(self, role: str) -> np.ndarray:
        """[types]: whether each can have a role."""
        return np.array([role in roles for roles in self.roles.values()])

    def takes(self, attribute: str) -> np.ndarray:
        """[types, values]: whether each type takes each value of an attribute."""
        by_type = self.attributes[attribute]
        return np.array([[value in by_type[name] for value in self.values(attribute)] for name in self.types])

    def in_words(self) -> str:
        """Describe the labels for the user who trains."""
        labels = sorted({link.type for link in self.links if link.joins != "partner"})
        scope = "may cross paragraphs" if self.crosses_paragraphs else "stay inside a paragraph"
        if self.several_targets:
            scope += ", and a component may have several targets"
        relations = f"Relations: {', '.join(labels)}; they {scope}" if labels else "No relations"
        attributes = [f"{name}: {', '.join(filter(None, self.values(name)))}" for name in self.attributes]
        return "\n".join([f"Types: {', '.join(self.types)}", relations, *attributes])


def _attributes(components: Sequence[Component]) -> dict[str, dict[str, list[str]]]:
    learned = {}
    for name in sorted({name for component in components for name in component.attributes} - {UNCHECKED}):
        by_type = defaultdict(set)
        for component in components:
            by_type[component.type].add(component.attributes.get(name, ABSENT))
        if 0 < len(set().union(*by_type.values()) - {ABSENT}) <= _MOST_VALUES:
            learned[name] = {kind: sorted(by_type[kind]) for kind in sorted(by_type)}
    return learned
