"""The recurrence in array operations and float64: the fallback, and the reference for the other back ends."""

import numpy as np
from scipy.signal import lfilter

from argmine._support.host import new_matrix
from argmine.kernel.backends.recurrence import Recurrence
from argmine.kernel.packing import Packed

_LANES = 256


def one_against_many(recurrence: Recurrence, x: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """The kernel of x (length, factors) with each of ys (sequences, length, factors), a token of x at a time."""
    decay, orders = recurrence.decay, len(recurrence.coefficients)
    totals = np.zeros((orders, len(ys)))
    earlier = np.zeros((orders, len(ys), ys.shape[1]))  # this row of S(E_p); S(E_0) stands for 1
    earlier[0] = 1
    for token in x:
        ending_here = ((ys == token) @ np.array(recurrence.weights)) * earlier  # this row of E_1 to E_n
        totals += ending_here.sum(axis=2)
        if earlier[1:, :, 1:].size:
            earlier[1:, :, 1:] = decay * earlier[1:, :, 1:] + lfilter([1], [1, -decay], ending_here[:-1, :, :-1])
    return np.array(recurrence.coefficients) @ totals


class NumpyBackend:
    """Compares one sequence with a tile of others at a time. See `recurrence.Backend` for the methods."""

    @np.errstate(over="ignore", invalid="ignore")
    def diagonal(self, recurrence: Recurrence, x: Packed) -> np.ndarray:
        return np.array([one_against_many(recurrence, x[s], x[s][None])[0] for s in range(len(x))])

    @np.errstate(over="ignore", invalid="ignore")
    def matrix(
        self, recurrence: Recurrence, x: Packed, y: Packed, x_scale: np.ndarray, y_scale: np.ndarray, on_device: bool
    ) -> np.ndarray | None:
        out = new_matrix(len(x.inverse), len(y.inverse))
        codes, starts = y.tiles(_LANES)
        for tile, left in enumerate(range(0, len(y), _LANES)):
            ys = codes[starts[tile] : starts[tile + 1], :, : len(y) - left].transpose(2, 0, 1).copy()
            columns = slice(left, left + len(ys))
            for s in range(columns.stop if x is y else len(x)):
                values = one_against_many(recurrence, x[s], ys) * (x_scale[s] * y_scale[columns])
                out[x.first[s], y.first[columns]] = values
                if x is y:
                    out[y.first[columns], x.first[s]] = values
        first_columns = y.first[y.inverse]
        for row, first_row in enumerate(x.first[x.inverse]):  # repeated sequences copy their first appearance
            out[row] = out[first_row, first_columns]
        return out if np.isfinite(out.max()) else None
