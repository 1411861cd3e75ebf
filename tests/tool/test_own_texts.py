"""Notebooks 10 to 12, on the folders and pasted texts that a reader gives them."""

import threading
from dataclasses import replace

import nbformat
import pandas as pd
import pytest

import argmine
from argmine import Document
from argmine.corpora.bundled import marked_up
from argmine.errors import ArgmineError, InputError, Notice
from argmine_papers.lab.reproduce import find_notebooks
from argmine_papers.lab.session import Session
from argmine_tool.frames import states
from argmine_tool.io import own_texts as texts
from chat_server import first_is_claim, serving, text_of
from support import debate, hostile, save

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    user = tmp_path_factory.mktemp("user")
    with Session({"HOME": str(user), "USERPROFILE": str(user), "ARGMINE_HOME": str(user / "cache")}) as session:
        yield session, user


@pytest.fixture
def run_all(kernel):
    """Run a notebook, and return all the text and HTML that it shows."""

    def run(notebook, **parameters):
        (path,) = find_notebooks([notebook]) if isinstance(notebook, str) else [notebook]
        executed = kernel[0].execute(path.stem, path, {name: str(value) for name, value in parameters.items()})
        outputs = [output for cell in executed.cells for output in cell.get("outputs", ())]
        assert [each.text for each in outputs if each.get("name") == "stderr"] == []
        shown = (each.get("text") or each.data.get("text/html") or each.data["text/plain"] for each in outputs)
        return "\n".join(shown)

    return run


def parsed(document):
    parts = ([replace(each, confidence=0.5) for each in part] for part in (document.components, document.relations))
    return Document(document.id, document.text, *parts)


def test_an_essay_can_be_pasted_into_the_parameters(tmp_path, run_all, tiny_model):
    essay = 'A "quoted" title\n\nIt\'s in C:\\new\\Users, 50% of it.\n> so they said: "close it"'
    notebook = nbformat.read(*find_notebooks(["10"]), as_version=4)
    notebook.cells[1].source = notebook.cells[1].source.replace('"""\n\n"""', f'"""\n{essay}\n"""')
    nbformat.write(notebook, tmp_path / "pasted.ipynb")
    run_all(tmp_path / "pasted.ipynb", model=tiny_model, save=tmp_path)
    assert [each.text for each in argmine.read(tmp_path / "parses.jsonl")] == [essay]


@pytest.mark.parametrize("inside", ["", "/parsed"])
def test_a_real_folder_twice_with_the_output_inside_it(kernel, run_all, tiny_model, inside):
    name = f"essays{len(inside)}"
    essays = {f"essay{number}.txt": each.text for number, each in enumerate(argmine.corpora.load("sample")[:8])}
    folder = save(kernel[1] / name, essays | {"grades.csv": "pupil,grade\nA,1\n"})
    for _ in range(2):
        shown = run_all("10", path=f"~/{name}", save=f"~/{name}{inside}", model=tiny_model)
        assert "Done: 8 text(s)" in shown and "grades.csv" in shown
        assert all(f"<b>essay{number}</b>" in shown for number in range(8))
    assert len(argmine.read(f"{folder}{inside}/parses.jsonl")) == 8
    assert "Done: 8 document(s)" in run_all("12", path=f"~/{name}{inside}", similarity=1)


def test_corrected_files_are_shown_as_they_are(tmp_path, run_all, tiny_model):
    argmine.write(debate(), tmp_path / "corrected", "brat")
    given = {"path": tmp_path / "corrected", "model": tiny_model, "save": tmp_path / "out"}
    assert "Parsed 0 text(s), and kept the annotations of 1" in run_all("10", **given)
    assert argmine.read(tmp_path / "out/parses.jsonl")[0].components == debate().components
    with pytest.raises(ArgmineError, match="set overwrite = True"):
        run_all("10", **given, reparse=True)
    assert "Parsed 1 text(s)" in run_all("10", **given, reparse=True, overwrite=True)
    assert argmine.read(tmp_path / "out/parses.jsonl")[0].components != debate().components


def test_each_run_keeps_the_corrections_and_parses_the_rest_anew(tmp_path, run_all, tiny_model):
    first, second = argmine.corpora.load("sample")[:2]
    save(tmp_path, {"a.txt": first.text})
    argmine.write(replace(second, id="b", metadata={}), tmp_path, "brat")
    folder, parses = tmp_path / "corrected", tmp_path / "out/parses.jsonl"
    given = {"path": tmp_path, "model": tiny_model, "corrections": folder, "save": parses.parent}
    assert "Saved 1 annotated, 1 as parsed and unchecked" in run_all("10", **given)
    with pytest.raises(ArgmineError, match="nowhere"):
        run_all("10", **given | {"model": "nowhere"})

    argmine.edit(save=folder)._session.finish()
    shown = run_all("10", **given, reparse=True)
    assert "Parsed 1 text(s)" in shown and "1 of those come from the editor" in shown
    assert "Saved 1 finished in the editor, 1 as parsed and unchecked" in shown
    for corrected, reparsed in (argmine.read(parses), argmine.read(folder)):
        assert corrected.components[0].confidence is None and reparsed.components[0].confidence


