"""`argmine reproduce --plan`: what a command would compute, before it does."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from argmine import corpora
from argmine_papers.lab.reproduce import find_jobs
from argmine_papers.lab.survey import survey
from argmine_papers.lab.tables import counted
from argmine_papers.runs.runner import duration


def plan(names: Sequence[str], given: Mapping[str, Any]) -> str:
    """Say what `reproduce` would compute, from which corpora, and in about how long. Nothing is written or fetched."""
    lines, seen = [], set()
    costs: dict[str, list[float | None]] = defaultdict(list)  # by corpus
    for job in find_jobs(names, given, recorded_only=True):
        found = survey(job.path, job.parameters)
        wanted = {item.name for item in job.items or ()}
        needed = {run.key for item in found.items if item.name in wanted for run in item.runs}
        groups = defaultdict(list)
        for run, seconds in found.runner.to_compute.items():
            if run.key not in seen and (run.key in needed or not wanted):
                seen.add(run.key)
                groups[f"{run.method} on {run.corpus or 'its own input'}"].append(seconds)
                costs[run.corpus].append(seconds)
        lines.append(", ".join(sorted(wanted)) or job.path.stem)
        lines += [f"  {what}: {_cost(seconds)}" for what, seconds in groups.items()] or ["  nothing more to compute"]
        if found.failure:
            lines.append(f"  and perhaps more: a cell needs real results to go on ({found.failure!r:.60})")
    lines.append(f"In all: {_cost([each for seconds in costs.values() for each in seconds])}.")
    if seen:
        lines[-1] += " The times are those of like records, on one core each; --jobs N divides them."
    return "\n".join([*lines, *(f"Corpus {name}: {_state(name)}" for name in sorted(filter(None, costs)))])


def _state(name: str) -> str:
    """Whether a corpus is here, and else how it gets here."""
    if corpora.is_present(name):
        return "here"
    corpus = corpora.find(name)
    return (
        "will be downloaded" if corpus.downloadable else f"missing; get it from {corpus.url}, then `argmine data add`"
    )


def _cost(seconds: Sequence[float | None]) -> str:
    known = [each for each in seconds if each is not None]
    parts = [counted(len(seconds), "run"), *([f"about {duration(sum(known))}"] if known else [])]
    return ", ".join(parts + [f"{len(seconds) - len(known)} of unknown cost"] * (len(known) < len(seconds)))
