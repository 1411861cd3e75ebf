import pytest

import argmine

pytestmark = pytest.mark.gpu


def test_a_parser_trained_on_the_gpu_scores_the_same_on_the_cpu(tmp_path):
    for package in ("transformers", "safetensors", "pydantic", "networkx"):
        pytest.importorskip(package)
    from argmine_tool.parser.assembly import assemble
    from argmine_tool.parser.fitting import fit
    from argmine_tool.parser.settings import TINY, Settings
    from argmine_tool.parser.store import PARSERS

    sample = argmine.corpora.load("sample")
    on_gpu = fit(sample, [], Settings(**TINY | {"epochs": 20}), tmp_path)
    assert on_gpu.description.training["device"] == "cuda" and min(on_gpu.score(sample).values()) > 0.5
    on_cpu = assemble(*PARSERS.load(tmp_path), device="cpu")
    assert on_cpu.score(sample) == pytest.approx(on_gpu.score(sample), abs=0.02)
