"""The CPU back end: one sequence against a tile of others, one in each SIMD lane, on all cores."""

from itertools import pairwise

import numpy as np

from argmine._support.host import aligned_zeros, in_threads, new_matrix, row_blocks, thread_count
from argmine._support.simd import compiled
from argmine.kernel.backends.recurrence import Recurrence
from argmine.kernel.backends.sweep import LANES, sweep
from argmine.kernel.packing import Packed

_BANDS_PER_THREAD = 16


class NumbaBackend:
    """Computes the distinct sequences in order of length, then rearranges the matrix in place.

    See `recurrence.Backend` for the methods.
    """

    def diagonal(self, recurrence: Recurrence, x: Packed) -> np.ndarray:
        out = np.empty((1, len(x)))
        _fill(recurrence, x, x, out, diagonal=True)
        return out[0]

    def matrix(
        self, recurrence: Recurrence, x: Packed, y: Packed, x_scale: np.ndarray, y_scale: np.ndarray, on_device: bool
    ) -> np.ndarray | None:
        out = new_matrix(len(x.inverse), len(y.inverse))
        _fill(recurrence, x, y, out, diagonal=False)
        blocks = row_blocks(len(x), out.shape[1], 2**20)
        finite = in_threads(lambda rows: finish_rows(out, x.first[rows], x_scale[rows], y_scale, y.inverse), blocks)
        first_rows = x.first[x.inverse]
        for row in np.flatnonzero(first_rows != np.arange(len(out))):
            out[row] = out[first_rows[row]]
        return out if all(finite) else None


def _fill(recurrence: Recurrence, x: Packed, y: Packed, out: np.ndarray, diagonal: bool) -> None:
    """Set out[x.first[s], t] to the kernel of x[s] and y[t] or, for the diagonal, out[0, s] to that of x[s] alone."""
    real, tiles = recurrence.precision, (*y.tiles(LANES), len(y))
    constants = real(recurrence.decay), tuple(map(real, recurrence.weights)), tuple(map(real, recurrence.coefficients))
    carry_shape = (y.lengths[-1], len(recurrence.coefficients) - 1, LANES)

    def work(band: tuple[int, int]) -> None:
        carry = aligned_zeros(carry_shape, real)
        fill_band((x.codes, x.starts, x.first), tiles, band, x is y, diagonal, constants, carry, out)

    # Cut x into bands of equal cost. A band's tokens and rows stay in the cache while the tiles pass by.
    tokens_met = x.lengths if diagonal else y.starts[-1] - y.starts[:-1] if x is y else y.starts[-1]
    cost = np.cumsum((x.lengths + 1) * (tokens_met + 1))
    bands = thread_count() if diagonal else max(_BANDS_PER_THREAD * thread_count(), len(x) // 256)
    cuts = np.unique([0, *np.searchsorted(cost, np.arange(1, bands) * (cost[-1] / bands)), len(x)])
    in_threads(work, pairwise(cuts.tolist()))


@compiled
def fill_band(
    x: tuple[np.ndarray, np.ndarray, np.ndarray],
    tiles: tuple[np.ndarray, np.ndarray, int],
    band: tuple[int, int],
    symmetric: bool,
    diagonal: bool,
    constants: tuple,
    carry: np.ndarray,
    out: np.ndarray,
) -> None:
    """Compute a band of x against every tile or, for the diagonal, against the tiles that it lies in."""
    (codes, starts, rows), (tile_codes, tile_starts, count), (top, bottom) = x, tiles, band
    values = np.empty(LANES, carry.dtype)
    for tile in range(len(tile_starts) - 1):
        left, right = tile * LANES, min(tile * LANES + LANES, count)
        ys = tile_codes[tile_starts[tile] : tile_starts[tile + 1]]
        for s in range(max(top, left) if diagonal else top, min(bottom, right) if symmetric else bottom):
            sweep(codes[starts[s] : starts[s + 1]], ys, carry, values, constants[0], constants[1], constants[2])
            if diagonal:
                out[0, s] = values[s - left]
                continue
            for t in range(max(left, s) if symmetric else left, right):
                out[rows[s], t] = values[t - left]
                if symmetric:
                    out[rows[t], s] = values[t - left]


@compiled
def finish_rows(out: np.ndarray, rows: np.ndarray, scales: np.ndarray, y_scale: np.ndarray, order: np.ndarray) -> bool:
    """Scale some rows and put their columns into the given order. Returns whether all values are finite."""
    scaled, finite = np.empty(len(y_scale)), True
    for index in range(len(rows)):
        row = out[rows[index]]
        for t in range(len(scaled)):
            scaled[t] = row[t] * (scales[index] * y_scale[t])
            finite &= scaled[t] < np.inf
        for column in range(len(row)):
            row[column] = scaled[np.uint64(order[column])]  # unsigned, so that numba tests for no negative index
    return finite
