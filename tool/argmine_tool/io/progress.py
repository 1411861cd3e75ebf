"""The hidden file in which `argmine parse` records its work in a folder, so that it can go on after any interruption.

Each line is a JSON object. A `Written` line says which texts an output file holds, and is added just before that file
takes its name. While a file of many documents is not yet written, further lines hold the finished parses themselves.
A line that a kill or a full disk has cut short is passed over.
"""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from argmine.document import Document

RECORD = ".argmine-parse"
SCRATCH = ".argmine_{}.partial"


class Text(NamedTuple):
    """An input document, by two digests: of its file's path and its id, and of all that it holds."""

    source: str
    content: str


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

    def tidy(self, finished: Collection[str]) -> None:
        """Remove scratch files, the parses from some sources, and the entries that later ones have replaced."""
        for scratch in self.folder.glob(SCRATCH.format("*")):
            scratch.unlink()
        files = (file for file in sorted(self.written) if (self.folder / file).exists())
        latest = [(self.unchanged(file) or self.written[file][-1])._asdict() for file in files]
        waiting = {offset for (_, text), offset in self._parses.items() if text.source not in finished}
        entries = chain(latest, (entry for offset, entry in self._entries() if offset in waiting))
        with (scratch := self.folder / SCRATCH.format("record")).open("w") as record:
            record.writelines(f"\n{json.dumps(entry)}" for entry in entries)
        scratch.replace(self.path)


@contextmanager
def working_in(folder: Path, finished: Collection[str]) -> Iterator[None]:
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
            Progress(folder).tidy(finished)
