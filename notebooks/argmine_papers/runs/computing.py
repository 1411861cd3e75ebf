"""The computation of one run: its corpus is prepared and split, and its method is called."""

import json
import tempfile
import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from argmine import corpora
from argmine.corpora.splitting import Split
from argmine_papers.runs.provenance import Source, source_of
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Method, OwnCorpus, Run


def compute(run: Run) -> Record:
    """Compute a run in this process from its beginning, and store nothing."""
    source = source_of(run.method)
    with tempfile.TemporaryDirectory() as scratch:
        return finish(replace(run, scratch=Path(scratch)), source, prepared(*input_of(run, source)), split_of(run))


def finish(run: Run, source: Source, data: Any, split: Split | None) -> Record:
    """Compute a run from its prepared input, going on from its checkpoint if it has one. This is what a worker does."""
    source.check()
    started = time.perf_counter()
    earlier = run.method.seconds_spent(run) if run.method.seconds_spent else 0
    tables = run.method.compute(run, data, split)
    return Record.of(run.description, tables, earlier + time.perf_counter() - started, source.name, split)


def input_of(run: Run, source: Source) -> tuple[Method, str | OwnCorpus, str, str]:
    """The arguments of `prepared`: what runs have in common when they can share one input."""
    return run.method, run.own or run.corpus, json.dumps(dict(run.reading), sort_keys=True), source.name


@lru_cache(maxsize=4)
def prepared(method: Method, corpus: str | OwnCorpus, reading: str, _source: str) -> Any:
    """A corpus as a method's input."""
    if not corpus:
        return None
    documents = corpus.documents if isinstance(corpus, OwnCorpus) else corpora.load(corpus)
    return method.prepare(documents, **json.loads(reading))


def split_of(run: Run) -> Split | None:
    """The ids of a run's training documents and of its held-out ones."""
    if run.own:
        return run.own.split
    return corpora.split(run.corpus, run.split) if run.split else None
