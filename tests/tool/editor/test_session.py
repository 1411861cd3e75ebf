from dataclasses import replace

import pytest

import argmine
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError
from argmine_tool.unchecked import UNCHECKED
from editing import graph, parsed, saved
from support import debate


def session_of(documents, folder):
    return argmine.edit(documents, save=folder)._session


@pytest.fixture
def session(tmp_path):
    return session_of([parsed(), debate()], tmp_path)


@pytest.fixture
def objection(tmp_path):
    return session_of(marked_up("d", "[M Go home]. [C+ It is late]. [C- The band is good]."), tmp_path)


def test_items_are_offered_least_confident_first_and_confirming_removes_the_confidence(session, tmp_path):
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
    with pytest.raises(InputError, match="T1 already"):
        session.move((1, 6))


def test_a_new_relation_replaces_the_stance(session):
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


def test_a_new_link_supports_even_if_the_documents_hold_only_attacks(tmp_path):
    session = session_of(debate().without(["R3", "R4"]), tmp_path)
    session.pick("T4")
    session.link()
    session.pick("T1")
    assert session.items["R3"].type == "supports"


def test_after_a_removal_is_redone_nothing_is_selected(session):
    session.remove()
    session.undo()
    session.redo()
    assert session.selected is None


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


def test_a_relation_made_from_a_stance_is_unchecked(objection):
    objection.pick("T3")
    objection.label("Premise")
    assert objection.unchecked == ["R1"]


def test_a_claim_that_becomes_a_major_claim_loses_its_stance_and_gains_no_relation(objection):
    objection.pick("T2")
    objection.label("MajorClaim")
    components, relations = graph(objection.document)
    assert (components[1], relations) == (("MajorClaim", "It is late"), [])


def test_giving_a_component_the_type_that_it_has_keeps_its_stance(session):
    session.pick("T1")
    session.stance("For")
    session.label("MajorClaim")
    assert session.items["T1"].attributes == {"Stance": "For"}


def test_a_cycle_is_reported_until_it_is_gone(tmp_path):
    editor = argmine.edit(parsed(), save=tmp_path)
    editor._handle_command("label", ["MajorClaim"])  # T3 supports T2, whose stance now points to T3
    assert editor._controls["cycle"] == ["T2", "T3", "T2"]
    editor._handle_command("pick", ["R1"])
    editor._handle_command("remove", [])
    assert editor._controls["cycle"] == []


def test_each_item_of_a_language_models_parse_is_unchecked_until_confirmed(tmp_path):
    plain = marked_up("d", "[M Go home]. [C+ It is late], as [P+2 owls call].")
    components, relations = (
        [replace(each, attributes={**each.attributes, UNCHECKED: "chat:small"}) for each in items]
        for items in (plain.components, plain.relations)
    )
    session = session_of(replace(plain, components=components, relations=relations), tmp_path)
    assert (session.selected, session.unchecked) == ("T1", ["T1", "T2", "T3", "R1"])
    session.confirm()
    session.stance("For")
    session = session_of([], tmp_path)
    assert session.unchecked == ["T3", "R1"]
    session.finish()
    assert saved(tmp_path)["d"] == replace(plain, metadata={**plain.metadata, "editing": "finished"})


def test_the_names_of_a_stance_are_stances_and_no_link_points_to_one(objection):
    objection.pick("stance of T3")
    objection.label(0)
    assert graph(objection.document)[0][2] == ("Claim", "The band is good", "For")
    objection.link()
    with pytest.raises(InputError, match="choose its claim"):
        objection.pick("stance of T2")


def test_stepping_goes_on_from_the_last_selected_item(tmp_path):
    session = session_of(marked_up("d", "[C A]. [C B]. [C C]. [C D]. [C E]."), tmp_path)
    session.pick("T3")
    session.remove()
    session.step(1)
    assert session.selected == "T4"
    session.cancel()
    session.step(1)
    assert session.selected == "T5"


@pytest.mark.parametrize("commands", [["finish", "finish"], ["confirm", "confirm"], ["unsure", "remove"]])
def test_a_command_from_a_stale_view_is_rejected(tmp_path, commands):
    editor = argmine.edit([parsed("one"), parsed("two")], save=tmp_path)
    editor._handle_command(commands[0], [], seen=[0, "T3"])
    before = saved(tmp_path)
    editor._handle_command(commands[1], [], seen=[0, "T3"])
    assert saved(tmp_path) == before and editor._controls["error"].startswith("Not changed")


def test_queued_commands_apply_while_only_the_user_moves_the_selection(tmp_path):
    editor = argmine.edit(parsed(), save=tmp_path)
    for command, *arguments in [("step", 1), ("label", 1, None), ("confirm",), ("finish",)]:
        editor._handle_command(command, arguments, seen=[0, "T3"])
    assert graph(saved(tmp_path)["essay"])[1] == [("T3", "attacks", "T2")] and editor._controls["finished"]


def test_a_change_that_cannot_be_saved_is_reported_and_not_shown(tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setenv("HOME", str(tmp_path))
    editor = argmine.edit(parsed(), save="~/corrected")
    before = editor._drawing
    monkeypatch.setattr("argmine_tool.editor.folder.write", full_disk)
    editor._handle_command("remove", [])
    assert "No space left" in editor._controls["error"] and editor._drawing == before
    assert editor.documents == argmine.read(tmp_path / "corrected")
