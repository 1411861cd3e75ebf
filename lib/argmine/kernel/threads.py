"""Work spread over the cores. Plain threads, since numba's OpenMP layer would reset torch's thread count."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import joblib

_cores = cache(joblib.cpu_count)


def thread_count() -> int:
    """All the cores that the process may use, unless NUMBA_NUM_THREADS says otherwise."""
    return int(os.environ.get("NUMBA_NUM_THREADS") or _cores())


def spread(work: Callable[[Any], object], tasks: Sequence[Any]) -> None:
    pool = ThreadPoolExecutor(thread_count())
    try:
        list(pool.map(work, tasks))
    finally:
        pool.shutdown(cancel_futures=True)
