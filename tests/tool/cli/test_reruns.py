"""What `parse` leaves in its output when the input has changed, and which of the input's columns are found there."""

import shutil
import zipfile
from pathlib import Path

import pytest

import argmine
from argmine.corpora.bundled import marked_up
from argmine_tool.io.own_texts import read_parses
from support import save

ANSWERS = {"Ada": "Close the road.", "Ben": "Open the road.", "Cleo": "Mend the road."}
OUTPUTS = [("out",), ("out/all.jsonl",), ("out", "--to", "brat"), ("out", "--to", "csv"), ("out", "--to", "html")]


class OneClaim:
    """A parser that takes each text for one claim, and calls `before_each` with its id."""

    def before_each(self, identifier):
        pass

    def parse_all(self, documents, **options):
        for each in documents:
            self.before_each(each.id)
            yield argmine.Document(each.id, each.text, marked_up("", f"[C {each.text}]").components, (), each.metadata)


@pytest.fixture(autouse=True)
def parser(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(argmine, "load", lambda *_, **__: parser)
    return (parser := OneClaim())


def table(*names, file="answers.csv"):
    rows = "".join(f"{name},{name}@example.org,walkers,{ANSWERS[name]}\n" for name in names or ANSWERS)
    Path(file).write_text(f"Name,Email,Group,Text\n{rows}")
    return file


def files(*names):
    return save(Path("in"), {f"{name}.txt": ANSWERS[name] for name in names or ANSWERS})


def everything():
    """The content of all files in `out`, the hidden ones too."""
    return "".join(path.read_text() for path in Path("out").rglob("*") if path.is_file())


def listing():
    return sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("[!.]*"))


def press_ctrl_c_at(last):
    def before_each(identifier):
        if identifier == last:
            raise KeyboardInterrupt

    return before_each


def test_a_page_shows_only_the_columns_that_are_asked_for(run):
    page = ("parse", table(), "--to", "html", "--out", "out")
    assert run(*page, "--show", "Name, GROUP")[0] == 0
    assert "Ada" in everything() and "walkers" in everything() and "example.org" not in everything()
    assert run(*page)[0] == 0
    assert "Ada" not in everything() and "walkers" not in everything()


def test_a_page_written_in_python_shows_only_the_columns_that_are_asked_for():
    document = argmine.Document("a", "Go.", metadata={"name": "Ada", "Group, if any": "walkers"})
    argmine.write(document, "out/a.html")
    assert "Ada" not in everything() + document._repr_html_() and "walkers" not in everything()
    argmine.write(document, "out/b.html", show="group, if any")
    assert "Ada" not in everything() and "walkers" in everything()


@pytest.mark.parametrize(("format", "problem"), [("html", "they have name, email, group"), ("csv", "only a page")])
def test_a_wrong_show_is_refused_before_any_parsing(run, parser, format, problem):
    parser.before_each = pytest.fail
    for output in (("--out", "out"), ()):
        status, _, errors = run("parse", table(), "--to", format, *output, "--show", "age")
        assert status == 1 and problem in errors and not Path("out").exists()


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_a_note_lists_the_columns_wherever_the_files_hold_them(run, output):
    errors = run("parse", table(), "--out", *output)[2]
    assert ("name, email, group" in errors) == ("Ada@example.org" in everything())


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_nothing_of_an_interrupted_run_outlasts_a_successful_one(run, parser, output):
    parser.before_each = press_ctrl_c_at("old-3")
    assert run("parse", table(file="old.csv"), "--out", "out/all.jsonl")[0] == 130
    save(Path(), {"new.csv": "text\nPave the road.\n"})
    assert run("parse", "new.csv", "--out", *output)[0] == 0
    assert "Ada" not in everything() and ANSWERS["Ada"] not in everything()


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
@pytest.mark.parametrize("change", ["a row", "a column", "a file", "a file's name", "the table's name", "a zip's file"])
def test_a_rerun_gives_what_a_first_run_gives(run, output, change):
    def zipped(*names):
        with zipfile.ZipFile("in.zip", "w") as archive:
            for name in names:
                archive.writestr(f"{name}.txt", ANSWERS[name])
        return "in.zip"

    source = zipped(*ANSWERS) if "zip" in change else files() if "file" in change else table()
    assert run("parse", source, "--out", *output)[0] == 0
    match change:
        case "a row":
            table("Ada", "Cleo")
        case "a column":
            Path(source).write_text("text\n" + "\n".join(ANSWERS.values()))
        case "a file":
            Path("in/Ben.txt").unlink()
        case "a file's name":
            Path("in/Ben.txt").rename("in/anonymous.txt")
        case "the table's name":
            Path(source).unlink()
            source = table("Ada", "Cleo", file="renamed.csv")
        case "a zip's file":
            zipped("Ada", "Cleo")
    assert run("parse", source, "--out", *output)[0] == 0
    rerun = listing(), sorted(everything())
    shutil.rmtree("out")
    run("parse", source, "--out", *output)
    assert rerun == (listing(), sorted(everything()))


