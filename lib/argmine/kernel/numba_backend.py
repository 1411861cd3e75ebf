"""The CPU back end: SIMD across sequences, on all cores."""

from itertools import pairwise

import numpy as np

from argmine.aligned import aligned_zeros
from argmine.kernel.packing import Packed
from argmine.kernel.recurrence import Recurrence
from argmine.kernel.sweep import LANES, sweep
from argmine.kernel.threads import spread, thread_count
from argmine.simd import compiled

_TASKS_PER_THREAD = 16


@compiled
def fill_band(
    x: tuple[np.ndarray, np.ndarray, np.ndarray],
    tiles: tuple[np.ndarray, np.ndarray, int],
    band: tuple[int, int],
    part: tuple[bool, bool],
    constants: tuple,
    carry: np.ndarray,
    out: np.ndarray,
) -> None:
    """One band of x against every tile or, for the diagonal, against the tiles that it lies in."""
    (codes, starts, rows), (tile_codes, tile_starts, count), (symmetric, diagonal) = x, tiles, part
    first, last = band
    values = np.empty(LANES, carry.dtype)
    for tile in range(len(tile_starts) - 1):
        left, right = tile * LANES, min(tile * LANES + LANES, count)
        ys = tile_codes[tile_starts[tile] : tile_starts[tile + 1]]
        for s in range(max(first, left) if diagonal else first, min(last, right) if symmetric else last):
            sweep(codes[starts[s] : starts[s + 1]], ys, carry, values, constants[0], constants[1], constants[2])
            if diagonal:
                out[0, s] = values[s - left]
                continue
            for t in range(max(left, s) if symmetric else left, right):
                out[rows[s], t] = values[t - left]
                if symmetric:
                    out[rows[t], s] = values[t - left]


class NumbaBackend:
    def fill(self, recurrence: Recurrence, x: Packed, y: Packed, out: np.ndarray) -> None:
        self._run(recurrence, x, y, out, diagonal=False)

    def diagonal(self, recurrence: Recurrence, x: Packed) -> np.ndarray:
        out = np.empty((1, len(x)))
        self._run(recurrence, x, x, out, diagonal=True)
        return out[0]

    def _run(self, recurrence: Recurrence, x: Packed, y: Packed, out: np.ndarray, diagonal: bool) -> None:
        tiles, constants = (*y.tiles(LANES), len(y)), recurrence.typed()
        carry_shape = (y.lengths[-1], len(recurrence.coefficients) - 1, LANES)

        def work(band: tuple[int, int]) -> None:
            carry = aligned_zeros(carry_shape, recurrence.precision)
            fill_band((x.codes, x.starts, x.rows), tiles, band, (x is y, diagonal), constants, carry, out)

        # Cut x into bands of equal cost. A band's tokens and rows stay in the cache while the tiles pass by.
        met = x.lengths if diagonal else y.starts[-1] - y.starts[:-1] if x is y else y.starts[-1]
        cost = np.cumsum((x.lengths + 1) * (met + 1))
        bands = max(_TASKS_PER_THREAD * thread_count(), 0 if diagonal else len(x) // 256)
        cuts = np.unique([0, *np.searchsorted(cost, np.arange(1, bands) * (cost[-1] / bands)), len(x)])
        spread(work, list(pairwise(cuts.tolist())))
