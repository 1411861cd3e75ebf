import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import argmine
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError
from editing import graph, parsed, saved
from strategies import documents
from support import debate


def session_of(documents, folder):
    return argmine.edit(documents, save=folder)._session


@pytest.fixture
def session(tmp_path):
    return session_of([parsed(), debate()], tmp_path)


@pytest.fixture
def objection(tmp_path):
    return session_of(marked_up("d", "[M Go home]. [C+ It is late]. [C- The band is good]."), tmp_path)


def test_she_is_led_from_the_least_confident_item_and_what_she_confirms_has_no_confidence(session, tmp_path):
    visited = []
    for _ in range(3):
        visited.append(session.selected)
        session.confirm()
    assert visited == ["T3", "R1", "T2"]
    assert [each.confidence for each in saved(tmp_path)["essay"].components] == [0.9, None, None]
    session.finish()
    assert session.current == "debate" and "confidence" not in (tmp_path / "essay.json").read_text()
    assert {name: each.unfinished for name, each in saved(tmp_path).items()} == {"essay": False, "debate": True}
    assert session_of(parsed(), tmp_path).current == "debate"
    session.undo()
    assert session.current == "essay" and saved(tmp_path)["essay"].components[0].confidence == 0.9


def test_spans_keep_to_whole_words(session):
    text = session.document.text
    session.label("Premise", (text.index(" We"), text.index("wn.")))
    assert session.items["T4"].text == "We yawn"
    session.nudge(end=True, forward=True)
    session.nudge(end=False, forward=True)
    assert session.items["T4"].text == "yawn."
    with pytest.raises(InputError, match="T1 already"):
        session.label("Claim", (1, 6))


def test_a_stance_gives_way_to_a_relation(session):
    session.pick("T2")
    session.stance()
    assert session.items["T2"].attributes == {"Stance": "Against"}
    session.link()
    session.pick("T1")
    assert not session.items["T2"].attributes and session.items["R2"].target == "T1"


def test_linked_premises_are_retargeted_together_and_no_link_points_to_itself(session):
    session.turn(1)
    session.pick("R4")
    session.link()
    session.pick("T2")
    assert [session.items[name].target for name in ("R3", "R4")] == ["T2", "T2"]
    for target in ("R2", "T2", "R1"):
        session.pick("R1")
        session.link()
        with pytest.raises(InputError):
            session.pick(target)


def test_removing_a_stance_keeps_its_claim(objection):
    objection.pick("stance of T3")
    objection.remove()
    components = [("MajorClaim", "Go home"), ("Claim", "It is late", "For"), ("Claim", "The band is good")]
    assert graph(objection.document) == (components, [])


@pytest.mark.parametrize("picked", ["T3", "stance of T3"])
def test_an_objection_that_is_retargeted_still_attacks(objection, picked):
    objection.pick(picked)
    objection.link()
    objection.pick("T2")
    assert graph(objection.document)[1] == [("T3", "attacks", "T2")]


def test_an_objection_that_becomes_a_premise_still_attacks(objection):
    objection.pick("T3")
    objection.label("premise")
    components, relations = graph(objection.document)
    assert (components[2], relations) == (("Premise", "The band is good"), [("T3", "attacks", "T1")])


def test_the_names_of_a_stance_are_stances_and_no_link_points_to_one(objection):
    objection.pick("stance of T3")
    objection.label(0)
    assert graph(objection.document)[0][2] == ("Claim", "The band is good", "For")
    objection.link()
    with pytest.raises(InputError, match="choose its claim"):
        objection.pick("stance of T2")


def test_she_keeps_her_place_when_nothing_is_selected(tmp_path):
    session = session_of(marked_up("d", "[C A]. [C B]. [C C]. [C D]. [C E]."), tmp_path)
    session.pick("T3")
    session.remove()
    session.step(1)
    assert session.selected == "T4"
    session.cancel()
    session.step(1)
    assert session.selected == "T5"


@pytest.mark.parametrize("commands", [["finish", "finish"], ["confirm", "confirm"], ["unsure", "remove"]])
def test_no_command_falls_on_what_she_has_not_been_shown(tmp_path, commands):
    editor = argmine.edit([parsed("one"), parsed("two")], save=tmp_path)
    editor._obey(commands[0], [], seen=[0, "T3"])
    before = saved(tmp_path)
    editor._obey(commands[1], [], seen=[0, "T3"])
    assert saved(tmp_path) == before and editor._controls["error"].startswith("Not changed")


def test_she_may_type_ahead_where_she_leads_the_way(tmp_path):
    editor = argmine.edit(parsed(), save=tmp_path)
    for command, *arguments in [("step", 1), ("label", 1, None), ("confirm",), ("finish",)]:
        editor._obey(command, arguments, seen=[0, "T3"])
    assert graph(saved(tmp_path)["essay"])[1] == [("T3", "attacks", "T2")] and editor._controls["finished"]


SPANS = st.tuples(st.integers(0, 5), st.integers(5, 40))
COMMANDS = st.one_of(
    st.tuples(st.sampled_from(["unsure", "confirm", "stance", "link", "cancel", "remove", "finish", "undo", "redo"])),
    st.tuples(st.just("step"), st.sampled_from([1, -1, 2])),
    st.tuples(st.just("label"), st.integers(0, 3), st.none() | SPANS),
    st.tuples(st.just("move"), SPANS),
    st.tuples(st.just("nudge"), st.booleans(), st.booleans()),
)


@pytest.mark.slow
@given(document=documents(), commands=st.lists(COMMANDS, min_size=10, max_size=25))
def test_whatever_she_does_is_on_the_disk_and_can_be_undone(tmp_path_factory, document, commands):
    folder = tmp_path_factory.mktemp("corrected")
    session = session_of(document, folder)
    first = session.document
    for command, *arguments in commands:
        with contextlib.suppress(InputError):
            getattr(session, command)(*arguments)
        assert argmine.read(folder) == [session.document]
    for _ in commands:
        session.undo()
    assert argmine.read(folder) == [first]


def test_a_change_that_cannot_be_saved_is_reported_and_not_shown(tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setenv("HOME", str(tmp_path))
    editor = argmine.edit(parsed(), save="~/corrected")
    before = editor._drawing
    monkeypatch.setattr("argmine_tool.editor.folder.write", full_disk)
    editor._obey("remove", [])
    assert "No space left" in editor._controls["error"] and editor._drawing == before
    assert editor.documents == argmine.read(tmp_path / "corrected")