def test_an_edited_leftover_is_kept_with_its_text_and_named(run):
    run("parse", files(), "--out", "out", "--to", "brat")
    Path("out/Ben.ann").write_text("T1\tPremise 0 4\tOpen\n")
    for name in ("Ben", "Cleo"):
        Path(f"in/{name}.txt").unlink()
    status, _, errors = run("parse", "in", "--out", "out", "--to", "brat")
    assert listing() == ["Ada.ann", "Ada.txt", "Ben.ann", "Ben.txt", "annotation.conf"]
    assert status == 0 and "Ben.ann" in errors


def test_the_parses_of_other_inputs_are_kept(run):
    files()
    save(Path("in"), {"copy.txt": ANSWERS["Ada"]})
    for name in ("Ada", "Ben", "copy"):
        assert "note" not in run("parse", f"in/{name}.txt", "--out", "out")[2]
    Path("in/Ben.txt").unlink()  # its parse is now the only copy of the text
    assert "Ben.json" in run("parse", "in/Cleo.txt", "--out", "out")[2]
    assert listing() == ["Ada.json", "Ben.json", "Cleo.json", "copy.json"]


def test_the_parse_of_a_file_that_cannot_be_read_now_is_kept(run):
    run("parse", files(), "--out", "out")
    Path("in/Ben.txt").write_bytes(b"\0\1\2\0\0\0\7")
    assert run("parse", "in", "--out", "out")[0] == 1 and "Ben.json" in listing()


def test_leftovers_are_removed_only_inside_an_output_folder(run):
    save(Path("in"), {"deep/Ben.txt": ANSWERS["Ben"]})
    run("parse", files("Ada", "Cleo"), "--out", "out")
    Path("out/deep").rename("elsewhere")
    Path("out/deep").symlink_to("../elsewhere")
    for name in ("deep/Ben", "Cleo"):
        Path(f"in/{name}.txt").unlink()
    assert run("parse", "in", "--out", "out/more.jsonl")[0] == 0 and "Cleo.json" in listing()
    assert run("parse", "in", "--out", "out")[0] == 0 and "Cleo.json" not in listing()
    assert Path("elsewhere/Ben.json").exists()


def test_an_emptied_annotation_file_is_an_edit(run):
    run("parse", files(), "--out", "out", "--to", "brat")
    Path("out/Ben.ann").write_text("")
    assert run("parse", "in", "--out", "out", "--to", "brat")[0] == 0
    save(Path("in"), {"Ben.txt": "Go."})
    assert "was edited" in run("parse", "in", "--out", "out", "--to", "brat")[2]
    assert Path("out/Ben.ann").read_text() == ""


@pytest.mark.parametrize("output", OUTPUTS[:3], ids=" ".join)
@pytest.mark.parametrize("options", [(), ("--precision", "float32")], ids=["alike", "with other options"])
def test_two_runs_at_once_leave_each_text_once(run, parser, output, options):
    def overtake(identifier):
        del parser.before_each
        assert run("parse", "answers.csv", "--out", *output, *options)[0] == 0

    parser.before_each = overtake
    assert run("parse", table(), "--out", *output)[0] == bool(options)
    assert [each.text for each in read_parses("out")] == list(ANSWERS.values())
    assert options or "Ada" not in Path("out/.argmine-parse").read_text()


@pytest.mark.parametrize(
    "options", [("--precision", "float32"), ("--text-column", "name"), ("--map", "Evidence=support"), ("--to", "aif")]
)
def test_a_parse_with_other_options_is_not_taken_for_finished(run, options):
    Path("answers.csv").write_text("id,text,name\na,Go.,Go.\n")
    run("parse", "answers.csv", "--out", "out")
    status, _, errors = run("parse", "answers.csv", "--out", "out", *options)
    assert status == 1 and "other options" in errors
