"""The record of a run, which is tables of numbers and where they came from, and the folders that keep records."""

import json
import os
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from argmine._support.paths import replacing
from argmine._support.stored import StoredFormat
from argmine.errors import InputError
from argmine_papers.paths import checkout
from argmine_papers.runs.run import Run, Tables

FIRST = "first"  # the name of a method's first behaviour; see `probes`


@dataclass(frozen=True)
class Table:
    """A data frame as it is stored: six significant digits, and null for a missing value."""

    columns: list[str]
    rows: dict[str, list[Any]]

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows.values()):
            raise ValueError("a row does not have one value for each column")

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """The stored form of a data frame."""

        def stored(cell: Any) -> Any:
            if pd.isna(cell):
                return None
            return float(f"{cell:.6g}") if isinstance(cell, float) else cell

        parts = frame.to_dict("split")
        rows = zip(parts["index"], parts["data"], strict=True)
        return cls(parts["columns"], {str(name): list(map(stored, row)) for name, row in rows})

    def dumps(self) -> str:
        """JSON with one row to a line, so that two records can be compared by a diff."""
        rows = (f" {json.dumps(name)}: {json.dumps(row, separators=(',', ':'))}" for name, row in self.rows.items())
        return f'{{"columns": {json.dumps(self.columns)}, "rows": {{\n' + ",\n".join(rows) + "}}"


@dataclass(frozen=True)
class Record:
    """The result of a run. ``record[name]`` is one of its tables as a data frame.

    Attributes
    ----------
    run : dict
        The run's description.
    origin : dict
        The commit, versions and hardware that computed it, in how many seconds, and when it was stored.
    tables : dict of Table
    """

    run: dict[str, Any]
    origin: dict[str, Any]
    tables: dict[str, Table]

    def is_from_before(self, time: datetime) -> bool:
        """Whether it was stored before that time, or does not say when."""
        try:
            return datetime.fromisoformat(self.origin["stored"]) < time
        except (KeyError, TypeError, ValueError):
            return True

    @classmethod
    def of(cls, run: dict[str, Any], tables: Tables, seconds: float) -> "Record":
        """The record of a run that this machine has just computed, given the run's description."""
        origin = machine() | {"seconds": round(seconds, 1)}
        return cls(run, origin, {name: Table.of(frame) for name, frame in tables.items()})

    def __getitem__(self, name: str) -> pd.DataFrame:
        table = self.tables[name]
        return pd.DataFrame(list(table.rows.values()), list(table.rows), table.columns)

    @classmethod
    def read(cls, path: Path) -> "Record":
        """Load a record's file."""
        try:
            return FORMAT.load(path.read_bytes())
        except InputError as error:
            raise InputError(f"{path}: {error}. Delete this record, and its run is computed again") from error

    def write(self, path: Path) -> None:
        """Replace a record's file in one step."""
        with replacing(path) as scratch:
            scratch.write_text(self.dumps(), "utf-8")

    def dumps(self) -> str:
        """The text of the record's file."""
        head = FORMAT.header | {"run": self.run, "origin": self.origin}
        lines = [f'"{key}": {json.dumps(value)},' for key, value in head.items()]
        tables = ",\n".join(f"{json.dumps(name)}: {table.dumps()}" for name, table in self.tables.items())
        return "\n".join(["{", *lines, '"tables": {', tables, "}}", ""])


FORMAT = StoredFormat("argmine-run", Record)


@dataclass(frozen=True)
class Store:
    """Folders of records, each in the file that its run's key and its method's behaviour name.

    Parameters
    ----------
    own : Path
        Where records are written, and looked for first.
    others : tuple of Path
        Where else they are looked for.
    since : datetime, optional
        A record from before then counts as absent, and so does a damaged one.
    """

    own: Path
    others: tuple[Path, ...] = ()
    since: datetime | None = None

    def find(self, run: Run, behaviour: str = FIRST) -> list[Path]:
        """The files of a run's records, ours first."""
        return [path for folder in (self.own, *self.others) if (path := folder / file_of(run, behaviour)).exists()]

    def get(self, run: Run, behaviour: str = FIRST) -> Record | None:
        """The run's record, or None if there is none."""
        for path in self.find(run, behaviour):
            try:
                record = Record.read(path)
            except InputError:
                if self.since:
                    continue  # it would be computed again in any case
                raise
            if not (self.since and record.is_from_before(self.since)):
                return record
        return None

    def put(self, run: Run, record: Record, behaviour: str = FIRST) -> Record:
        """Keep a record, and return it with the time of storing. A worker's clock may differ from ours."""
        record = replace(record, origin=record.origin | {"stored": datetime.now(UTC).isoformat()})
        record.write(self.own / file_of(run, behaviour))
        return record


def file_of(run: Run, behaviour: str = FIRST) -> str:
    """The path of a run's record in a folder of records."""
    return f"{run.key}.json" if behaviour == FIRST else f"{run.key}.{behaviour}.json"


def processor() -> str:
    """The name of this machine's processor, with its number of cores."""
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return f"{named[1] if named else platform.processor() or platform.machine()}, {os.cpu_count()} cores"


@cache
def machine() -> dict[str, Any]:
    """The commit, the versions and the hardware of this process."""
    packages = ("argmine", "numpy", "numba", "scikit-learn", "torch", "spacy", "transformers")
    versions = {name: each.version for name in packages for each in metadata.distributions(name=name)}
    commit = None
    if (root := checkout()) and (root / ".git").exists() and shutil.which("git"):
        answer = subprocess.run(["git", "rev-parse", "--short=12", "HEAD"], cwd=root, capture_output=True, text=True)
        commit = answer.stdout.strip() or None
    return {"commit": commit, "versions": {"python": platform.python_version()} | versions, "hardware": processor()}
