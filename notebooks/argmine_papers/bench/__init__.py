"""Benchmarks of speed and memory, each as a ratio to a baseline that is timed in the same run.

A suite is a module with a function ``entries(quick)``, which yields what `measuring.entry` makes. With `quick` the
inputs are tiny, and the figures mean nothing.
"""

SUITES = {name: f"{__name__}.{name}" for name in ("kernel", "tagging", "pointer", "scale", "gpu")}  # with its module
