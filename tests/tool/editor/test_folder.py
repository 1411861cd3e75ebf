from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import argmine
from argmine import Document
from argmine.errors import InputError, Notice
from argmine_tool.io.own_texts import pasted
from editing import parsed, saved
from support import debate, notes, save


def test_no_saved_work_is_overwritten(tmp_path):
    first, other = (argmine.edit(parsed(), save=tmp_path)._session for _ in range(2))
    first.remove()
    with pytest.raises(InputError, match="changed elsewhere"):
        other.confirm()
    assert other.document == first.document == argmine.edit(parsed(), save=tmp_path).documents[0]


def test_new_type_names_keep_their_number_keys(tmp_path):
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


def test_a_changed_text_takes_its_id_and_the_old_version_is_kept(tmp_path):
    argmine.edit([parsed(), debate()], save=tmp_path)._session.finish()
    before, changed = saved(tmp_path), [Document("essay", "Something new."), debate()]
    with pytest.warns(Notice, match=r"'essay \(2\)'"):
        argmine.edit(changed, save=tmp_path)
    assert [each.id for each in argmine.edit(changed, save=tmp_path).documents] == ["essay", "debate", "essay (2)"]
    assert saved(tmp_path)["essay (2)"] == replace(before["essay"], id="essay (2)")


def rows(*texts, table="row", columns=("row",)):
    return [Document(f"{table}-{n}", text, metadata=dict.fromkeys(columns, str(n))) for n, text in enumerate(texts, 1)]


@pytest.mark.parametrize("columns", [["group"], []])
def test_a_removed_column_is_gone_from_every_file(tmp_path, columns):
    session = argmine.edit(rows("One.", "Two.", "Three.", columns=["group", "email"]), save=tmp_path)._session
    session.finish()
    session.finish()
    with notes():
        argmine.edit(rows("Two.", "Three.", columns=columns), save=tmp_path, replace_drafts=True)
    assert [list(each.metadata) for each in argmine.read(tmp_path)] == [[*columns, "editing"]] * 3


@pytest.mark.parametrize("table", ["row", "renamed"])
def test_after_rows_are_deleted_each_text_has_its_given_id_and_only_corrected_leftovers_stay(tmp_path, table):
    session = argmine.edit(rows("Corrected.", "Draft.", "Kept.", "Last."), save=tmp_path)._session
    session.finish()
    session.turn(1)
    session.finish()
    leftover = "row-1 (2)" if table == "row" else "row-1"
    for _ in range(2):
        with notes() as found:
            editor = argmine.edit(rows("Kept.", "Last.", table=table), save=tmp_path, replace_drafts=True)
        expected = [(f"{table}-1", "Kept.", False), (f"{table}-2", "Last.", True), (leftover, "Corrected.", False)]
        assert [(each.id, each.text, each.unfinished) for each in editor.documents] == expected
        assert {file.stem: argmine.read(file)[0] for file in tmp_path.glob("*.json")} == {
            each.id: each for each in editor.documents
        }
        assert repr(leftover) in found[-1]
    assert editor._session.folder.is_draft(editor.documents[1])


@given(
    tables=st.lists(st.lists(st.sampled_from("ABCD"), min_size=1, max_size=4), min_size=3, max_size=3),
    whole=st.booleans(),
)
def test_however_the_rows_change_each_has_its_given_id_and_no_correction_is_lost(tmp_path_factory, tables, whole):
    folder, finished = tmp_path_factory.mktemp("corrected"), []
    for table in tables:
        with notes():
            editor = argmine.edit(rows(*table), save=folder, replace_drafts=whole)
        assert [(each.id, each.text) for each in editor.documents[: len(table)]] == [
            (each.id, each.text) for each in rows(*table)
        ]
        assert saved(folder) == {each.id: each for each in editor.documents}
        assert sorted(each.text for each in editor.documents if not each.unfinished) == sorted(finished)
        finished += [editor._session.document.text] * editor._session.document.unfinished
        editor._session.finish()


def test_adding_to_a_folder_leaves_its_other_documents_as_they_are(tmp_path):
    before = argmine.edit(rows("No.", columns=["group"]), save=tmp_path).documents
    assert argmine.edit(rows("No.", table="other"), save=tmp_path).documents[1:] == before


@pytest.mark.parametrize("earlier", [pasted("One."), debate()], ids=["pasted", "annotated"])
def test_an_unchanged_document_that_may_have_no_other_copy_stays(tmp_path, earlier):
    argmine.edit(earlier, save=tmp_path)
    with notes():
        editor = argmine.edit(pasted("Two."), save=tmp_path, replace_drafts=True)
    assert [each.text for each in editor.documents] == ["Two.", earlier.text]


def test_corrections_follow_their_texts_when_a_row_is_inserted(tmp_path):
    argmine.edit(rows("One.", "Two."), save=tmp_path)._session.finish()
    for _ in range(2):
        with notes():
            documents = argmine.edit(rows("New.", "One.", "Two."), save=tmp_path).documents
        found = [(each.text, each.unfinished, each.metadata["row"]) for each in documents]
        assert found == [("New.", True, "1"), ("One.", False, "2"), ("Two.", True, "3")]


def test_a_broken_or_duplicate_file_is_skipped_and_left_alone(tmp_path):
    argmine.edit([parsed(), debate()], save=tmp_path)
    save(tmp_path, {"essay.json": "{", "debate (copy).json": (tmp_path / "debate.json").read_text()})
    with notes() as found:
        assert [each.id for each in argmine.edit([parsed(), debate()], save=tmp_path).documents] == ["debate"]
    assert "debate (copy).json, which has the same id" in found[0] and "essay.json" in found[1]
    assert (tmp_path / "essay.json").read_text() == "{"


def test_only_unchanged_drafts_are_replaced(tmp_path):
    first = [parsed("changed"), parsed("untouched")]
    argmine.edit(first, save=tmp_path)._session.remove()  # which leaves every confidence as it was
    anew = [replace(each, components=(), relations=()) for each in first]
    assert [len(each.components) for each in argmine.edit(anew, save=tmp_path).documents] == [2, 3]
    assert [len(each.components) for each in argmine.edit(anew, save=tmp_path, replace_drafts=True).documents] == [2, 0]


def test_a_folder_without_settings_opens_whole_and_holds_no_draft(tmp_path):
    old = replace(parsed(), metadata={"editing": "unfinished"})
    argmine.write(old, tmp_path)
    assert argmine.edit(Document(old.id, old.text), save=tmp_path, replace_drafts=True).documents == [old]
