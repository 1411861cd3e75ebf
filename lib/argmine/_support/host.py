"""The host's cores and memory, as the kernel's back ends and the pointer model's CPU engine use them."""

import math
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from typing import Any

import joblib
import numpy as np

from argmine.errors import UnavailableError

_cores = cache(joblib.cpu_count)


def thread_count() -> int:
    """All the cores that the process may use, unless NUMBA_NUM_THREADS says otherwise."""
    return int(os.environ.get("NUMBA_NUM_THREADS") or _cores())


def in_threads(work: Callable[[Any], Any], tasks: Iterable[Any]) -> list[Any]:
    """Map `work` over tasks in plain threads, since numba's OpenMP layer would reset torch's thread count."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        return list(pool.map(work, tasks))
    finally:
        pool.shutdown(cancel_futures=True)


def row_blocks(rows: int, columns: int, cells: int = 2**23) -> list[slice]:
    """Cut the rows of a matrix into slices of about `cells` values each."""
    step = max(1, cells // columns)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def check_memory(rows: int, columns: int, remedy: str) -> None:
    """Refuse a float64 matrix that does not fit, before the system kills the process for it."""
    if not find_spec("psutil"):  # the kernel needs only NumPy and scikit-learn
        return
    import psutil

    needed, free = 8 * rows * columns, psutil.virtual_memory().available
    if needed > free:
        raise UnavailableError(
            f"A {rows:,} x {columns:,} kernel matrix takes {needed / 1e9:,.1f} GB, but {free / 1e9:.1f} GB are free. "
            + remedy
        )


def new_matrix(rows: int, columns: int) -> np.ndarray:
    """An uninitialised float64 matrix, if there is room for it."""
    check_memory(rows, columns, "Compute it a block of rows at a time.")
    return np.empty((rows, columns))


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray:
    """An array that starts on a cache line, so that no vector of it straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + 64, np.uint8)
    start = -buffer.__array_interface__["data"][0] % 64
    return buffer[start : start + size].view(dtype).reshape(shape)
