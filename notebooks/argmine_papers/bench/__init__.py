"""Benchmarks of speed and memory, each as a ratio to a baseline that is timed in the same run.

A suite is a module with a function ``entries(quick)``, which yields what `measuring.entry` makes. With `quick` the
inputs are tiny, and the figures mean nothing.
"""

from importlib import import_module
from importlib.util import find_spec

SUITES = {name: f"{__name__}.{name}" for name in ("kernel", "tagging", "pointer", "scale", "gpu")}  # with its module


def all_suites() -> dict[str, str]:
    """These suites and, unless tool/ has been deleted, the tool's."""
    return SUITES | (import_module("argmine_tool.parser.benchmarks").SUITES if find_spec("argmine_tool") else {})
