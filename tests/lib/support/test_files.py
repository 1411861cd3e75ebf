"""Neither model loses a file, or ends in a traceback, when its folder is not as it should be."""

import resource
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
import torch

import argmine
from argmine._support.adam import Adam
from argmine.errors import InputError, UnavailableError
from argmine.pointer import JointPointer, estimator
from argmine.pointer.fast.cpu import CpuEngine
from argmine_tool.parser.fitting import CHECKPOINT, Learner
from argmine_tool.parser.settings import TINY
from support import ROOT, save

SAMPLE = argmine.corpora.load("sample")[:4]
STORED = ROOT / "tests/stored"


def train_parser(folder):
    argmine.train(SAMPLE, folder, [], device="cpu", **TINY | {"epochs": 1})


def fit_pointer(documents=SAMPLE, model=None, **options):
    model = model or JointPointer(device="cpu", epochs=2, input_size=8, encoder_size=4)
    return model.fit(argmine.text.passages(documents, model="blank"), progress=False, **options)


def train_pointer(folder):
    fit_pointer(checkpoint=folder / CHECKPOINT).save(folder)


def interrupt(*_):
    raise KeyboardInterrupt


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextmanager
def no_room_past(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(("train", "other"), [(train_pointer, "parser-1"), (train_parser, "pointer-1")])
def test_the_other_models_folder_is_refused(tmp_path, train, other):
    folder = shutil.copytree(STORED / other, tmp_path / other)
    with pytest.raises(InputError, match="some other model"):
        train(folder)
    assert contents(folder) == contents(STORED / other)


@pytest.mark.parametrize(("train", "name"), [(train_pointer, "settings.json"), (train_parser, "parser.json")])
def test_a_file_that_only_shares_the_descriptions_name_is_kept(tmp_path, train, name):
    with pytest.raises(InputError, match="choose another folder"):
        train(save(tmp_path, {name: '{"theme": "dark"}'}))
    assert contents(tmp_path) == {name: b'{"theme": "dark"}'}


@pytest.mark.parametrize("other", ["parser-1", "pointer-1"])
def test_a_model_that_appears_during_a_training_is_kept(tmp_path, monkeypatch, other):
    monkeypatch.setattr(
        Learner, "evaluate", lambda _: shutil.copytree(STORED / other, tmp_path, dirs_exist_ok=True) and {}
    )
    with pytest.raises(InputError, match="choose another folder"):
        train_parser(tmp_path)
    assert contents(STORED / other).items() <= contents(tmp_path).items()


def test_a_pointer_model_may_replace_a_pointer_model(tmp_path):
    train_pointer(folder := shutil.copytree(STORED / "pointer-1", tmp_path / "model"))
    assert len(JointPointer.load(folder).curve_) == 2


@pytest.mark.parametrize("kept", [0, 20, -1])
@pytest.mark.parametrize(("train", "learner"), [(train_pointer, estimator._Learner), (train_parser, Learner)])
def test_a_truncated_checkpoint_is_named(tmp_path, monkeypatch, train, learner, kept):
    monkeypatch.setattr(learner, "step", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path)
    save(tmp_path, {CHECKPOINT: (tmp_path / CHECKPOINT).read_bytes()[:kept]})
    with pytest.raises(InputError, match=f"{CHECKPOINT} is damaged.*delete it"):
        train(tmp_path)


@pytest.mark.parametrize("train", [train_pointer, train_parser])
def test_a_full_disk_is_named_and_leaves_no_half_file(tmp_path, train):
    with pytest.raises(UnavailableError, match="cannot be written"), no_room_past(4096):
        train(tmp_path)
    assert not contents(tmp_path)


def test_a_full_disk_leaves_the_model_that_was_saved_before(tmp_path):
    folder, model = shutil.copytree(STORED / "pointer-1", tmp_path / "model"), fit_pointer()
    with pytest.raises(UnavailableError, match="cannot be written"), no_room_past(4096):
        model.save(folder)
    assert contents(folder) == contents(STORED / "pointer-1")


def test_a_failed_refit_leaves_the_estimator_as_it_was(monkeypatch):
    model, passages = fit_pointer(), argmine.text.passages(SAMPLE, model="blank")
    before = model.predict(passages)
    monkeypatch.setattr(CpuEngine, "step", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fit_pointer(argmine.corpora.load("sample")[10:20], model)
    for old, new in zip(before, model.predict(passages), strict=True):
        np.testing.assert_array_equal(old.link_scores, new.link_scores)


def test_our_adam_takes_the_steps_of_torchs():
    torch.manual_seed(0)
    ours = {name: torch.randn(5, requires_grad=True) for name in ("always", "sometimes")}
    theirs = {name: weight.detach().clone().requires_grad_() for name, weight in ours.items()}
    adam, oracle = Adam(ours, 0.98, 0.01), torch.optim.AdamW(theirs.values(), 0.1, (0.9, 0.98))
    for step in range(6):
        for weights in (ours, theirs):
            sum(weight.sin().sum() for weight in list(weights.values())[: 1 + step % 2]).backward()
        adam.step(0.1)
        oracle.step()
        oracle.zero_grad()
    torch.testing.assert_close(ours, theirs)
