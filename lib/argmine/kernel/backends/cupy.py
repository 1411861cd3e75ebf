"""The GPU back end: uploads the sequences once, launches sequence_kernel.cu, and copies the finished matrix back."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from argmine._support.host import in_threads, new_matrix, row_blocks
from argmine.errors import UnavailableError
from argmine.kernel.backends.recurrence import Recurrence
from argmine.kernel.packing import Packed

SOURCE = files(__package__) / "sequence_kernel.cu"
ENTRIES = ("pairs<true>", "pairs<false>", "finish")
WARP = 32
ALL_PAIRS, SYMMETRIC, DIAGONAL = range(3)
_MOST_BLOCKS = 65_535  # along a grid's second axis


class CudaDevice:
    """All that the back end needs of CuPy, so that tests can put the host in the GPU's place."""

    def __init__(self) -> None:
        import cupy
        import cupyx

        self.arrays, self._empty_pinned = cupy, cupyx.empty_pinned
        self.name: str = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        self._modules: dict[tuple[str, ...], Any] = {}

    def kernel(self, name: str, options: tuple[str, ...]) -> Any:
        """One of `ENTRIES`, compiled with these options."""
        if options not in self._modules:
            code = SOURCE.read_text("utf-8")
            self._modules[options] = self.arrays.RawModule(code=code, options=options, name_expressions=ENTRIES)
        return self._modules[options].get_function(name)

    def to_host(self, array: Any) -> np.ndarray:
        """Copy an array into pinned memory, which the GPU writes at the full speed of its bus."""
        with array.device:
            return array.get(out=self._empty_pinned(array.shape, array.dtype))

    def free_bytes(self) -> int:
        """The memory that an array could still take on the GPU."""
        return self.arrays.cuda.Device().mem_info[0] + self.arrays.get_default_memory_pool().free_bytes()


