"""`argmine reproduce` for one figure, its plan, and its failures."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from argmine.errors import ArgmineError, InputError
from argmine_papers.lab.index import figures_of, is_needed, recorded_notebooks
from argmine_papers.lab.plan import plan
from argmine_papers.lab.reproduce import reproduce
from argmine_papers.paths import shipped
from argmine_papers.runs.record import Record
from support import ROOT, save

FIGURES = ROOT / "figures"
slow = pytest.mark.slow


def test_the_tags_name_every_figure_and_give_each_the_cells_that_it_needs(tmp_path):
    tagged = [(path, figure) for path in recorded_notebooks() for figure in figures_of(path)]
    drawn = {f"{path.parent.name}/{path.stem}" for path in FIGURES.glob("*/*")}
    assert sorted(figure for _, figure in tagged) == sorted(drawn)
    for path, figure in [*tagged, *((path, path.stem) for path in recorded_notebooks())]:
        needed = [
            "".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"] if is_needed(cell, [figure])
        ]
        save(tmp_path, {f"{figure}.py": "\n".join(needed)})
    undefined = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "F821", tmp_path]
    assert subprocess.run(undefined).returncode == 0


def test_the_figures_list_every_record_and_no_other():
    listed = {line.split()[0] for path in FIGURES.glob("*/*.runs") for line in path.read_text("utf-8").splitlines()}
    kept = {f"{path.parent.name}/{path.name}" for path in shipped("results").glob("*/*.json")}
    assert listed == {file for file in kept if not file.startswith("sources/")}


def test_every_shipped_record_cites_a_commit_of_the_history():
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=FIGURES, capture_output=True, text=True).stdout.split()

    if not shutil.which("git") or git("rev-parse", "--is-shallow-repository") != ["false"]:
        pytest.skip("needs the history of the repository")
    history = {commit[:12] for commit in git("rev-list", "HEAD")}
    records = [Record.read(path) for path in shipped("results").glob("*/*.json") if path.parent.name != "sources"]
    assert len(records) > 400 and [each.file for each in records if each.origin["commit"] not in history] == []


@slow
def test_table_2_is_computed_without_the_essays(tmp_path, capsys):
    figures = reproduce(["potash2017/table2"], {"profile": "sample", "folds": "5", "out": str(tmp_path)})
    assert {path.stem for path in figures.glob("*/*")} == {"table2"}
    assert "0 read from records, 10 computed" in capsys.readouterr().out  # five folds, of the model and the baselines
    assert not list((tmp_path / "notebooks").iterdir())


@slow
def test_a_plan_counts_the_runs_and_the_time_of_their_records(home):
    files = (FIGURES / "potash2017/table2.runs").read_text("utf-8").split()[::3]
    seconds = sum(Record.read(shipped("results") / file).origin["seconds"] for file in files)
    text = plan(["figures/potash2017/table2.csv"], {"fresh": True})
    assert f"In all: 100 runs, about {seconds / 60:.0f} min." in text
    assert "Corpus microtexts: will be downloaded" in text and "essays" not in text
    assert not list(home.iterdir())


@slow
def test_a_plan_counts_no_run_that_is_recorded_and_guesses_at_none():
    assert "In all: 0 runs." in plan(["02"], {})
    with pytest.raises(InputError, match="no other parameter"):
        plan(["02"], {"cost": "3"})


def test_a_plan_runs_no_notebook_that_works_on_a_users_files():
    with pytest.raises(InputError, match="your own data"):
        plan(["10"], {})


@slow
def test_the_notebooks_after_a_failed_one_still_run(tmp_path, capsys):
    save(tmp_path, {"figures/rooney2012": ""})
    with pytest.raises(ArgmineError, match=r"^01-rooney-corpus: cannot write .*another out$"):
        reproduce(["01", "08"], {"out": str(tmp_path)})
    assert re.search(r"01-rooney-corpus .* failed\n08-speed .* 0 computed", capsys.readouterr().out)
    assert "speed" in (tmp_path / "figures/README.md").read_text("utf-8")


@slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_progress_shows_at_once_and_ctrl_c_ends_in_one_line(tmp_path):
    command = [sys.executable, "-m", "argmine", "reproduce", "04", "--profile", "sample", "-p", "epochs", "100000"]
    with (tmp_path / "errors").open("w") as errors:
        process = subprocess.Popen(
            command, cwd=tmp_path, stderr=errors, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
    while process.poll() is None and "Computing runs" not in (tmp_path / "errors").read_text():
        time.sleep(0.1)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130 and children and not psutil.wait_procs(children, timeout=30)[1]
    lines = [line for line in (tmp_path / "errors").read_text().splitlines() if line.strip()]
    assert [line[:12] for line in lines if not line.startswith("Computing runs")] == ["Interrupted."]


def test_a_folder_that_cannot_be_written_ends_in_one_line(tmp_path):
    save(tmp_path, {"file": ""})
    with pytest.raises(InputError, match=r"^cannot write to .*; name another folder with --out$"):
        reproduce(["01"], {"out": str(tmp_path / "file/out")})


@pytest.mark.parametrize(
    ("names", "given", "message"),
    [
        (["nothing"], {}, "no notebook"),
        (["01"], {"decays": "0.5"}, "no chosen notebook has"),
        (["02"], {"decays": "[2]"}, "at most 1"),
        ([], {"profile": "quick"}, "one of sample"),
        ([], {"profile": "sample", "out": str(ROOT)}, "only the default"),
        ([], {"seeds": "1", "out": str(FIGURES)}, "only the default"),
    ],
)
def test_reproduce_refuses_before_it_starts(names, given, message):
    with pytest.raises(InputError, match=message):
        reproduce(names, given)