def test_a_language_model_parses_a_table_from_which_a_row_and_a_column_are_then_removed(tmp_path, run_all):
    answers = ["Shut it. It is loud.", "Keep it. We need it.", "Fix it. It leaks.", "Refused."]
    table = pd.DataFrame({"text": answers, "group": "young", "email": "ann@example.org"})
    folder, out = tmp_path / "corrected", tmp_path / "out"
    given = {"path": tmp_path / "a.csv", "model": "chat:small", "save": out, "corrections": folder, "show": "group"}
    with serving(
        lambda request: first_is_claim(request, finish="length" if text_of(request) == "Refused." else "stop")
    ) as server:
        table.to_csv(given["path"], index=False)
        shown = run_all("10", **given, endpoint=server.url)
        assert "skipped a-4" in shown and "Saved 3 as parsed and unchecked" in shown and "ann@" not in shown
        session = argmine.edit(save=folder)._session
        session.turn(1)
        assert session.unchecked == ["T1", "T2", "R1"]
        session.finish()
        table.drop(index=0, columns="email").to_csv(given["path"], index=False)
        run_all("10", **given, endpoint=server.url)
    for documents in (argmine.read(folder), argmine.read(out / "parses.jsonl")):
        assert [(each.id, each.text) for each in documents] == [("a-1", answers[1]), ("a-2", answers[2])]
        assert states(documents)[0] == "finished"
    written = "".join(file.read_text() for file in [*folder.iterdir(), *out.iterdir()])
    assert "young" in written and "ann@" not in written and "Shut it" not in written


def test_the_saved_parses_follow_the_editor(tmp_path):
    documents, folders = [parsed(debate())], (str(tmp_path / "out"), str(tmp_path / "corrected"))
    editor = argmine.edit(documents, save=folders[1])
    editor.on_save = texts.saving_again(documents, *folders)
    editor._handle_command("remove", [])
    editor._handle_command("finish", [])
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.join()
    assert texts.read_parses(folders[0]) == editor.documents
    assert 'class="confidence"' not in (tmp_path / "out/parses.html").read_text()


def test_a_correction_gets_the_id_and_columns_that_the_table_has_now(tmp_path):
    argmine.edit(replace(debate("row-1"), metadata={"grup": "old"}), save=tmp_path)._session.finish()
    table = [Document("row-1", "Inserted."), Document("row-2", debate().text, metadata={"group": "young"})]
    corrected = replace(debate("row-2"), metadata={"group": "young", "editing": "finished"})
    assert texts.with_corrections(table, str(tmp_path)) == [table[0], corrected]


def test_a_revised_text_replaces_its_parse(tmp_path):
    texts.save_parses([parsed(debate()), Document("other", "Open the raod.")], str(tmp_path))
    texts.save_parses([parsed(debate()), Document("other", "Open the road.")], str(tmp_path))
    with pytest.raises(InputError, match="such as 'debate'"):
        texts.save_parses([Document("debate", "Another class."), Document("other", "Another topic.")], str(tmp_path))


def test_saving_drops_the_parse_of_a_deleted_row_but_no_pasted_text_or_correction(tmp_path):
    first, row, pasted = parsed(debate()), Document("row", "Open the road."), texts.pasted("Mend the road.")
    texts.save_parses([first, row], str(tmp_path))
    texts.save_parses([first.without(["T2"])], str(tmp_path))
    assert argmine.read(tmp_path / "parses.jsonl") == [first.without(["T2"])]
    for other in (pasted, marked_up("corrected", "[C Go].")):
        texts.save_parses([first, other], str(tmp_path), overwrite=True)
        with pytest.raises(InputError, match=f"such as '{other.id}'"):
            texts.save_parses([first], str(tmp_path))


def test_the_saved_page_shows_only_the_columns_that_are_asked_for(tmp_path):
    document = replace(parsed(debate()), metadata={"name": "Ada", "group": "walkers"})
    with pytest.warns(Notice, match="name, group"):
        _, page = texts.save_parses([document], str(tmp_path), show="group")
    assert "walkers" in page.read_text() and "Ada" not in page.read_text()
    with pytest.raises(InputError, match="no column 'group'"):
        texts.save_parses([parsed(debate("renamed"))], str(tmp_path), show="group")
    assert argmine.read(tmp_path / "parses.jsonl") == [document]


def test_an_analysis_of_earlier_parses_is_named(tmp_path):
    texts.save_parses([parsed(debate()), Document("row", "Go.")], str(tmp_path))
    save(tmp_path, {"analysis-claims.html": "Go."})
    with pytest.warns(Notice, match="run notebook 12 again"):
        texts.save_parses([parsed(debate())], str(tmp_path))


