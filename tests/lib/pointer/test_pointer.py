import json

import numpy as np
import pytest
import torch

from argmine import corpora, text
from argmine._support import training as loop
from argmine.errors import InputError
from argmine.pointer import PRESETS, JointPointer, Settings, estimator
from argmine.pointer.batches import Table, Vocabulary
from argmine.pointer.engines import TorchEngine, new_network
from argmine.pointer.fast.cpu import CpuEngine
from argmine.pointer.fast.layers import Weight
from argmine.pointer.network import Network
from support import ROOT
from toy_passages import toy_passages

SMALL = {"input_size": 22, "encoder_size": 17, "learning_rate": 0.01}
VARIANTS = {
    **PRESETS,
    "dropout everywhere": {"dropout": 0.1, "feature_dropout": 0.3, "output_dropout": 0.5},
    "no dropout, no input layer": {"dropout": 0.0, "input_layer": False},
    "relu": {"activation": "relu"},
    "elu": {"activation": "elu"},
    "whole vectors": {"input_size": 128, "encoder_size": 64},
}


def fitted(seed=0, checkpoint=None, device="cpu", **changes):
    model = JointPointer(seed=seed, device=device, **SMALL | {"epochs": 6} | changes)
    return model.fit(toy_passages(40), checkpoint=checkpoint, progress=False)


