"""`Network` against the paper's equations, computed for one passage at a time in plain loops."""

import numpy as np
import pytest
import torch

from argmine.pointer import PRESETS, Settings
from argmine.pointer.batches import Table, Vocabulary
from argmine.pointer.engines import new_network
from toy_passages import toy_passages


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def lstm(weights, name, suffix, inputs, hidden, cell):
    w_ih, w_hh, b_ih, b_hh = (
        weights[f"{name}.{part}_l0{suffix}"] for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    states = []
    for x in inputs:
        into, forget, new, out = np.split(w_ih @ x + b_ih + w_hh @ hidden + b_hh, 4)
        cell = sigmoid(forget) * cell + sigmoid(into) * np.tanh(new)
        hidden = sigmoid(out) * np.tanh(cell)
        states.append(hidden)
    return states, cell


def losses_by_the_equations(weights, settings, features, heads, types):
    def inputs(side):  # Equation 5
        if not settings.input_layer:
            return list(features)
        return [sigmoid(weights[f"{side}_input.weight"] @ row + weights[f"{side}_input.bias"]) for row in features]

    zeros = np.zeros(settings.encoder_size)
    ahead, ahead_cell = lstm(weights, "encoder", "", inputs("encoder"), zeros, zeros)
    behind, behind_cell = lstm(weights, "encoder", "_reverse", inputs("encoder")[::-1], zeros, zeros)
    d = e = [np.r_[pair] for pair in zip(ahead, behind[::-1], strict=True)]
    if settings.seq2seq:
        d, _ = lstm(
            weights, "decoder", "", inputs("decoder"), np.r_[ahead[-1], behind[-1]], np.r_[ahead_cell, behind_cell]
        )
    for i, (head, kind) in enumerate(zip(heads, types, strict=True)):
        u = np.exp(
            [weights["v.weight"][0] @ np.tanh(weights["w1.weight"] @ e_j + weights["w2.weight"] @ d[i]) for e_j in e]
        )
        z = np.exp(weights["classifier.weight"] @ e[i] + weights["classifier.bias"])
        yield -settings.alpha * np.log(u[head] / u.sum()) - (1 - settings.alpha) * np.log(z[kind] / z.sum())


def prepared(preset="Joint Model", **changes):
    passages, settings = toy_passages(6), Settings.of(preset, input_size=7, encoder_size=3, **changes)
    table = Table(passages, Vocabulary.of(passages, settings), settings)
    return table, table.batch(np.arange(6)), new_network(settings, table.features.shape[1], 2)


@pytest.mark.parametrize("preset", list(PRESETS)[:4])
def test_the_loss_is_equation_8(preset):
    table, batch, network = prepared(preset, **{"alpha": 0.3} if "Joint" in preset else {})
    for weight in network.parameters():
        weight.data *= 4  # far from where tanh is a straight line
    weights = {name: value.double().numpy() for name, value in network.state_dict().items()}
    expected = []
    for start, length in zip(table.offsets, table.lengths, strict=True):
        rows = slice(start, start + length)
        expected += losses_by_the_equations(
            weights, network.settings, table.features[rows], table.heads[rows], table.types[rows]
        )
    scores = network.eval()(torch.from_numpy(table.features[batch.rows]), batch)
    assert network.loss(*scores, batch).item() == pytest.approx(np.mean(expected), rel=1e-5)


def test_each_drop_rate_is_applied_where_it_belongs():
    table, batch, network = prepared(dropout=0.9, feature_dropout=0.2, output_dropout=0.5)
    zeros = {}
    for name in ("encoder_input", "decoder_input", "encoder", "decoder", "w1", "w2", "classifier"):
        getattr(network, name).register_forward_pre_hook(
            lambda _, inputs, name=name: zeros.setdefault(name, []).append((inputs[0].data == 0).float().mean())
        )
    for _ in range(30):
        network.train()(torch.ones(len(batch.rows), table.features.shape[1]), batch)
    found = [
        np.mean(zeros[name])
        for name in ("encoder_input", "decoder_input", "encoder", "decoder", "w1", "w2", "classifier")
    ]
    assert found == pytest.approx([0.2, 0.2, 0.9, 0.9, 0.5, 0.5, 0.5], abs=0.05)


def test_the_initial_weights_are_distributed_as_torchs():
    network = new_network(Settings(input_size=64, encoder_size=32), 200, 3)
    ours = {name: weight.abs().max().item() for name, weight in network.named_parameters() if weight.numel() > 50}
    for layer in network.children():
        getattr(layer, "reset_parameters", lambda: None)()
    assert ours == pytest.approx({name: network.get_parameter(name).abs().max().item() for name in ours}, rel=0.25)
