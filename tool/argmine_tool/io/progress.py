"""The hidden file in which `argmine parse` records its work in a folder, so that it can go on after any interruption.

Each line is a JSON object. A `Written` line says which texts an output file holds, and is added just before that file
takes its name. While a file of many documents is not yet written, further lines hold the finished parses themselves.
Those contain the texts and their columns, so the next run that succeeds in the folder removes them all.
A line that a kill or a full disk has cut short is passed over.
"""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from argmine.document import Document

RECORD = ".argmine-parse"
SCRATCH = ".argmine_{}.partial"


class Text(NamedTuple):
    """An input document, as the record knows it."""

    source: str  # a digest of its file's path and its id
    content: str  # a digest of its text, columns and annotations
    file: str = ""  # relative to the record's folder; empty for standard input, a corpus, and records of release 0.4
    words: str = ""  # a digest of its text alone


class Written(NamedTuple):
    """An output file, with the digests of its content and of the model, options and format that gave it."""

    file: str  # below the folder
    content: str
    method: str
    texts: list[Text]


def digest(*values: object) -> str:
    """Hash values that JSON can hold."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]


def digest_of_file(path: Path) -> str:
    """Hash a file's content."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:24]


class Progress:
    """The record of one folder, as it was when it was opened, with what has been added through this object."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / RECORD
        self.written: dict[str, list[Written]] = defaultdict(list)
        self._parses: dict[tuple[str, Text], int] = {}  # by model and text: the offset of the line
        for offset, entry in self._entries():
            with suppress(TypeError, KeyError):
                if "parse" in entry:
                    self._parses[entry["model"], Text(*entry["text"])] = offset
                else:
                    self.written[entry["file"]].append(
                        Written(**entry | {"texts": [Text(*each) for each in entry["texts"]]})
                    )

    def _entries(self) -> Iterator[tuple[int, Any]]:
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError), self.path.open("rb") as lines:
            offset = 0
            for line in lines:
                with suppress(ValueError):
                    yield offset, json.loads(line)
                offset += len(line)

    def _append(self, entry: dict[str, Any]) -> int:
        """Add a line in one write, since other processes may add theirs, and return its offset."""
        line = json.dumps(entry).encode()
        with self.path.open("ab") as record:
            record.write(b"\n" + line)
            record.flush()
            return record.tell() - len(line)

    def add_file(self, written: Written) -> None:
        """Record a file that is about to take its name."""
        self._append(written._asdict())
        self.written[written.file].append(written)

    def unchanged(self, file: str) -> Written | None:
        """Find the entry of a file that is as it was written."""
        if not (file in self.written and (self.folder / file).is_file()):
            return None
        content = digest_of_file(self.folder / file)
        return next((each for each in reversed(self.written[file]) if each.content == content), None)

    def add_parse(self, model: str, text: Text, parse: Document) -> None:
        """Keep a parse whose file is not yet written."""
        self._parses[model, text] = self._append({"model": model, "text": text, "parse": parse.to_dict()})

    def has_parse(self, model: str, text: Text) -> bool:
        """Tell whether `parse` has a document to give."""
        return (model, text) in self._parses

    def parse(self, model: str, text: Text) -> Document:
        """Return a parse that was kept."""
        with self.path.open("rb") as record:
            record.seek(self._parses[model, text])
            return Document.from_dict(json.loads(record.readline())["parse"])

    def tidy(self) -> None:
        """Remove the scratch files, and all lines but the latest of each file that exists."""
        for scratch in self.folder.glob(SCRATCH.format("*")):
            scratch.unlink()
        files = (file for file in sorted(self.written) if (self.folder / file).exists())
        with (scratch := self.folder / SCRATCH.format("record")).open("w") as record:
            record.writelines(f"\n{json.dumps((self.unchanged(f) or self.written[f][-1])._asdict())}" for f in files)
        scratch.replace(self.path)

    def is_claimed(self, file: str) -> bool:
        """Tell whether a file is the empty placeholder of a run that has yet to move its scratch file there."""
        waiting = {each.content for each in self.written.get(file, ())}
        scratches = self.folder.glob(SCRATCH.format("*"))
        with suppress(FileNotFoundError):
            return not (self.folder / file).stat().st_size and not waiting.isdisjoint(map(digest_of_file, scratches))
        return False


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Keep other processes from tidying a folder's record, and tidy it on success if none of them is at work there."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            import fcntl

            stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
            fcntl.flock(handle, fcntl.LOCK_SH)
        except (ImportError, OSError):  # Windows, and some network file systems
            handle = None
        yield
        with suppress(OSError):  # the results are complete, so neither another's lock nor a full disk is an error
            if handle is not None:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            Progress(folder).tidy()
