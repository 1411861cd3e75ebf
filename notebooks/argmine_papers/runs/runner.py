"""The runner reads the runs that are recorded and computes the others: here, on local processes, or on a Dask cluster.

The driver prepares each input and writes each record, so a worker needs neither the corpus nor the driver's disk.
"""

import json
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TextIO

from tqdm import tqdm

from argmine import corpora
from argmine.corpora.splitting import Split
from argmine.errors import UnavailableError
from argmine_papers.runs.record import Record, Store
from argmine_papers.runs.run import Method, Run

Outcome = tuple[Run, Record | Exception]


@dataclass
class Runner:
    """Gives the record of any run, and computes it only if the store has none.

    Parameters
    ----------
    store : Store
    jobs : int
        How many runs to compute at once, each in a process of its own.
    scheduler : str
        The address of a Dask cluster to compute on instead.
    progress : file, optional
        Where the progress bar is drawn; by default on standard error.

    Attributes
    ----------
    read, computed : dict of Record
        The records so far, by key.
    """

    store: Store
    jobs: int = 1
    scheduler: str = ""
    progress: TextIO | None = None
    read: dict[str, Record] = field(default_factory=dict, init=False, repr=False)
    computed: dict[str, Record] = field(default_factory=dict, init=False, repr=False)

    def records(self, runs: Iterable[Run]) -> list[Record]:
        """A record for each run, in order. Each is stored as soon as it is computed."""
        runs = list(runs)
        new = {run.key: run for run in runs if run.key not in self.read and run.key not in self.computed}
        self.read |= {key: record for key, run in new.items() if (record := self.store.get(run))}
        if absent := [run for key, run in new.items() if key not in self.read]:
            self._compute(absent)
        known = self.read | self.computed
        return [known[run.key] for run in runs]

    def record(self, run: Run) -> Record:
        """The record of one run."""
        return self.records([run])[0]

    def groups(self, groups: Mapping[str, Sequence[Run]]) -> dict[str, list[Record]]:
        """The records of named groups of runs. They are computed together, so that no worker waits."""
        self.records(run for runs in groups.values() for run in runs)
        return {name: self.records(runs) for name, runs in groups.items()}

    def _compute(self, runs: list[Run]) -> None:
        for corpus in {run.corpus for run in runs if run.corpus}:
            corpora.load(corpus)  # a missing corpus must stop the sweep now, not hours into it
        failures = []
        outcomes = self._on_cluster(runs) if self.scheduler else self._on_this_machine(runs)
        for run, outcome in tqdm(outcomes, "Computing runs", len(runs), leave=False, file=self.progress):
            if isinstance(outcome, Exception):
                failures.append(outcome)
            else:
                self.computed[run.key] = self.store.put(run, outcome)
        if failures:
            raise failures[0]

    def _on_this_machine(self, runs: list[Run]) -> Iterator[Outcome]:
        from joblib import Parallel, delayed

        parallel = Parallel(min(self.jobs, len(runs)), return_as="generator_unordered", batch_size=1, max_nbytes=None)
        yield from parallel(delayed(_attempt)(run, _prepared(*_input_of(run)), _split_of(run)) for run in runs)

    def _on_cluster(self, runs: list[Run]) -> Iterator[Outcome]:
        try:
            from dask import delayed
            from distributed import Client, as_completed
        except ImportError as error:
            raise UnavailableError("a scheduler needs Dask: run `pip install distributed`") from error
        try:
            client = Client(self.scheduler, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UnavailableError(f"no Dask scheduler answers at {self.scheduler} ({error})") from error
        with client, warnings.catch_warnings():
            # Inputs go into the graph on purpose: scattered data would be lost with the worker that holds it.
            warnings.filterwarnings("ignore", "Sending large graph")
            inputs = {each: delayed(_prepared(*each), traverse=False) for each in set(map(_input_of, runs))}
            tasks = [
                delayed(_attempt)(delayed(run, traverse=False), inputs[_input_of(run)], _split_of(run)) for run in runs
            ]
            for future in as_completed(client.compute(tasks), loop=client.loop):
                yield future.result()


def _input_of(run: Run) -> tuple[Method, str, str]:
    """What runs have in common when they can share one prepared input."""
    return run.method, run.corpus, json.dumps(dict(run.reading), sort_keys=True)


@lru_cache(maxsize=4)
def _prepared(method: Method, corpus: str, reading: str) -> Any:
    return method.prepare(corpora.load(corpus), **json.loads(reading)) if corpus else None


def _split_of(run: Run) -> Split | None:
    return corpora.split(run.corpus, run.split) if run.split else None


def _attempt(run: Run, prepared: Any, split: Split | None) -> Outcome:
    """Compute a run. A failure comes back as a value, so that it does not end the runs in progress beside it."""
    started = time.perf_counter()
    try:
        earlier = run.method.seconds_spent(run) if run.method.seconds_spent else 0
        tables = run.method.compute(run, prepared, split)
    except Exception as error:
        return run, error
    return run, Record.of(run, tables, earlier + time.perf_counter() - started)
