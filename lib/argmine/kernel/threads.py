"""Work spread over the cores. Plain threads, since numba's OpenMP layer would reset torch's thread count."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba


def thread_count() -> int:
    """All the cores that the process may use, unless NUMBA_NUM_THREADS says otherwise."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def spread(work: Callable[[Any], object], tasks: Sequence[Any]) -> None:
    pool = ThreadPoolExecutor(thread_count())
    try:
        list(pool.map(work, tasks))
    finally:
        pool.shutdown(cancel_futures=True)
