"""The training step of `Network`, derived by hand for one CPU core. A name `d_x` is the gradient of the loss by x.

A batch has about 55 components and the network 7 million weights, so a step is bound by memory, not arithmetic.
Three things make it cheaper than autograd's: no gradient of a weight is ever stored, the zeros of the bag of words
and of 90% dropout are skipped, and nothing is padded.
"""

import numpy as np
from scipy.special import log_softmax

from argmine._support.training import Arrays
from argmine.pointer.batches import Batch, Table
from argmine.pointer.engines import Engine, dropout_mask
from argmine.pointer.fast import loops
from argmine.pointer.fast.layers import ACTIVATIONS, AdamSchedule, Linear, Recurrence, State, Weight
from argmine.pointer.network import Network

_SPARSE_FROM = 0.75  # the drop rate from which skipping zeros beats a dense product


class CpuEngine(Engine):
    """Trains a copy of a network's weights on one core."""

    def __init__(self, network: Network, table: Table) -> None:
        self.settings, self.table = network.settings, table
        self.activate, self.activate_backward = ACTIVATIONS[self.settings.activation]
        self.schedule = AdamSchedule(self.settings.learning_rate)
        self.parameters = {name: Weight(value.numpy(), self.schedule) for name, value in network.state_dict().items()}
        self.linear: dict[str, Linear] = {}
        self.recurrence: dict[str, Recurrence] = {}
        for name, weight in self.parameters.items():
            layer, part = name.split(".")
            if part.endswith("_reverse"):
                layer += "_reverse"
            if part.startswith("weight_hh"):
                self.recurrence[layer] = Recurrence(weight)
            elif part.startswith("weight"):
                self.linear[layer] = Linear(weight)
            else:
                self.linear[layer].biases.append(weight)

    def step(self, batch: Batch, random: np.random.Generator) -> float:
        links, types = self._forward(batch, random)
        link_loss, d_links = _cross_entropy(links, batch.heads, self.settings.alpha)
        type_loss, d_types = _cross_entropy(types, batch.types, 1 - self.settings.alpha)
        self.schedule.steps += 1
        self._backward(d_links, d_types)
        return link_loss + type_loss

    def scores(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        return self._forward(batch, None)

    def _forward(self, batch: Batch, random: np.random.Generator | None) -> tuple[np.ndarray, np.ndarray]:
        settings, linear = self.settings, self.linear
        self.random = random
        self.masks: Arrays = {}
        self.activations: Arrays = {}
        features = self._drop("features", self.table.features[batch.rows], settings.feature_dropout)

        # Reading a passage backwards is reading its mirror image forwards.
        self.mirror = mirror = batch.starts[batch.lengths[batch.passage] - 1 - batch.step] + batch.passage
        x, dense = self._input("encoder", features)
        ahead, ahead_final = self.recurrence["encoder"].forward(linear["encoder"].forward(x, dense), batch)
        gates = linear["encoder_reverse"].forward(x, dense)[mirror]
        behind, behind_final = self.recurrence["encoder_reverse"].forward(gates, batch)
        e = d = self._drop("encoder_output", np.hstack([ahead, behind[mirror]]), settings.output_dropout)
        if settings.seq2seq:
            initial = np.hstack([ahead_final[0], behind_final[0]]), np.hstack([ahead_final[1], behind_final[1]])
            gates = linear["decoder"].forward(*self._input("decoder", features))
            decoded, _ = self.recurrence["decoder"].forward(gates, batch, initial)
            d = self._drop("decoder_output", decoded, settings.output_dropout)

        self.candidates = batch.candidates  # [N, T]
        self.sources, target_steps = np.nonzero(self.candidates)
        self.targets = batch.starts[target_steps] + batch.passage[self.sources]
        joint = linear["w1"].forward(e)[self.targets]
        joint += linear["w2"].forward(d)[self.sources]
        links = np.full(self.candidates.shape, -np.inf, np.float32)
        links[self.candidates] = linear["v"].forward(np.tanh(joint, out=joint))[:, 0]
        return links, linear["classifier"].forward(e)

    def _backward(self, d_links: np.ndarray, d_types: np.ndarray) -> None:
        linear, half, v = self.linear, self.settings.encoder_size, self.linear["v"]
        d_scores = d_links[self.candidates]
        d_targets, d_sources = loops.attention_backward(
            v.x, d_scores, v.weight.value[:, 0].copy(), self.sources, self.targets, len(d_links)
        )
        v.learn(d_scores[:, None].copy())
        d_e = linear["w1"].backward(d_targets) + linear["classifier"].backward(d_types)
        d_d = linear["w2"].backward(d_sources)
        d_ahead_final: State | None = None
        d_behind_final: State | None = None
        if self.settings.seq2seq:
            d_d = self._drop_backward("decoder_output", d_d)
            d_gates, (d_hidden, d_cell) = self.recurrence["decoder"].backward(d_d)
            self._input_backward("decoder", {"decoder": d_gates})
            d_ahead_final = d_hidden[:, :half], d_cell[:, :half]
            d_behind_final = d_hidden[:, half:], d_cell[:, half:]
        else:
            d_e += d_d
        d_e = self._drop_backward("encoder_output", d_e)
        d_ahead, _ = self.recurrence["encoder"].backward(d_e[:, :half], d_ahead_final)
        d_behind, _ = self.recurrence["encoder_reverse"].backward(d_e[self.mirror, half:], d_behind_final)
        self._input_backward("encoder", {"encoder": d_ahead, "encoder_reverse": d_behind[self.mirror]})

    def _input(self, side: str, features: np.ndarray) -> tuple[np.ndarray, int]:
        """An LSTM's input, and how many of its first columns are dense."""
        x, dense, name = features, self.table.dense_width, f"{side}_input"
        if self.settings.input_layer:
            x = self.activations[name] = self.activate(self.linear[name].forward(features, dense))
            dense = x.shape[1]
        sparse = self.random is not None and self.settings.dropout >= _SPARSE_FROM
        return self._drop(name, x, self.settings.dropout), 0 if sparse else dense

    def _input_backward(self, side: str, d_gates: Arrays) -> None:
        name = f"{side}_input"
        if self.settings.input_layer:
            d_x = np.sum([self.linear[layer].backward(d_out) for layer, d_out in d_gates.items()], axis=0)
            self.linear[name].learn(self.activate_backward(self.activations[name], self._drop_backward(name, d_x)))
        else:
            for layer, d_out in d_gates.items():
                self.linear[layer].learn(d_out)

    def _drop(self, name: str, x: np.ndarray, rate: float) -> np.ndarray:
        if self.random is None or not rate:
            return x
        self.masks[name] = dropout_mask(x.shape, rate, self.random)
        return x * self.masks[name]

    def _drop_backward(self, name: str, d_out: np.ndarray) -> np.ndarray:
        return d_out * self.masks[name] if name in self.masks else d_out

    def weights(self) -> Arrays:
        return {name: weight.for_torch() for name, weight in self.parameters.items()}

    def state(self) -> Arrays:
        weights = {name: weight.state for name, weight in self.parameters.items()}
        return weights | {"steps": np.array([self.schedule.steps])}

    def restore(self, state: Arrays) -> None:
        self.schedule.steps = int(state["steps"][0])
        for name, weight in self.parameters.items():
            weight.state[:] = state[name]


def _cross_entropy(scores: np.ndarray, gold: np.ndarray, share: float) -> tuple[float, np.ndarray]:
    """The softmax of Equation 4 or 7, and from it `share` of the mean loss, with its gradient."""
    log_p, chosen = log_softmax(scores, axis=1), (np.arange(len(gold)), gold)
    d_scores = np.exp(log_p)
    d_scores[chosen] -= 1
    return -share * float(log_p[chosen].mean()), d_scores * np.float32(share / len(gold))
