"""`argmine bench gpu`, with the host in the GPU's place, and on a GPU where there is one."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch

from argmine.kernel import FactoredSequenceKernel, backends
from argmine.kernel.backends.cupy import CupyBackend
from argmine_papers.bench import gpu, torch_kernel
from argmine_papers.bench.inputs import generated_sentences
from argmine_papers.bench.measuring import Measurement, entry
from argmine_papers.bench.timing import timing_run
from cuda_on_host import HostDevice

pytestmark = pytest.mark.slow


@pytest.fixture
def on_host(monkeypatch, tmp_path):
    backend, probe = CupyBackend(HostDevice(tmp_path), threads=32), backends._probe
    monkeypatch.setattr(backends, "_probe", lambda name: backend if name == "cupy" else probe(name))
    monkeypatch.setattr(gpu, "choose_device", lambda name: torch.device("cpu"))
    monkeypatch.setattr(gpu, "generated_sentences", lambda count: [x[:6] for x in generated_sentences(count)])
    monkeypatch.setitem(sys.modules, "argmine_tool.parser.benchmarks.gpu", None)
    monkeypatch.setattr(gpu, "_multiply_adds_per_second", lambda arrays: 1e9)
    monkeypatch.setattr(gpu, "CudaEngine", gpu.TorchEngine)
    monkeypatch.setattr(gpu, "LAUNCH_SETTINGS", {"threads": (32, 64), "rows": (7,)})
    return backend


@pytest.mark.parametrize("where", ["host", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_command_checks_times_and_records(request, run, home, where):
    if where == "host":
        request.getfixturevalue("on_host")
    status, output, errors = run("bench", "gpu", "--quick", "--json")
    assert status == 0, errors
    # Read as plain JSON, since a machine with a GPU may lack pydantic.
    table = json.loads((home / f"runs/{timing_run('gpu', quick=True).key}.json").read_bytes())["tables"]["entries"]
    recorded = pd.DataFrame(table["rows"].values(), columns=table["columns"])
    assert [entry["name"] for entry in json.loads(output)][: len(recorded)] == list(recorded["name"])
    is_launch = recorded["name"].str.startswith(gpu.LAUNCH)
    assert is_launch.sum() >= 2 and recorded["largest_difference"][~is_launch].notna().sum() == 6
    assert (recorded["gpu"] == "the host").all() == (where == "host")


def test_the_parsers_suite_runs_too_or_is_skipped_by_name(monkeypatch, run, home):
    monkeypatch.setattr(gpu, "entries", lambda quick: [entry("Kernel", *[Measurement(1, 0, 0), ""] * 2)])
    monkeypatch.setattr("argmine_tool.parser.benchmarks.gpu.choose_device", lambda name: torch.device("cpu"))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "the host")
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "transformers", None)
        status, output, errors = run("bench", "gpu", "--quick")
    assert status == 0 and "parser-gpu is skipped, because the package transformers" in errors
    assert "Parsing" not in output and len(list(home.glob("runs/timing/*"))) == 1
    status, output, errors = run("bench", "gpu", "--quick")
    assert status == 0 and "Parsing" in output and len(list(home.glob("runs/timing/*"))) == 2


def test_a_wrong_result_is_an_error_and_leaves_no_record(on_host, monkeypatch, run, home):
    monkeypatch.setattr(on_host.device, "to_host", lambda array: np.array(array) * 1.01)
    status, _, errors = run("bench", "gpu", "--quick")
    assert status == 1 and "differs from its baseline" in errors
    assert not list(home.rglob("*.json"))


def test_without_a_gpu_the_command_says_what_it_needs(monkeypatch, run):
    monkeypatch.setattr(backends, "_probe", lambda name: "no driver")
    status, _, errors = run("bench", "gpu")
    assert status == 1 and "NVIDIA GPU" in errors


def test_it_imports_no_package_for_text_files_or_notebooks():
    absent = ["spacy", "papermill", "IPython", "matplotlib", "pydantic", "pooch", "psutil", "tqdm", "safetensors"]
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); import argmine_papers.bench.gpu"
    subprocess.run([sys.executable, "-c", f"{code}, argmine_papers.bench.timing, argmine_papers.cli"], check=True)


def test_the_torch_baseline_equals_the_numpy_back_end(monkeypatch):
    monkeypatch.setattr(torch_kernel, "_BLOCK", 8)
    X = generated_sentences(20)
    X += [X[3], ()]
    kernel = FactoredSequenceKernel(3, 0.7, (1, 0, 2), backend="numpy")
    np.testing.assert_allclose(torch_kernel.gram_matrix(kernel, X, torch.device("cpu")), kernel(X), atol=1e-5)