@dataclass(frozen=True)
class CupyBackend:
    """Computes, orders and scales the matrix on the GPU. See `recurrence.Backend` for the methods.

    On an H200 the default launch settings are within a few per cent of the fastest. `argmine bench gpu` tries others.
    """

    device: CudaDevice
    threads: int = 128  # in a block; a multiple of WARP
    strip_registers: int = 64  # that a thread may spend on its strip
    rows: int = 1024  # in a launch, whose longest x decides how much shared memory all its blocks take
    shared_bytes: int = 48 * 2**10  # what every CUDA device grants a block without being asked
    scratch_bytes: int = 256 * 2**20  # in place of shared memory, for long sequences

    def options(self, recurrence: Recurrence) -> tuple[str, ...]:
        """The compiler's options, which fix the order, the factors, the precision and the width of a strip."""
        order, factors = len(recurrence.coefficients), len(recurrence.weights)
        single = recurrence.precision is np.float32
        strip = max(1, self.strip_registers // (factors + (order - 1) * (1 if single else 2)))
        real = "float" if single else "double"
        return ("-std=c++17", f"-DORDER={order}", f"-DFACTORS={factors}", f"-DSTRIP={min(strip, 32)}", f"-DREAL={real}")

    def diagonal(self, recurrence: Recurrence, x: Packed) -> np.ndarray:
        out = self.device.arrays.empty((1, len(x)), recurrence.precision)
        inputs = (*self._upload(recurrence, x, x), self.device.arrays.zeros(1, np.int64))
        self._launch(recurrence, inputs, out, slice(0, 1), int(x.lengths[-1]), DIAGONAL)
        return self.device.to_host(out)[0].astype(np.float64)

    def matrix(
        self, recurrence: Recurrence, x: Packed, y: Packed, x_scale: np.ndarray, y_scale: np.ndarray, on_device: bool
    ) -> Any:
        xp, shape = self.device.arrays, (len(x.inverse), len(y.inverse))
        if on_device and 8 * shape[0] * shape[1] > self.device.free_bytes():
            raise UnavailableError(
                f"A {shape[0]:,} x {shape[1]:,} matrix does not fit on the GPU; pass on_device=False"
            )
        out = xp.empty(shape) if on_device else new_matrix(*shape)
        inputs, overflowed = self._upload(recurrence, x, y), xp.zeros(1, np.int32)
        finish = self.device.kernel("finish", self.options(recurrence))
        # A matrix too large for the GPU is done in bands of rows. Only a whole one can use its symmetry.
        bytes_a_cell = np.dtype(recurrence.precision).itemsize + (0 if on_device else 8)
        for band in row_blocks(shape[0], shape[1], cells=int(0.8 * self.device.free_bytes()) // bytes_a_cell):
            given = x.inverse[band]
            chosen, sum_rows = np.unique(given, return_inverse=True)
            sums = self._sums(recurrence, inputs, x, chosen, len(y), symmetric=x is y and len(chosen) == len(x))
            finished = out[band] if on_device else xp.empty((len(given), shape[1]))
            order_and_scales = map(xp.asarray, (sum_rows, y.inverse, x_scale[given], y_scale[y.inverse]))
            arguments = sums, *order_and_scales, finished, overflowed, np.int64(len(y)), np.int64(shape[1])
            finish((len(given),), (256,), arguments, shared_mem=0)
            if self.device.to_host(overflowed)[0]:
                return None
            if not on_device:
                self._download(finished, out[band])
            del sums, finished, arguments  # the next band needs their memory
        return out

    def _upload(self, recurrence: Recurrence, x: Packed, y: Packed) -> tuple[Any, ...]:
        def as_floats(codes: np.ndarray) -> Any:
            """Distinct codes become distinct floats. The offset keeps them out of the denormals, which compare as 0."""
            return (upload(codes) + np.int32(2**24)).view(np.float32)

        upload, (tile_codes, tile_starts) = self.device.arrays.asarray, y.tiles(WARP)
        constants = np.array([recurrence.decay, *recurrence.weights, *recurrence.coefficients], recurrence.precision)
        return as_floats(x.codes), upload(x.starts), as_floats(tile_codes), upload(tile_starts), upload(constants)

    def _sums(
        self, recurrence: Recurrence, inputs: tuple, x: Packed, chosen: np.ndarray, columns: int, symmetric: bool
    ) -> Any:
        """The unscaled kernels of the chosen distinct sequences of x with all distinct sequences of y."""
        out = self.device.arrays.empty((len(chosen), columns), recurrence.precision)
        inputs, lengths = (*inputs, self.device.arrays.asarray(chosen)), x.lengths[chosen]
        for rows in row_blocks(len(chosen), 1, self.rows):
            self._launch(recurrence, inputs, out, rows, int(lengths[rows][-1]), SYMMETRIC if symmetric else ALL_PAIRS)
        return out

    def _launch(self, recurrence: Recurrence, inputs: tuple, out: Any, rows: slice, longest: int, mode: int) -> None:
        """Fill some rows of `out`: in one launch or, if their edges need global memory, in as many as that takes."""
        edge_bytes = self.threads * longest * (len(recurrence.coefficients) - 1) * out.itemsize  # of one block
        in_shared = edge_bytes <= self.shared_bytes
        height, width = rows.stop - rows.start, min(-(-out.shape[1] // self.threads), _MOST_BLOCKS)  # in blocks
        if not in_shared:
            blocks = max(1, self.scratch_bytes // edge_bytes)
            width = min(width, blocks)
            height = min(height, blocks // width)
        scratch = self.device.arrays.empty(1 if in_shared else edge_bytes * height * width, np.uint8)
        kernel = self.device.kernel("pairs<true>" if in_shared else "pairs<false>", self.options(recurrence))
        for top in range(rows.start, rows.stop, height):
            for left in range(top - top % WARP if mode == SYMMETRIC else 0, out.shape[1], width * self.threads):
                grid = min(height, rows.stop - top), min(width, -(-(out.shape[1] - left) // self.threads))
                arguments = *inputs, out, scratch, *map(np.int64, (top, left, out.shape[1], longest, mode))
                kernel(grid, (self.threads,), arguments, shared_mem=edge_bytes if in_shared else 0)

    def _download(self, finished: Any, out: np.ndarray) -> None:
        """Copy back through small pinned buffers, since pinning a large matrix takes longer than computing it."""
        blocks = row_blocks(len(out), out.shape[1], cells=2**21)
        in_threads(lambda rows: np.copyto(out[rows], self.device.to_host(finished[rows])), blocks)
