"""The editor in a real JupyterLab. Every test waits on conditions, never for a fixed time."""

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
from playwright.sync_api import expect

import argmine
from argmine import Document
from argmine.corpora.bundled import marked_up
from argmine.errors import Notice
from editing import graph, parsed, saved
from support import HOSTILE, ROOT, hostile, save

pytestmark = pytest.mark.slow

PATIENCE = 120_000  # milliseconds
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
SESSION = f"{NOTEBOOK}?.sessionContext"


@pytest.fixture(scope="module")
def notebook(browser, tmp_path_factory):
    """A notebook in a JupyterLab of our own, on loopback. Returns the browser's tab and the notebook's folder.

    All tests share the tab and its kernel, because starting them takes longer than any test.
    """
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
    output = nbformat.v4.new_output("display_data", {"text/html": parsed()._repr_html_()})
    untrusted = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=[output])])
    untrusted.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(untrusted, root / "editor.ipynb")
    try:
        while not list(state.glob("jpserver-*-open.html")):
            assert server.poll() is None, (state / "log").read_text()
            time.sleep(0.2)
        address = json.loads(next(state.glob("jpserver-*.json")).read_text())
        tab = browser.new_page(viewport={"width": 1366, "height": 1000})
        tab.set_default_timeout(PATIENCE)
        tab.goto(f"{address['url']}doc/tree/editor.ipynb?token={address['token']}")
        tab.wait_for_function(f"{SESSION}?.kernelDisplayStatus === 'idle'")
        tab.evaluate("jupyterapp.commands.commandExecuted.connect((_, {id}) => window.commands?.push(id))")
        expect.set_options(timeout=PATIENCE)
        yield tab, root
    finally:
        expect.set_options(timeout=None)
        # JupyterLab's own shutdown can wait for ever on its kernels, and nothing here needs to be kept.
        for process in [server, *psutil.Process(server.pid).children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


@pytest.fixture
def edit(notebook, request):
    """Open some documents in the editor. Returns the tab and the editor's folder."""
    tab, root = notebook
    name = re.sub(r"\W", "_", request.node.name)

    def edit(*documents, then=""):
        argmine.write(documents, root / f"{name}.jsonl")
        set_cells(tab, f"import argmine\neditor = argmine.edit('{name}.jsonl', save='{name}')\n{then}\neditor")
        run(tab)
        return tab, root / name

    return edit


def set_cells(tab, *sources):
    cells = [{"cell_type": "code", "source": each, "metadata": {"trusted": True}} for each in sources]
    tab.evaluate(
        f"""cells => {{
            const model = {NOTEBOOK}.model.sharedModel, old = model.cells.length;
            model.insertCells(old, [...cells, {{cell_type: "markdown", source: "The end"}}]);
            model.deleteCellRange(0, old);
        }}""",
        cells,
    )


def run(tab, command="run-all-cells"):
    """Run cells, and wait for a new editor."""
    tab.evaluate("document.querySelector('.argmine-editor')?.classList.add('old')")
    tab.evaluate(f"jupyterapp.commands.execute('notebook:{command}').then(() => {{}})")
    expect(tab.locator(".argmine-editor.old")).to_have_count(0)
    wait_until_saved(tab)


def wait_until_saved(tab):
    expect(tab.locator(".argmine-editor .status")).to_contain_text("Saved")


def wait_until(tab, condition):
    for _ in range(PATIENCE // 20):
        if condition():
            return
        tab.wait_for_timeout(20)
    pytest.fail("timed out")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        wait_until_saved(tab)


def button(tab, name):
    return tab.locator(".argmine-editor").get_by_role("button", name=re.compile(f"^{re.escape(name)}"))


def click(tab, *targets):
    """Click buttons by their names, and anything else by a selector that begins with a dot."""
    for target in targets:
        (tab.locator(f".argmine-editor {target}") if target[0] == "." else button(tab, target)).click()
        wait_until_saved(tab)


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


def test_the_inline_view_is_readable_untrusted_and_live_once_run(notebook):
    """The first test in the shared tab, while it still shows the notebook as it was opened."""
    tab, _ = notebook
    expect(tab.locator(".argmine mark")).to_have_count(3)
    assert tab.locator(".jp-OutputArea style").count() == 0
    expect(tab.locator(".argmine mark").first).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    assert "T3 Premise 30% + supports 50% → T2\nowls call" in tab.inner_text(".argmine li li li")

    set_cells(tab, "import argmine\nargmine.corpora.load('sample')[0]")
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    tab.click("[data-live] mark")
    expect(tab.locator(".box.chosen")).to_have_count(1)


def test_a_slider_of_notebook_02_redraws_its_table(notebook):
    tab, _ = notebook
    cells = nbformat.read(ROOT / "notebooks/02-rooney-kernel.ipynb", as_version=4).cells
    code = [each.source for each in cells if each.cell_type == "code"]
    set_cells(tab, *code[: 1 + next(number for number, each in enumerate(code) if "FloatSlider(" in each)])
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    heading, order = tab.get_by_text(re.compile(r"Normalised similarity 0")), tab.locator(".widget-readout").nth(1)
    before = heading.inner_text()
    order.fill("1")
    order.press("Enter")
    expect(heading).not_to_have_text(before)


def test_notebook_10_correct_rerun_restart_and_train(notebook, tiny_model, tmp_path):
    tab, root = notebook
    texts = [each.text for each in argmine.corpora.load("sample")[:2]]
    columns = {"group": "owls", "email": "ann@example.org"}
    argmine.write([replace(each, metadata=columns) for each in argmine.load(tiny_model).parse_all(texts)], root / "in")
    cells = nbformat.read(ROOT / "notebooks/10-parse-your-text.ipynb", as_version=4).cells
    parameters, *code = [each.source for each in cells if each.cell_type == "code"]
    for name, value in {"path": "in", "save": "out", "corrections": "corrected", "show": "group"}.items():
        parameters = parameters.replace(f'\n{name} = ""', f'\n{name} = "{value}"')
    set_cells(tab, parameters, *code)
    run(tab)
    before = saved(root / "corrected")["text-1"]
    least = min(before.components + before.relations, key=lambda each: each.confidence)
    expect(tab.locator(".item b")).to_have_text(least.id)
    expect(tab.locator(".argmine-editor .columns")).to_have_text("group: owls")
    assert "ann@" not in tab.content()

    number = next(number for number, each in enumerate(code, 1) if "argmine.edit(" in each)
    tab.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {number}")
    run(tab, "run-cell")
    tab.click('.argmine-editor .box[data-n="0"]', position={"x": 9, "y": 9})
    tab.fill(".item input", "Thesis")
    press(tab, "Enter", "f")
    expect(tab.locator(".status")).to_contain_text("1 of 2 finished")
    wait_until(tab, lambda: saved(root / "out/parses.jsonl")["text-1"] == saved(root / "corrected")["text-1"])

    tab.evaluate(f"{SESSION}.restartKernel()")
    expect(tab.locator(".argmine-editor .status")).to_contain_text("choose Run All Cells")
    run(tab)
    assert tab.locator(".argmine-editor option").all_inner_texts() == ["✓ text-1", "○ text-2"]
    expect(tab.locator(".argmine-editor select")).to_have_value("○ text-2")
    tab.select_option(".argmine-editor select", index=0)
    expect(tab.locator('.argmine-editor .box[data-n="0"]')).to_contain_text("Thesis")
    expect(tab.locator(".argmine-editor .confidence")).to_have_count(0)

    with pytest.warns(Notice, match="finished, and are left out: text-2"):
        parser = argmine.train(root / "corrected", tmp_path, start=tiny_model, epochs=1, say=lambda _: None)
    assert "Thesis" in parser.description.scheme.types


def test_every_correction_by_mouse(edit):
    text = "😀 Go\r\nhome.\r\n\r\nIt is late. Owls call. We yawn."  # offsets count code points, and every line end
    tab, folder = edit(Document("d", text, metadata={"group": "owls"}))
    assert "No argument found" in tab.inner_text(".graph") and "owls" not in tab.inner_text(".argmine-editor")
    for words, kind in {"home": "MajorClaim", "It is late": "Claim", "Owls": "Premise"}.items():
        drag_over(tab, words)
        click(tab, kind)
    drag_over(tab, "We yawn")
    click(tab, "Move T3 here", "Link to", '.text [data-n="0"]', "attacks", "Retarget", '.text [data-n="1"]')
    click(tab, '.text [data-n="1"]', "Against")
    components = [("MajorClaim", "home"), ("Claim", "It is late", "Against"), ("Premise", "We yawn")]
    assert graph(saved(folder)["d"]) == (components, [("T3", "attacks", "T2")])
    click(tab, '.link[data-n="3"]', "Remove")
    assert graph(saved(folder)["d"]) == (components, [])
    click(tab, ".link", "Remove")  # the stance's link is the only one left
    assert graph(saved(folder)["d"])[0] == [components[0], ("Claim", "It is late"), components[2]]
    click(tab, "Undo", "Undo", "Finish")
    assert graph(saved(folder)["d"]) == (components, [("T3", "attacks", "T2")])


def test_every_correction_by_keyboard(edit):
    tab, folder = edit(Document("d", "Go home. It is late."), hostile(), parsed())
    tab.focus(".argmine-editor .graph")
    press(tab, "t", "Shift+ArrowRight", "2", "Escape", "}", "t", "End", *["Shift+ArrowLeft"] * 5, "3", "Escape")
    press(tab, "[", "[", "{", "l", "k", "Enter", "2", "Delete", "u", "j", "s")
    components = [("Claim", "Go home", "For"), ("Premise", "It is late")]
    assert graph(saved(folder)["d"]) == (components, [("T2", "attacks", "T1")])

    press(tab, ">", "j")
    assert tab.inner_text(".text mark") == HOSTILE and hostile().id in tab.inner_text(".argmine-editor select")
    assert "<i>$y$" in tab.inner_text(".item")
    assert tab.locator(".argmine-editor :is(script, i, u, mjx-container)").count() == 0


def test_a_double_click_or_a_held_key_acts_once(edit):
    tab, folder = edit(*map(parsed, "abcd"))

    def twice(name):
        """A double click that is slower than the kernel."""
        button(tab, name).hover()
        for count in (1, 2):
            tab.mouse.down(click_count=count)
            tab.mouse.up(click_count=count)
            wait_until_saved(tab)

    twice("Confirm")
    expect(button(tab, "Next unsure")).to_contain_text("(3)")
    twice("Finish")
    expect(button(tab, "Finish")).to_be_enabled()
    for _ in range(3):
        tab.keyboard.down("f")
        expect(button(tab, "Finish")).to_be_enabled()
        wait_until_saved(tab)
    tab.keyboard.up("f")
    assert [each.unfinished for each in saved(folder).values()] == [False, False, True, True]


def test_a_second_tap_on_f_finishes_nothing(edit):
    tab, folder = edit(*map(parsed, "abc"))
    tab.focus(".argmine-editor .graph")
    tab.evaluate(  # the page taps again as soon as the next document is there, however slow the machine is
        """() => new MutationObserver((_, observer) => {
            observer.disconnect();
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "f", bubbles: true}));
        }).observe(document.querySelector(".argmine-editor .text"), {childList: true})"""
    )
    press(tab, "f", "j")
    assert [each.unfinished for each in saved(folder).values()] == [False, True, True]


def test_typing_in_the_text_changes_nothing(edit):
    tab, folder = edit(parsed())
    before = saved(folder)
    for select in (lambda: click(tab, '.text [data-n="1"]'), lambda: drag_over(tab, "yawn")):
        select()
        tab.keyboard.press("Backspace")
        tab.keyboard.type("fix my 2 [slips]\n")
        tab.keyboard.press("Delete")
        tab.keyboard.insert_text("語")
        expect(tab.locator(".argmine-editor .status")).to_contain_text(re.compile("cannot be changed|Saved"))
        press(tab, "Escape", "n")
        assert saved(folder) == before and tab.text_content(".argmine-editor .text") == parsed().text


def test_no_key_reaches_jupyterlab_after_a_click_on_any_part(edit):
    tab, _ = edit(parsed())
    for part in [".item b", "button:disabled", ".legend", ".status", "summary", ".text"]:
        tab.evaluate(f"{NOTEBOOK}.content.activeCell.node.focus()")
        assert tab.locator(".argmine-editor:focus-within").count() == 0
        tab.locator(f".argmine-editor {part}").first.click(force=True)
        tab.evaluate("window.commands = []")
        for key in [*"abxddm1", "Shift+Enter", "Escape", "Escape", *"ax"]:
            tab.keyboard.press(key)
        assert [each for each in tab.evaluate("commands") if each.startswith("notebook:")] == [], part


def test_the_panes_and_the_caret_keep_their_place_in_a_long_text(edit):
    essay = marked_up("long", "\n\n".join(f"[C Claim number {n} stands]. Filler {n}." for n in range(1, 61)))
    components = [replace(each, confidence=0.2 if each.id == "T50" else 0.9) for each in essay.components]
    tab, folder = edit(replace(essay, components=components))

    def expect_in_view(name):
        expect(tab.locator(".item b")).to_have_text(name)
        for pane in (".text", ".graph"):
            expect(tab.locator(f"{pane} .chosen")).to_be_in_viewport()

    expect_in_view("T50")
    tab.focus(".argmine-editor .graph")
    press(tab, "Delete", "j")
    expect_in_view("T51")
    press(tab, "Shift+Tab", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "3")
    expect_in_view("T50")  # the new component has the free id
    press(tab, *["ArrowRight"] * 6, "Shift+ArrowRight", "3")
    assert [each.text for each in saved(folder)["long"].components[-2:]] == ["Filler", "51"]


@pytest.mark.parametrize("key", ["Delete", "Escape"])
def test_with_nothing_selected_the_caret_goes_to_the_last_selected_component(edit, key):
    tab, folder = edit(parsed())
    tab.focus(".argmine-editor .graph")
    press(tab, key, "t", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "3")
    assert saved(folder)["essay"].components[-1].text == "We"


def test_keys_in_the_document_list_change_nothing_and_a_click_there_leaves_the_keys_on(edit):
    tab, folder = edit(parsed("a"), parsed("b"))
    before = saved(folder)
    tab.focus(".argmine-editor select")
    press(tab, "1", "s", "f", "ArrowDown", "1", "Escape", "n")
    expect(tab.locator(".argmine-editor select")).to_have_value("○ b")
    assert saved(folder) == before
    tab.dispatch_event(".argmine-editor select", "pointerdown")  # a real click opens a menu that is outside the page
    tab.focus(".argmine-editor select")
    tab.select_option(".argmine-editor select", index=0)
    wait_until_saved(tab)
    press(tab, "1")
    assert saved(folder)["a"].components[2].type == "MajorClaim"
    expect(tab.locator(".argmine-editor .cycle")).to_have_text("Cycle: T2 → T3 → T2")


@pytest.fixture
def slow_kernel(edit):
    """An editor whose kernel answers one command for each call of `answer`."""
    code = """import time
handle, permit = editor._handle_command, editor._session.folder.path / "permit"
def handle_when_permitted(**message):
    while not permit.exists():
        time.sleep(0.02)
    handle(**message)
    permit.unlink()
editor._handle_command = handle_when_permitted"""
    tab, folder = edit(replace(parsed(), text=parsed().text + " 😀 Bats fly."), then=code)

    def answer():
        (folder / "permit").touch()
        wait_until(tab, lambda: not (folder / "permit").exists())
        return [(each.type, each.text) for each in saved(folder)["essay"].components]

    return tab, answer


def test_a_late_answer_leaves_the_name_being_typed(slow_kernel):
    tab, answer = slow_kernel
    tab.click('.box[data-n="0"]', position={"x": 9, "y": 9})
    tab.click(".item input")
    tab.keyboard.type("The")
    answer()
    expect(tab.locator(".item b")).to_have_text("T1")
    tab.keyboard.type("sis\n")  # outside the field, s would change the stance
    assert answer()[0] == ("Thesis", "Go home")
    expect(tab.locator(".item input")).to_have_value("")


def test_a_late_answer_leaves_the_words_being_selected(slow_kernel):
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


def test_a_late_answer_leaves_the_words_being_named(slow_kernel):
    tab, answer = slow_kernel
    drag_over(tab, "We yawn")
    tab.keyboard.press("3")
    drag_over(tab, "Bats fly")
    tab.click(".item input")
    answer()
    expect(tab.locator(".text mark")).to_have_count(4)
    tab.keyboard.type("Example\n")
    assert answer()[3:] == [("Premise", "We yawn"), ("Example", "Bats fly")]


def test_the_status_covers_every_queued_command(slow_kernel):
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


def test_a_kernel_that_crashes_is_noticed(edit):
    """The last test in the shared tab, which it leaves with a dialog open."""
    tab, folder = edit(parsed(), then="import os\n(editor._session.folder.path / 'pid').write_text(str(os.getpid()))")
    psutil.Process(int((folder / "pid").read_text())).kill()
    expect(tab.locator(".argmine-editor .status")).to_contain_text("choose Run All Cells")
