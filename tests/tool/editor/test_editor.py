import contextlib
import json
import os
import re
import secrets
import subprocess
import sys
import time
from dataclasses import replace

import nbformat
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import argmine
from argmine import Document
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError
from argmine_tool.editor.folder import Folder
from argmine_tool.editor.session import Session
from strategies import documents
from support import HOSTILE, debate, hostile, save


def parsed(name="essay"):
    """The premise is the least confident item, and its relation the next."""
    essay = marked_up(name, "[M Go home]. [C+ It is late], as [P+2 owls call]. We yawn.")
    components = [replace(each, confidence=p) for each, p in zip(essay.components, (0.9, 0.8, 0.3), strict=True)]
    return replace(essay, components=components, relations=[replace(essay.relations[0], confidence=0.5)])


@pytest.fixture
def session(tmp_path):
    return Session(Folder(tmp_path, [parsed(), debate()]))


def saved(folder):
    return {each.id: each for each in argmine.read(folder)}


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
    assert Session(Folder(tmp_path, [parsed()])).current == "debate"
    session.undo()
    assert session.current == "essay" and saved(tmp_path)["essay"].components[0].confidence == 0.9


def test_spans_keep_to_whole_words(session):
    text = session.document.text
    session.label("Premise", (text.index(" We"), text.index("wn.")))
    assert session.parts["T4"].text == "We yawn"
    session.nudge(end=True, forward=True)
    session.nudge(end=False, forward=True)
    assert session.parts["T4"].text == "yawn."
    with pytest.raises(InputError, match="T1 already"):
        session.label("Claim", (1, 6))


def test_a_stance_gives_way_to_a_relation_and_to_a_type_that_has_none(session):
    session.pick("T2")
    session.stance()
    assert session.parts["T2"].attributes == {"Stance": "Against"}
    session.label("Premise")
    assert not session.parts["T2"].attributes
    session.undo()
    session.link()
    session.pick("T1")
    assert not session.parts["T2"].attributes and session.parts["R2"].target == "T1"


def test_linked_premises_are_retargeted_together_and_no_link_points_to_itself(session):
    session.turn(1)
    session.pick("R4")
    session.link()
    session.pick("T2")
    assert [session.parts[name].target for name in ("R3", "R4")] == ["T2", "T2"]
    for target in ("R2", "T2", "R1"):
        session.pick("R1")
        session.link()
        with pytest.raises(InputError):
            session.pick(target)


SPANS = st.tuples(st.integers(0, 5), st.integers(5, 40))
COMMANDS = st.one_of(
    st.tuples(st.sampled_from(["unsure", "confirm", "stance", "link", "cancel", "remove", "finish", "undo", "redo"])),
    st.tuples(st.just("step"), st.sampled_from([1, -1, 2])),
    st.tuples(st.just("label"), st.integers(0, 3), st.none() | SPANS),
    st.tuples(st.just("move"), SPANS),
    st.tuples(st.just("nudge"), st.booleans(), st.booleans()),
)


@given(document=documents(), commands=st.lists(COMMANDS, min_size=10, max_size=25))
def test_whatever_she_does_is_on_the_disk_and_can_be_undone(tmp_path_factory, document, commands):
    folder = tmp_path_factory.mktemp("corrected")
    session = Session(Folder(folder, [document]))
    first = session.document
    for command, *arguments in commands:
        with contextlib.suppress(InputError):
            getattr(session, command)(*arguments)
        assert argmine.read(folder) == [session.document]
    for _ in commands:
        session.undo()
    assert argmine.read(folder) == [first]


