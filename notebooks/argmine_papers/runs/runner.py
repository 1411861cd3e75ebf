"""The runner reads the runs that are recorded and computes the others: here, on local processes, or on a Dask cluster.

The driver prepares each input and writes each record, so a worker needs neither the corpus nor the driver's disk.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from typing import Any, TextIO

from argmine import corpora
from argmine._support.paths import home
from argmine.corpora.splitting import Split
from argmine.errors import InputError, UnavailableError, notify
from argmine_papers.runs.computing import finish, input_of, prepared, split_of
from argmine_papers.runs.provenance import Source, source_of
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Method, Run
from argmine_papers.runs.store import Store

Outcome = tuple[str, Record | Exception]  # with the run's key, since a worker has only a copy of the run
_SECONDS_UNASKED = 300  # what replacing the records of changed code may cost without `fresh`
_being_collected: list[set[str]] = []


@contextmanager
def collecting() -> Iterator[set[str]]:
    """Collect the citation of every record that a runner hands out inside the block."""
    _being_collected.append(set())
    try:
        yield _being_collected[-1]
    finally:
        _being_collected.pop()


@dataclass
class Runner:
    """Gives the record of any run, and computes it only if the store has none that stands for today's source.

    Parameters
    ----------
    store : Store
    jobs : int
        How many runs to compute at once, each in a process of its own.
    scheduler : str
        The address of a Dask cluster to compute on instead.
    progress : file, optional
        Where the progress bar is drawn; by default on standard error.
    may_compute : bool
        Otherwise a run without a record is an error.
    whole_cost : callable
        Given a record that has been set aside, it says what computing all the runs around it would cost.

    Attributes
    ----------
    read, computed : dict of Record
        The records so far, by the key of the run and the digest of the source.
    """

    store: Store
    jobs: int = 1
    scheduler: str = ""
    progress: TextIO | None = None
    may_compute: bool = True
    whole_cost: Callable[[Record], str] = lambda record: ""
    read: dict[tuple[str, str], Record] = field(default_factory=dict, init=False, repr=False)
    computed: dict[tuple[str, str], Record] = field(default_factory=dict, init=False, repr=False)

    def records(self, runs: Iterable[Run]) -> list[Record]:
        """A record for each run, in order. Each is stored as soon as it is computed."""
        runs = list(runs)
        sources = {method: source_of(method) for method in {run.method for run in runs}}  # anew, since code is edited
        names = {method: source.name for method, source in sources.items()}
        ids = [(run.key, names[run.method]) for run in runs]
        new = {
            each: run
            for each, run in zip(ids, runs, strict=True)
            if each not in self.read and each not in self.computed
        }
        self.read |= {each: record for each, run in new.items() if (record := self.store.get(run, sources[run.method]))}
        if absent := [run for each, run in new.items() if each not in self.read]:
            self._compute(absent, sources)
        found = [self.read.get(each) or self.computed[each] for each in ids]
        for citations in _being_collected:
            citations.update(record.citation for record in found)
        return found

    def record(self, run: Run) -> Record:
        """The record of one run."""
        return self.records([run])[0]

    def groups(self, groups: Mapping[str, Sequence[Run]]) -> dict[str, list[Record]]:
        """The records of named groups of runs. They are computed together, so that no worker waits."""
        found = iter(self.records(run for runs in groups.values() for run in runs))
        return {name: [next(found) for _ in runs] for name, runs in groups.items()}

    def _compute(self, runs: list[Run], sources: dict[Method, Source]) -> None:
        if not self.may_compute:
            raise InputError(f"{runs[0].key} has no record from today's source")
        self._ask_before_replacing(runs, sources)
        for corpus in {run.corpus for run in runs if run.corpus}:
            corpora.load(corpus)  # a missing corpus must stop the sweep now, not hours into it
        outcomes: Iterable[Outcome] = (self._on_cluster if self.scheduler else self._on_this_machine)(runs, sources)
        if find_spec("tqdm"):  # `argmine bench gpu` runs without it
            from tqdm import tqdm

            outcomes = tqdm(outcomes, "Computing runs", len(runs), leave=False, file=self.progress)
        failures, asked = [], {run.key: run for run in runs}
        for key, outcome in outcomes:
            if isinstance(outcome, Exception):
                failures.append(outcome)
            else:
                self.computed[key, outcome.source] = self.store.put(asked[key], outcome, sources[asked[key].method])
        if failures:
            raise failures[0]

    def _ask_before_replacing(self, runs: list[Run], sources: dict[Method, Source]) -> None:
        """Say that changed code has set records aside, and stop unless replacing them is cheap, wanted or under way."""
        stale = {run: record for run in runs if (record := self.store.any_record(run))}
        if not stale:  # as with `fresh`
            return
        seconds = {run: record.origin["seconds"] * run.method.slowdown() for run, record in stale.items()}
        run, total = max(seconds, key=seconds.__getitem__), sum(seconds.values())
        source = sources[run.method]
        why = (
            f"{len(stale):,} of the records needed here are not from today's source of the {run.method}, so they are "
            f"not shown ({self.store.change(run, stale[run], source)})."
        )
        under_way = any(self.store.own.glob(f"{run.method.name}/{run.corpus}-*.{source.name}.json"))
        if total > _SECONDS_UNASKED and not under_way:
            raise InputError(
                f"{why} Computing them takes about {duration(total)} of one core, and the corpus {run.corpus}."
                f"{self.whole_cost(stale[run])}\n"
                "- To compute them, set fresh = True, or pass --fresh. Fewer seeds or folds cost less.\n"
                '- To try your change within minutes, set profile = "sample".\n'
                "- If the change alters no result, run `argmine verify --accept`.\n"
                "- Undoing the change brings the records back."
            )
        notify(f"{why} They are computed again, which takes about {duration(total)} of one core.")

    def _on_this_machine(self, runs: list[Run], sources: dict[Method, Source]) -> Iterator[Outcome]:
        from joblib import Parallel, delayed

        parallel = Parallel(min(self.jobs, len(runs)), return_as="generator_unordered", batch_size=1, max_nbytes=None)
        yield from parallel(
            delayed(_attempt)(run, sources[run.method], prepared(*input_of(run, sources[run.method])), split_of(run))
            for run in runs
        )

    def _on_cluster(self, runs: list[Run], sources: dict[Method, Source]) -> Iterator[Outcome]:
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
            needed = {run: input_of(run, sources[run.method]) for run in runs}
            whole = partial(delayed, traverse=False)
            inputs = {each: whole(prepared(*each)) for each in set(needed.values())}
            tasks = [
                delayed(_attempt)(whole(run), whole(sources[run.method]), inputs[needed[run]], split_of(run))
                for run in runs
            ]
            for future in as_completed(client.compute(tasks), loop=client.loop):
                yield future.result()


def duration(seconds: float) -> str:
    """A length of time in the unit that suits it."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


def _attempt(run: Run, source: Source, data: Any, split: Split | None) -> Outcome:
    """Compute a run. A failure comes back as a value, so that it does not end the runs in progress beside it."""
    try:
        # Each source has its own checkpoints, so that edited code never continues a training.
        return run.key, finish(replace(run, scratch=home() / "checkpoints" / source.name), source, data, split)
    except Exception as error:
        return run.key, error
