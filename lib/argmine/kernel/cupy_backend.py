"""The GPU back end: packs, tiles and launches sequence_kernel.cu."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from argmine.kernel.packing import Packed
from argmine.kernel.recurrence import Recurrence, place

WARP = 32
THREADS = 64
ALL_PAIRS, SYMMETRIC, DIAGONAL = range(3)


def source() -> str:
    return (files("argmine.kernel") / "sequence_kernel.cu").read_text("utf-8")


def definitions(order: int, factors: int, precision: type[np.floating]) -> tuple[str, ...]:
    """The compiler's options. A strip is as wide as about 64 registers allow."""
    words = np.dtype(precision).itemsize // 4
    strip = min(8, max(1, 64 // (factors + words * (order - 1))))
    return (
        f"-DORDER={order}",
        f"-DFACTORS={factors}",
        f"-DSTRIP={strip}",
        f"-DREAL={'float' if words == 1 else 'double'}",
    )


@dataclass(frozen=True)
class Device:
    """What the back end needs of CuPy, so that tests can put the host in its place."""

    arrays: Any  # the array module
    to_host: Callable[[Any], np.ndarray]
    kernel: Callable[[str, tuple[str, ...]], Callable[..., None]]  # from an entry's name and the compiler's options


def cuda_device() -> Device:
    import cupy

    return Device(cupy, cupy.asnumpy, cache(lambda name, options: cupy.RawKernel(source(), name, options)))


@dataclass(frozen=True)
class CupyBackend:
    """Beyond the sequences themselves, the device holds at most `rows` x `columns` results and `scratch_bytes`."""

    device: Device
    rows: int = 512
    columns: int = 16_384
    shared_bytes: int = 48 * 2**10  # what every CUDA device grants a block without being asked
    scratch_bytes: int = 256 * 2**20

    def fill(self, recurrence: Recurrence, x: Packed, y: Packed, out: np.ndarray) -> None:
        inputs, top = self._upload(recurrence, x, y), 0
        while top < len(x):
            longest = int(x.lengths[min(top + self.rows, len(x)) - 1])
            pairs = self._pairs_at_once(recurrence, longest)
            columns = min(self.columns, pairs)
            rows = min(self.rows, len(x) - top, max(1, pairs // columns))
            for left in range(top - top % WARP if x is y else 0, len(y), columns):
                shape = rows, min(columns, len(y) - left)
                block = self._launch(recurrence, inputs, top, left, shape, longest, SYMMETRIC if x is y else ALL_PAIRS)
                # `place` goes cell by cell where a block meets the diagonal, so that part is kept small.
                near = max(0, top + rows - left) if x is y else 0
                place(block[:, :near], x, y, top, left, out)
                place(block[:, near:], x, y, top, left + near, out)
            top += rows

    def diagonal(self, recurrence: Recurrence, x: Packed) -> np.ndarray:
        inputs, blocks = self._upload(recurrence, x, x), []
        columns = min(self.columns, self._pairs_at_once(recurrence, int(x.lengths[-1])))
        for left in range(0, len(x), columns):
            lengths = x.lengths[left : left + columns]
            blocks.append(self._launch(recurrence, inputs, 0, left, (1, len(lengths)), int(lengths[-1]), DIAGONAL)[0])
        return np.concatenate(blocks, dtype=np.float64)

    def _upload(self, recurrence: Recurrence, x: Packed, y: Packed) -> tuple[Any, ...]:
        tile_codes, tile_starts = y.tiles(WARP)
        constants = np.array([recurrence.decay, *recurrence.weights, *recurrence.coefficients], recurrence.precision)
        host = x.codes, x.starts.astype(np.int64), tile_codes, tile_starts.astype(np.int64), constants
        return tuple(map(self.device.arrays.asarray, host))

    def _edge_bytes(self, recurrence: Recurrence, longest: int) -> int:
        """What one block needs for the sums at the edges of its strips."""
        return THREADS * longest * (len(recurrence.coefficients) - 1) * np.dtype(recurrence.precision).itemsize

    def _pairs_at_once(self, recurrence: Recurrence, longest: int) -> int:
        needed = self._edge_bytes(recurrence, longest)
        return (
            self.rows * self.columns if needed <= self.shared_bytes else THREADS * max(1, self.scratch_bytes // needed)
        )

    def _launch(
        self,
        recurrence: Recurrence,
        inputs: tuple,
        top: int,
        left: int,
        shape: tuple[int, int],
        longest: int,
        mode: int,
    ) -> np.ndarray:
        needed, grid = self._edge_bytes(recurrence, longest), (-(-shape[1] // THREADS), shape[0])
        in_shared = needed <= self.shared_bytes
        out = self.device.arrays.empty(shape, recurrence.precision)
        scratch = self.device.arrays.empty(1 if in_shared else needed * grid[0] * grid[1], np.uint8)
        options = definitions(len(recurrence.coefficients), len(recurrence.weights), recurrence.precision)
        kernel = self.device.kernel("usual_lengths" if in_shared else "long_sequences", options)
        arguments = (*inputs, out, scratch, *map(np.int32, (top, left, shape[1], longest, mode)))
        kernel(grid, (THREADS,), arguments, shared_mem=needed if in_shared else 0)
        return self.device.to_host(out)