def same_weights(first, second):
    return all(map(torch.equal, first.network_.state_dict().values(), second.network_.state_dict().values()))


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_cpu_engine_has_autograds_loss_gradients_and_steps(variant):
    passages, settings = toy_passages(30), Settings(**SMALL | VARIANTS[variant])
    table = Table(passages, Vocabulary.of(passages, settings), settings)
    network = new_network(settings, table.features.shape[1], 2).eval()
    engine, adam = CpuEngine(network, table), torch.optim.Adam(network.parameters(), settings.learning_rate)
    for name, layer in network.named_children():  # the network takes the engine's dropout masks
        if name.startswith("drop_"):
            mask = name.removeprefix("drop_")
            layer.register_forward_hook(lambda _, __, x, mask=mask: x * torch.as_tensor(engine.masks.get(mask, 1)))
    random = np.random.default_rng(0)
    lone = np.flatnonzero(table.lengths == 1)
    for step, chosen in enumerate([np.arange(16), np.arange(16, 29), lone, np.array([3])]):
        batch = table.batch(chosen)
        found = engine.step(batch, random)
        adam.zero_grad()
        loss = network.loss(*network(torch.from_numpy(table.features[batch.rows]), batch), batch)
        loss.backward()
        assert found == pytest.approx(loss.item(), rel=1e-4, abs=1e-6)
        for name, parameter in network.named_parameters() if step == 0 else ():
            weight = engine.parameters[name]  # after one step, Adam's mean is a tenth of the gradient
            gradient = 10 * weight.state[1, :, : weight.outputs].T.reshape(weight.shape)
            np.testing.assert_allclose(gradient, parameter.grad, atol=1e-4 * parameter.grad.abs().max(), err_msg=name)
        adam.step()
    for name, value in engine.weights().items():
        np.testing.assert_allclose(value, network.state_dict()[name], atol=settings.learning_rate / 20, err_msg=name)
    batch = table.batch(np.arange(30))
    for ours, theirs in zip(engine.scores(batch), TorchEngine(network, table, "cpu").scores(batch), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("width", [5, 64, 200])
def test_a_dot_product_is_summed_in_one_order_on_every_processor(width):
    """Powers of two make each product exact, so that only the order of the additions decides the rounding."""
    random = np.random.default_rng(0)
    d_out, matrix = random.normal(size=(3, width)).astype("f4"), 2.0 ** random.integers(-9, 9, (width, 7))
    products = np.zeros((3, 7, 256), "f4")
    products[..., :width] = d_out[:, None] * matrix.T
    sums = sum(np.split(products, 4, axis=2))
    while sums.shape[2] > 1:
        sums = sum(np.split(sums, 2, axis=2))
    np.testing.assert_array_equal(Weight(matrix.astype("f4"), None).back(d_out), sums[..., 0])


@pytest.fixture(params=["cpu engine", "torch engine", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    if request.param == "torch engine":
        monkeypatch.setattr(estimator, "choose_engine", TorchEngine)
    return "cuda" if request.param == "cuda" else "cpu"


@pytest.mark.slow
def test_it_learns_to_point(device):
    model = JointPointer(device=device, **SMALL, dropout=0.1, epochs=30, keep="last").fit(
        toy_passages(160), progress=False
    )
    new = toy_passages(50, seed=1)
    right = [
        (guess.heads, guess.types) == (gold.heads, gold.types)
        for gold, guess in zip(new, model.predict(new), strict=True)
    ]
    assert np.mean(right) > 0.9


def test_the_seed_decides_the_model():
    assert same_weights(fitted(1), fitted(1))
    assert not same_weights(fitted(1), fitted(2))


def test_the_other_passages_of_a_batch_never_change_a_prediction():
    model, passages = fitted(), toy_passages(20, seed=3)
    for passage, together in zip(passages, model.predict(passages), strict=True):
        np.testing.assert_allclose(model.predict([passage])[0].link_scores, together.link_scores, atol=1e-5)
    assert model.predict([]) == []


def test_the_best_validation_epoch_is_kept_and_patience_stops_training():
    model = fitted(epochs=200, patience=4)
    accuracy = [epoch["validation_link"] for epoch in model.curve_]
    assert accuracy[model.epoch_ - 1] == max(accuracy)
    assert len(accuracy) == np.argmax(accuracy) + 1 + 4
    assert same_weights(model, fitted(epochs=model.epoch_, patience=None, keep="last"))


def test_an_interrupted_training_resumes_to_the_same_model(device, tmp_path, monkeypatch):
    whole, path, epochs = fitted(device=device), tmp_path / "checkpoint", []
    measure = estimator._Learner.evaluate

    def interrupt_once(*arguments):
        epochs.append(len(epochs))
        if len(epochs) == 4:
            raise KeyboardInterrupt
        return measure(*arguments)

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(estimator._Learner, "evaluate", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        fitted(checkpoint=path, device=device)
    with pytest.raises(InputError, match="other settings"):
        fitted(seed=5, checkpoint=path, device=device)
    resumed = fitted(checkpoint=path, device=device)
    assert len(epochs) == 6 + 1 and not path.exists()
    assert [each["loss"] for each in resumed.curve_] == pytest.approx([each["loss"] for each in whole.curve_], rel=1e-3)
    assert device == "cuda" or same_weights(whole, resumed)


def test_save_and_load(tmp_path):
    model, passages = fitted(seq2seq=False), toy_passages(5, seed=2)
    model.save(tmp_path)
    loaded = JointPointer.load(tmp_path, device="cpu")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["settings.json", "weights.safetensors"]
    assert (loaded.settings, loaded.vocabulary_, loaded.curve_) == (model.settings, model.vocabulary_, model.curve_)
    for before, after in zip(model.predict(passages), loaded.predict(passages), strict=True):
        np.testing.assert_array_equal(before.link_scores, after.link_scores)

    description = json.loads((tmp_path / "settings.json").read_text())
    (tmp_path / "settings.json").write_text(json.dumps(description | {"version": 4}))
    with pytest.raises(InputError, match="upgrade argmine"):
        JointPointer.load(tmp_path)
    with pytest.raises(InputError, match="holds no trained pointer model"):
        JointPointer.load(tmp_path / "nothing")


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_stored_by_an_earlier_release_predicts_as_it_did(version):
    model = JointPointer.load(ROOT / f"tests/stored/pointer-{version}")
    assert (model.seed, model.epoch_, len(model.curve_), model.settings.min_count) == (3, 12, 12, 4)
    then = json.loads((ROOT / f"tests/stored/pointer-{version}-predictions.json").read_text())
    for old, new in zip(then, model.predict(text.passages(corpora.load("sample"), model="blank")[:5]), strict=True):
        assert (list(new.types), list(new.heads)) == (old["types"], old["heads"])
        np.testing.assert_allclose(new.link_scores, old["link_scores"], atol=1e-5)


@pytest.mark.parametrize(
    "change", [{"dropout": 1}, {"alpha": 2}, {"epochs": 0}, {"poolings": ["sum"]}, {"validation_share": 0}]
)
def test_a_bad_setting_is_named(change):
    with pytest.raises(InputError, match=next(iter(change))):
        JointPointer(**change)


def test_the_defaults_are_the_papers_sizes():
    network = Network(Settings(), 3000, 3)
    assert (network.encoder_input.out_features, network.encoder.hidden_size, network.decoder.hidden_size) == (
        512,
        256,
        512,
    )
