"""The division into three packages: the library is small and needs little, and the papers do without the tool."""

import subprocess
import sys

import pytest

from support import ROOT, hiding

MOST_LINES = 6000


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
