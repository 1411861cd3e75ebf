from dataclasses import replace

import pytest

import argmine
from argmine import Document
from argmine.errors import InputError, Notice
from editing import parsed, saved
from support import debate, notes, save


def test_no_saved_work_is_overwritten(tmp_path):
    first, other = (argmine.edit(parsed(), save=tmp_path)._session for _ in range(2))
    first.remove()
    with pytest.raises(InputError, match="changed elsewhere"):
        other.confirm()
    assert other.document == first.document == argmine.edit(parsed(), save=tmp_path).documents[0]


def test_her_own_names_keep_their_keys(tmp_path):
    session = argmine.edit([parsed("one"), parsed("two")], save=tmp_path)._session
    session.label("Rare")
    session.turn(1)
    for name in ("T1", "T2", "T3"):
        session.pick(name)
        session.label("Common")
    with notes() as found:
        again = argmine.edit(debate(), save=tmp_path)._session
        argmine.read(tmp_path)
    assert again.names["types"] == ["MajorClaim", "Claim", "Premise", "Rare", "Common"] and not found


def test_a_changed_text_holds_up_no_other_and_the_old_one_is_kept(tmp_path):
    argmine.edit([parsed(), debate()], save=tmp_path)._session.finish()
    before, given = saved(tmp_path), [Document("essay", "Something new."), debate()]
    with pytest.warns(Notice, match=r"'essay' is saved as 'essay \(2\)'"):
        argmine.edit(given, save=tmp_path)
    assert [each.id for each in argmine.edit(given, save=tmp_path).documents] == ["essay (2)", "debate", "essay"]
    assert saved(tmp_path).items() > before.items()


def test_corrections_follow_their_texts_when_a_row_is_inserted(tmp_path):
    def rows(*texts):
        return [Document(f"row-{n}", text, metadata={"row": str(n)}) for n, text in enumerate(texts, 1)]

    argmine.edit(rows("One.", "Two."), save=tmp_path)._session.finish()
    for _ in range(2):
        with notes():
            documents = argmine.edit(rows("New.", "One.", "Two."), save=tmp_path).documents
        found = [(each.text, each.unfinished, each.metadata["row"]) for each in documents]
        assert found == [("New.", True, "1"), ("One.", False, "2"), ("Two.", True, "3")]


def test_a_broken_or_doubled_file_holds_up_no_other_and_is_left_alone(tmp_path):
    argmine.edit([parsed(), debate()], save=tmp_path)
    save(tmp_path, {"essay.json": "{", "debate (copy).json": (tmp_path / "debate.json").read_text()})
    with notes() as found:
        assert [each.id for each in argmine.edit([parsed(), debate()], save=tmp_path).documents] == ["debate"]
    assert "debate (copy).json, which has the same id" in found[0] and "essay.json" in found[1]
    assert (tmp_path / "essay.json").read_text() == "{"


def test_only_what_she_has_not_changed_is_a_draft(tmp_path):
    given = [parsed("changed"), parsed("untouched")]
    argmine.edit(given, save=tmp_path)._session.remove()  # which leaves every confidence as it was
    anew = [replace(each, components=(), relations=()) for each in given]
    assert [len(each.components) for each in argmine.edit(anew, save=tmp_path).documents] == [2, 3]
    assert [len(each.components) for each in argmine.edit(anew, save=tmp_path, replace_drafts=True).documents] == [2, 0]


def test_a_folder_without_settings_opens_whole_and_holds_no_draft(tmp_path):
    old = replace(parsed(), metadata={"editing": "unfinished"})
    argmine.write(old, tmp_path)
    assert argmine.edit(Document(old.id, old.text), save=tmp_path, replace_drafts=True).documents == [old]
