import os
import subprocess
import sys
from unittest.mock import Mock

import pytest
import torch

import argmine
from argmine.errors import InputError, UnavailableError
from argmine_tool.parser import precision, pretrained
from argmine_tool.parser.settings import TINY
from argmine_tool.parser.tokens import tokenize
from argmine_tool.parser.windows import window_batches

pytestmark = pytest.mark.slow
SAMPLE = argmine.corpora.load("sample")
needs_vnni = pytest.mark.skipif(not precision.has_int8(), reason="needs a processor with VNNI")
LOWER = [pytest.param("int8", marks=needs_vnni), "bfloat16"]


@pytest.mark.parametrize("name", LOWER)
def test_a_lower_precision_gives_nearly_the_reference_parses(tiny_model, name):
    parser = argmine.load(tiny_model, device="cpu", precision=name)
    ours, reference = (list(each.parse_all(SAMPLE)) for each in (parser, argmine.load(tiny_model, precision="float32")))
    assert parser.precision == name and ours != reference
    assert argmine.evaluate(reference, ours)["component_f1"] > 0.9


@pytest.mark.parametrize("name", [*LOWER, "float32"])
def test_a_parse_does_not_depend_on_the_other_texts(tiny_model, name):
    parser = argmine.load(tiny_model, device="cpu", precision=name)
    assert list(parser.parse_all(SAMPLE)) == [parser.parse(each) for each in SAMPLE[::-1]][::-1]


@pytest.mark.parametrize("name", LOWER)
def test_training_in_a_lower_precision_follows_the_reference(tmp_path, name):
    def losses(name):
        parser = argmine.train(SAMPLE[:8], tmp_path / name, [], device="cpu", precision=name, **TINY | {"epochs": 3})
        assert parser.description.training["precision"] == name
        return [epoch["loss"] for epoch in parser.description.training["curve"]]

    assert losses(name) == pytest.approx(losses("float32"), rel=0.05)


def test_auto_takes_int8_only_where_it_gains(monkeypatch):
    def chosen(name, width=768):
        return precision.choose_precision(name, torch.device("cpu"), width)

    monkeypatch.setattr(precision, "has_int8", lambda: True)
    assert (chosen("auto"), chosen("auto", width=48), chosen("float32")) == ("int8", "float32", "float32")
    monkeypatch.setattr(precision, "has_int8", lambda: False)
    assert chosen("auto") == "float32"
    with pytest.raises(UnavailableError, match="VNNI"):
        chosen("int8")
    with pytest.raises(InputError, match="no precision 'half'"):
        chosen("half")


@needs_vnni
def test_int8_is_not_used_where_its_sums_would_overflow():
    code = "from argmine_tool.parser.precision import has_int8; assert not has_int8()"
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, check=True)


@pytest.mark.parametrize("operators", [object(), Mock(qlinear_prepack=Mock(side_effect=RuntimeError("other schema")))])
def test_without_the_undocumented_operators_the_parser_computes_in_float32(tiny_model, monkeypatch, operators):
    monkeypatch.setattr(torch.ops, "onednn", operators, raising=False)
    monkeypatch.setattr(precision, "_NARROWEST", 0)
    precision.has_int8.cache_clear()
    try:
        parser = argmine.load(tiny_model, device="cpu")
        assert parser.precision == "float32" and parser.parse(SAMPLE[0].text).components
    finally:
        precision.has_int8.cache_clear()


def test_attention_is_never_left_to_cudnn(tiny_model):
    parser, seen = argmine.load(tiny_model, precision="float32"), []
    parser.network.encoder.model.register_forward_hook(lambda *_: seen.append(torch.backends.cuda.cudnn_sdp_enabled()))
    parser.parse(SAMPLE[0].text)
    assert seen == [False] and torch.backends.cuda.cudnn_sdp_enabled()


def test_a_batch_for_a_gpu_is_bounded_with_its_padding(monkeypatch):
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor)
    tokenizer = pretrained.fetch("blank").tokenizer
    texts = [tokenize("No.", tokenizer)] * 5000 + [tokenize(" ".join(each.text for each in SAMPLE) * 15, tokenizer)]
    batches = list(window_batches(texts, tokenizer, 510, torch.device("cuda")))
    assert 16_000 < max(batch.ids.numel() for batch in batches) <= 16_384
    assert sum(int(batch.kept.sum()) for batch in batches) == sum(map(len, texts))
