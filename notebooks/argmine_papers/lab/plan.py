"""`argmine reproduce --plan`: what a command would compute, before it does."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from argmine import corpora
from argmine._support.paths import home
from argmine.errors import InputError
from argmine_papers.lab.index import define_methods, files_behind, recorded_run
from argmine_papers.lab.reproduce import find_jobs, has_defaults
from argmine_papers.lab.tables import counted
from argmine_papers.paths import shipped
from argmine_papers.runs.provenance import source_of
from argmine_papers.runs.runner import duration
from argmine_papers.runs.store import Store


def plan(names: Sequence[str], given: Mapping[str, Any]) -> str:
    """Say what `reproduce` would compute, from which corpora, and in about how long. Nothing is written or fetched."""
    jobs = find_jobs(names, given, recorded_only=True)
    if not has_defaults(given):
        raise InputError(
            "a plan is made from the runs that the figures were drawn from, so it takes no other parameter or profile. "
            "Plan with the defaults and --fresh, and scale the times by your seeds, folds or epochs."
        )
    store, sources = Store(home() / "runs", (shipped("results"),)), cache(source_of)
    lines: list[str] = []
    seen: set[str] = set()
    costs: dict[str, list[float]] = defaultdict(list)  # by corpus
    for job in jobs:
        define_methods(job.path)
        files = {file for figure in job.figures for file in files_behind(figure)} - seen
        seen |= files
        groups = defaultdict(list)
        for run, record in map(recorded_run, sorted(files)):
            if job.parameters.get("fresh") or not store.get(run, sources(run.method)):
                seconds = record.origin["seconds"] * run.method.slowdown()
                groups[f"{run.method} on {run.corpus or 'its own input'}"].append(seconds)
                costs[run.corpus].append(seconds)
        lines.append(job.path.stem if job.whole else ", ".join(job.figures))
        lines += [f"  {what}: {_cost(seconds)}" for what, seconds in groups.items()] or ["  nothing more to compute"]
    lines.append(f"In all: {_cost([each for seconds in costs.values() for each in seconds])}.")
    if costs:
        lines[-1] += " The times follow from the records', on one core each; --jobs N divides them."
    return "\n".join([*lines, *(f"Corpus {name}: {_state(name)}" for name in sorted(filter(None, costs)))])


def _state(name: str) -> str:
    """Whether a corpus is here, and else how it gets here."""
    if corpora.is_present(name):
        return "here"
    corpus = corpora.find(name)
    return (
        "will be downloaded" if corpus.downloadable else f"missing; get it from {corpus.url}, then `argmine data add`"
    )


def _cost(seconds: Sequence[float]) -> str:
    return counted(len(seconds), "run") + (f", about {duration(sum(seconds))}" if seconds else "")
