"""The CPU step's compiled loops: matrix products, Adam, and the backward passes of the LSTM cell and the attention.

The products are for few rows and large weights, and stream each weight from memory once.
`weight` is (inputs, pitch), `state` stacks it with Adam's two moments, and `d_out` and `out` are whole vectors wide.
The dense loops work on four rows at a time; where fewer are left, the last is repeated and the extra results unused.
"""

from typing import Any

import numpy as np

from argmine._support.simd import (
    PARTIAL_SUMS,
    WIDTH,
    compiled,
    flush,
    inlined,
    load,
    prefetch,
    splat,
    sqrt,
    store,
    total,
)

_PANEL = 32  # rows of a weight that are used up together


@inlined
def _four(first: int, count: int) -> tuple[int, int, int, int]:
    return first, min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)


@inlined
def _non_zero(values: np.ndarray, found: np.ndarray) -> int:
    count = 0
    for index in range(len(values)):
        found[count] = index
        count += values[index] != 0
    return count


@compiled
def add_dense(x: np.ndarray, weight: np.ndarray, stop: int, out: np.ndarray) -> None:
    """out += x[:, :stop] @ weight[:stop]; `out` has three spare rows."""
    pitch, width = weight.shape[1], out.shape[1]
    for top in range(0, stop, _PANEL):
        ahead = (top + _PANEL) * pitch
        for column in range(0, width, WIDTH):
            for n in range(0, len(x), 4):
                a, b, c, d = _four(n, len(x))
                at = n * width + column
                p, q, r, s = load(out, at), load(out, at + width), load(out, at + 2 * width), load(out, at + 3 * width)
                for i in range(np.uintp(top), np.uintp(min(top + _PANEL, stop))):
                    if n == 0:
                        prefetch(weight, ahead)
                        ahead += WIDTH
                    w = load(weight, np.intp(i) * pitch + column)
                    p += splat(x[a, i]) * w
                    q += splat(x[b, i]) * w
                    r += splat(x[c, i]) * w
                    s += splat(x[d, i]) * w
                store(out, at, p)
                store(out, at + width, q)
                store(out, at + 2 * width, r)
                store(out, at + 3 * width, s)


@compiled
def add_sparse(x: np.ndarray, weight: np.ndarray, start: int, out: np.ndarray) -> None:
    """out += x[:, start:] @ weight[start:], reading only the rows that a non-zero input needs."""
    pitch, width = weight.shape[1], out.shape[1]
    found = np.empty(2 * _PANEL, np.intp)
    for top in range(start, len(weight), len(found)):
        for n in range(len(x)):
            values = x[n, top : top + len(found)]
            count = _non_zero(values, found)
            for column in range(0, width if count else 0, WIDTH):
                sums = load(out, n * width + column)
                for k in range(count):
                    sums += splat(values[found[k]]) * load(weight, (top + found[k]) * pitch + column)
                store(out, n * width + column, sums)


