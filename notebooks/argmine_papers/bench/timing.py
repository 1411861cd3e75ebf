"""A suite of benchmarks as a recorded run, so that its figures can be redrawn without timing anything again."""

from importlib import import_module

import pandas as pd

from argmine.errors import InputError
from argmine_papers.bench import all_suites
from argmine_papers.runs.run import Method, Run, Tables
from argmine_papers.runs.store import Store

# Each kind of processor has its own records. torch names the kinds by their vector instructions.
RECORDED_KINDS = ("AVX512", "AVX2")


def _time(run: Run, _prepared: None, _split: None) -> Tables:
    return {"entries": pd.DataFrame(import_module(all_suites()[run.settings["suite"]]).entries(run.settings["quick"]))}


TIMING = Method("timing", _time, version=2, title="benchmark", tolerance=None)


def timing_run(suite: str, *, quick: bool = False, processor: str = "") -> Run:
    """The run whose table ``entries`` holds a suite's timings on a kind of processor; by default, on this one's."""
    if not processor:
        import torch

        processor = torch.backends.cpu.get_cpu_capability()
    return Run(TIMING, "", settings={"suite": suite, "quick": quick, "processor": processor})


def recorded(suite: str, store: Store) -> list[Run]:
    """A suite's runs that a store has records of."""
    return [run for kind in RECORDED_KINDS if store.get(run := timing_run(suite, processor=kind))]


def recorded_or_here(suite: str, store: Store, quick: bool) -> list[Run]:
    """A suite's recorded runs or, if it has none, its run on this machine."""
    if found := recorded(suite, store):
        return found
    if suite not in all_suites():
        raise InputError(f"there is no suite {suite!r}; choose from {', '.join(all_suites())}")
    return [timing_run(suite, quick=quick)]