def test_no_saved_work_is_overwritten(session, tmp_path):
    other = Session(Folder(tmp_path, [parsed()]))
    session.remove()
    with pytest.raises(InputError, match="changed elsewhere"):
        other.confirm()
    assert other.document == session.document == argmine.edit(parsed(), save=tmp_path).documents[0]
    with pytest.raises(InputError, match="another text with the id 'essay'"):
        argmine.edit(Document("essay", "Something new."), save=tmp_path)
    save(tmp_path, {"essay.json": "{"})
    with pytest.raises(InputError, match=r"essay\.json"):
        argmine.edit(parsed(), save=tmp_path)
    assert (tmp_path / "essay.json").read_text() == "{"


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


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """Open a notebook in a JupyterLab of our own, on loopback. Returns the browser's tab and the notebook's folder."""
    root, state = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("jupyter")
    offline = {"news_url": None, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate"}
    settings = {
        "ServerApp": {"ip": "127.0.0.1", "port": 0, "allow_root": True, "root_dir": str(root), "open_browser": False},
        "LabApp": offline | {"extension_manager": "readonly", "expose_app_in_browser": True, "open_browser": False},
        "IdentityProvider": {"token": secrets.token_hex()},
    }
    save(state, {"jupyter_server_config.json": json.dumps(settings)})
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(state))
    with (state / "log").open("w") as log:
        server = subprocess.Popen([sys.executable, "-m", "jupyterlab"], env=environment, stdout=log, stderr=log)

    def open_notebook(name, *cells):
        while not list(state.glob("jpserver-*-open.html")):
            assert server.poll() is None, (state / "log").read_text()
            time.sleep(0.2)
        address = json.loads(next(state.glob("jpserver-*.json")).read_text())
        notebook = nbformat.v4.new_notebook(cells=list(cells))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, root / name)
        tab = browser.new_page(viewport={"width": 1366, "height": 1000})
        tab.set_default_timeout(PATIENCE)
        tab.goto(f"{address['url']}doc/tree/{name}?token={address['token']}")
        tab.wait_for_function(f"{SESSION}?.kernelDisplayStatus === 'idle'")
        return tab, root

    expect.set_options(timeout=PATIENCE)
    yield open_notebook
    expect.set_options(timeout=None)
    # JupyterLab's own shutdown can wait for ever on its kernels, and nothing here needs to be kept.
    kernels = psutil.Process(server.pid).children(recursive=True)
    for process in [server, *kernels]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    server.wait()


PATIENCE = 120_000  # milliseconds
SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"


def run_all(tab):
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    expect(tab.locator(".argmine-editor .status")).to_contain_text("Saved")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        expect(tab.locator(".argmine-editor .status")).to_contain_text("Saved")


def drag_over(tab, words):
    """Select some unmarked words with the mouse."""
    first, last = tab.evaluate(
        """words => {
            const walker = document.createTreeWalker(document.querySelector(".argmine-editor .text"), 4);
            while (!walker.nextNode().data.includes(words));
            const node = walker.currentNode, range = new Range(), start = node.data.indexOf(words);
            node.parentElement.scrollIntoView({block: "nearest"});
            range.setStart(node, start);
            range.setEnd(node, start + words.length);
            const lines = [...range.getClientRects()], [a, b] = [lines[0], lines.at(-1)];
            return [[a.left + 1, a.top + a.height / 2], [b.right - 1, b.top + b.height / 2]];
        }""",
        words,
    )
    tab.mouse.move(*first)
    tab.mouse.down()
    tab.mouse.move(*last, steps=3)
    tab.mouse.up()


