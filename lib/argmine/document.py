"""A text with its argument graph: the data model that every reader, writer, model and score shares."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from argmine._support.stored import StoredFormat
from argmine.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

Span = tuple[int, int]

STANCE = "Stance"  # the attribute by which a claim in the essays is for or against the major claim
TOKENS = "tokens"  # a metadata key, whose value `whitespace` marks a text that is already split into tokens
STATUS = "editing"  # a metadata key, which the editor sets to `finished` or `unfinished`

SUPPORT, ATTACK = "support", "attack"

# Whole labels only. A guess from part of a label would take "does-not-support" for a support.
_POLARITIES = {
    SUPPORT: "support supports supporting sup for pro example exa evidence reason reasons inference ra",
    ATTACK: "attack attacks attacking att against con partial-attack rebut rebuts rebuttal reb undercut undercuts und "
    "undermine undermines refutation conflict ca",
}


@dataclass(frozen=True)
class Component:
    """A proposition: a node of the argument graph.

    Parameters
    ----------
    id : str
        Unique among the document's components and relations.
    type : str
        Such as ``Claim`` or ``Premise``.
    text : str
        The words at `spans`, or the wording of an implicit proposition.
    spans : tuple of (int, int)
        Start and end offsets in the document's text. An implicit proposition has none, a discontinuous one several.
    attributes : mapping of str to str
        Further annotation, such as ``{"Stance": "For"}``.
    notes : tuple of str
        The annotator's comments.
    confidence : float, optional
        The parser's probability that the component is right. An annotated component has none.
    """

    id: str
    type: str
    text: str
    spans: tuple[Span, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    notes: tuple[str, ...] = ()
    confidence: float | None = None

    @property
    def start(self) -> int:
        """The offset of the first character. An implicit proposition has none."""
        return min(start for start, _ in self.spans)

    @property
    def end(self) -> int:
        """The offset after the last character."""
        return max(end for _, end in self.spans)


@dataclass(frozen=True)
class Relation:
    """An edge from a component to a component or, for an undercut, to another relation.

    Parameters
    ----------
    id, source, target : str
        The relation's own id, and those of its two ends.
    type : str
        The label, such as ``supports``.
    group : str, optional
        Linked premises, which work only together, have one relation each and share a group: the id of the relation
        that the others join.
    attributes, notes, confidence
        As for a `Component`.
    """

    id: str
    source: str
    target: str
    type: str
    group: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    notes: tuple[str, ...] = ()
    confidence: float | None = None


class Link(NamedTuple):
    """A relation reduced to an edge between two components, given by their ids.

    `joins` says what the relation bears on: the target `component` itself, a `relation` (it is an undercut), or the
    target as its `partner` among linked premises.
    """

    source: str
    target: str
    relation: Relation
    joins: Literal["component", "relation", "partner"] = "component"


@dataclass(frozen=True)
class Document:
    """A text with its argument graph. In Jupyter it draws itself.

    Parameters
    ----------
    id, text : str
    components : iterable of Component
    relations : iterable of Relation
    metadata : mapping of str to str

    Raises
    ------
    InputError
        If an id is repeated, a span lies outside the text, or a relation lacks one of its ends.

    Examples
    --------
    >>> claim, premise = Component("T1", "Claim", "Go", ((0, 2),)), Component("T2", "Premise", "it is late", ((4, 14),))
    >>> doc = Document("note", "Go, it is late.", [claim, premise], [Relation("R1", "T2", "T1", "supports")])
    >>> [(link.source, link.target) for link in doc.links()]
    [('T2', 'T1')]
    >>> doc.without({"T1"}).relations
    ()
    """

    id: str
    text: str
    components: tuple[Component, ...] = ()
    relations: tuple[Relation, ...] = ()
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "components", tuple(self.components))
        object.__setattr__(self, "relations", tuple(self.relations))
        if fault := next(self._faults(), None):
            raise InputError(f"document {self.id!r}: {fault}")
        self._final_targets()

    def _faults(self) -> Iterator[str]:
        components = {component.id for component in self.components}
        relations = {relation.id for relation in self.relations}
        uses = Counter(part.id for part in self.components + self.relations)
        yield from (f"the id {name!r} is used {count} times" for name, count in uses.items() if count > 1)
        for component in self.components:
            for start, end in component.spans:
                if not 0 <= start < end <= len(self.text):
                    yield f"{component.id} has the span {start}-{end}, which is empty or outside the text"
        for relation in self.relations:
            if relation.source not in components:
                yield f"{relation.id} starts from {relation.source!r}, which is not a component"
            if relation.target not in uses:
                yield f"{relation.id} points to {relation.target!r}, which does not exist"
            if relation.group is not None and relation.group not in relations:
                yield f"{relation.id} is linked with {relation.group!r}, which is not a relation"

    def _final_targets(self) -> dict[str, str]:
        """Map each id to the component at the end of its chain of undercuts, and refuse a chain with no end."""
        targets = {relation.id: relation.target for relation in self.relations}
        final = {component.id: component.id for component in self.components}
        for first in targets:
            chain, current = set(), first
            while current not in final:
                if current in chain:
                    raise InputError(f"document {self.id!r}: {first} leads to relations that point only at each other")
                chain.add(current)
                current = targets[current]
            final |= dict.fromkeys(chain, final[current])
        return final

    @property
    def explicit(self) -> list[Component]:
        """The components that stand in the text, in reading order."""
        return sorted((each for each in self.components if each.spans), key=lambda each: (each.start, each.end))

    @property
    def unfinished(self) -> bool:
        """Whether the editor saved it before it was marked as finished. Training leaves such a document out."""
        return self.metadata.get(STATUS) == "unfinished"

    def tokens(self) -> list[Span]:
        """The spans of the words and punctuation marks, or of the text's own tokens if it came split into them."""
        pattern = r"\S+" if self.metadata.get(TOKENS) == "whitespace" else r"\w+|\S"
        return [match.span() for match in re.finditer(pattern, self.text)]

    def stances(self) -> list[Relation]:
        """The essays' `Stance` attributes as relations to the last major claim, as Eger et al. score them."""
        major = [each.id for each in self.explicit if each.type == "MajorClaim"][-1:]
        sources = {relation.source for relation in self.relations}
        return [
            Relation(f"stance of {each.id}", each.id, target, each.attributes[STANCE])
            for target in major
            for each in self.components
            if each.attributes.get(STANCE) and each.id not in sources and each.id != target
        ]

    def links(self, *, to_partner: bool = True, to_undercut_source: bool = True, stances: bool = False) -> list[Link]:
        """Reduce each relation to a link between two components. The defaults are Peldszus's convention.

        Parameters
        ----------
        to_partner : bool
            A linked premise points to its partner. If false, it points to their common target.
        to_undercut_source : bool
            An undercut points to the source of the edge that it attacks. If false, to that edge's final target.
        stances : bool
            Add a link for each of `stances`.

        Returns
        -------
        list of Link
            In the order of the relations.
        """
        sources = {relation.id: relation.source for relation in self.relations}
        stand_ins = sources if to_undercut_source else self._final_targets()
        links = []
        for relation in [*self.relations, *(self.stances() if stances else ())]:
            if to_partner and relation.group is not None and relation.group != relation.id:
                links.append(Link(relation.source, sources[relation.group], relation, "partner"))
            elif relation.target in sources:
                links.append(Link(relation.source, stand_ins[relation.target], relation, "relation"))
            else:
                links.append(Link(relation.source, relation.target, relation))
        return links

    def parents(self, **convention: bool) -> dict[str, tuple[str, Relation]]:
        """Map each component that has any `links` to the target and the relation of its first."""
        parents: dict[str, tuple[str, Relation]] = {}
        for link in self.links(**convention):
            parents.setdefault(link.source, (link.target, link.relation))
        return parents

    def without(self, ids: Iterable[str]) -> "Document":
        """Remove some components or relations, and with them every relation that loses one of its ends."""
        dependents = defaultdict(list)
        for relation in self.relations:
            dependents[relation.source].append(relation.id)
            dependents[relation.target].append(relation.id)
        gone, pending = set(), list(ids)
        while pending:
            gone.add(name := pending.pop())
            pending += dependents.pop(name, ())
        relations = [relation for relation in self.relations if relation.id not in gone]
        heirs: dict[str, str] = {}  # a group named after a removed relation is renamed after its first remaining one
        for index, relation in enumerate(relations):
            if relation.group is not None and relation.group in gone:
                relations[index] = replace(relation, group=heirs.setdefault(relation.group, relation.id))
        components = tuple(component for component in self.components if component.id not in gone)
        return replace(self, components=components, relations=tuple(relations))

    def to_dict(self, *, stances: bool = False) -> dict[str, Any]:
        """The document as argmine's JSON, in plain dicts and lists. Empty fields are left out.

        Parameters
        ----------
        stances : bool
            List the `stances` among the relations too, where the JSON has them only as attributes.

        Examples
        --------
        >>> doc = Document("note", "Go.", [Component("T1", "Claim", "Go", ((0, 2),))])
        >>> doc.to_dict()["components"]
        [{'id': 'T1', 'type': 'Claim', 'text': 'Go', 'spans': [[0, 2]]}]
        >>> Document.from_dict(doc.to_dict()) == doc
        True
        """

        def filled(part: Component | Relation) -> dict[str, Any]:
            fields = vars(part) | {"attributes": dict(part.attributes), "notes": list(part.notes)}
            if isinstance(part, Component):
                fields["spans"] = [list(span) for span in part.spans]
            return {key: value for key, value in fields.items() if key == "spans" or value not in (None, {}, [])}

        data = STORED.header | {"id": self.id, "text": self.text, "metadata": dict(self.metadata)}
        data["components"] = [filled(component) for component in self.components]
        data["relations"] = [filled(relation) for relation in [*self.relations, *(self.stances() if stances else ())]]
        return data

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "Document":
        """Check and load what `to_dict` gives, in this version or an earlier one.

        Without the keys ``format`` and ``version``, as in a dict written by hand, the current version is assumed.
        """
        document = STORED.load(dict(data) if "format" in data else STORED.header | dict(data))
        for component in document.components:
            if component.spans and component.text != spanned(document.text, component.spans):
                raise InputError(f"the text of {component.id} is not what stands at its spans; was the text edited?")
        return document

    def to_rows(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """A flat dict for each component, and one for each relation or stance, without the keys that have no value.

        A relation's `target` is always a component. For an undercut it is the source of the relation that `undercuts`
        names. `argmine.to_frames` lists the keys.
        """

        def row(part: Component | Relation, **own: Any) -> dict[str, Any]:
            fields = {"id": part.id, "type": part.type, **own, "confidence": part.confidence}
            fields["notes"] = "\n".join(part.notes) or None
            fields |= {f"attributes.{name}": value for name, value in part.attributes.items()}
            return {key: value for key, value in fields.items() if value is not None}

        components = [row(each, text=each.text) for each in self.components]
        for fields, each in zip(components, self.components, strict=True):
            if each.spans:
                fields.update(start=each.start, end=each.end, spans="; ".join(f"{a}:{b}" for a, b in each.spans))
        relations = [
            row(
                relation,
                source=source,
                target=target,
                polarity=polarity(relation.type),
                undercuts=relation.target if joins == "relation" else None,
                group=relation.group,
                stance=number >= len(self.relations),
            )
            for number, (source, target, relation, joins) in enumerate(self.links(to_partner=False, stances=True))
        ]
        return components, relations

    def to_networkx(self) -> "nx.MultiDiGraph":
        """The graph over the components' ids, with an edge from source to target for each relation and stance.

        Returns
        -------
        networkx.MultiDiGraph
            An edge's key is its relation's id. Nodes and edges hold the plain values of `to_rows`, so that the graph
            can be written as GraphML.

        Examples
        --------
        >>> claim = Component("T2", "Claim", "it is late", ((4, 14),), {"Stance": "For"})
        >>> doc = Document("note", "Go, it is late.", [Component("T1", "MajorClaim", "Go", ((0, 2),)), claim])
        >>> list(doc.to_networkx().edges(data="polarity"))
        [('T2', 'T1', 'support')]
        """
        import networkx as nx

        graph, (components, relations) = nx.MultiDiGraph(name=self.id), self.to_rows()
        graph.add_nodes_from((row.pop("id"), row) for row in components)
        graph.add_edges_from((row.pop("source"), row.pop("target"), row.pop("id"), row) for row in relations)
        return graph


STORED = StoredFormat("argmine-document", Document)


def as_documents(documents: Document | Iterable[Document]) -> list[Document]:
    """Take one document or many, and refuse anything else, such as the text or the path of one."""
    many = isinstance(documents, Iterable) and not isinstance(documents, str)
    found: list = list(documents) if many else [documents]  # type: ignore[arg-type]
    if strays := [each for each in found if not isinstance(each, Document)]:
        raise InputError(
            f"expected documents, but got the {type(strays[0]).__name__} {strays[0]!r:.50}. argmine.read(path) reads "
            "documents from files, and argmine.load().parse(text) makes one from a text"
        )
    return found


def spanned(text: str, spans: Iterable[Span]) -> str:
    """The words under some spans. The pieces of a discontinuous component are joined by a space."""
    return " ".join(text[start:end] for start, end in spans)


def squeezed(text: str) -> str:
    """A text without its white space, which is how texts from different formats are compared."""
    return "".join(text.split())


def polarity(label: str, overrides: Mapping[str, str] | None = None) -> str | None:
    """Return `support` or `attack`, or what `overrides` says of the label, or None if it is not known."""
    if overrides and label in overrides:
        return overrides[label]
    spelled = label.lower().replace("_", "-").replace(" ", "-")
    return next((kind for kind, labels in _POLARITIES.items() if spelled in labels.split()), None)
