"""A suite of benchmarks as a recorded run, so that its figures can be redrawn without timing anything again."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module

import pandas as pd

from argmine.errors import InputError
from argmine_papers.bench import SUITES
from argmine_papers.runs.run import Method, Run, Tables


def _time(module: str, run: Run, _prepared: None, _split: None) -> Tables:
    return {"entries": pd.DataFrame(import_module(module).entries(run.settings["quick"]))}


def timing_run(suite: str, suites: Mapping[str, str] = SUITES, *, quick: bool = False) -> Run:
    """The run whose table ``entries`` holds the timings of one of `suites`, which maps names to modules."""
    if suite not in suites:
        raise InputError(f"there is no suite {suite!r}; choose from {', '.join(suites)}")
    method = Method("timing", partial(_time, suites[suite]), version=2, title="benchmark", tolerance=None)
    return Run(method, "", settings={"suite": suite, "quick": quick})
