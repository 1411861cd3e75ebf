import os
import subprocess
import sys
from functools import partial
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
needs_int8 = pytest.mark.skipif(not precision.weight_bits(), reason="needs an x86 processor with AVX2")
LOWER = [pytest.param("int8", marks=needs_int8), "bfloat16"]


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


@pytest.mark.parametrize(
    ("bits", "parsing", "training"), [(8, "int8", "int8"), (7, "int8", "float32"), (0, "float32", "float32")]
)
def test_auto_takes_int8_only_where_it_gains(monkeypatch, bits, parsing, training):
    monkeypatch.setattr(precision, "weight_bits", lambda: bits)
    chosen = partial(precision.choose_precision, "auto", torch.device("cpu"))
    assert (chosen(768), chosen(768, training=True), chosen(48)) == (parsing, training, "float32")


def test_a_precision_that_cannot_be_had_is_refused(monkeypatch):
    monkeypatch.setattr(precision, "weight_bits", lambda: 0)
    with pytest.raises(UnavailableError, match="AVX2"):
        precision.choose_precision("int8", torch.device("cpu"), 768)
    with pytest.raises(InputError, match="no precision 'half'"):
        precision.choose_precision("half", torch.device("cpu"), 768)


@needs_int8
@pytest.mark.parametrize("rows", [1, 7, 300])
def test_integer_sums_are_exact_even_for_the_largest_weights_and_inputs(rows):
    torch.manual_seed(0)
    weight, inputs = torch.randn(48, 768).sign(), torch.randn(rows, 768).gt(0).float()
    product = precision._Int8Product(*precision._rounded(weight, precision.weight_bits()))
    torch.testing.assert_close(product(inputs, torch.zeros(48)), inputs @ weight.T, atol=1e-3, rtol=1e-5)


@needs_int8
def test_with_avx2_alone_weights_have_7_bits_and_attention_stays_in_float32():
    code = "from argmine_tool.parser.precision import *; assert weight_bits() == 7 and not has_fast_bfloat16()"
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, check=True)


@pytest.mark.parametrize("operators", [object(), Mock(qlinear_prepack=Mock(side_effect=RuntimeError("other schema")))])
def test_without_the_undocumented_operators_the_parser_computes_in_float32(tiny_model, monkeypatch, operators):
    monkeypatch.setattr(torch.ops, "onednn", operators, raising=False)
    monkeypatch.setattr(precision, "_NARROWEST", 0)
    precision.weight_bits.cache_clear()
    try:
        parser = argmine.load(tiny_model, device="cpu")
        assert parser.precision == "float32" and parser.parse(SAMPLE[0].text).components
    finally:
        precision.weight_bits.cache_clear()


def test_attention_is_never_left_to_cudnn(tiny_model):
    parser, seen = argmine.load(tiny_model, precision="bfloat16"), []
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
