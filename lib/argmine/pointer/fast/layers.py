"""Linear and LSTM layers with hand-derived gradients.

A layer keeps its input in the forward pass, and takes its step of Adam in the backward pass.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from argmine._support.host import aligned_zeros
from argmine._support.simd import PARTIAL_SUMS
from argmine.pointer.batches import Batch
from argmine.pointer.fast import loops


@dataclass
class AdamSchedule:
    """Adam's bias corrections, folded into its rate and epsilon."""

    learning_rate: float
    steps: int = 0

    def constants(self) -> tuple[np.float32, np.float32]:
        """Return the rate and the epsilon of the current step."""
        root = (1 - 0.999**self.steps) ** 0.5
        return np.float32(self.learning_rate * root / (1 - 0.9**self.steps)), np.float32(1e-8 * root)


class Weight:
    """A matrix of (inputs, outputs) with its two Adam moments. A bias is a matrix whose one input is always 1.

    Of an input x, the first `dense` columns are read whole, and of the rest only what is not zero.
    """

    def __init__(self, torch_value: np.ndarray, schedule: AdamSchedule) -> None:
        self.shape, self.schedule = torch_value.shape, schedule
        matrix = torch_value.T if torch_value.ndim == 2 else torch_value[None]
        self.inputs, self.outputs = matrix.shape
        self.width = -(-self.outputs // PARTIAL_SUMS) * PARTIAL_SUMS
        # The spare cache line keeps the rows of a column from all falling into one set of the cache.
        self.state = aligned_zeros((3, self.inputs, self.width + 16))
        self.value = self.state[0, :, : self.outputs]
        self.value[:] = matrix

    def for_torch(self) -> np.ndarray:
        """Copy the matrix in torch's layout."""
        return self.value.copy().T.reshape(self.shape)

    def times(self, x: np.ndarray, dense: int) -> np.ndarray:
        """Return x @ weight."""
        out = aligned_zeros((len(x) + 3, self.width))
        loops.add_dense(x, self.state[0], dense, out)
        loops.add_sparse(x, self.state[0], dense, out)
        return np.ascontiguousarray(out[: len(x), : self.outputs])

    def back(self, d_out: np.ndarray) -> np.ndarray:
        """Return d_out @ weight.T."""
        return loops.transposed(self._padded(d_out), self.state[0])

    def descend(self, x: np.ndarray, d_out: np.ndarray, dense: int, d_x: np.ndarray | None = None) -> None:
        """Take a step of Adam. `d_x`, if given, first gets the gradients of the sparse inputs that are not zero."""
        d_out, constants = self._padded(d_out), self.schedule.constants()
        loops.descend_dense(self.state, x, d_out, dense - dense % 4, *constants)
        loops.descend_sparse(self.state, x, d_out, dense - dense % 4, d_x, *constants)

    def _padded(self, d_out: np.ndarray) -> np.ndarray:
        if self.width == self.outputs:
            return d_out
        padded = np.zeros((len(d_out), self.width), np.float32)
        padded[:, : self.outputs] = d_out
        return padded


class Linear:
    """A weight and its biases. The input projection of an LSTM has two biases in torch."""

    def __init__(self, weight: Weight) -> None:
        self.weight = weight
        self.biases: list[Weight] = []

    def forward(self, x: np.ndarray, dense: int | None = None) -> np.ndarray:
        """Apply the layer to an input whose first `dense` columns are dense; by default, all."""
        self.x, self.dense = x, x.shape[1] if dense is None else dense
        out = self.weight.times(x, self.dense)
        if self.biases:
            out += sum(bias.value for bias in self.biases)
        return out

    def learn(self, d_out: np.ndarray, d_x: np.ndarray | None = None) -> None:
        """Take a step of Adam, given the gradient of the output."""
        self.weight.descend(self.x, d_out, self.dense, d_x)
        for bias in self.biases:
            bias.descend(np.ones((len(d_out), 1), np.float32), d_out, dense=0)

    def backward(self, d_out: np.ndarray) -> np.ndarray:
        """Learn, and return the gradient of the input. A sparse input is a dropped one, whose zeros need none."""
        d_x = self.weight.back(d_out) if self.dense else np.zeros_like(self.x)
        self.learn(d_out, None if self.dense else d_x)
        return d_x


# Each function, and the gradient of its input from its output y and the gradient of y. None of them can overflow.
ACTIVATIONS: dict[str, tuple[Callable, Callable]] = {
    "sigmoid": (lambda x: 0.5 + 0.5 * np.tanh(0.5 * x), lambda y, d_y: d_y * y * (1 - y)),
    "relu": (lambda x: np.maximum(x, 0), lambda y, d_y: d_y * (y > 0)),
    "elu": (lambda x: np.maximum(x, 0) + np.expm1(np.minimum(x, 0)), lambda y, d_y: d_y * np.minimum(y + 1, 1)),
}

State = tuple[np.ndarray, np.ndarray]  # hidden and cell, (B, size) each


class Recurrence:
    """The part of an LSTM that cannot be done for all steps at once. Gates are in torch's order: i, f, g, o."""

    def __init__(self, weight: Weight) -> None:
        self.weight = weight
        self.size = weight.inputs
        # One tanh serves all four gates, since sigmoid(x) = tanh(x / 2) / 2 + 1 / 2.
        self.scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self.size)

    def forward(self, gates: np.ndarray, batch: Batch, initial: State | None = None) -> tuple[np.ndarray, State]:
        """From the projected inputs (N, 4 size), which are overwritten, to the outputs (N, size) and final state."""
        self.gates, self.started = gates, initial is not None
        self.steps = [slice(start, start + size) for start, size in zip(batch.starts, batch.sizes, strict=True)]
        self.last = batch.starts[batch.lengths - 1] + np.arange(len(batch.lengths))
        self.hidden_before, self.cell_before, self.squashed, hiddens, cells = np.zeros((5, len(gates), self.size), "f4")
        state, shift = initial, 1 - self.scale
        for rows, size in zip(self.steps, batch.sizes, strict=True):
            now = gates[rows]
            if state is not None:
                self.hidden_before[rows], self.cell_before[rows] = state[0][:size], state[1][:size]
                now += self.weight.times(self.hidden_before[rows], self.size)
            now *= self.scale
            np.tanh(now, out=now)
            now *= self.scale
            now += shift
            into, forget, new, out = now.reshape(size, 4, self.size).swapaxes(0, 1)
            np.add(forget * self.cell_before[rows], into * new, out=cells[rows])
            np.multiply(out, np.tanh(cells[rows], out=self.squashed[rows]), out=hiddens[rows])
            state = hiddens[rows], cells[rows]
        return hiddens, (hiddens[self.last], cells[self.last])

    def backward(self, d_outputs: np.ndarray, d_final: State | None = None) -> tuple[np.ndarray, State]:
        """Learn, and return the gradients of the projected inputs and of the initial state."""
        d_hidden, d_cell = np.zeros((2, len(self.last), self.size), np.float32)
        if d_final is not None:
            d_hidden[:], d_cell[:] = d_final  # a passage's rows lie untouched until its last step is reached
        for rows in reversed(self.steps):
            size = rows.stop - rows.start
            d_hidden[:size] += d_outputs[rows]
            loops.cell_backward(self.gates[rows], self.cell_before[rows], self.squashed[rows], d_hidden, d_cell)
            if rows.start or self.started:
                d_hidden[:size] = self.weight.back(self.gates[rows])
        first = 0 if self.started else len(self.last)  # an initial state of zeros adds nothing to the gradient
        self.weight.descend(self.hidden_before[first:], self.gates[first:], self.size)
        return self.gates, (d_hidden, d_cell)