def test_parse_correct_reopen_and_train(lab, tiny_model, run, tmp_path):
    code = f"""import argmine
texts = [doc.text for doc in argmine.corpora.load("sample")[:2]]
argmine.edit(argmine.load({str(tiny_model)!r}).parse_all(texts), save="corrected")"""
    tab, root = lab("parse.ipynb", nbformat.v4.new_code_cell(code))
    run_all(tab)
    before = saved(root / "corrected")["text-1"]
    least = min(before.components + before.relations, key=lambda each: each.confidence)
    expect(tab.locator(".item b")).to_have_text(least.id)
    tab.click('.box[data-n="0"]', position={"x": 9, "y": 9})
    tab.fill(".item input", "Thesis")
    press(tab, "Enter", "f")
    expect(tab.locator(".status")).to_contain_text("1 of 2 finished")

    tab.evaluate(f"{SESSION}.restartKernel()")
    tab.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    run_all(tab)
    assert tab.locator(".argmine-editor option").all_inner_texts() == ["✓ text-1", "○ text-2"]
    expect(tab.locator(".argmine-editor select")).to_have_value("○ text-2")
    tab.select_option(".argmine-editor select", index=0)
    expect(tab.locator('.box[data-n="0"]')).to_contain_text("Thesis")
    expect(tab.locator(".confidence")).to_have_count(0)

    status, output, errors = run("train", root / "corrected", "--from", tiny_model, "--out", tmp_path, "--epochs", 1)
    assert status == 0 and output.startswith("1 training") and "finished, and are left out: text-2" in errors
    assert "Thesis" in argmine.load(tmp_path).description.scheme.types


def test_every_correction_by_mouse_and_by_keyboard(lab):
    text = "😀 Go\r\nhome.\r\n\r\nIt is late. Owls call. We yawn."  # offsets count code points, and every line end
    code = "import argmine\nargmine.edit('plain.jsonl', save='drawn')"
    tab, root = lab("draw.ipynb", nbformat.v4.new_code_cell(code))
    plain = [Document("mouse", text), Document("keys", "Go home. It is late.")]
    argmine.write([*plain, hostile(), parsed()], root / "plain.jsonl")
    run_all(tab)

    def click(*targets):
        for target in targets:
            button = tab.get_by_role("button", name=re.compile(f"^{re.escape(target)}"))
            tab.locator(".argmine-editor").locator(target if target[0] == "." else button).click()
            expect(tab.locator(".status")).to_contain_text("Saved")

    def graph(name):
        document = saved(root / "drawn")[name]
        components = [(each.type, each.text, *each.attributes.values()) for each in document.components]
        return components, [(each.source, each.type, each.target) for each in document.relations]

    for words, kind in {"home": "MajorClaim", "It is late": "Claim", "Owls": "Premise"}.items():
        drag_over(tab, words)
        click(kind)
    drag_over(tab, "We yawn")
    click("Move T3 here", "Link to", '.text [data-n="0"]', "attacks", "Retarget", '.text [data-n="1"]')
    click('.text [data-n="1"]', "Against")
    components = [("MajorClaim", "home"), ("Claim", "It is late", "Against"), ("Premise", "We yawn")]
    assert graph("mouse") == (components, [("T3", "attacks", "T2")])
    click('.link[data-n="3"]', "Remove")
    assert graph("mouse") == (components, [])
    click("Undo", "Finish")
    assert graph("mouse") == (components, [("T3", "attacks", "T2")])

    tab.focus(".argmine-editor .text")
    press(tab, "Control+Home", "x", "Shift+ArrowRight", "2", "}", "End", *["Shift+ArrowLeft"] * 5, "3", "[", "[", "{")
    press(tab, "l", "k", "Enter", "2", "Delete", "u", "j", "s")
    assert graph("keys") == ([("Claim", "Go home", "For"), ("Premise", "It is late")], [("T2", "attacks", "T1")])
    assert tab.locator(".jp-Cell").count() <= 2  # no key reached JupyterLab

    press(tab, ">", "j")
    assert tab.inner_text(".text mark") == HOSTILE and hostile().id in tab.inner_text(".argmine-editor select")
    assert "<i>$y$" in tab.inner_text(".item")
    assert tab.locator(".argmine-editor :is(script, i, u, mjx-container)").count() == 0


