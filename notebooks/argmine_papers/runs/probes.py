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
from argmine.errors import UnavailableError
from argmine_papers.runs.comparison import first_difference
from argmine_papers.runs.record import FIRST, Record, Store
from argmine_papers.runs.run import Method, Run, Tables

TOLERANCE = 3e-4  # for all numbers but counts. Processors differ by about 1e-6, and a learning curve has four decimals.
_confirmed: list[dict] = []  # the results that probes have given in this process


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
    result : Record, optional
        What the probe gave. A method without a probe has none.
    new_file : Path, optional
        Where the result belongs, if it is not stored yet.
    """

    name: str = FIRST
    change: str = ""
    result: Record | None = None
    new_file: Path | None = None

    def save(self) -> None:
        """Keep the result, so that the records computed now can be found again."""
        if self.result and self.new_file and not self.new_file.exists():
            self.result.write(self.new_file)

    def check(self, method: Method) -> None:
        """Refuse to compute in a worker process whose code behaves otherwise than the driver's."""
        if self.result and self.result.tables not in _confirmed:
            if change := first_difference(self.result, _probed(method), TOLERANCE):
                raise UnavailableError(
                    f"A worker's {method} behaves differently from this process's: in its probe, {change}. "
                    "Restart the notebook's kernel if you have edited the code, or give the workers the same argmine."
                )
            _confirmed.append(self.result.tables)


def _probed(method: Method) -> Record:
    assert method.probe
    with warnings.catch_warnings(action="ignore"):
        return Record.of({"probe": str(method)}, method.probe(method), 0)


def behaviour_of(method: Method, store: Store) -> Behaviour:
    """Run a method's probe, and look for its result among those in a store."""
    if not method.probe:
        return Behaviour()
    now, folder = _probed(method), Path("probes", str(method).replace(" ", "-"))
    _confirmed.append(now.tables)
    known = {path.stem: path for root in (store.own, *store.others) for path in sorted((root / folder).glob("*.json"))}
    if FIRST not in known:
        return Behaviour(FIRST, "", now, store.own / folder / f"{FIRST}.json")
    changes = {name: first_difference(Record.read(path), now, TOLERANCE) for name, path in known.items()}
    for name in (FIRST, *changes):
        if not changes[name]:
            return Behaviour(name, changes[FIRST], now)
    name = hashlib.sha256(repr(now.tables).encode()).hexdigest()[:8]
    return Behaviour(name, changes[FIRST], now, store.own / folder / f"{name}.json")
