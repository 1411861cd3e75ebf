"""Timing a call, with its peak memory and what it costs to compile."""

import gc
import threading
import time
from collections.abc import Callable, Iterable
from statistics import median
from typing import Any, NamedTuple

import numba
import numpy as np
import psutil
from numpy.typing import ArrayLike

from argmine.errors import ArgmineError

Entry = dict[str, Any]


class Measurement(NamedTuple):
    """What a call cost, and what it returned."""

    seconds: float
    peak_mb: float  # how far the process's resident memory rose
    result: Any


def measure(work: Callable[[], Any], repeats: int = 1) -> Measurement:
    """Call `work` some times, and take the median time. The caller warms it up first."""
    gc.collect()
    process, done = psutil.Process(), threading.Event()
    resident = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            resident.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    times, result = [], None
    try:
        for _ in range(repeats):
            del result
            started = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - started)
            resident.append(process.memory_info().rss)
    finally:
        done.set()
        watcher.join()
    return Measurement(median(times), (max(resident) - resident[0]) / 1e6, result)


def compile_seconds(functions: Iterable[Any]) -> float:
    """Compile numba functions again without their cache, which is what the first process on a machine pays."""
    started = time.perf_counter()
    for function in functions:
        for signature in function.signatures[-1:]:
            numba.jit(**function.targetoptions)(function.py_func).compile(signature)
    return time.perf_counter() - started


def largest_difference(ours: ArrayLike, theirs: ArrayLike, tolerance: float) -> float:
    """Compare two results, and fail if they differ: a faster answer counts only if it is the same answer."""
    largest = float(np.abs(np.subtract(ours, theirs)).max())
    if not largest <= tolerance:
        raise ArgmineError(f"a result differs from its baseline's by {largest:.3g}, and {tolerance:.3g} is allowed")
    return largest


def entry(name: str, ours: Measurement, baseline: str, theirs: Measurement, source: str, **more: Any) -> Entry:
    """Describe one comparison: the work, its cost beside the baseline's, the input, and any further figures."""
    return {
        "name": name,
        "seconds": ours.seconds,
        "baseline": baseline,
        "baseline_seconds": theirs.seconds,
        "speedup": theirs.seconds / ours.seconds,
        "peak_mb": ours.peak_mb,
        "baseline_peak_mb": theirs.peak_mb,
        "input": source,
    } | more
