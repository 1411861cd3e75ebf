"""`argmine verify --accept`: let records stand for changed code, if that code gives them again."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache

from argmine._support.paths import home
from argmine.errors import InputError, UnavailableError
from argmine_papers.lab.index import define_methods, files_behind, recorded_run
from argmine_papers.lab.reproduce import find_jobs
from argmine_papers.paths import shipped
from argmine_papers.runs.provenance import source_of
from argmine_papers.runs.record import Record, machine
from argmine_papers.runs.run import METHODS, Method, Run
from argmine_papers.runs.runner import duration
from argmine_papers.runs.store import SourceNote, Store, has_same_split
from argmine_papers.verification.checking import Check

Recorded = tuple[Run, Record]
_LONGEST_VARIANT = 30  # seconds in its record, up to which a run that only has other settings is computed whole


def accept(names: Sequence[str], say: Callable[[str], None]) -> None:
    """Vouch for the records of each method behind some notebooks or figures, or behind all, whose source has changed.

    The user's own records follow the shipped ones, but for those that name no source, which are checked themselves.
    """
    for job in find_jobs([], {}):
        define_methods(job.path)
    chosen = {file.partition("/")[0] for file in _listed(names)}
    recorded = [recorded_run(file) for file in _listed([]) if file.partition("/")[0] in chosen]
    accept_in(Store(shipped("results")), recorded, say)

    own = home() / "runs"
    paths = (path for name in chosen & METHODS.keys() for path in own.glob(f"{name}/*.json") if len(path.suffixes) == 1)
    unsourced = [(Run.described_by(record.run), record) for record in map(Record.read, paths)]
    if unsourced := [(run, record) for run, record in unsourced if record.file == f"{run.key}.json"]:
        accept_in(Store(own), unsourced, say)


def _listed(names: Sequence[str]) -> list[str]:
    jobs = find_jobs(names, {}, recorded_only=True)
    return sorted({file for job in jobs for figure in job.figures for file in files_behind(figure)})


def accept_in(store: Store, recorded: Sequence[Recorded], say: Callable[[str], None]) -> None:
    """Check the records that have been set aside, and write a note for each of their methods.

    Raises
    ------
    InputError
        If a run differs. The change is then not harmless, and no method's is accepted.
    UnavailableError
        If a method could not be checked. The others' notes are written.
    """
    sources, stale = cache(source_of), defaultdict(list)
    for run, record in recorded:
        if not store.get(run, sources(run.method)):
            if not has_same_split(run, record):
                raise InputError(f"Nothing is accepted: {store.change(run, record, sources(run.method))}.")
            stale[run.method].append((run, record))
    evidence, obstacles = {}, []
    for method, own in stale.items():
        checks = checks_for(own)
        say(f"The {method}: {store.change(*own[0], sources(method))}.")
        say(f"  {len(checks)} of its runs are computed again, in about {duration(sum(c.seconds for c in checks))}.")
        try:
            evidence[method] = _evidence(checks, say)
        except UnavailableError as error:
            obstacles.append(f"The {method} is not accepted. {error}")
    for method, lines in evidence.items():
        earlier = _equivalent(store, method, {record.source for _, record in stale[method]})
        origin = {"date": f"{datetime.now(UTC):%Y-%m-%d}"} | machine()
        kept = store.notes(method).get(sources(method).name, SourceNote(sources(method)))
        stands_for = sorted(earlier.union(kept.stands_for) - {kept.source.name})
        store.write_note(method, SourceNote(kept.source, stands_for, kept.evidence + lines, origin))
    if obstacles:
        raise UnavailableError("\n".join(obstacles))
    accepted = f"Accepted in {store.own / 'sources'}: the {', the '.join(map(str, evidence))}."
    say(accepted if evidence else f"The records in {store.own} stand for today's source already.")


def checks_for(recorded: Sequence[Recorded]) -> list[Check]:
    """Choose a typical run, and then short ones, until each corpus, source and value of a setting occurs."""
    traits = {record.file: _traits(record) for _, record in recorded}
    frequency = Counter(trait for own in traits.values() for trait in own)

    def rank(each: Recorded) -> tuple[int, float]:
        return -sum(map(frequency.__getitem__, traits[each[1].file])), each[1].origin["seconds"]

    checks: list[Check] = []
    covered: set[str] = set()
    for run, record in sorted(recorded, key=rank):
        check = Check.of(run, record, _LONGEST_VARIANT) if checks else None
        if not check and all(each.run.corpus != run.corpus for each in checks):
            check = Check.of(run, record)
        if check and traits[record.file] - covered:
            checks.append(check)
            covered |= traits[record.file]
    return sorted(checks, key=lambda check: check.seconds)


def _traits(record: Record) -> set[str]:
    """What may lead a run through other lines of the source than the next run."""
    run, kind_of_split = record.run, record.run["split"].partition("-")[0]
    values = [*run["reading"].items(), *run["settings"].items(), (run["corpus"], kind_of_split), record.source]
    return set(map(json.dumps, values))


def _evidence(checks: list[Check], say: Callable[[str], None]) -> list[str]:
    if not checks:
        raise UnavailableError("Each of its runs takes too long to check, so they must be computed again.")
    lines = []
    for result in map(Check.perform, checks):
        say(f"  {result}")
        if result.outcome.fault:
            raise InputError(f"Nothing is accepted, because the change alters results. {result}")
        lines.append(str(result))
    return lines


def _equivalent(store: Store, method: Method, names: set[str]) -> set[str]:
    """Some sources, and all that an earlier note has found to stand for one of them."""
    return names | {name for name, note in store.notes(method).items() if names.intersection(note.stands_for)}
