"""The engine that replays its step from a CUDA graph, against plain autograd."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from argmine._support.devices import choose_device
from argmine.pointer import PRESETS, Settings
from argmine.pointer.batches import Table, Vocabulary
from argmine.pointer.engines import TorchEngine, new_network
from argmine.pointer.fast.cuda import CudaEngine, Frame
from argmine_papers.bench.inputs import training_passages


def table_and_settings(**changes):
    passages, _ = training_passages(200, real=False)
    settings = Settings(**{"input_size": 22, "encoder_size": 17, "dropout": 0.0} | changes)
    return Table(passages, Vocabulary.of(passages, settings), settings), settings


def too_many_of_one_length(table):
    return table.batch(np.flatnonzero(table.lengths == np.bincount(table.lengths).argmax()))


@pytest.mark.parametrize("seed", range(5))
def test_a_batch_has_the_same_loss_and_gradients_in_its_frame(seed):
    table, settings = table_and_settings()
    frame, batch = Frame(table, 16), table.batch(np.random.default_rng(seed).permutation(200)[:16])
    rows, types, heads, _ = frame.fill(batch, frame.places(batch))
    network, found = new_network(settings, table.features.shape[1], 3), []
    for each in (batch, replace(frame.batch, rows=rows, types=types, heads=heads)):
        loss = network.loss(*network(torch.from_numpy(table.features[each.rows]), each), each)
        found.append([loss, *torch.autograd.grad(loss, list(network.parameters()))])
    torch.testing.assert_close(*found)


def test_a_batch_that_does_not_fit_is_not_cut_short():
    table, _ = table_and_settings()
    assert Frame(table, 16).places(too_many_of_one_length(table)) is None


@pytest.mark.gpu
@pytest.mark.parametrize("preset", list(PRESETS)[:4])
def test_replayed_steps_are_those_of_autograd_on_the_cpu(preset):
    rates = {"dropout": 0.5, "feature_dropout": 0.2, "output_dropout": 0.3}
    table, settings = table_and_settings(**PRESETS[preset], **rates)
    batches = table.batches(np.arange(200), 16)
    batches.insert(3, too_many_of_one_length(table))
    losses = []
    for kind, device in ((CudaEngine, choose_device("cuda")), (TorchEngine, "cpu")):
        random = np.random.default_rng(0)
        engine = kind(new_network(settings, table.features.shape[1], 3), table, device)
        losses.append([engine.step(batch, random) for batch in batches])
    np.testing.assert_allclose(*losses, atol=1e-5)
