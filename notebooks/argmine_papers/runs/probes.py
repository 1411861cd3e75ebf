"""Probes tell whether the code still behaves as it did when a record was computed.

A method's probe is a tiny, seeded trial on the sample. Each result that it has given is kept in ``probes/``, and is
called a behaviour of the method. A record belongs to one behaviour, and is used only while the probe gives that result.
So a changed equation, drop rate or scorer sets the records aside, and a comment, a rename or a move does not.
"""

import hashlib
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from argmine import corpora
from argmine_papers.runs.comparison import first_difference
from argmine_papers.runs.record import FIRST, Record, Store
from argmine_papers.runs.run import Method, Run, Tables

TOLERANCE = 3e-4  # for all numbers but counts. Processors differ by about 1e-6, and a learning curve has four decimals.


def on_sample(runs: Mapping[str, Run]) -> Tables:
    """Compute some named runs on the sample as the runner would, and return all their tables."""
    tables: Tables = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, run in runs.items():
            prepared = run.method.prepare(corpora.load("sample"), **run.reading)
            split = corpora.split("sample", run.split) if run.split else None
            found = run.method.compute(replace(run, scratch=Path(scratch)), prepared, split)
            tables |= {f"{name}: {table}": frame for table, frame in found.items()}
    return tables


@dataclass(frozen=True)
class Behaviour:
    """What a method's probe gives now.

    Attributes
    ----------
    name : str
        That of the stored result which it matches, or else a new one.
    change : str
        How it differs from the method's first behaviour, in words.
    unsaved : (Path, Record), optional
        The result and its file, if it is not stored yet.
    """

    name: str = FIRST
    change: str = ""
    unsaved: tuple[Path, Record] | None = None

    def save(self) -> None:
        """Keep the result, so that the records computed now can be found again."""
        if self.unsaved and not self.unsaved[0].exists():
            self.unsaved[1].write(self.unsaved[0])


def behaviour_of(method: Method, store: Store) -> Behaviour:
    """Run a method's probe, and look for its result among those in a store."""
    if not method.probe:
        return Behaviour()
    with warnings.catch_warnings(action="ignore"):
        now = Record.of({"probe": str(method)}, method.probe(method), 0)
    folder = Path("probes", str(method).replace(" ", "-"))
    known = {path.stem: path for root in (store.own, *store.others) for path in sorted((root / folder).glob("*.json"))}
    if FIRST not in known:
        return Behaviour(FIRST, "", (store.own / folder / f"{FIRST}.json", now))
    changes = {name: first_difference(Record.read(path), now, TOLERANCE) for name, path in known.items()}
    for name in (FIRST, *changes):
        if not changes[name]:
            return Behaviour(name, changes[FIRST])
    name = hashlib.sha256(repr(now.tables).encode()).hexdigest()[:8]
    return Behaviour(name, changes[FIRST], (store.own / folder / f"{name}.json", now))
