"""The commands in a copy of the project that lacks tool/, and whose code and records a test may edit."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT, hiding

pytestmark = pytest.mark.slow
NETWORK, NOTEBOOK_14 = "lib/argmine/pointer/network.py", "notebooks/14-future-work.ipynb"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """numba's compiled code comes along, since the files keep their times."""
    root = tmp_path_factory.mktemp("project")
    for folder in ("lib", "notebooks", "results", "figures"):
        shutil.copytree(ROOT / folder, root / folder)
    (root / "sitecustomize.py").write_text(hiding(["argmine_tool"]))  # cuts the environment's own link to tool/
    return root


@pytest.fixture
def python(project):
    def python(*arguments):
        paths = os.pathsep.join(map(str, (project, project / "lib", project / "notebooks")))
        environment = os.environ | {"PYTHONPATH": paths, "https_proxy": "http://127.0.0.1:9"}  # no download succeeds
        options = {"cwd": project, "env": environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([sys.executable, *map(str, arguments)], text=True, **options)
        return done.returncode, done.stdout

    return python


@pytest.fixture
def argmine(python):
    return lambda *arguments: python("-m", "argmine", *arguments)


@pytest.fixture
def edit(project):
    """Replace some text in a file of the copy, until the end of the test."""
    originals = {}

    def edit(name, old, new):
        text = originals.setdefault(project / name, (project / name).read_text("utf-8"))
        assert old in text
        (project / name).write_text(text.replace(old, new), "utf-8")

    yield edit
    for path, text in originals.items():
        path.write_text(text, "utf-8")


def test_without_the_tool_and_after_a_comment_the_papers_figures_are_drawn_unchanged(argmine, edit, tmp_path):
    edit(NETWORK, "# Equation 8", "# The eighth equation")
    papers = [f"{path.parent.name}/{path.stem}" for path in ROOT.glob("figures/*20*/*.runs")]
    status, output = argmine("reproduce", *papers, "--out", tmp_path)
    assert status == 0 and set(re.findall(r"(\d+) computed", output)) == {"0"}, output
    for name in papers:
        assert (tmp_path / f"figures/{name}.csv").read_bytes() == (ROOT / f"figures/{name}.csv").read_bytes()
    status, output = argmine("reproduce", "--plan")
    assert status == 0 and "In all: 0 runs" in output and "14-" in output and "09-" not in output, output


EDITS = {
    "atan": (NETWORK, "torch.tanh(", "torch.atan(", "potash2017/table1", "argmine/pointer/network.py"),
    "a clamp": (NETWORK, ".squeeze(2)", ".squeeze(2).clamp(-5, 5)", "potash2017/table2", "argmine/pointer/network.py"),
    "swapped sets": (
        "lib/argmine/corpora/splitting.py",
        'parts["train"] | parts["dev"], parts["test"]',
        'parts["test"], parts["train"] | parts["dev"]',
        "potash2017/table4",
        "argmine/corpora/splitting.py",
    ),
    "folds that are not grouped": (
        "notebooks/argmine_papers/rooney/methods.py",
        'if run.settings["grouped"]',
        "if False",
        "beyond/rooney_confusion",
        "argmine_papers/rooney/methods.py",
    ),
    "another cost in a cell": (
        NOTEBOOK_14,
        "LogisticRegression(",
        "LogisticRegression(C=0.01, ",
        "beyond/future_polarity",
        "the cell that defines train_with_polarity",
    ),
}


@pytest.mark.parametrize("change", EDITS)
def test_after_an_edit_the_shipped_numbers_are_not_shown(argmine, edit, tmp_path, change):
    *replacement, figure, named = EDITS[change]
    edit(*replacement)
    status, output = argmine("reproduce", figure, "--out", tmp_path)
    assert status == 1 and not list(tmp_path.glob("figures/*/*")), output
    if change == "folds that are not grouped":  # these runs are cheap, so the notebook sets out to compute them
        assert "araucaria corpus could not be downloaded" in output
    else:
        assert f"(changed: {named})" in output and re.search(r"All the runs take about .*\d hours in notebook", output)


def test_an_edit_in_a_running_process_asks_for_a_restart(python, edit):
    edit(NETWORK, "", "")
    status, output = python(
        "-c",
        f"""
from pathlib import Path
from argmine_papers.potash.experiments import Potash
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.runner import Runner, Store
study = Potash(Runner(Store(Path("results"))), PROFILES["standard"])
print(len(study.table4()), "cells")
Path("{NETWORK}").write_text(Path("{NETWORK}").read_text("utf-8").replace("tanh(", "atan("), "utf-8")
study.table4()
""",
    )
    assert status == 1 and "21 cells" in output and "network.py has been edited since it was imported" in output, output


class TestAccept:
    START = """
from pathlib import Path
from argmine_papers.potash.experiments import Potash
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.runner import Runner, Store
from argmine_papers.verification.accept import accept_in
run, store = Potash(None, PROFILES[{profile!r}]).{corpus}()[0], Store(Path({own!r}), (Path("results"),))
"""
    ACCEPT = "assert not store.get(run); accept_in(store, [(run, store.any_record(run))], print); assert store.get(run)"

    def test_a_rename_can_be_accepted(self, python, edit, tmp_path):
        start = self.START.format(profile="sample", corpus="microtexts", own=str(tmp_path))
        assert python("-c", start + "Runner(store).record(run)")[0] == 0
        edit(NETWORK, "w1_e", "targets")
        status, output = python("-c", start + self.ACCEPT)
        assert status == 0 and "Training by autograd" in output and "Accepted" in output, output

    def test_atan_cannot(self, real_corpora, python, edit, tmp_path):
        """On a shipped record, since a tiny network's first epochs stay where atan and tanh agree."""
        edit(NETWORK, "torch.tanh(", "torch.atan(")
        start = self.START.format(profile="standard", corpus="essays", own=str(tmp_path))
        status, output = python("-c", start + self.ACCEPT)
        assert status == 1 and "because the change alters results" in output and "an early loss is" in output, output


class TestVerify:
    def census(self, project):
        return "results/" + (project / "figures/rooney2012/table1.runs").read_text("utf-8").split()[0]

    def test_a_right_record_passes_and_one_changed_count_fails(self, real_corpora, argmine, project, edit):
        status, output = argmine("verify", "rooney2012/table1")
        report = (project / "argmine-output/verification.md").read_text("utf-8")
        assert status == 0 and "| rooney2012/table1 | 1 | 1 | 100.0% | passes |" in report, output
        assert report in output and "on cpu: every count is the same" in report and "Back ends" in report

        edit(self.census(project), '"documents": [662]', '"documents": [663]')  # which Table 1 does not show
        status, output = argmine("verify", "rooney2012/table1")
        assert status == 1 and "behind rooney2012/table1: 'count' of row 'documents'" in output

    def test_a_figure_that_does_not_follow_from_its_records_fails_without_a_corpus(self, argmine, project, edit):
        edit(self.census(project), '"None": [', '"None": [1')
        status, output = argmine("verify", "rooney2012/table1")
        assert status == 1 and "its records do not give figures/rooney2012/table1.csv" in output
        assert "araucaria corpus could not be downloaded" in output

    def test_changed_code_fails_and_too_little_time_is_incomplete(self, argmine, edit):
        status, output = argmine("verify", "potash2017/table2", "--minutes", "0.02")
        assert status == 3 and re.search("INCOMPLETE, unchecked: .*the pointer model on microtexts", output), output
        edit(NETWORK, "torch.tanh(", "torch.atan(")
        status, output = argmine("verify", "potash2017/table2", "--minutes", "0.02")
        assert status == 1 and "changed: argmine/pointer/network.py" in output
