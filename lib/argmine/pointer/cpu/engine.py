"""`Network.forward` again, and then the same lines backwards."""

import numpy as np
from scipy.special import log_softmax

from argmine.pointer.batches import Batch, Table
from argmine.pointer.cpu import loops
from argmine.pointer.cpu.layers import Clock, Linear, Recurrence, State, Weight, sigmoid
from argmine.pointer.engines import Arrays
from argmine.pointer.network import Network

_SPARSE_FROM = 0.75  # the drop rate from which skipping zeros beats a dense product


class CpuEngine:
    def __init__(self, network: Network, table: Table) -> None:
        self.settings, self.table = network.settings, table
        self.clock = Clock(self.settings.learning_rate)
        self.parameters = {name: Weight(value.numpy(), self.clock) for name, value in network.state_dict().items()}
        self.linear: dict[str, Linear] = {}
        self.recurrence: dict[str, Recurrence] = {}
        for name, weight in self.parameters.items():
            layer, part = name.split(".")
            layer += "_reverse" * part.endswith("_reverse")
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
        self.clock.steps += 1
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
        x, dense = self._read("encoder", features)
        ahead, ahead_final = self.recurrence["encoder"].forward(linear["encoder"].forward(x, dense), batch)
        gates = linear["encoder_reverse"].forward(x, dense)[mirror]
        behind, behind_final = self.recurrence["encoder_reverse"].forward(gates, batch)
        e = d = self._drop("encoder_output", np.hstack([ahead, behind[mirror]]), settings.output_dropout)
        if settings.seq2seq:
            initial = np.hstack([ahead_final[0], behind_final[0]]), np.hstack([ahead_final[1], behind_final[1]])
            gates = linear["decoder"].forward(*self._read("decoder", features))
            decoded, _ = self.recurrence["decoder"].forward(gates, batch, initial)
            d = self._drop("decoder_output", decoded, settings.output_dropout)

        self.real = np.arange(batch.lengths[0]) < batch.lengths[batch.passage, None]  # (N, T)
        self.sources, target_steps = np.nonzero(self.real)
        self.targets = batch.starts[target_steps] + batch.passage[self.sources]
        joint = linear["w1"].forward(e)[self.targets]
        joint += linear["w2"].forward(d)[self.sources]
        links = np.full(self.real.shape, -np.inf, np.float32)
        links[self.real] = linear["v"].forward(np.tanh(joint, out=joint))[:, 0]
        return links, linear["classifier"].forward(e)

    def _backward(self, d_links: np.ndarray, d_types: np.ndarray) -> None:
        linear, half, v = self.linear, self.settings.encoder_size, self.linear["v"]
        d_scores = d_links[self.real]
        d_targets, d_sources = loops.attention_backward(
            v.x, d_scores, v.weight.value[:, 0].copy(), self.sources, self.targets, len(d_links)
        )
        v.learn(d_scores[:, None].copy())
        d_e = linear["w1"].backward(d_targets) + linear["classifier"].backward(d_types)
        d_d = linear["w2"].backward(d_sources)
        d_ahead_final: State | None = None
        d_behind_final: State | None = None
        if self.settings.seq2seq:
            d_gates, (d_hidden, d_cell) = self.recurrence["decoder"].backward(self._undrop("decoder_output", d_d))
            self._unread("decoder", {"decoder": d_gates})
            d_ahead_final = d_hidden[:, :half], d_cell[:, :half]
            d_behind_final = d_hidden[:, half:], d_cell[:, half:]
        else:
            d_e += d_d
        d_e = self._undrop("encoder_output", d_e)
        d_ahead, _ = self.recurrence["encoder"].backward(d_e[:, :half], d_ahead_final)
        d_behind, _ = self.recurrence["encoder_reverse"].backward(d_e[self.mirror, half:], d_behind_final)
        self._unread("encoder", {"encoder": d_ahead, "encoder_reverse": d_behind[self.mirror]})

    def _read(self, side: str, features: np.ndarray) -> tuple[np.ndarray, int]:
        """An LSTM's input, and how many of its first columns are dense."""
        x, dense, name = features, self.table.dense_width, f"{side}_input"
        if self.settings.input_layer:
            x = self.activations[name] = sigmoid(self.linear[name].forward(features, dense))
            dense = x.shape[1]
        sparse = self.random is not None and self.settings.dropout >= _SPARSE_FROM
        return self._drop(name, x, self.settings.dropout), 0 if sparse else dense

    def _unread(self, side: str, d_gates: Arrays) -> None:
        name = f"{side}_input"
        if self.settings.input_layer:
            d_x = np.sum([self.linear[layer].backward(slope) for layer, slope in d_gates.items()], axis=0)
            self.linear[name].learn(self._undrop(name, d_x) * self.activations[name] * (1 - self.activations[name]))
        else:
            for layer, slope in d_gates.items():
                self.linear[layer].learn(slope)

    def _drop(self, name: str, x: np.ndarray, rate: float) -> np.ndarray:
        if self.random is None or not rate:
            return x
        self.masks[name] = (self.random.random(x.shape, np.float32) >= rate) * np.float32(1 / (1 - rate))
        return x * self.masks[name]

    def _undrop(self, name: str, slope: np.ndarray) -> np.ndarray:
        return slope * self.masks[name] if name in self.masks else slope

    def weights(self) -> Arrays:
        return {name: weight.for_torch() for name, weight in self.parameters.items()}

    def state(self) -> Arrays:
        return {name: weight.state for name, weight in self.parameters.items()} | {
            "steps": np.array([self.clock.steps])
        }

    def restore(self, state: Arrays) -> None:
        self.clock.steps = int(state["steps"][0])
        for name, weight in self.parameters.items():
            weight.state[:] = state[name]


def _cross_entropy(scores: np.ndarray, gold: np.ndarray, share: float) -> tuple[float, np.ndarray]:
    """`share` of the mean loss, and its slope."""
    log_p, chosen = log_softmax(scores, axis=1), (np.arange(len(gold)), gold)
    slope = np.exp(log_p)
    slope[chosen] -= 1
    return -share * float(log_p[chosen].mean()), slope * np.float32(share / len(gold))
