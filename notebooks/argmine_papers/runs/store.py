"""The folders that keep records, and the notes in their ``sources/`` that say which code the records stand for."""

import json
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from argmine import corpora
from argmine._support.paths import replacing
from argmine._support.stored import StoredFormat
from argmine.errors import InputError
from argmine_papers.runs.computing import split_of
from argmine_papers.runs.provenance import Source, source_of
from argmine_papers.runs.record import Record, digest_of_split, file_name
from argmine_papers.runs.run import Method, Run


@dataclass(frozen=True)
class SourceNote:
    """One version of a method's source, with what `argmine verify --accept` has found of it.

    Attributes
    ----------
    source : Source
    stands_for : list of str
        The earlier sources whose records it was found to give again. "" is that of records which name none.
    evidence : list of str
        The runs that were computed again, each with how it agreed.
    origin : dict
        When that was, and the commit, versions and hardware.
    """

    source: Source
    stands_for: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    origin: dict[str, Any] = field(default_factory=dict)


_FORMAT = StoredFormat("argmine-source", SourceNote)


@dataclass(frozen=True)
class Store:
    """Folders of records, each in the file that its run's key and its source name.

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

    @property
    def folders(self) -> tuple[Path, ...]:
        """All its folders, ours first."""
        return self.own, *self.others

    def get(self, run: Run, source: Source | None = None) -> Record | None:
        """The run's record from this source or from one that it stands for, or None. By default, today's source."""
        source = source or source_of(run.method)
        for folder in self.folders:
            for name in self.accepted(run.method, source, folder):
                record = self._read(folder / file_name(run.key, name))
                if record and has_same_split(run, record):
                    return record
        return None

    def any_record(self, run: Run) -> Record | None:
        """A record of the run from whatever source. A shipped one comes before the user's."""
        paths = (path for folder in self.folders[::-1] for path in sorted(folder.glob(f"{run.key}.*json")))
        return next(filter(None, map(self._read, paths)), None)

    def put(self, run: Run, record: Record, source: Source) -> Record:
        """Keep a record, and return it with the time of storing. A worker's clock may differ from ours."""
        if source.name and source.name not in self.notes(run.method):
            self.write_note(run.method, SourceNote(source))
        record = replace(record, origin=record.origin | {"stored": datetime.now(UTC).isoformat()})
        record.write(self.own / record.file)
        return record

    def accepted(self, method: Method, source: Source, folder: Path) -> list[str]:
        """The sources whose records in a folder may be shown for this one.

        A record that names no source may be from any code, so only a note in its own folder can vouch for it.
        """
        names = [source.name]
        for each in self.folders:
            if (path := each / f"sources/{method.name}.{source.name}.json").exists():
                names += [name for name in _read_note(path).stands_for if name or each == folder]
        return names

    def notes(self, method: Method) -> dict[str, SourceNote]:
        """The notes on all versions of a method's source, by their names."""
        paths = (path for folder in self.folders[::-1] for path in sorted(folder.glob(f"sources/{method.name}.*.json")))
        return {note.source.name: note for note in map(_read_note, paths)}

    def write_note(self, method: Method, note: SourceNote) -> None:
        """Keep a note in our own folder."""
        with replacing(self.own / f"sources/{method.name}.{note.source.name}.json") as scratch:
            scratch.write_text(json.dumps(_FORMAT.header | asdict(note), indent=1) + "\n", "utf-8")

    def change(self, run: Run, record: Record, source: Source) -> str:
        """Say why a record of a run does not stand for today's source: what differs from the closest that it does."""
        if not has_same_split(run, record):
            return f"the split {run.split} of {run.corpus} has other documents now"
        notes = self.notes(run.method).values()
        earlier = [each.source for each in notes if record.source in (each.source.name, *each.stands_for)]
        changed = min(map(source.differences, earlier), key=len, default=[])
        return f"changed: {', '.join(changed)}" if changed else "they are from a release that did not note its source"

    def _read(self, path: Path) -> Record | None:
        try:
            record = Record.read(path) if path.exists() else None
        except InputError:
            if self.since:
                return None  # it would be computed again in any case
            raise
        return None if record and self.since and record.is_from_before(self.since) else record


def has_same_split(run: Run, record: Record) -> bool:
    """Compare the ids on each side. Without the corpus, the digests of its files and of the splitting code decide."""
    recorded = run.corpus and record.origin.get("split")  # the split of an own corpus is part of the key
    return not (recorded and corpora.is_present(run.corpus)) or recorded == digest_of_split(split_of(run))


def _read_note(path: Path) -> SourceNote:
    try:
        return _FORMAT.load(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
