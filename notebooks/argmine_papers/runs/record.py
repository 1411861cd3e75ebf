"""The record of a run: tables of numbers, and where they came from."""

import json
import os
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from argmine._support.paths import replacing
from argmine._support.source import digest
from argmine._support.stored import StoredFormat
from argmine.corpora.splitting import Split
from argmine.errors import InputError
from argmine_papers.paths import checkout
from argmine_papers.runs.run import Tables, key_of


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
    """The result of a run. ``record[name]`` is one of its tables, which cites it in ``attrs["record"]``.

    Attributes
    ----------
    run : dict
        The run's description.
    origin : dict
        The digests of the source and the split, and the commit, versions and hardware that computed it; in how many
        seconds, and when it was stored.
    tables : dict of Table
    """

    run: dict[str, Any]
    origin: dict[str, Any]
    tables: dict[str, Table]

    @property
    def source(self) -> str:
        """The digest of the source that computed it. A timing has none, nor has a record of release 0.4 or earlier."""
        return self.origin.get("source", "")

    @cached_property
    def file(self) -> str:
        """Its path in a folder of records."""
        return file_name(key_of(self.run), self.source)

    @property
    def citation(self) -> str:
        """Its line in a figure's ``.runs`` file."""
        return f"{self.file}  commit {self.origin['commit'] or 'unknown'}"

    def is_from_before(self, time: datetime) -> bool:
        """Whether it was stored before that time, or does not say when."""
        try:
            return datetime.fromisoformat(self.origin["stored"]) < time
        except (KeyError, TypeError, ValueError):
            return True

    @classmethod
    def of(
        cls, run: dict[str, Any], tables: Tables, seconds: float, source: str = "", split: Split | None = None
    ) -> "Record":
        """The record of a run that this machine has just computed, given the run's description."""
        origin = machine() | {"seconds": round(seconds, 1), "source": source, "split": digest_of_split(split)}
        return cls(run, origin, {name: Table.of(frame) for name, frame in tables.items()})

    def __getitem__(self, name: str) -> pd.DataFrame:
        table = self.tables[name]
        frame = pd.DataFrame(list(table.rows.values()), list(table.rows), table.columns)
        frame.attrs["record"] = self.citation
        return frame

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


def file_name(key: str, source: str) -> str:
    """The path in a folder of records for a run's key and the digest of a source."""
    return ".".join(filter(None, (key, source, "json")))


def digest_of_split(split: Split | None) -> str:
    """The digest of the ids on each side of a split, in their order."""
    return digest(json.dumps(split)) if split else ""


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
