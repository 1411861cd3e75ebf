"""Notebooks 10 to 12, on the folders and pasted texts that a reader gives them."""

import io
from dataclasses import replace

import nbformat
import pandas as pd
import pytest

import argmine
from argmine import Component, Document, Relation
from argmine.errors import ArgmineError, InputError, Notice
from argmine_papers.lab.reproduce import find_notebooks
from argmine_papers.lab.session import Session
from argmine_tool.io import own_texts as texts
from support import debate, hostile, save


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
        executed = kernel[0].execute(path, {name: str(value) for name, value in parameters.items()})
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
    assert "Done: 8 document(s)" in run_all("12", path=f"~/{name}{inside}")


def test_corrected_files_are_shown_as_they_are(tmp_path, run_all, tiny_model):
    argmine.write(debate(), tmp_path / "corrected", "brat")
    given = {"path": tmp_path / "corrected", "model": tiny_model, "save": tmp_path / "out"}
    assert "Parsed 0 text(s), and kept the annotations of 1" in run_all("10", **given)
    assert argmine.read(tmp_path / "out/parses.jsonl")[0].components == debate().components
    with pytest.raises(ArgmineError, match="set overwrite = True"):
        run_all("10", **given, reparse=True)
    assert "Parsed 1 text(s)" in run_all("10", **given, reparse=True, overwrite=True)
    assert argmine.read(tmp_path / "out/parses.jsonl")[0].components != debate().components


def test_the_next_run_starts_from_the_editors_corrections(tmp_path, run_all, tiny_model):
    save(tmp_path, {"debate.txt": debate().text})
    given = {"path": tmp_path, "model": tiny_model, "corrections": tmp_path / "corrected", "save": tmp_path / "out"}
    assert "Parsed 1 text(s)" in run_all("10", **given)
    (opened,) = argmine.read(tmp_path / "corrected")
    argmine.write(replace(debate(), metadata=opened.metadata), tmp_path / "corrected", overwrite=True)
    assert "Parsed 0 text(s), and kept the annotations of 1" in run_all("10", **given)
    assert argmine.read(tmp_path / "out/parses.jsonl")[0].relations == debate().relations


def test_saving_replaces_parses_but_loses_no_text(tmp_path):
    first, other = parsed(debate()), Document("other", "Open the road.")
    texts.save_parses([first], str(tmp_path))
    texts.save_parses([first.without(["T2"]), other], str(tmp_path))
    with pytest.raises(InputError, match="such as 'other'"):
        texts.save_parses([first], str(tmp_path))
    assert argmine.read(tmp_path / "parses.jsonl") == [first.without(["T2"]), other]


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


def test_the_analysis_counts_what_can_be_counted_by_hand(tmp_path, run_all):
    words = "abcd"
    kinds = [("MajorClaim", {}), ("Claim", {"Stance": "For"}), ("Claim", {"Stance": "Against"}), ("MajorClaim", {})]
    essay = [Component(words[n], kind, words[n], ((n, n + 1),), stance) for n, (kind, stance) in enumerate(kinds)]
    circle = [Relation("R1", "b", "c", "supports"), Relation("R2", "c", "b", "supports")]
    documents = [parsed(debate()), Document("essay", words, essay), Document("circle", words, essay[1:3], circle)]
    argmine.write([*documents, Document("empty", "Hello.")], tmp_path / "all.jsonl")
    shown = run_all("12", path=tmp_path)
    assert "2 of 6 claims are unsupported" in shown and "1 of 2 counter-arguments are answered" in shown
    summary = pd.read_html(io.StringIO(shown), index_col=0)[-1]
    assert summary.T.to_dict("list") == {
        "debate": [5, 2, 0, 1, 1],
        "essay": [4, 1, 2, 1, 0],
        "circle": [2, 0, 0, 0, 0],
        "empty": [0, 0, 0, 0, 0],
    }
    assert "4 documents, 6 components" in run_all("12", path=tmp_path, confidence=0.6)


@pytest.mark.parametrize("document", [hostile(), parsed(debate())], ids=["no claim or attack", "all doubtful"])
def test_the_analysis_of_a_folder_with_nothing_to_find(tmp_path, run_all, document):
    argmine.write(document, tmp_path / "one.json")
    shown = run_all("12", path=tmp_path, confidence=0.9)
    assert "0 of 0 counter-arguments" in shown and "<script>" not in shown


def test_the_analysis_asks_for_parses_and_counts_each_text_once(tmp_path):
    save(tmp_path, {"a.txt": debate().text, "b.txt": "Hello."})
    with pytest.raises(InputError, match="notebook 10"):
        texts.read_parses(str(tmp_path))
    argmine.write(debate(), tmp_path / "parsed")
    with pytest.warns(Notice, match="such as 'b'"):
        assert [each.id for each in texts.read_parses(str(tmp_path))] == ["b", "debate"]