def test_a_correction_does_not_bring_back_the_last_column(tmp_path):
    argmine.edit(replace(debate(), metadata={"name": "Ada"}), save=tmp_path)._session.finish()
    assert texts.with_corrections([debate()], str(tmp_path))[0].metadata == {"editing": "finished"}


@pytest.mark.parametrize("inputs", ["", "in/"])
def test_inputs_beside_their_parses_count_once_though_a_parse_is_empty(tmp_path, inputs):
    save(tmp_path, {f"{inputs}debate.txt": debate().text, f"{inputs}empty.txt": "Hello."})
    argmine.write([debate(), Document("empty", "Hello.")], tmp_path / "out")
    assert [each.id for each in texts.read_parses(str(tmp_path))] == ["debate", "empty"]


def test_training_twice_on_a_folder_that_holds_the_model_and_a_stray_file(tmp_path, run_all):
    argmine.write(argmine.corpora.load("sample")[:6], tmp_path, "brat")
    save(tmp_path, {"grades.csv": "pupil,grade\nA,1\n"})
    given = {"corpus": tmp_path, "model": tmp_path / "parser", "encoder": "blank", "epochs": 1}
    assert "grades.csv" in run_all("11", **given)
    assert "finished before" in run_all("11", **given)


def test_training_goes_on_from_a_parser_with_the_finished_corrections(tmp_path, run_all, tiny_model):
    first, *others = argmine.corpora.load("sample")[:3]
    argmine.edit(first, save=tmp_path / "corrected")
    argmine.write(others, tmp_path / "corrected/others.jsonl")
    shown = run_all("11", corpus=tmp_path / "corrected", model=tmp_path / "parser", start=tiny_model, epochs=1)
    assert f"not marked as finished, and are left out: {first.id}" in shown and "2 training" in shown
    assert argmine.load(tmp_path / "parser").description.settings.encoder == "blank"


def test_from_a_table_of_texts_to_a_table_by_group(tmp_path, run_all, tiny_model):
    sample = argmine.corpora.load("sample")[:4]
    rows = [(f"Respondent{n}", each.text, ("old", "young")[n % 2]) for n, each in enumerate(sample)]
    pd.DataFrame(rows, columns=["Name", "Answer", "Group"]).to_csv(tmp_path / "answers.csv", index=False)
    run_all("10", path=tmp_path / "answers.csv", text_column="answer", model=tiny_model, save=tmp_path)
    for by, expected in (("", "one of your columns: name, group"), ("group", "Documents by group: 2 old, 2 young")):
        shown = run_all("12", path=tmp_path, save=tmp_path, by=by, similarity=1)
        assert expected in shown and "Respondent" not in shown
        assert {file.name for file in tmp_path.glob("[ap]*") if "Respondent" in file.read_text()} == {
            "answers.csv",
            "parses.jsonl",
            "analysis-documents.csv",
        }
    table = pd.read_csv(tmp_path / "analysis-groups.csv", index_col=["measure", "group"])
    young = argmine.read(tmp_path / "parses.jsonl")[1::2]
    assert table.total["components", "young"] == sum(len(each.components) for each in young)
    assert "group: <b><bdi>young" in (tmp_path / "analysis-claims.html").read_text()
    assert "Done: 4 text(s)" in run_all("10", path=tmp_path, text_column="answer", model=tiny_model, save=tmp_path)


def test_the_analysis_says_which_documents_are_finished(tmp_path, run_all):
    against = marked_up("against", "[C- It is far], but [P-1 we have a car].")
    argmine.edit([against, parsed(debate())], save=tmp_path)._session.finish()
    shown = run_all("12", path=tmp_path, similarity=1)
    assert "1 finished in the editor, 1 unfinished in the editor" in shown and "2 of 2 counter-arguments" in shown
    shown = run_all("12", path=tmp_path, only_finished=True, similarity=1)
    assert "0 of 0 claims are unsupported" in shown and "1 of 1 counter-arguments are answered" in shown


@pytest.mark.parametrize("document", [hostile(), parsed(debate())], ids=["no claim or attack", "all doubtful"])
def test_the_analysis_of_a_folder_with_nothing_to_find(tmp_path, run_all, document):
    argmine.write(document, tmp_path / "one.json")
    shown = run_all("12", path=tmp_path, confidence=0.9, similarity=1)
    assert "0 of 0 counter-arguments" in shown and "<script>" not in shown


def test_the_analysis_asks_for_parses_and_counts_each_text_once(tmp_path):
    save(tmp_path, {"a.txt": debate().text, "b.txt": "Hello."})
    with pytest.raises(InputError, match="notebook 10"):
        texts.read_parses(str(tmp_path))
    argmine.write(debate(), tmp_path / "parsed")
    with pytest.warns(Notice, match=r"no parses .*b\.txt"):
        assert [each.id for each in texts.read_parses(str(tmp_path))] == ["debate"]
