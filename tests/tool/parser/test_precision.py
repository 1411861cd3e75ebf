import os
import subprocess
import sys

import pytest
import torch

import argmine
from argmine.errors import InputError, UnavailableError
from argmine_tool.parser import precision
from argmine_tool.parser.settings import TINY

SAMPLE = argmine.corpora.load("sample")
needs_vnni = pytest.mark.skipif(not precision.has_int8(), reason="needs a processor with VNNI")
LOWER = [pytest.param("int8", marks=needs_vnni), "bfloat16"]


@pytest.mark.parametrize("name", LOWER)
def test_a_lower_precision_gives_nearly_the_reference_parses(tiny_model, name):
    parser = argmine.load(tiny_model, device="cpu", precision=name)
    ours, reference = (list(each.parse_all(SAMPLE)) for each in (parser, argmine.load(tiny_model, precision="float32")))
    assert parser.precision == name and ours != reference
    assert argmine.evaluate(reference, ours)["component_f1"] > 0.9


@pytest.mark.parametrize("name", LOWER)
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
