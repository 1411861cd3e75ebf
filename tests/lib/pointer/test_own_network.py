"""What is read is what trains: an edited `Network`, a subclass of it, and the estimator around either."""

import inspect
import pickle
import sys
import time
from importlib.util import module_from_spec, spec_from_file_location

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from torch.nn.functional import cross_entropy

import argmine
from argmine._support import source
from argmine.errors import InputError, Notice
from argmine.pointer import PRESETS, JointPointer, Network, estimator, fast
from argmine.pointer import network as network_module
from argmine.pointer.engines import TorchEngine
from support import notes
from toy_passages import toy_passages

SMALL = {"input_size": 22, "encoder_size": 17, "learning_rate": 0.01, "epochs": 3, "device": "cpu"}


def fit(network=Network, passages=40, **changes):
    return JointPointer(network=network, **SMALL | changes).fit(toy_passages(passages), progress=False)


def losses(model):
    return [epoch["loss"] for epoch in model.curve_]


@pytest.fixture
def edit(monkeypatch, tmp_path):
    """Replace some text in a copy of network.py, import that in its place, and return the class."""

    def edit(old, new):
        text, name = inspect.getsource(network_module), network_module.__name__
        assert text.count(old) == 1
        (tmp_path / "network.py").write_text(text.replace(old, new))
        module = module_from_spec(spec := spec_from_file_location(name, tmp_path / "network.py"))
        spec.loader.exec_module(module)
        monkeypatch.setitem(sys.modules, name, module)
        monkeypatch.setitem(source._IMPORTED, name, time.time() + 1)
        monkeypatch.setattr(source, "_as_imported", {})
        for each in (fast, estimator):
            monkeypatch.setattr(each, "Network", module.Network)
        return module.Network

    return edit


EDITS = {
    "relu": ("torch.tanh(", "torch.relu("),
    "atan": ("torch.tanh(", "torch.atan("),
    "lone components left out of the link loss": (
        "torch.as_tensor(batch.heads, device",
        "torch.as_tensor(np.where(batch.lengths[batch.passage] > 1, batch.heads, -100), device",
    ),
    "the initial weights": ("** -0.5", "** -0.4"),
    "a scale": ("self.classifier(e)", "self.classifier(0.9 * e)"),
    "other states": ("self.classifier(e)", "self.classifier(d)"),
    "a drop rate": ("drop_decoder_input = nn.Dropout(settings.dropout)", "drop_decoder_input = nn.Dropout(0.0)"),
    "the loss": ("(1 - self.settings.alpha) * type_loss", "type_loss"),
    "a stopped gradient": ("self.w2(d)", "self.w2(d.detach())"),
    "a frozen layer": ("nn.Linear(hidden, types)", "nn.Linear(hidden, types).requires_grad_(False)"),
    "a clamp": ("self.classifier(e)", "self.classifier(e).clamp(-0.6, 0.6)"),
    "a new layer": ("nn.Linear(hidden, types)", "nn.Sequential(nn.Linear(hidden, 5), nn.Linear(5, types))"),
}


@pytest.mark.parametrize("change", EDITS)
def test_an_edit_of_the_network_is_what_trains(edit, change):
    before = losses(fit())
    with pytest.warns(Notice, match="Training by autograd"):
        after = losses(fit(edit(*EDITS[change])))
    assert after != pytest.approx(before, rel=1e-5)


def test_the_fast_engines_were_tested_against_this_source():
    assert fast.step_digest() == fast.TESTED_AGAINST, "enter the new digest; the other tests then check the engines"


def test_a_method_replaced_in_a_running_process_is_what_trains(monkeypatch):
    before, loss = losses(fit()), Network.loss
    monkeypatch.setattr(Network, "loss", lambda *arguments: 2 * loss(*arguments))
    with pytest.warns(Notice, match="has been replaced"):
        assert losses(fit())[0] == pytest.approx(2 * before[0], rel=1e-3)


def test_a_comment_keeps_the_fast_engine(edit):
    before = losses(fit())
    with notes() as said:
        assert losses(fit(edit("# Equation 8", "# The eighth equation"))) == before
    assert not said


@pytest.mark.parametrize("preset", list(PRESETS)[:-1])
def test_each_preset_gets_the_fast_engine_and_trains_as_by_autograd(preset, monkeypatch):
    options = {"preset": preset, "feature_dropout": 0.2, "output_dropout": 0.3}
    with notes() as said:
        quickly = fit(**options)
    monkeypatch.setattr(estimator, "choose_engine", TorchEngine)
    assert not said and losses(quickly) == pytest.approx(losses(fit(**options)), rel=1e-4)


