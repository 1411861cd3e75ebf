import json

import pytest


def test_bench_parser(run):
    status, output, _ = run("bench", "parser", "--quick")
    assert status == 0 and "the bare encoder" in output and output.count("words a second") == 2
    assert output.count("edge F1") == 2


def test_bench_training(run):
    status, output, _ = run("bench", "training", "--quick")
    assert status == 0 and "as fast as autograd in float32" in output


def test_bench(run):
    status, output, _ = run("bench", "pointer", "--quick", "--json")
    first, *_ = json.loads(output)
    assert status == 0 and "epoch" in first["name"] and "generated" in first["input"] and "nn.LSTM" in first["baseline"]
    assert first["speedup"] == pytest.approx(first["baseline_seconds"] / first["seconds"])
