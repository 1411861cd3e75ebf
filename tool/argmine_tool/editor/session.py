"""The editor without its display: which document and item the user is at, and what each of her commands does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from argmine.document import STANCE, SUPPORT, Component, Document, Relation, Span, polarity
from argmine.errors import InputError
from argmine_papers.layout import outline
from argmine_tool.editor import corrections
from argmine_tool.editor.folder import Folder


class Session:
    """The state of one editor. Its public methods are what the user can do.

    Attributes
    ----------
    current : str
        The id of the open document.
    selected, linking : str or None
        The ids of the selected component or relation, and of the one for which a target is being chosen.
    types, labels, stances : list of str
        What the user is offered for components, relations and stances.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder, documents = folder, folder.documents.values()
        components = [each for document in documents for each in document.components]
        with_stance = [each for each in components if each.attributes.get(STANCE)]
        self.types = _offered((each.type for each in components), ["MajorClaim", "Claim", "Premise"])
        self.labels = _offered((each.type for doc in documents for each in doc.relations), ["supports", "attacks"])
        self.stances = _offered((each.attributes[STANCE] for each in with_stance), ["For", "Against"])
        self._types_with_stance = {"Claim", *(each.type for each in with_stance)}
        self.past: list[tuple[Document, str | None]] = []  # each with what was selected in it
        self.future: list[tuple[Document, str | None]] = []
        self.open(next((number for number, each in enumerate(documents) if each.unfinished), 0))

    @property
    def document(self) -> Document:
        """The open document."""
        return self.folder.documents[self.current]

    @property
    def parts(self) -> dict[str, Component | Relation]:
        """The open document's components and then its relations, by id."""
        return {each.id: each for each in self.document.components + self.document.relations}

    @property
    def unchecked(self) -> list[str]:
        """The ids of what still has a confidence, the least confident first."""
        confidences = {name: each.confidence for name, each in self.parts.items() if each.confidence is not None}
        return sorted(confidences, key=confidences.__getitem__)

    def open(self, number: int) -> None:
        """Go to a document, and to its least confident item."""
        self.current = list(self.folder.documents)[number % len(self.folder.documents)]
        self.selected: str | None = next(iter(self.unchecked), None)
        self.linking: str | None = None

    def turn(self, by: int) -> None:
        """Go to the next or the previous document."""
        self.open(list(self.folder.documents).index(self.current) + by)

    def pick(self, name: str | None) -> None:
        """Select an item or, while linking, make it the target."""
        self.selected = name if name in self.parts else None
        if self.linking and self.selected:
            self._end_link()

    def step(self, by: int) -> None:
        """Select the next or the previous item in the outline."""
        order = []
        for node in outline(self.document):
            order += [node.component.id, *(link.relation.id for link in node.links)]
        self._advance(list(filter(self.parts.__contains__, order)), by)  # a stance is a link, but no item of its own

    def unsure(self) -> None:
        """Select the item with the next higher confidence."""
        self._advance(self.unchecked, 1)

    def confirm(self) -> None:
        """Accept the selected item and go on to the least confident one. While linking, take it as the target."""
        if self.linking:
            self._end_link()
        else:
            self._commit(corrections.confirm(self.document, self._part().id))
            self.selected = next(iter(self.unchecked), self.selected)

    def label(self, name: str | int, selection: Span | None = None) -> None:
        """Add the selected text as a component of this type, or else give the selected item this type or label.

        A number stands for that place among those offered.
        """
        part = None if selection else self._part()
        offered = self.labels if isinstance(part, Relation) else self.types
        if not (name := "".join(offered[name : name + 1]) if isinstance(name, int) else name.strip()):
            return
        if selection:
            self._commit(corrections.add_component(self.document, selection, name))
            self.selected = self.document.components[-1].id
        elif isinstance(part, Relation):
            self._commit(corrections.change_relation(self.document, part, type=name))
        elif part:
            attributes = part.attributes if name in self._types_with_stance else corrections.without_stance(part)
            self._commit(corrections.confirm(self.document, part.id, type=name, attributes=attributes))
        if name not in offered:
            offered.append(name)

    def stance(self, value: str | None = None) -> None:
        """Set the selected component's stance. The empty string removes it, and None takes the next one offered."""
        component, cycle = self._component(), ["", *self.stances, ""]
        if value is None:
            value = dict(pairwise(cycle)).get(component.attributes.get(STANCE, ""), "")
        attributes = corrections.without_stance(component) | ({STANCE: value} if value else {})
        self._commit(corrections.confirm(self.document, component.id, attributes=attributes))

    def move(self, selection: Span | None) -> None:
        """Move the selected component's boundaries to those of the selected text."""
        self._commit(corrections.move(self.document, self._component(), selection or (0, 0)))

    def nudge(self, end: bool, forward: bool) -> None:
        """Move one of the selected component's boundaries by a token."""
        self._commit(corrections.nudge(self.document, self._component(), end=end, forward=forward))

    def link(self) -> None:
        """Begin to choose a target: for a new relation from the selected component, or for the selected relation."""
        self.linking = self._part().id

    def cancel(self) -> None:
        """Stop choosing a target, or else select nothing."""
        self.selected, self.linking = self.linking, None

    def remove(self) -> None:
        """Remove the selected item, with the relations that depend on it."""
        self._commit(self.document.without([self._part().id]))
        self.selected = None

    def finish(self) -> None:
        """Mark the document as finished and open the next unfinished one, or take that mark back."""
        self._commit(corrections.mark(self.document, finished=self.document.unfinished))
        documents = list(self.folder.documents.values())
        waiting, here = [n for n, each in enumerate(documents) if each.unfinished], documents.index(self.document)
        if waiting and here not in waiting:
            self.open(next((number for number in waiting if number > here), waiting[0]))

    def undo(self) -> None:
        """Take back the last change, in whichever document it was."""
        self._travel(self.past, self.future)

    def redo(self) -> None:
        """Make the last undone change again."""
        self._travel(self.future, self.past)

    def _part(self) -> Component | Relation:
        if self.selected not in self.parts:
            raise InputError("select a component or a link first")
        return self.parts[self.selected or ""]

    def _component(self) -> Component:
        if not isinstance(part := self._part(), Component):
            raise InputError("select a component first")
        return part

    def _advance(self, order: Sequence[str], by: int) -> None:
        if self.selected in order:
            self.selected = order[(order.index(self.selected) + by) % len(order)]
        elif order:
            self.selected = order[0]

    def _end_link(self) -> None:
        target, self.selected, self.linking = self._part().id, self.linking, None
        if isinstance(part := self._part(), Relation):
            self._commit(corrections.change_relation(self.document, part, target=target))
        else:
            label = next((each for each in self.labels if polarity(each) == SUPPORT), self.labels[0])
            self._commit(corrections.add_relation(self.document, part, target, label))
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
            self.selected = selected

    def _save(self, document: Document) -> None:
        try:
            self.folder.save(document)
        except InputError:  # the file was changed elsewhere, and undoing would now overwrite that
            self.past.clear()
            self.future.clear()
            raise


def _offered(found: Iterable[str], usual: list[str]) -> list[str]:
    """The names in the documents, commonest first. The essays' `usual` ones lead, unless another scheme prevails."""
    counts = Counter(found)
    first = usual if 2 * sum(counts[name] for name in usual) >= counts.total() else []
    return first + [name for name, _ in counts.most_common() if name not in first]
