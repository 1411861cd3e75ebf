"""The slopes of the LSTM cell and of the attention, as loops that numba vectorises."""

import numpy as np

from argmine.simd import compiled


@compiled
def cell_backward(
    gates: np.ndarray, before: np.ndarray, squashed: np.ndarray, d_hidden: np.ndarray, d_cell: np.ndarray
) -> None:
    """One LSTM step backwards. `gates` become the slopes of their inputs; `d_cell` moves to the step before."""
    size, one = before.shape[1], np.float32(1)
    for n in range(len(gates)):
        into, forget, new, out = (
            gates[n, :size],
            gates[n, size : 2 * size],
            gates[n, 2 * size : -size],
            gates[n, -size:],
        )
        for j in range(size):
            i, f, g, o, s = into[j], forget[j], new[j], out[j], squashed[n, j]
            cell = d_cell[n, j] + d_hidden[n, j] * o * (one - s * s)
            into[j] = cell * g * i * (one - i)
            forget[j] = cell * before[n, j] * f * (one - f)
            new[j] = cell * i * (one - g * g)
            out[j] = d_hidden[n, j] * s * o * (one - o)
            d_cell[n, j] = cell * f


@compiled
def attention_backward(
    joint: np.ndarray, d_score: np.ndarray, v: np.ndarray, sources: np.ndarray, targets: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes of W1 e and W2 d in Equation 3, summed over the pairs in which each takes part."""
    d_target, d_source = np.zeros((count, len(v)), np.float32), np.zeros((count, len(v)), np.float32)
    for pair in range(len(joint)):
        row, target, source = joint[pair], d_target[targets[pair]], d_source[sources[pair]]
        for j in range(len(v)):
            slope = d_score[pair] * v[j] * (np.float32(1) - row[j] * row[j])
            target[j] += slope
            source[j] += slope
    return d_target, d_source
