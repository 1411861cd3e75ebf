"""Check the shipped records within a budget of time: draw the figures from them again, and compute some again."""

import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from argmine.errors import ArgmineError
from argmine_papers.lab.index import define_methods, files_behind, recorded_run
from argmine_papers.lab.lab import STARTED, VERIFY
from argmine_papers.lab.reproduce import Job, execute, find_jobs
from argmine_papers.lab.session import Session
from argmine_papers.paths import shipped
from argmine_papers.runs.provenance import source_of
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Run
from argmine_papers.runs.store import Store
from argmine_papers.verification.checking import Check, Result

_SECONDS_TO_PREPARE = 20  # about what tagging a corpus takes, which a record's time leaves out


@dataclass
class Verification:
    """What has been checked so far. Records go by their paths in results/.

    Attributes
    ----------
    figures : dict
        The records behind each figure and table.
    runs : dict
        Each record's run, and the record itself.
    redrawn : set of str
        The figures whose values were derived from their records again.
    results : dict of Result
        For each record whose run was computed again.
    faults : dict of str
        By the name of a figure, what is wrong with it before any run is computed.
    obstacles : dict of str
        By what could not be checked, the reason.
    """

    figures: dict[str, list[str]] = field(default_factory=dict)
    runs: dict[str, tuple[Run, Record]] = field(default_factory=dict)
    redrawn: set[str] = field(default_factory=set)
    results: dict[str, Result] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
    seconds: float = 0

    def figures_of(self, file: str) -> list[str]:
        """The figures and tables that rest on a record."""
        return [name for name, files in self.figures.items() if file in files]

    def unchecked(self, figure: str) -> list[str]:
        """What a figure needs for a pass: its values, and a run of each of its methods on each of its corpora."""
        needed = {_kind(self.runs[file][0]) for file in self.figures[figure]}
        missing = needed - {_kind(each.check.run) for each in self.results.values()}
        return ["its values"] * (figure not in self.redrawn) + sorted(missing)

    @property
    def differs(self) -> bool:
        """Whether a record or a figure is not what the code gives."""
        return bool(self.faults) or any(each.outcome.fault for each in self.results.values())

    @property
    def complete(self) -> bool:
        """Whether there are figures, and nothing that one of them needs is unchecked."""
        return bool(self.figures) and not any(map(self.unchecked, self.figures))


def _kind(run: Run) -> str:
    return f"the {run.method} on {run.corpus}"


def verify(names: Sequence[str], minutes: float, say: Callable[[str], None] = lambda line: None) -> Verification:
    """Check the records behind some notebooks or figures, or behind all. No step begins that would end too late."""
    started, found = time.monotonic(), Verification()
    deadline, jobs = started + 60 * minutes, find_jobs(names, {}, recorded_only=True)
    _find_records(jobs, found)
    _redraw(jobs, found, deadline)
    _recompute(found, deadline, say)
    found.seconds = time.monotonic() - started
    return found


def _find_records(jobs: list[Job], found: Verification) -> None:
    """Read each figure's records, which must stand for today's source."""
    store, sources, read = Store(shipped("results")), cache(source_of), cache(recorded_run)

    @cache
    def fault(file: str) -> str:
        run, record = read(file)
        if store.get(run, sources(run.method)):
            return ""
        return f"{file} is not from today's {run.method} ({store.change(run, record, sources(run.method))})"

    for job in jobs:
        define_methods(job.path)
        for figure in job.figures:
            runs = {file: read(file) for file in files_behind(figure)}
            if any(run.tolerance is None for run, _ in runs.values()):
                found.obstacles[figure] = "no rerun gives a measurement of speed again."
            elif runs:
                found.figures[figure] = list(runs)
                found.runs |= runs
                if first := next(filter(None, map(fault, runs)), ""):
                    found.faults[figure] = first


def _redraw(jobs: list[Job], found: Verification, deadline: float) -> None:
    """Draw the figures into a scratch folder. They must have the committed values, from the listed records."""
    environment = {VERIFY: "1", STARTED: datetime.now(UTC).isoformat()}
    with tempfile.TemporaryDirectory() as out, Session(environment) as session:
        for job in jobs:
            figures = [name for name in job.figures if name in found.figures and name not in found.faults]
            if not figures or time.monotonic() > deadline:
                continue
            try:
                execute(session, job._replace(figures=figures, whole=False), Path(out))
            except ArgmineError as error:
                found.faults |= dict.fromkeys(figures, str(error))
                continue
            found.redrawn.update(figures)
            for name, file in ((name, f"{name}.{kind}") for name in figures for kind in ("runs", "csv")):
                if Path(out, "figures", file).read_text("utf-8") != (shipped("figures") / file).read_text("utf-8"):
                    found.faults[name] = f"its records do not give figures/{file}"


def _recompute(found: Verification, deadline: float, say: Callable[[str], None]) -> None:
    """Take the check that adds most for its time, again and again, until none fits into the time that is left."""
    waiting = {file: check for file, each in found.runs.items() if (check := Check.of(*each))}
    whole = {_kind(check.run) for check in waiting.values() if check.whole}  # first steps count only where none is
    waiting = {file: check for file, check in waiting.items() if check.whole or _kind(check.run) not in whole}
    expected = {file: check.seconds for file, check in waiting.items()}
    figures = {file: found.figures_of(file) for file in waiting}
    checked: Counter[str] = Counter()  # how many runs have been checked, by method, by `_kind` and by figure
    expected_seconds = own_seconds = 30.0  # their ratio is this machine's pace, which starts out as the records'

    def cost(file: str) -> float:
        preparing = 0 if checked[_kind(waiting[file].run)] else _SECONDS_TO_PREPARE
        return (1 + preparing + expected[file]) * own_seconds / expected_seconds

    def priority(file: str) -> tuple[bool, bool, float]:
        """Each method comes once before any comes twice, then each on each corpus, and then each figure."""
        run, gain = waiting[file].run, sum((1 + checked[name]) ** -4.0 for name in figures[file])
        return not checked[run.method.name], not checked[_kind(run)], gain / cost(file)

    while fitting := [file for file in waiting if cost(file) < deadline - time.monotonic()]:
        check = waiting.pop(file := max(fitting, key=priority))
        try:
            found.results[file] = result = check.perform()
        except ArgmineError as error:  # such as a corpus or a language model that is not here
            found.obstacles[f"The {check.run.method} on {check.run.corpus}"] = str(error)
            waiting = {name: other for name, other in waiting.items() if _kind(other.run) != _kind(check.run)}
            continue
        say(str(result))
        checked.update([check.run.method.name, _kind(check.run), *figures[file]])
        expected_seconds += expected[file]
        own_seconds += result.computed.origin["seconds"]
