"""`argmine reproduce` for one figure, its plan, and its failures."""

import os
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest
from argmine_papers.lab.evidence import cells_needed
from argmine_papers.lab.survey import survey

from argmine.errors import ArgmineError, InputError
from argmine_papers.lab.plan import plan
from argmine_papers.lab.reproduce import find_notebooks, reproduce
from argmine_papers.paths import shipped
from argmine_papers.runs.record import Record
from support import ROOT, save

FIGURES = ROOT / "figures"
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("cells", "needed"),
    [
        (["import a", "from b import c as d", "e = 1", "a.f(d)"], [0, 1, 3]),
        (["x = 1", "x = 2", "print(x)"], [1, 2]),
        (["x = 1", "x = x + 1", "x += 1", "print(x)"], [0, 1, 2, 3]),
        (["d = {}", "d[0] = 1", "print(d)"], [0, 1, 2]),
        (["x = 1", "y = 2", "def f(x):\n    return x + y", "f(3)"], [1, 2, 3]),
        (["n = 1", "for n in range(3):\n    print(n)", "[n for n in range(3)]"], [2]),
    ],
)
def test_the_cells_that_a_cell_needs(cells, needed):
    assert cells_needed(cells) == needed


@slow
def test_table_2_is_computed_without_the_essays(tmp_path, capsys):
    figures = reproduce(["potash2017/table2"], {"profile": "sample", "folds": "5", "out": str(tmp_path)})
    assert {path.stem for path in figures.glob("*/*")} == {"table2"}
    assert "0 read from records, 10 computed" in capsys.readouterr().out  # five folds, of the model and the baselines
    assert not list((tmp_path / "notebooks").iterdir())


@slow
def test_a_plan_counts_the_runs_and_the_time_of_their_records(home):
    (item,) = (each for each in survey(*find_notebooks(["04"]), {}).items if each.name == "potash2017/table2")
    seconds = sum(Record.read(shipped("results") / f"{run.key}.json").origin["seconds"] for run in item.runs)
    text = plan(["figures/potash2017/table2.csv"], {"fresh": True})
    assert f"In all: 100 runs, about {seconds / 60:.0f} min." in text
    assert "Corpus microtexts: will be downloaded" in text and "essays" not in text
    assert not list(home.iterdir())


@slow
def test_a_plan_estimates_what_was_never_run():
    assert "In all: 0 runs." in plan(["02"], {})
    assert re.search(r"sequence kernel on araucaria: 14 runs, about \d+ (s|min)", plan(["02"], {"cost": "3"}))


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
