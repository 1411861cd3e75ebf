"""One document's graph read as an argument: whose side each component is on, and what it does there."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import networkx as nx

from argmine.document import ATTACK, STANCE, SUPPORT, Component, Document, Link, polarity
from argmine.errors import InputError

OMIT = "omit"  # what a label means that is neither a support nor an attack

_CLAIM_TYPES = re.compile(r"claim|conclusion|policy|(?<!hypo)thesis", re.IGNORECASE)
_REASON_TYPES = re.compile(r"premise|evidence|reason|example|fact|value|testimony|reference", re.IGNORECASE)
_OPPOSING_TYPES = re.compile(r"counter|objection", re.IGNORECASE)


@dataclass(frozen=True)
class Rules:
    """How the labels of a collection are read.

    Parameters
    ----------
    labels : mapping of str to str
        Whether a relation's label or a stance that argmine does not know means ``support`` or ``attack``, or is to
        ``omit``.
    claim_types : collection of str
        The types that are claims. By default these are claims, conclusions, policies and theses, and any component of
        an unknown type that points to nothing.
    confidence : float
        Components and relations of which the parser is less sure than this are left out.
    """

    labels: Mapping[str, str] = field(default_factory=dict)
    claim_types: Collection[str] = ()
    confidence: float = 0.0

    def __post_init__(self) -> None:
        for label, meaning in self.labels.items():
            if meaning not in (SUPPORT, ATTACK, OMIT):
                raise InputError(f"{label}={meaning}, but a label must mean support, attack or omit")

    @classmethod
    def from_text(cls, labels: str = "", claim_types: str = "", confidence: float = 0.0) -> "Rules":
        """Read rules as they are typed, such as ``"refutes=attack, backs=support"`` and ``"Thesis, Demand"``."""
        pairs = (each.partition("=") for each in labels.split(",") if each.strip())
        meanings = {label.strip(): meaning.strip().lower() for label, _, meaning in pairs}
        return cls(meanings, [each.strip() for each in claim_types.split(",") if each.strip()], confidence)

    def meaning(self, label: str) -> str | None:
        """Support, attack, omit, or None if the label is not known."""
        return polarity(label, self.labels)

    def is_claim(self, kind: str, is_root: bool) -> bool:
        """Whether a component of this type is a claim."""
        if self.claim_types:
            return kind.casefold() in {each.casefold() for each in self.claim_types}
        return bool(_CLAIM_TYPES.search(kind)) or (is_root and not _REASON_TYPES.search(kind))


class Argument:
    """The roles of a document's components.

    Attributes
    ----------
    document : Document
        Without what the rules leave out.
    opposing : set of str
        The ids of the components that speak against the writer.
    claims : list of Component
        The writer's claims.
    unknown_labels : set of str
        The labels and stances that mean neither support nor attack, as far as the rules know.
    """

    def __init__(self, document: Document, rules: Rules) -> None:
        self._meaning = rules.meaning
        whole = document.without(each.id for each in document.relations if rules.meaning(each.type) == OMIT)
        # Sides and roots are taken from the whole graph: leaving out a doubtful link must not flip the sides below it.
        sources = {link.source for link in whole.links(stances=True)}
        roots = {each.id: each for each in whole.components if each.id not in sources}
        self.opposing = self._opposing(whole, roots.values())

        parts = whole.components + whole.relations
        self.document = whole.without(
            each.id for each in parts if each.confidence is not None and each.confidence < rules.confidence
        )
        self._incoming = _incoming(self.document)
        self.claims = [
            each
            for each in self.document.components
            if each.id not in self.opposing and rules.is_claim(each.type, each.id in roots)
        ]
        labels = {each.type for each in self.document.relations}
        labels |= {stance for each in self.document.components if (stance := each.attributes.get(STANCE))}
        self.unknown_labels = {label for label in labels if rules.meaning(label) is None}

    def _is_against(self, component: Component) -> bool:
        against = self._meaning(component.attributes.get(STANCE, "")) == ATTACK
        return against or bool(_OPPOSING_TYPES.search(component.type))

    def _attacks(self, link: Link) -> bool:
        return link.joins != "partner" and self._meaning(link.relation.type) == ATTACK

    def _opposing(self, document: Document, roots: Collection[Component]) -> set[str]:
        """A root is the writer's unless it is marked as against. An attack changes the side, and nothing else does."""
        incoming, opposes = _incoming(document), {each.id: self._is_against(each) for each in roots}
        reached = list(opposes)
        for target in reached:  # breadth first, so that the nearest root decides
            for link in incoming[target]:
                if link.source not in opposes:
                    opposes[link.source] = opposes[target] != self._attacks(link)
                    reached.append(link.source)
        return {name for name, against in opposes.items() if against}

    def depths(self) -> dict[str, int]:
        """The number of links from each component to its nearest root. One that only leads into a cycle has none."""
        graph = nx.DiGraph([(link.target, link.source) for link in self.document.links(to_partner=False, stances=True)])
        graph.add_nodes_from(each.id for each in self.document.components)
        roots = [name for name, targets in graph.in_degree if not targets]
        return {name: depth for depth, layer in enumerate(nx.bfs_layers(graph, roots)) for name in layer}

    def reasons(self, name: str, meaning: str) -> list[str]:
        """The ids of the components that directly support a component, or attack it, with their linked partners."""
        links = self._incoming[name]
        first = [
            link.source for link in links if link.joins == "component" and self._meaning(link.relation.type) == meaning
        ]
        return first + [link.source for each in first for link in self._incoming[each] if link.joins == "partner"]

    def distinct_claims(self) -> dict[str, bool]:
        """For each claim, whether it is supported. All major claims are taken as one, under the id of the last."""
        supported = {each.id: bool(self.reasons(each.id, SUPPORT)) for each in self.claims}
        major = [each.id for each in self.document.explicit if each.type == "MajorClaim" and each.id in supported]
        for restated in major[:-1]:
            supported[major[-1]] |= supported.pop(restated)
        return supported

    def counter_arguments(self) -> dict[str, list[str]]:
        """For each counter-argument, the ids of its answers.

        A counter-argument opposes the writer, and either attacks the writer's side or stands alone, marked as against.
        Linked premises count once.
        """
        links = [link for each in self._incoming.values() for link in each]
        found = {link.source for link in links if self._attacks(link) and link.target not in self.opposing}
        sources = {link.source for link in links}
        found |= {each.id for each in self.document.components if each.id not in sources and self._is_against(each)}
        found &= self.opposing
        return {each.id: self._answers(each.id) for each in self.document.components if each.id in found}

    def _answers(self, name: str) -> list[str]:
        """What attacks a counter-argument, its link, or one of the reasons given for it."""
        answers, case = [], [name]
        for member in case:
            for link in self._incoming[member]:
                if self._attacks(link) and link.source not in self.opposing:
                    answers.append(link.source)
                elif link.source in self.opposing and link.source not in case:
                    case.append(link.source)
        return list(dict.fromkeys(answers))


def _incoming(document: Document) -> defaultdict[str, list[Link]]:
    """The links to each component. An undercut goes to the source of its relation, a linked premise to its partner."""
    incoming = defaultdict(list)
    for link in document.links(stances=True):
        incoming[link.target].append(link)
    return incoming