def test_without_numbas_internals_autograd_trains(monkeypatch):
    before = losses(fit())
    monkeypatch.setitem(sys.modules, "argmine.pointer.fast.cpu", None)
    with pytest.warns(Notice, match="Training by autograd"):
        assert losses(fit()) == pytest.approx(before, rel=1e-4)


class Labelling(Network):
    def __init__(self, settings, features, types):
        super().__init__(settings, features, types)
        self.labeller = torch.nn.Linear(features, 2)

    def forward(self, features, batch):
        u, z = super().forward(features, batch)
        return u, z, self.labeller(features)[:, None].expand(-1, u.shape[1], -1)

    def loss(self, u, z, labels, batch):
        return super().loss(u, z, batch) + cross_entropy(labels[:, 0], torch.as_tensor(batch.labels))


class Negated(Network):
    def forward(self, features, batch):
        return super().forward(-features, batch)


@pytest.mark.filterwarnings("ignore:Training by autograd")
class TestSubclass:
    def test_it_learns_its_own_output_and_predicts_with_it(self):
        model, new = fit(Labelling, 200, epochs=8, learning_rate=0.05, keep="last"), toy_passages(30, seed=1)
        pairs = [
            (gold, guess)
            for passage, prediction in zip(new, model.predict(new), strict=True)
            for gold, guess in zip(passage.labels, prediction.labels, strict=True)
            if gold and guess
        ]
        assert len(pairs) > 50 and np.mean([gold == guess for gold, guess in pairs]) > 0.9

    def test_a_loss_that_is_not_a_number_stops_the_training(self):
        class Scaled(Network):
            def forward(self, features, batch):
                u, z = super().forward(features, batch)
                return u * (1 + self.classifier.bias[0]), z

        with pytest.raises(InputError, match=r"loss is nan in epoch 1.*mask them last"):
            fit(Scaled)

    def test_the_seed_decides_its_new_layers_and_leaves_torchs_generator_alone(self):
        state = torch.get_rng_state()
        assert losses(fit(Labelling)) == losses(fit(Labelling)) != losses(fit(Labelling, seed=1))
        assert torch.equal(state, torch.get_rng_state())

    @pytest.mark.parametrize("network", [Labelling, Negated])
    def test_it_loads_only_as_itself(self, tmp_path, network):
        (model := fit(network)).save(tmp_path)
        new = toy_passages(3, seed=2)
        loaded = JointPointer.load(tmp_path, network=network, device="cpu")
        np.testing.assert_array_equal(loaded.predict(new)[0].link_scores, model.predict(new)[0].link_scores)
        with pytest.raises(InputError, match=f"trained as {network.__name__}"):
            JointPointer.load(tmp_path)


def test_a_model_is_not_read_with_edited_equations(tmp_path, edit):
    fit().save(tmp_path)
    with pytest.raises(InputError, match="other scores"):
        JointPointer.load(tmp_path, network=edit(*EDITS["relu"]))


def test_a_clone_has_the_parameters_and_not_the_weights():
    model = fit(alpha=0.7)
    copy = clone(model)
    assert copy.get_params() == model.get_params() and copy.get_params()["alpha"] == 0.7
    assert not hasattr(copy, "network_")
    assert not copy.set_params(preset="Joint Model No Seq2Seq").settings.seq2seq
    with pytest.raises(InputError, match="no setting 'aplha'"):
        copy.set_params(aplha=1)


def test_a_grid_search_finds_the_rate_that_learns():
    grid = {"learning_rate": np.array([1e-7, 0.03]), "epochs": np.arange(15, 16)}
    search = GridSearchCV(JointPointer(**SMALL, dropout=0.1), grid, cv=2).fit(toy_passages(120), progress=False)
    assert search.best_params_["learning_rate"] == 0.03 and search.best_score_ > 0.8
    new = toy_passages(5, seed=1)
    assert pickle.loads(pickle.dumps(search.best_estimator_)).score(new) == search.score(new)


def test_annotated_documents_hold_the_predictions_and_none_of_the_gold(tmp_path):
    documents = argmine.corpora.load("sample")
    passages = argmine.text.passages(documents, model="blank", lead_in=False)
    JointPointer(**SMALL).fit(passages, progress=False).save(tmp_path)
    model = JointPointer.load(tmp_path, device="cpu")
    predicted = model.annotate(documents)
    expected = {
        (passage.document, name, kind, passage.ids[head])
        for passage, guess in zip(passages, model.predict(passages), strict=True)
        for name, kind, head in zip(passage.ids, guess.types, guess.heads, strict=True)
    }
    targets = {(each.id, link.source): link.target for each in predicted for link in each.relations}
    found = {(d.id, c.id, c.type, targets.get((d.id, c.id), c.id)) for d in predicted for c in d.components}
    assert found == expected
    assert {relation.type for each in predicted for relation in each.relations} == {"supports"}
    assert not any(component.attributes for each in predicted for component in each.components)