@pytest.fixture
def slow_kernel(lab, request):
    """An editor whose kernel answers one command for each call of `answer`."""
    name = request.node.name
    code = f"""import pathlib, time, argmine
editor, permit = argmine.edit("{name}.jsonl", save="{name}"), pathlib.Path("{name}.permit")
obey = editor._obey
def obey_when_permitted(**message):
    while not permit.exists():
        time.sleep(0.02)
    obey(**message)
    permit.unlink()
editor._obey = obey_when_permitted
editor"""
    tab, root = lab(f"{name}.ipynb", nbformat.v4.new_code_cell(code))
    argmine.write(replace(parsed(), text=parsed().text + " 😀 Bats fly."), root / f"{name}.jsonl")
    run_all(tab)

    def answer():
        permit = root / f"{name}.permit"
        permit.touch()
        for _ in range(PATIENCE // 20):
            if not permit.exists():
                return [(each.type, each.text) for each in saved(root / name)["essay"].components]
            tab.wait_for_timeout(20)
        pytest.fail("the kernel got no command")

    yield tab, answer
    tab.close()


def test_a_late_answer_leaves_the_name_that_she_is_typing(slow_kernel):
    tab, answer = slow_kernel
    tab.click('.box[data-n="0"]', position={"x": 9, "y": 9})
    tab.click(".item input")
    tab.keyboard.type("The")
    answer()
    expect(tab.locator(".item b")).to_have_text("T1")
    tab.keyboard.type("sis\n")  # outside the field, s would change the stance
    assert answer()[0] == ("Thesis", "Go home")
    expect(tab.locator(".item input")).to_have_value("")


def test_a_late_answer_leaves_the_words_that_she_is_selecting(slow_kernel):
    tab, answer = slow_kernel
    drag_over(tab, "We yawn")
    for key in ["3", "Control+End", *["Shift+ArrowLeft"] * 4]:
        tab.keyboard.press(key)
    answer()
    expect(tab.locator(".text mark")).to_have_count(4)
    assert tab.evaluate("getSelection().toString()") == "fly."
    for key in [*["Shift+ArrowLeft"] * 5, "2"]:  # with no selection, 2 would change the type of "We yawn"
        tab.keyboard.press(key)
    assert answer()[3:] == [("Premise", "We yawn"), ("Claim", "Bats fly.")]


def test_a_late_answer_leaves_the_words_that_she_is_naming(slow_kernel):
    tab, answer = slow_kernel
    drag_over(tab, "We yawn")
    tab.keyboard.press("3")
    drag_over(tab, "Bats fly")
    tab.click(".item input")
    answer()
    expect(tab.locator(".text mark")).to_have_count(4)
    tab.keyboard.type("Example\n")
    assert answer()[3:] == [("Premise", "We yawn"), ("Example", "Bats fly")]


def test_the_status_covers_every_command_that_she_has_sent(slow_kernel):
    tab, answer = slow_kernel
    tab.focus(".argmine-editor .graph")
    for key in ("Escape", "Delete", "n"):  # the second fails, as nothing is selected
        tab.keyboard.press(key)
    answer()
    expect(tab.locator(".item")).to_contain_text("Select words")
    assert tab.inner_text(".argmine-editor .status") == "Waiting for the kernel…"
    answer()
    answer()
    expect(tab.locator(".item b")).to_have_text("T3")
    assert tab.inner_text(".argmine-editor .status").startswith("Not changed")


def test_the_inline_view_is_readable_untrusted_and_live_once_run(lab):
    output = nbformat.v4.new_output("display_data", {"text/html": parsed()._repr_html_()})
    code = "import argmine\nargmine.corpora.load('sample')[0]"
    tab, _ = lab("inline.ipynb", nbformat.v4.new_code_cell(code, outputs=[output]))
    expect(tab.locator(".argmine mark")).to_have_count(3)
    assert tab.locator(".jp-OutputArea style").count() == 0
    expect(tab.locator(".argmine mark").first).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    assert "T3 Premise 30% + supports 50% → T2\nowls call" in tab.inner_text(".argmine li li li")

    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    tab.click("[data-live] mark")
    expect(tab.locator(".box.chosen")).to_have_count(1)
