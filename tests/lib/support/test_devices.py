"""Beside an NVIDIA card that torch lists but cannot use."""

import pytest
import torch
import torch._dynamo  # it lists torch's functions on import, which must happen before they are replaced

import argmine
from argmine._support.devices import choose_device
from argmine.errors import Notice, UnavailableError
from argmine.pointer import JointPointer
from argmine_tool.parser.settings import TINY
from support import ROOT


@pytest.fixture(autouse=True)
def unusable_card(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "_lazy_init", fail)
    monkeypatch.setattr(torch.cuda, "get_rng_state", fail)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "current_stream", fail)  # which torch.optim's classes ask for in each step


def test_training_on_the_cpu_leaves_the_card_alone(tmp_path):
    documents = argmine.corpora.load("sample")[:3]
    parser = argmine.train(documents, tmp_path, [], device="cpu", **TINY | {"epochs": 1})
    assert parser.description.training["device"] == "cpu"


def test_auto_takes_the_cpu_and_says_why(tiny_model):
    with pytest.warns(Notice, match="no kernel image"):
        assert JointPointer.load(ROOT / "tests/stored/pointer-1").device_ == "cpu"
    with pytest.warns(Notice, match="no kernel image"):
        assert argmine.load(tiny_model).network.device.type == "cpu"


def test_asking_for_the_card_is_an_error_with_its_cause():
    with pytest.raises(UnavailableError, match="no kernel image"):
        choose_device("cuda")
