"""The recurrence in array operations and double precision: the fallback, and the reference for the others."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.signal import lfilter

from argmine.kernel.packing import Packed
from argmine.kernel.recurrence import Recurrence, place

_LANES = 256


def against(recurrence: Recurrence, x: Any, ys: Any, xp: Any = np, running_sum: Callable[..., Any] = lfilter) -> Any:
    """The kernel of one sequence (length, factors) with several (sequences, length, factors), a row at a time."""
    decay, coefficients = recurrence.decay, xp.asarray(recurrence.coefficients)
    weights, filter_taps = xp.asarray(recurrence.weights), (xp.ones(1), xp.asarray([1.0, -decay]))
    totals = xp.zeros((len(coefficients), len(ys)))
    # before[p, :, j] is the decayed sum of E_p over the cells above and to the left of column j. E_0 stands for 1.
    before = xp.zeros((len(coefficients), len(ys), ys.shape[1]))
    before[0] = 1
    for token in x:
        ending_here = ((ys == token) @ weights) * before
        totals += ending_here.sum(axis=2)
        if before[1:, :, 1:].size:
            before[1:, :, 1:] = decay * before[1:, :, 1:] + running_sum(*filter_taps, ending_here[:-1, :, :-1])
    return coefficients @ totals


class NumpyBackend:
    @np.errstate(over="ignore", invalid="ignore")
    def fill(self, recurrence: Recurrence, x: Packed, y: Packed, out: np.ndarray) -> None:
        codes, starts = y.tiles(_LANES)
        for tile, left in enumerate(range(0, len(y), _LANES)):
            ys = codes[starts[tile] : starts[tile + 1], :, : len(y) - left].transpose(2, 0, 1).copy()
            needed = left + len(ys) if x is y else len(x)
            place(np.array([against(recurrence, x[s], ys) for s in range(needed)]), x, y, 0, left, out)

    @np.errstate(over="ignore", invalid="ignore")
    def diagonal(self, recurrence: Recurrence, x: Packed) -> np.ndarray:
        return np.array([against(recurrence, x[s], x[s][None])[0] for s in range(len(x))])