@compiled
def transposed(d_out: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """d_out @ weight.T"""
    pitch, width = weight.shape[1], d_out.shape[1]
    out = np.zeros((len(d_out), len(weight)), np.float32)
    sums = np.empty(4 * PARTIAL_SUMS, np.float32)
    for i in range(0, len(weight), 4):
        a, b, c, d = _four(i, len(weight))
        ahead = (i + 4) * pitch
        for n in range(len(d_out)):
            for lane in range(0, PARTIAL_SUMS, WIDTH):
                p = q = r = s = splat(0)
                for column in range(lane, width, PARTIAL_SUMS):
                    if n < 4:
                        prefetch(weight, ahead)
                        ahead += WIDTH
                    g = load(d_out, n * width + column)
                    p += g * load(weight, a * pitch + column)
                    q += g * load(weight, b * pitch + column)
                    r += g * load(weight, c * pitch + column)
                    s += g * load(weight, d * pitch + column)
                store(sums, lane, p)
                store(sums, lane + PARTIAL_SUMS, q)
                store(sums, lane + 2 * PARTIAL_SUMS, r)
                store(sums, lane + 3 * PARTIAL_SUMS, s)
            for k in range(min(4, len(weight) - i)):
                out[n, i + k] = total(sums, k * PARTIAL_SUMS)
    return out


@inlined
def _adam(state: np.ndarray, at: int, gradient: Any, rate: np.float32, epsilon: np.float32) -> None:
    plane = state.shape[1] * state.shape[2]
    # Adam's moments for a word absent from many batches decay into denormals, which are slow.
    mean = flush(splat(0.9) * load(state, plane + at) + splat(0.1) * gradient)
    square = flush(splat(0.999) * load(state, 2 * plane + at) + splat(0.001) * gradient * gradient)
    store(state, plane + at, mean)
    store(state, 2 * plane + at, square)
    store(state, at, load(state, at) - splat(rate) * mean / (sqrt(square) + splat(epsilon)))


@compiled
def descend_dense(
    state: np.ndarray, x: np.ndarray, d_out: np.ndarray, stop: int, rate: np.float32, epsilon: np.float32
) -> None:
    """A step of Adam along x.T @ d_out, a gradient that never leaves the registers. `stop` is a multiple of four."""
    pitch, width, plane = state.shape[2], d_out.shape[1], state.shape[1] * state.shape[2]
    for i in range(0, stop, 4):
        inputs = np.ascontiguousarray(x[:, i : i + 4])
        for column in range(0, width, WIDTH):
            at, ahead = i * pitch + column, (i + 4) * pitch + 4 * column
            p = q = r = s = splat(0)
            for n in range(len(x)):
                if n < 36 and n % 3 == 0:  # the next four rows arrive while these are computed
                    prefetch(state, n // 12 * plane + ahead + n // 3 % 4 * WIDTH)
                g = load(d_out, n * width + column)
                p += splat(inputs[n, 0]) * g
                q += splat(inputs[n, 1]) * g
                r += splat(inputs[n, 2]) * g
                s += splat(inputs[n, 3]) * g
            _adam(state, at, p, rate, epsilon)
            _adam(state, at + pitch, q, rate, epsilon)
            _adam(state, at + 2 * pitch, r, rate, epsilon)
            _adam(state, at + 3 * pitch, s, rate, epsilon)


@compiled
def descend_sparse(
    state: np.ndarray,
    x: np.ndarray,
    d_out: np.ndarray,
    start: int,
    d_x: np.ndarray | None,
    rate: np.float32,
    epsilon: np.float32,
) -> None:
    """A step of Adam for the rows from `start` on, skipping zeros. `d_x` gets d_out @ weight.T where x is not 0."""
    pitch, width, plane = state.shape[2], d_out.shape[1], state.shape[1] * state.shape[2]
    found, sums = np.empty(len(x), np.intp), np.empty(PARTIAL_SUMS, np.float32)
    for i in range(start, x.shape[1]):
        count = _non_zero(x[:, i], found)
        if d_x is not None:
            for k in range(count):
                for lane in range(0, PARTIAL_SUMS, WIDTH):
                    p = splat(0)
                    for column in range(lane, width, PARTIAL_SUMS):
                        p += load(d_out, found[k] * width + column) * load(state, i * pitch + column)
                    store(sums, lane, p)
                d_x[found[k], i] = total(sums, 0)
        for column in range(0, width, WIDTH):
            for part in range(3):
                prefetch(state, part * plane + (i + 1) * pitch + column)
            gradient = splat(0)
            for k in range(count):
                gradient += splat(x[found[k], i]) * load(d_out, found[k] * width + column)
            _adam(state, i * pitch + column, gradient, rate, epsilon)


@compiled
def cell_backward(
    gates: np.ndarray, before: np.ndarray, squashed: np.ndarray, d_hidden: np.ndarray, d_cell: np.ndarray
) -> None:
    """One LSTM step backwards. `gates` become the gradients of their inputs; `d_cell` moves to the step before."""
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
    """The gradients of W1 e and W2 d in Equation 3, summed over the pairs in which each takes part."""
    d_target, d_source = np.zeros((count, len(v)), np.float32), np.zeros((count, len(v)), np.float32)
    for pair in range(len(joint)):
        row, target, source = joint[pair], d_target[targets[pair]], d_source[sources[pair]]
        for j in range(len(v)):
            d_joint = d_score[pair] * v[j] * (np.float32(1) - row[j] * row[j])
            target[j] += d_joint
            source[j] += d_joint
    return d_target, d_source
