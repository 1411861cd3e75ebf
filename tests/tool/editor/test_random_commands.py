"""Random commands: each changes only what it names, undo restores all, and the folder holds the last state."""

import tempfile
from dataclasses import replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import argmine
from argmine import Component, Relation
from argmine.corpora.bundled import marked_up
from argmine.document import STANCE, polarity
from argmine_tool.unchecked import UNCHECKED, is_unchecked
from editing import parsed
from strategies import documents
from support import component, debate

pytestmark = pytest.mark.slow

ESSAY = marked_up("claims", "[M Go home]. [C+ It is late], as [P+2 owls call]. [C- We sing]. [M Leave]. [C+ I yawn].")
DRAFT = replace(
    ESSAY,
    components=[replace(each, attributes={**each.attributes, UNCHECKED: "chat:small"}) for each in ESSAY.components],
    relations=[replace(each, type="rebuts", attributes={UNCHECKED: "chat:small"}) for each in ESSAY.relations],
)
PREMISE_WITH_STANCE = replace(
    ESSAY,
    components=[*ESSAY.components[:2], component(ESSAY.text, "T3", "Premise", "owls", attributes={STANCE: "For"})],
)
DOCUMENTS = st.sampled_from([parsed(), debate(), ESSAY, DRAFT, PREMISE_WITH_STANCE]) | documents()
NAMES = st.integers(0, 3) | st.sampled_from(["Thesis", "majorclaim", " "])
PLACES = st.integers(0, 40)


def fields(document):
    """Every field of every item, by the item's id and the field's name."""
    found = {}
    for item in document.components + document.relations:
        own = vars(item) | {"unchecked": is_unchecked(item), "stance": item.attributes.get(STANCE)}
        own["attributes"] = {key: value for key, value in item.attributes.items() if key not in (STANCE, UNCHECKED)}
        found[item.id] = {name: value for name, value in own.items() if name != "confidence"}
    return found


def changes(before, after):
    """The pairs of an id and a field that differ. The field of a whole item is `added` or `removed`."""
    old, new = fields(before), fields(after)
    found = {(name, "removed") for name in old.keys() - new} | {(name, "added") for name in new.keys() - old}
    return found | {(name, key) for name in old.keys() & new for key in old[name] if old[name][key] != new[name][key]}


def ids(document):
    return set(fields(document))


