import pytest

import argmine

pytestmark = pytest.mark.gpu


def test_a_parser_trained_on_the_gpu_scores_the_same_on_the_cpu(tmp_path):
    for package in ("transformers", "safetensors", "pydantic", "networkx"):
        pytest.importorskip(package)
    from argmine_tool.parser.settings import TINY

    sample = argmine.corpora.load("sample")
    on_gpu = argmine.train(sample, tmp_path, [], say=lambda _: None, **TINY | {"epochs": 20})
    assert on_gpu.description.training["device"] == "cuda" and min(on_gpu.score(sample).values()) > 0.5
    assert argmine.load(tmp_path, device="cpu").score(sample) == pytest.approx(on_gpu.score(sample), abs=0.02)
