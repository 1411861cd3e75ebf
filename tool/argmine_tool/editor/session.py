"""The editor without its display: which document and item the user is at, and what each command does."""

from collections import Counter
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from argmine.document import ATTACK, STANCE, SUPPORT, Component, Document, Relation, Span, polarity
from argmine.errors import InputError
from argmine_papers.layout import outline
from argmine_tool.editor import corrections
from argmine_tool.editor.folder import Folder
from argmine_tool.unchecked import UNCHECKED, is_unchecked
from argmine_tool.view.conventions import items

_USUAL_NAMES = {
    "types": ["MajorClaim", "Claim", "Premise"],
    "labels": ["supports", "attacks"],
    "stances": ["For", "Against"],
}


class Session:
    """The state of one editor. Its public methods are what the user can do.

    An item is a component, a relation, or a claim's stance where that is drawn as a link to the major claim.

    Attributes
    ----------
    current : str
        The id of the open document.
    selected, linking : str or None
        The ids of the selected item, and of the one for which a target is being chosen.
    jumped : bool
        Whether the editor made the selection, and the browser may not have shown it yet.
    names : dict
        The `types` of components, `labels` of relations and `stances` that are offered.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder, documents = folder, folder.documents.values()
        components = [each for document in documents for each in document.components]
        with_stance = [each for each in components if each.attributes.get(STANCE)]
        found = {
            "types": (each.type for each in components),
            "labels": (each.type for document in documents for each in document.relations),
            "stances": (each.attributes[STANCE] for each in with_stance),
        }
        self.names = {kind: folder.names(kind, _ranked(found[kind], usual)) for kind, usual in _USUAL_NAMES.items()}
        self._types_with_stance = {"Claim", *(each.type for each in with_stance)}
        self.past: list[tuple[Document, str | None]] = []  # each with what was selected in it
        self.future: list[tuple[Document, str | None]] = []
        self.open(next((number for number, each in enumerate(documents) if each.unfinished), 0))

    @property
    def document(self) -> Document:
        """The open document."""
        return self.folder.documents[self.current]

    @property
    def items(self) -> dict[str, Component | Relation]:
        """The open document's items, by id."""
        return {each.id: each for each in items(self.document)}

    @property
    def unchecked(self) -> list[str]:
        """The ids of the unchecked items, the least confident first. Ties are in the order of the outline."""
        found = [each for each in map(self.items.__getitem__, self._order()) if is_unchecked(each)]
        return [each.id for each in sorted(found, key=lambda each: each.confidence or 0)]

    @property
    def cycle(self) -> list[str]:
        """The ids of some components whose links form a cycle, with the first again at the end. Empty if none do."""
        graph: TopologicalSorter[str] = TopologicalSorter()
        for link in self.document.links(to_partner=False, stances=True):
            graph.add(link.target, link.source)
        try:
            graph.prepare()
        except CycleError as error:
            return error.args[1]
        return []

    def kind_of(self, item: Component | Relation) -> str:
        """Which of the `names` an item takes."""
        if isinstance(item, Component):
            return "types"
        return "labels" if item in self.document.relations else "stances"

    def open(self, number: int) -> None:
        """Go to a document, and to its least confident item."""
        self.current = list(self.folder.documents)[number % len(self.folder.documents)]
        self.linking: str | None = None
        self._place: str | None = None  # while nothing is selected, the item from which `step` goes on
        self._jump(next(iter(self.unchecked), None))

    def turn(self, by: int) -> None:
        """Go to the next or the previous document."""
        self.open(list(self.folder.documents).index(self.current) + by)

    def pick(self, name: str | None) -> None:
        """Select an item or, while linking, make it the target."""
        self._place = self.selected or self._place
        self.selected: str | None = name if name in self.items else None
        self.jumped = False
        if self.linking and self.selected:
            self._end_link()

    def step(self, by: int) -> None:
        """Select the next or the previous item in the outline."""
        if not (order := self._order()):
            return
        if self.selected in order:
            number = order.index(self.selected) + by
        else:
            number = (order.index(self._place) if self._place in order else -1) + (by > 0)
        self.selected = order[number % len(order)]

    def unsure(self) -> None:
        """Select the next unchecked item."""
        if order := self.unchecked:
            self._jump(order[(order.index(self.selected) + 1) % len(order) if self.selected in order else 0])

    def confirm(self) -> None:
        """Accept the selected item and go on to the least confident one. While linking, take it as the target."""
        if self.linking:
            self._end_link()
        else:
            self._commit(corrections.confirm(self.document, self._item().id))
            self._jump(next(iter(self.unchecked), self.selected))

    def label(self, name: str | int, selection: Span | None = None) -> None:
        """Add the selected text as a component of this type, or else give the selected item this name.

        A number stands for that place among the names on offer.
        """
        kind = "types" if selection else self.kind_of(self._item())
        if not (name := _resolved(name, self.names[kind])):
            return
        if selection:
            self._commit(corrections.add_component(self.document, selection, name))
            self.pick(self.document.components[-1].id)
        elif kind == "stances":
            self.stance(name)
        elif isinstance(item := self._item(), Relation):
            self._commit(corrections.change_relation(self.document, item, type=name))
        else:
            self._retype(item, name)
        if name not in self.names[kind]:
            self.names[kind] = self.folder.names(kind, [*self.names[kind], name])

    def stance(self, value: str | None = None) -> None:
        """Set the selected claim's stance. The empty string removes it, and None takes the next one offered."""
        item = self._item()
        claim = self._component(item.source if isinstance(item, Relation) and self.kind_of(item) == "stances" else None)
        if value is None:
            value = dict(pairwise(["", *self.names["stances"], ""])).get(claim.attributes.get(STANCE, ""), "")
        attributes = corrections.without_stance(claim) | ({STANCE: value} if value else {})
        self._commit(corrections.confirm(self.document, claim.id, attributes=attributes))
        if self.selected not in self.items:
            self.selected = claim.id

    def move(self, selection: Span | None) -> None:
        """Move the selected component's boundaries to those of the selected text."""
        self._commit(corrections.move(self.document, self._component(), selection or (0, 0)))

    def nudge(self, end: bool, forward: bool) -> None:
        """Move one of the selected component's boundaries by a token."""
        self._commit(corrections.nudge(self.document, self._component(), end=end, forward=forward))

    def link(self) -> None:
        """Begin to choose a target: for a new relation from the selected component, or for the selected link."""
        self.linking = self.linking or self._item().id

    def cancel(self) -> None:
        """Stop choosing a target, or else select nothing."""
        source, self.linking = self.linking, None
        self.pick(source)

    def remove(self) -> None:
        """Remove the selected item, with the relations that depend on it. Nothing is selected then."""
        item, order = self._item(), self._order()
        if self.kind_of(item) == "stances":
            self.stance("")
        else:
            self._commit(self.document.without([item.id]))
        earlier = reversed(order[: order.index(item.id)])
        self.selected, self._place = None, next(filter(self.items.__contains__, earlier), None)

    def finish(self, finished: bool = True) -> None:
        """Mark the document as finished and open the next unfinished one, or take that mark back."""
        self._commit(corrections.mark(self.document, finished=finished))
        waiting = [number for number, each in enumerate(self.folder.documents.values()) if each.unfinished]
        if finished and waiting:
            here = list(self.folder.documents).index(self.current)
            self.open(next((number for number in waiting if number > here), waiting[0]))

    def undo(self) -> None:
        """Take back the last change, in whichever document it was."""
        self._travel(self.past, self.future)

    def redo(self) -> None:
        """Make the last undone change again."""
        self._travel(self.future, self.past)

    def _item(self) -> Component | Relation:
        if not (item := self.items.get(self.selected or "")):
            raise InputError("select a component or a link first")
        return item

    def _component(self, name: str | None = None) -> Component:
        if not isinstance(item := self.items[name] if name else self._item(), Component):
            raise InputError("select a component first")
        return item

    def _order(self) -> list[str]:
        order = []
        for node in outline(self.document):
            order += [node.component.id, *(link.relation.id for link in node.links)]
        return order

    def _jump(self, name: str | None) -> None:
        self.selected, self.jumped = name if name in self.items else None, True

    def _default_label(self, stance: str) -> str:
        """The label for a new relation: an attack if its source's stance is against, and else a support."""
        first = {polarity(each): each for each in reversed(self.names["labels"])}
        if polarity(stance) == ATTACK:
            return first.get(ATTACK, "attacks")
        return first.get(SUPPORT) or first.get(None) or "supports"

    def _retype(self, component: Component, name: str) -> None:
        """Change a component's type. If the new type has no stances, the stance is dropped.

        Its link to the major claim then becomes an unchecked relation, unless the component is now a major claim too.
        """
        document, attributes = self.document, component.attributes
        if name not in (component.type, *self._types_with_stance):
            attributes = corrections.without_stance(component)
            link = next((each for each in document.stances() if each.source == component.id), None)
            if link and name != "MajorClaim":
                label = self._default_label(link.type)
                document = corrections.add_relation(document, component, link.target, label, **{UNCHECKED: "stance"})
        self._commit(corrections.confirm(document, component.id, type=name, attributes=attributes))

    def _end_link(self) -> None:
        target, self.selected, self.linking = self._item(), self.linking, None
        if self.kind_of(target) == "stances":
            raise InputError("a stance cannot be the target of a link; choose its claim")
        if isinstance(item := self._item(), Relation) and self.kind_of(item) == "labels":
            self._commit(corrections.change_relation(self.document, item, target=target.id))
        else:
            source = self._component(item.source if isinstance(item, Relation) else None)
            label = self._default_label(source.attributes.get(STANCE, ""))
            self._commit(corrections.add_relation(self.document, source, target.id, label))
            self.selected = self.document.relations[-1].id

    def _commit(self, changed: Document) -> None:
        before, self.linking = self.document, None
        if changed != before:
            self._save(changed)
            self.past.append((before, self.selected))
            self.future.clear()

    def _travel(self, source: list[tuple[Document, str | None]], sink: list[tuple[Document, str | None]]) -> None:
        if source:
            document, selected = source[-1]
            self.current, self.linking = document.id, None
            before = self.document
            self._save(document)
            source.pop()
            sink.append((before, selected))
            self._jump(selected)

    def _save(self, document: Document) -> None:
        try:
            self.folder.save(document)
        except InputError:  # the file was changed elsewhere, and undoing would now overwrite that
            self.past.clear()
            self.future.clear()
            raise


def _ranked(found: Iterable[str], usual: list[str]) -> list[str]:
    """The names in the documents, commonest first. The essays' `usual` ones lead, unless another scheme prevails."""
    counts = Counter(found)
    first = usual if 2 * sum(counts[name] for name in usual) >= counts.total() else []
    return first + [name for name, _ in counts.most_common() if name not in first]


def _resolved(name: str | int, offered: list[str]) -> str:
    """The name at a place among those on offer, or a typed one, spelled as it is on offer if only its case differs."""
    if isinstance(name, int):
        return offered[name] if name < len(offered) else ""
    name = name.strip()
    return name if name in offered else next((each for each in offered if each.casefold() == name.casefold()), name)
