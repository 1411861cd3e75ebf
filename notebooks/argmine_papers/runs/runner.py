"""The runner reads the runs that are recorded and computes the others: here, on local processes, or on a Dask cluster.

The driver prepares each input and writes each record, so a worker needs neither the corpus nor the driver's disk.
"""

import json
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TextIO

from argmine import corpora
from argmine.corpora.splitting import Split
from argmine.errors import InputError, UnavailableError, notify
from argmine_papers.runs.probes import Behaviour, behaviour_of
from argmine_papers.runs.record import FIRST, Record, Store, file_of
from argmine_papers.runs.run import Method, Run

Outcome = tuple[str, Record | Exception]  # with the run's key, since a worker has only a copy of the run
_SECONDS_UNASKED = 300  # what replacing the records of changed code may cost without `fresh`


@dataclass
class Runner:
    """Gives the record of any run, and computes it only if the store has none from code that behaves as ours.

    Parameters
    ----------
    store : Store
    jobs : int
        How many runs to compute at once, each in a process of its own.
    scheduler : str
        The address of a Dask cluster to compute on instead.
    progress : file, optional
        Where the progress bar is drawn; by default on standard error.
    on_request : callable
        Is told the runs that are asked for.

    Attributes
    ----------
    read, computed : dict of Record
        The records so far, by `file_of`.
    behaviours : dict of Behaviour
        What each method's probe gave.
    """

    store: Store
    jobs: int = 1
    scheduler: str = ""
    progress: TextIO | None = None
    on_request: Callable[[list[Run]], None] = lambda runs: None
    read: dict[str, Record] = field(default_factory=dict, init=False, repr=False)
    computed: dict[str, Record] = field(default_factory=dict, init=False, repr=False)
    behaviours: dict[Method, Behaviour] = field(default_factory=dict, init=False, repr=False)

    def records(self, runs: Iterable[Run]) -> list[Record]:
        """A record for each run, in order. Each is stored as soon as it is computed."""
        runs = list(runs)
        for method in {run.method for run in runs} - self.behaviours.keys():
            self._probe(method)
        new = {file: run for run in runs if (file := self.file_of(run)) not in self.read and file not in self.computed}
        self.read |= {file: record for file, run in new.items() if (record := self.store.get(run, self.behaviour(run)))}
        if absent := [run for file, run in new.items() if file not in self.read]:
            self._compute(absent)
        self.on_request(runs)
        known = self.read | self.computed
        return [known[self.file_of(run)] for run in runs]

    def record(self, run: Run) -> Record:
        """The record of one run."""
        return self.records([run])[0]

    def groups(self, groups: Mapping[str, Sequence[Run]]) -> dict[str, list[Record]]:
        """The records of named groups of runs. They are computed together, so that no worker waits."""
        self.records(run for runs in groups.values() for run in runs)
        return {name: self.records(runs) for name, runs in groups.items()}

    def behaviour(self, run: Run) -> str:
        """The name of the behaviour of a run's method, once its record has been asked for."""
        return self.behaviours[run.method].name

    def file_of(self, run: Run) -> str:
        """The path of its record in a folder of records, likewise."""
        return file_of(run, self.behaviour(run))

    def _probe(self, method: Method) -> None:
        self.behaviours[method] = behaviour = behaviour_of(method, self.store)
        if behaviour.name == FIRST:
            behaviour.save()
        else:
            _prepared.cache_clear()  # the change may lie in how the input is prepared

    def _compute(self, runs: list[Run]) -> None:
        self._ask_before_replacing(runs)
        for corpus in {run.corpus for run in runs if run.corpus}:
            corpora.load(corpus)  # a missing corpus must stop the sweep now, not hours into it
        outcomes: Iterable[Outcome] = self._on_cluster(runs) if self.scheduler else self._on_this_machine(runs)
        if find_spec("tqdm"):  # `argmine bench gpu` runs without it
            from tqdm import tqdm

            outcomes = tqdm(outcomes, "Computing runs", len(runs), leave=False, file=self.progress)
        failures, asked = [], {run.key: run for run in runs}
        for key, outcome in outcomes:
            run = asked[key]
            if isinstance(outcome, Exception):
                failures.append(outcome)
            else:
                self.behaviours[run.method].save()
                self.computed[self.file_of(run)] = self.store.put(run, outcome, self.behaviour(run))
        if failures:
            raise failures[0]

    def _ask_before_replacing(self, runs: list[Run]) -> None:
        """Say that changed code has set records aside, and stop unless replacing them is cheap, wanted or under way."""
        stale = {run: record for run in runs if self.behaviour(run) != FIRST and (record := self.store.get(run))}
        if not stale:  # as always with `fresh`
            return
        run, seconds = next(iter(stale)), sum(record.origin["seconds"] for record in stale.values())
        why = (
            f"The {run.method} behaves differently from the code that computed {len(stale):,} of the records needed "
            f"here, so they are not used. In its probe on the sample, {self.behaviours[run.method].change}."
        )
        under_way = any(self.store.own.glob(f"{run.method.name}/{run.corpus}-*.{self.behaviour(run)}.json"))
        if seconds > _SECONDS_UNASKED and not under_way:
            raise InputError(
                f"{why} Computing them again takes about {duration(seconds)} of one core, and the corpus {run.corpus}. "
                "To do that, set fresh = True, or pass --fresh. Undoing the change brings the records back."
            )
        notify(f"{why} They are computed again, which takes about {duration(seconds)} of one core.")

    def _on_this_machine(self, runs: list[Run]) -> Iterator[Outcome]:
        from joblib import Parallel, delayed

        parallel = Parallel(min(self.jobs, len(runs)), return_as="generator_unordered", batch_size=1, max_nbytes=None)
        yield from parallel(
            delayed(_attempt)(run, _prepared(*_input_of(run)), _split_of(run), self.behaviours[run.method])
            for run in runs
        )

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
            behaviours = {method: delayed(each, traverse=False) for method, each in self.behaviours.items()}
            tasks = [
                delayed(_attempt)(
                    delayed(run, traverse=False), inputs[_input_of(run)], _split_of(run), behaviours[run.method]
                )
                for run in runs
            ]
            for future in as_completed(client.compute(tasks), loop=client.loop):
                yield future.result()


def compute(run: Run) -> Record:
    """Compute a run in this process, and store nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        _, outcome = _attempt(
            replace(run, scratch=Path(scratch)), _prepared(*_input_of(run)), _split_of(run), Behaviour()
        )
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def duration(seconds: float) -> str:
    """A length of time in the unit that suits it."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


def _input_of(run: Run) -> tuple[Method, str, str]:
    """What runs have in common when they can share one prepared input."""
    return run.method, run.corpus, json.dumps(dict(run.reading), sort_keys=True)


@lru_cache(maxsize=4)
def _prepared(method: Method, corpus: str, reading: str) -> Any:
    return method.prepare(corpora.load(corpus), **json.loads(reading)) if corpus else None


def _split_of(run: Run) -> Split | None:
    return corpora.split(run.corpus, run.split) if run.split else None


def _attempt(run: Run, prepared: Any, split: Split | None, behaviour: Behaviour) -> Outcome:
    """Compute a run. A failure comes back as a value, so that it does not end the runs in progress beside it."""
    try:
        behaviour.check(run.method)
        started = time.perf_counter()
        earlier = run.method.seconds_spent(run) if run.method.seconds_spent else 0
        tables = run.method.compute(run, prepared, split)
    except Exception as error:
        return run.key, error
    return run.key, Record.of(run.description, tables, earlier + time.perf_counter() - started)
