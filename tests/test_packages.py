"""The division into three packages: the library is small and needs little, and the papers do without the tool."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT

MOST_LINES = 6000


def hiding(packages):
    """Code after which these packages are as if not installed."""
    return f"""
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in {packages} else find(name, *more)
"""


def test_the_library_is_small_and_holds_no_weights():
    files = [path for path in (ROOT / "lib").rglob("*.*") if "__pycache__" not in path.parts]
    assert sum(len(path.read_bytes().splitlines()) for path in files if path.suffix in (".py", ".cu")) <= MOST_LINES
    assert sum(path.stat().st_size for path in files) < 3_000_000


@pytest.mark.slow
def test_both_methods_train_with_numpy_scikit_learn_numba_and_torch_alone():
    absent = "argmine_papers argmine_tool lxml matplotlib pandas pooch psutil pydantic safetensors spacy tqdm"
    code = f"""
{hiding(absent.split())}
from argmine.kernel import SequenceKernelSVC
from argmine.pointer import JointPointer
from toy_passages import toy_passages
print(SequenceKernelSVC(weights=(1,)).fit([["so"], ["as"]], ["C", "P"]).predict([["as", "if"]]))
print(JointPointer(epochs=1, input_size=8, encoder_size=4).fit(toy_passages(9), progress=False).epoch_)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "tests", text=True) == "['P']\n1\n"


@pytest.fixture(scope="module")
def without_tool(tmp_path_factory):
    """A copy of the project that lacks tool/. numba's compiled code comes along, since the files keep their times."""
    root = tmp_path_factory.mktemp("project")
    for folder in ("lib", "notebooks", "results"):
        shutil.copytree(ROOT / folder, root / folder)
    # The environment's own link to tool/ is cut as well.
    (root / "sitecustomize.py").write_text(hiding(["argmine_tool"]))
    return root


def papermill(root, number):
    (notebook,) = root.glob(f"notebooks/{number}-*.ipynb")
    paths = os.pathsep.join(map(str, (root, root / "lib", root / "notebooks")))
    environment = os.environ | {"PYTHONPATH": paths, "JUPYTER_PREFER_ENV_PATH": "1"}
    command = [sys.executable, "-m", "papermill", notebook, "out.ipynb", "--log-output"]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    return done.returncode, done.stderr[-3000:]


@pytest.mark.slow
@pytest.mark.parametrize("number", ["01", "02", "03", "05", "06", "07"])
def test_the_papers_notebooks_run_without_the_tool(without_tool, number):
    status, log = papermill(without_tool, number)
    assert status == 0 and " 0 computed" in log, log


@pytest.mark.slow
def test_notebook_04_shows_its_tables_after_a_comment_and_stops_after_an_edit(without_tool):
    network, table = (
        without_tool / "lib/argmine/pointer/network.py",
        without_tool / "argmine-output/figures/potash2017/table1.csv",
    )
    source = network.read_text("utf-8")
    try:
        network.write_text(source.replace("torch.tanh(", "torch.relu("), "utf-8")
        status, log = papermill(without_tool, "04")
        assert status and "pointer model behaves differently" in log and "min of one core" in log, log
        assert not table.exists()
    finally:
        network.write_text(f"# A comment.\n{source}", "utf-8")
    status, log = papermill(without_tool, "04")
    assert status == 0 and " 0 computed" in log, log
    assert table.read_bytes() == (ROOT / "figures/potash2017/table1.csv").read_bytes()
