import json
import os
import subprocess
import sys

import pytest
from IPython.core.formatters import DisplayFormatter

import argmine
from support import debate, save


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import argmine_papers.cli; argmine_papers.cli._argument_parser().format_help()", ["torch", "spacy", "numpy"]),
        (
            "import argmine; argmine.read, argmine.write",
            ["torch", "spacy", "matplotlib", "pandas", "pypdfium2", "turbohtml", "lxml"],
        ),
        ("import argmine.kernel, argmine.pointer", ["spacy", "papermill", "matplotlib", "lxml", "pooch"]),
    ],
)
def test_imports_stay_light(code, heavy):
    subprocess.run(
        [sys.executable, "-c", f"import sys; {code}; assert not (found := sys.modules.keys() & {heavy}), found"],
        check=True,
    )


def test_convert_goes_on_past_a_bad_file_and_exits_non_zero(run, tmp_path):
    save(tmp_path / "in", {"a.txt": "Go", "a.ann": "T1\tClaim 0 2\tNo", "b.txt": "Stay"})
    status, _, errors = run("convert", tmp_path / "in", tmp_path / "nowhere", "--to", "json", "--out", tmp_path / "out")
    assert status == 1 and "a.ann, line 1" in errors and "nowhere: no such file" in errors
    assert [each.text for each in argmine.read(tmp_path / "out")] == ["Stay"]


def test_convert_never_overwrites_an_input(run, tmp_path):
    argmine.write(debate(), tmp_path, "brat")
    for source in (tmp_path, tmp_path / "debate.ann"):
        status, _, errors = run("convert", source, "--to", "aif", "--out", tmp_path, "--overwrite")
        assert status == 1 and "debate.txt is one of the inputs" in errors


def test_convert_maps_labels_and_writes_to_standard_output(run, tmp_path):
    save(tmp_path, {"a.txt": "Go now", "a.ann": "T1\tA 0 2\tGo\nT2\tB 3 6\tnow\nR1\tdoubts Arg1:T2 Arg2:T1"})
    status, _, errors = run("convert", tmp_path, "--to", "xaif")
    assert status == 1 and "--map" in errors
    status, output, errors = run("convert", tmp_path, "--to", "XAIF", "--map", "doubts=attack")
    assert status == 0 and errors.startswith("note: Left out")
    assert [node["type"] for node in json.loads(output)["AIF"]["nodes"]] == ["I", "I", "CA"]


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_a_short_write_to_standard_output_is_an_error(tmp_path, unbuffered):
    resource = pytest.importorskip("resource")
    (source,) = argmine.write(debate(), tmp_path / "a.json")
    with (tmp_path / "out").open("wb") as output:
        done = subprocess.run(
            [sys.executable, "-B", "-m", "argmine", "convert", source, "--to", "json"],
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1) and b"too large" in done.stderr


def test_errors_and_notes_spell_out_control_characters(run, tmp_path):
    save(tmp_path, {"a.txt": "Go", "a.ann": "T\x1b[2J\tClaim 0 2\tNo", "\x1b]0;title.odt": ""})
    errors = run("convert", tmp_path, "--to", "json")[2]
    assert "\x1b" not in errors and errors.count(r"\x1b") == 2


def test_ids_that_repeat_are_made_distinct(run, tmp_path):
    paths = save(tmp_path, {"a.csv": "id,essay\n1,Go\n1,Stay", "b.csv": "id,essay\n1,Grüße".encode("cp850")}).iterdir()
    _, output, errors = run("convert", *sorted(paths), "--to", "json", "--text-column", "essay", "--encoding", "cp850")
    found = [(each["id"], each["text"]) for each in map(json.loads, output.splitlines())]
    assert found == [("1", "Go"), ("1 (2)", "Stay"), ("1 (3)", "Grüße")] and "renamed" in errors


@pytest.mark.parametrize("kind", ["brat", "aif"])
def test_naming_every_file_of_a_folder_gives_what_the_folder_gives(run, tmp_path, kind):
    paths = argmine.write([debate("a"), debate("b")], tmp_path, kind)
    assert run("convert", *paths, "--to", "json") == run("convert", tmp_path, "--to", "json")


def test_data(run):
    assert run("data", "list")[1].count("missing") == len(argmine.corpora.CORPORA)
    status, _, errors = run("data", "fetch", "essays")
    assert status == 1 and "argmine data add" in errors
    assert "choose from araucaria" in run("data", "fetch", "poems")[2]


def test_convert_prints_trees(run, tmp_path):
    argmine.write([debate("a"), debate("b")], tmp_path)
    status, output, _ = run("convert", tmp_path, "--to", "tree")
    assert status == 0 and output.startswith("a\nClaim: ") and "\n\nb\nClaim: " in output
    assert "leave --out away" in run("convert", tmp_path, "--to", "tree", "--out", tmp_path / "out")[2]


def test_convert_shows_only_the_columns_asked_for_and_names_those_that_data_keeps(run, tmp_path):
    table = save(tmp_path, {"answers.csv": "text,name,group\nKeep the path.,Ada,walkers\n"}) / "answers.csv"
    status, page, _ = run("convert", table, "--to", "html", "--show", "Group")
    assert status == 0 and "walkers" in page and "Ada" not in page
    status, _, errors = run("convert", table, "--to", "json", "--out", tmp_path / "out")
    assert status == 0 and "before you share it: name, group" in errors


def test_a_notebook_stores_no_column_of_a_document_that_it_draws():
    stored, _ = DisplayFormatter().format(argmine.Document("one", "Keep the path.", metadata={"name": "Ada"}))
    assert stored.keys() == {"text/plain", "text/html"} and "Ada" not in str(stored)
