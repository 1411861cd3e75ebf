"""Timing a call, with its peak memory and what it costs to compile."""

import gc
import math
import threading
import time
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from argmine.errors import ArgmineError

Entry = dict[str, Any]

# The line for each figure that an entry may have.
_FIGURES = {
    "peak_mb": "peak memory {peak_mb:,.0f} MB against {baseline_peak_mb:,.0f} MB",
    "words_per_second": "{words_per_second:,.0f} words a second",
    "peak_over_matrix": "peak memory is {peak_over_matrix:.2f} times the matrix",
    "speedup_with_start": "{speedup_with_start:.2f} times as fast with the command's start counted",
    "component_f1": "component F1 {component_f1:.3f} against {baseline_component_f1:.3f}",
    "edge_f1": "edge F1 {edge_f1:.3f} against {baseline_edge_f1:.3f}",
    "compile_seconds": "compiling, once for each machine, takes {compile_seconds:.1f} s more",
    "largest_difference": "the results differ by at most {largest_difference:.2g}",
}


class Measurement(NamedTuple):
    """What a call cost, and what it returned."""

    seconds: float
    peak_mb: float  # how far the process's resident memory rose
    result: Any


def measure(work: Callable[[], Any], repeats: int = 1, *, cpu_time: bool = False) -> Measurement:
    """Call `work` some times, and take the median time. The caller warms it up first."""
    gc.collect()
    clock = time.process_time if cpu_time else time.perf_counter
    memory, done = _resident_memory(), threading.Event()
    resident = [memory()]

    def watch() -> None:
        while not done.wait(0.01):
            resident.append(memory())

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    times, result = [], None
    try:
        for _ in range(repeats):
            del result
            started = clock()
            result = work()
            times.append(clock() - started)
            resident.append(memory())
    finally:
        done.set()
        watcher.join()
    return Measurement(median(times), (max(resident) - resident[0]) / 1e6, result)


def _resident_memory() -> Callable[[], float]:
    """A machine with a GPU may lack psutil. Memory then goes unmeasured."""
    if not find_spec("psutil"):
        return lambda: math.nan
    import psutil

    process = psutil.Process()
    return lambda: process.memory_info().rss


def in_turns(*works: Callable[[], Any], rounds: int = 3) -> list[Measurement]:
    """Time some calls in turn, so that a machine whose speed drifts slows all alike, and take each one's median."""
    turns = [[measure(work) for work in works] for _ in range(rounds)]
    return [
        Measurement(median(each.seconds for each in own), max(each.peak_mb for each in own), own[-1].result)
        for own in zip(*turns, strict=True)
    ]


def compile_seconds(functions: Iterable[Any]) -> float:
    """Compile numba functions again without their cache, which is what the first process on a machine pays."""
    import numba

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


def check_equal(ours: object, theirs: object) -> None:
    """Fail unless two results are exactly the same."""
    if ours != theirs:
        raise ArgmineError("a result differs from its baseline's")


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


def further_figures(entry: Entry) -> list[str]:
    """An entry's figures beyond its times, in words."""
    lines = [line.format(**entry) for key, line in _FIGURES.items() if key in entry]
    if ceiling := entry.get("ceiling_cells_per_second"):
        rate = entry["cells_per_second"]
        lines.append(f"{rate / 1e9:,.1f} billion cells a second, {rate / ceiling:.0%} of the ceiling")
    return lines