class Editing(RuleBasedStateMachine):
    @initialize(given=st.lists(DOCUMENTS, min_size=1, max_size=2))
    def open(self, given):
        self.folder = tempfile.TemporaryDirectory()
        self.given = [replace(each, id=f"d{number}") for number, each in enumerate(given)]
        self.editor = argmine.edit(self.given, save=self.folder.name)
        self.past, self.future = [self.editor.documents], []

    def teardown(self):
        if hasattr(self, "editor"):
            self.undo_all_and_redo_all()
            self.editor.close()
            self.folder.cleanup()

    @property
    def session(self):
        return self.editor._session

    def command(self, name, *arguments, may_change=(), may_add=()):
        """Send a command, and check that only the fields `may_change` differ. Returns the items that it added."""
        before, others = (
            self.session.document,
            [each for each in self.editor.documents if each != self.session.document],
        )
        self.editor._handle_command(name, list(arguments))
        after = self.session.folder.documents[before.id]
        assert all(each in self.editor.documents for each in others)
        assert after.text == before.text and (name == "finish" or after.metadata == before.metadata)
        added = [each for each in after.components + after.relations if each.id not in ids(before)]
        assert changes(before, after) - {(each.id, "added") for each in added} <= set(may_change)
        assert len(added) <= 1 and all(isinstance(each, may_add) for each in added)
        if self.editor._controls["error"]:
            assert after == before
        if after != before:
            assert duplicates(after) <= duplicates(before)
            self.past.append(self.editor.documents)
            self.future.clear()
        return added

    def select(self, place):
        """Select an item, and return it with the ids that change with it: a stance's claim, or all linked premises."""
        self.command("cancel")
        if not (items := list(self.session.items.values())):
            return None, []
        item, relations = items[place % len(items)], self.session.document.relations
        self.command("pick", item.id)
        if isinstance(item, Relation) and item not in relations:
            return item, [item.source]
        return item, [
            item.id,
            *(each.id for each in relations if item in relations and item.group and each.group == item.group),
        ]

    def span(self, start, length):
        """Some characters of the open text, or the span of one of its components."""
        spans = [span for each in self.session.document.components for span in each.spans]
        return spans[start % len(spans)] if spans and not length else (start, start + length)

    @rule(
        command=st.sampled_from(
            [("step", 1), ("step", -1), ("turn", 1), ("open", 0), ("unsure",), ("cancel",), ("link",)]
        )
    )
    def navigate(self, command):
        self.command(*command)

    @rule(place=PLACES)
    def confirm(self, place):
        item, named = self.select(place)
        self.command("confirm", may_change=allowing(named))
        assert not item or item.id not in self.session.unchecked

    @rule(place=PLACES, name=NAMES)
    def label(self, place, name):
        item, named = self.select(place)
        stances = {each.source: each for each in self.session.document.stances()}
        added = self.command("label", name, None, may_change=allowing(named, "type", "stance"), may_add=Relation)
        if isinstance(item, Component) and self.session.items[item.id].type == item.type:
            assert self.session.items[item.id].attributes.get(STANCE) == item.attributes.get(STANCE)
        for relation in added:  # only in place of a link that was on the screen, and for the user to check
            stance = stances[item.id]
            assert (relation.source, relation.target) == (stance.source, stance.target) and is_unchecked(relation)
            assert polarity(relation.type) in (polarity(stance.type), None)
            assert self.session.items[item.id].type != "MajorClaim"

    @rule(place=PLACES, value=st.sampled_from([None, "", "For", "Against"]))
    def stance(self, place, value):
        self.command("stance", value, may_change=allowing(self.select(place)[1], "stance"))

    @rule(start=PLACES, length=st.integers(0, 9), name=NAMES)
    def add(self, start, length, name):
        added = self.command("label", name, self.span(start, length), may_add=Component)
        assert not any(map(is_unchecked, added))

    @rule(place=PLACES, start=PLACES, length=st.integers(0, 9))
    def move(self, place, start, length):
        self.command("move", self.span(start, length), may_change=allowing(self.select(place)[1], "spans", "text"))

    @rule(place=PLACES, end=st.booleans(), forward=st.booleans())
    def nudge(self, place, end, forward):
        self.command("nudge", end, forward, may_change=allowing(self.select(place)[1], "spans", "text"))

    @rule(place=PLACES, other=PLACES)
    def link(self, place, other):
        item, named = self.select(place)
        if item:
            chosen = list(self.session.items)[other % len(self.session.items)]
            self.command("link")
            added = self.command("pick", chosen, may_change=allowing(named, "target", "stance"), may_add=Relation)
            assert all((each.source, each.target) == (named[0], chosen) for each in added)
            assert all(polarity(each.type) != "attack" or self.was_against(named[0]) for each in added)

    def was_against(self, name):
        before = next(each for each in self.past[-2] if each.id == self.session.current)
        return polarity(fields(before)[name]["stance"] or "") == "attack"

    @rule(place=PLACES)
    def remove(self, place):
        item, named = self.select(place)
        relations, gone = self.session.document.relations, {item.id} if item else set()
        for _ in relations:
            gone |= {each.id for each in relations if {each.source, each.target} & gone}
        allowed = {(name, "removed") for name in gone} | {
            (each.id, "group") for each in relations if each.group in gone
        }
        is_stance = item and item.id not in ids(self.session.document)
        self.command("remove", may_change=allowing(named, "stance") if is_stance else allowed)
        assert not gone & set(self.session.items)

    @rule(finished=st.booleans())
    def finish(self, finished):
        before = self.session.document
        self.command("finish", finished, may_change=allowing(ids(before) if finished else ()))
        after = self.session.folder.documents[before.id]
        assert after.unfinished != finished and not (
            finished and any(each["unchecked"] for each in fields(after).values())
        )

    @rule()
    def undo(self):
        self.editor._handle_command("undo", [])
        if len(self.past) > 1:
            self.future.append(self.past.pop())

    @rule()
    def redo(self):
        self.editor._handle_command("redo", [])
        if self.future:
            self.past.append(self.future.pop())

    @rule(replace_drafts=st.booleans())
    def reopen(self, replace_drafts):
        self.undo_all_and_redo_all()
        self.editor.close()
        self.editor = argmine.edit(self.given, save=self.folder.name, replace_drafts=replace_drafts)
        self.past, self.future = self.past[-1:], []

    def undo_all_and_redo_all(self):
        for step in [self.undo] * (len(self.past) - 1) + [self.redo] * (len(self.past) - 1):
            step()
            assert self.editor.documents == self.past[-1]

    @invariant()
    def the_folder_holds_the_last_state(self):
        assert argmine.read(self.folder.name) == self.editor.documents == self.past[-1]
        assert {self.session.selected, self.session.linking} <= {None, *self.session.items}


def allowing(names, *changed):
    """Some items may change in these fields, and may become checked."""
    return {(name, field) for name in names for field in (*changed, "unchecked")}


def duplicates(document):
    """How many components repeat another's spans, and how many relations another's ends."""
    keys = [each.spans for each in document.components if each.spans]
    keys += [(each.source, each.target) for each in document.relations]
    return len(keys) - len(set(keys))


TestEditing = Editing.TestCase
TestEditing.settings = settings(stateful_step_count=25)
