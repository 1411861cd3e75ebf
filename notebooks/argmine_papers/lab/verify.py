"""`argmine verify`: compute recorded runs again within a budget of time, and compare each with its record."""

import _thread
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from argmine import corpora
from argmine.errors import ArgmineError
from argmine_papers.lab import tables
from argmine_papers.lab.reproduce import find_jobs
from argmine_papers.lab.survey import Item, survey
from argmine_papers.paths import checkout, shipped
from argmine_papers.runs.comparison import Outcome, compare
from argmine_papers.runs.record import Record, Store
from argmine_papers.runs.run import Run
from argmine_papers.runs.runner import compute

_SECONDS_TO_PREPARE = 20  # about what tagging a corpus takes, which a record's time leaves out
_SHARE_FOR_RUNS = 0.9  # of the budget; the rest allows for starting, and for a step that cannot be interrupted


@dataclass
class Verification:
    """What has been checked so far.

    Attributes
    ----------
    items : list of Item
        The figures and tables that rest on runs.
    records, files : dict
        By the key of each of their runs, its shipped record and that record's path in results/.
    outcomes : dict of Outcome
        By the key of each run that was computed again.
    faults : dict of str
        By the name of a figure or notebook, what is wrong with it before any run is computed.
    obstacles : dict of str
        By what could not be checked, the reason.
    """

    items: list[Item] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
    seconds: float = 0

    def figures_of(self, key: str) -> list[str]:
        """The figures and tables that rest on a run."""
        return [item.name for item in self.items if any(run.key == key for run in item.runs)]

    @property
    def differs(self) -> bool:
        """Whether a record or a figure is not what the code gives."""
        return bool(self.faults) or any(outcome.fault for outcome in self.outcomes.values())


def verify(names: Sequence[str], minutes: float, say: Callable[[str], None] = lambda line: None) -> Verification:
    """Check the shipped records behind some notebooks or figures, or behind all. No record is changed."""
    started, found = time.monotonic(), Verification()
    deadline = started + 60 * minutes * _SHARE_FOR_RUNS
    _redraw(names, found)
    with _until(deadline):
        _recompute(_obtainable(found), found, deadline, say)
    found.seconds = time.monotonic() - started
    return found


def _redraw(names: Sequence[str], found: Verification) -> None:
    """Find each figure's runs. Its values must follow from their records, and each method's probe must still agree."""
    for job in find_jobs(names, {}, recorded_only=True):
        surveyed = survey(job.path, {}, Store(shipped("results")))
        runner, wanted = surveyed.runner, {item.name for item in job.items or surveyed.items}
        unrecorded = {run.key for run in runner.to_compute}
        if surveyed.failure and not job.items:
            found.faults[job.path.stem] = f"a cell fails with {surveyed.failure!r}"
        for item in (each for each in surveyed.items if each.runs and each.name in wanted):
            if run := next((run for run in item.runs if run.key in unrecorded), None):
                change = runner.behaviours[run.method].change
                found.faults[item.name] = (
                    f"the {run.method} behaves differently now: in its probe, {change}"
                    if change
                    else f"{run.key} has no record"
                )
                continue
            found.items.append(item)
            found.files |= {run.key: runner.file_of(run) for run in item.runs}
            found.records |= {run.key: runner.read[runner.file_of(run)] for run in item.runs}
            if item.values is not None and _saved_values(item.name) not in (None, tables.as_csv(item.values)):
                found.faults[item.name] = f"its records do not give the values in figures/{item.name}.csv"


def _saved_values(name: str) -> str | None:
    """A figure's committed CSV. An installed package has none."""
    root = checkout()
    return path.read_text("utf-8") if root and (path := root / f"figures/{name}.csv").exists() else None


def _obtainable(found: Verification) -> list[Run]:
    """The runs that can be computed here. Corpora are downloaded where that is allowed."""
    runs = list({run.key: run for item in found.items for run in item.runs}.values())
    for run in runs:
        if run.tolerance is None:
            found.obstacles[f"The {run.method} runs"] = "timings and the parser's long trainings are not repeated."
    runs = [run for run in runs if run.tolerance is not None]
    for corpus in sorted({run.corpus for run in runs}):
        try:
            if not corpora.is_present(corpus):
                corpora.fetch(corpus)
        except ArgmineError as error:
            found.obstacles[f"The runs on {corpus}"] = str(error)
    return [run for run in runs if corpora.is_present(run.corpus)]


def _recompute(waiting: list[Run], found: Verification, deadline: float, say: Callable[[str], None]) -> None:
    """Take the run that adds most for its time, again and again, until none fits into the time that is left."""
    figures = {run.key: found.figures_of(run.key) for run in waiting}
    checked: Counter[tuple] = Counter()  # how many runs have been checked, of each kind that `kinds` gives
    recorded_seconds = own_seconds = 30.0  # their ratio is this machine's pace, which starts out as the records'

    def kinds(run: Run) -> list[tuple]:
        return [
            (run.method, run.corpus),
            *((name,) for name in figures[run.key]),
            *((name, run.method) for name in figures[run.key]),
        ]

    def cost(run: Run) -> float:
        preparing = 0 if checked[run.method, run.corpus] else _SECONDS_TO_PREPARE
        return (1 + preparing + found.records[run.key].origin["seconds"]) * own_seconds / recorded_seconds

    def gain(run: Run) -> float:
        """The first run of a figure or of a method counts far more than the second."""
        return sum((1 + checked[kind]) ** -4.0 for kind in kinds(run))

    while fitting := [run for run in waiting if cost(run) < deadline - time.monotonic()]:
        run = max(fitting, key=lambda run: gain(run) / cost(run))
        waiting.remove(run)
        try:
            computed = compute(run)
        except ArgmineError as error:  # such as a language model that is not installed
            found.obstacles[f"The {run.method} on {run.corpus}"] = str(error)
            waiting = [other for other in waiting if (other.method, other.corpus) != (run.method, run.corpus)]
            continue
        found.outcomes[run.key] = outcome = compare(found.records[run.key], computed, run.tolerance or 0)
        say(f"{run.key}: {f'DIFFERS, {outcome.fault}' if outcome.fault else 'agrees'}")
        checked.update(kinds(run))
        recorded_seconds += found.records[run.key].origin["seconds"]
        own_seconds += computed.origin["seconds"]


class _OutOfTime(BaseException):
    """It is no `Exception`, so that nothing on its way out takes it for a failure and goes on."""


@contextmanager
def _until(deadline: float) -> Iterator[None]:
    """End the block at a time, even in the middle of a training."""

    def stop(*_: object) -> None:
        raise _OutOfTime

    # Any signal would do that every system has and that nothing else sends; only its handler is called.
    timer = threading.Timer(deadline - time.monotonic(), _thread.interrupt_main, [signal.SIGABRT])
    handler = signal.signal(signal.SIGABRT, stop)
    with suppress(_OutOfTime):
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
            signal.signal(signal.SIGABRT, handler or signal.SIG_DFL)
