"""The folder that the editor saves to: one file of argmine's JSON for each document, and the file `editor.conf`."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path

from argmine._support.paths import replacing
from argmine._support.stored import StoredFormat
from argmine.document import STATUS, Document
from argmine.errors import InputError
from argmine_tool.editor.corrections import mark
from argmine_tool.io.writing import write

SETTINGS = "editor.conf"  # reading a folder passes over a .conf file without a note


@dataclass
class Settings:
    """What the editor keeps beside the documents.

    Attributes
    ----------
    names : dict
        The `types`, `labels` and `stances` on offer, each in the order of their keys.
    drafts : dict
        By id, the digest of each document as it was given. A document that still has it holds none of the user's work.
    """

    names: dict[str, list[str]] = field(default_factory=dict)
    drafts: dict[str, str] = field(default_factory=dict)


_STORED = StoredFormat("argmine-editor", Settings)


class Folder:
    """The documents in a folder. Nothing that the user has changed is ever replaced.

    Attributes
    ----------
    documents : dict
        By id, as last saved.
    notes : list of str
        What the user should be told. A document that cannot be opened is left out, and does not hold up the others.
    """

    def __init__(self, path: Path) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file, but the editor saves to a folder")
        self.path = path
        self.documents: dict[str, Document] = {}
        self.notes: list[str] = []
        self._files: dict[str, Path] = {}
        self._drafts = self._settings().drafts
        for file in sorted(path.rglob("*.json"), key=lambda file: file.with_suffix("")):
            if not any(part.startswith(".") for part in file.relative_to(path).parts):
                self._open(file)

    def _open(self, file: Path) -> None:
        try:
            document = _load(file)
        except InputError as error:
            self.notes.append(f"skipped {error}")
            return
        if document.id in self._files:
            self.notes.append(f"skipped {file}, which has the same id as {self._files[document.id]}; remove one")
        else:
            self.documents[document.id], self._files[document.id] = document, file

    def is_draft(self, document: Document) -> bool:
        """Whether a saved document is still as it was given."""
        return self._drafts.get(document.id) == _digest(document)

    def versions(self, documents: Sequence[Document]) -> list[Document | None]:
        """The saved version of each document, if there is one.

        That has the same text, and usually the same id. Where an id now belongs to another text, as after a row was
        inserted into a table without ids, the text alone decides.
        """
        unused = dict(self.documents)
        found = [
            unused.pop(each.id) if each.id in unused and unused[each.id].text == each.text else None
            for each in documents
        ]
        given, by_text = {each.id for each in documents}, defaultdict(list)
        for saved in unused.values():
            by_text[saved.text].append(saved)
        for number, document in enumerate(documents):
            twins = [] if found[number] else by_text[document.text]
            if twin := next((each for each in twins if document.id in self.documents or each.id in given), None):
                found[number] = twin
                twins.remove(twin)
        return found

    def add(self, documents: Sequence[Document], *, replace_drafts: bool = False) -> None:
        """Save the documents that have no saved version, and put all the given ones first, in their order."""
        self.path.mkdir(parents=True, exist_ok=True)
        order, renamed, given = [], [], {each.id for each in documents}
        for document, saved in zip(documents, self.versions(documents), strict=True):
            name = saved.id if saved else self._free_id(document.id, given)
            try:
                if saved and not (replace_drafts and self.is_draft(saved)):
                    self.save(replace(saved, metadata=_updated_metadata(document, saved)))
                else:
                    self._save_draft(_marked(replace(document, id=name)))
            except InputError as error:
                self.notes.append(f"left {document.id!r} out of the editor: {error}")
                continue
            order.append(name)
            if not saved and name != document.id:
                renamed.append((document.id, name))
        if renamed:
            self.notes.append(
                f"{len(renamed):,} text(s) have the id of another text in {self.path}, which is kept. So "
                f"{renamed[0][0]!r} is saved as {renamed[0][1]!r}. If the old text is obsolete, delete its file"
            )
        self.documents = {name: self.documents[name] for name in order} | self.documents
        for document in list(self.documents.values()):
            self.save(_marked(document))
        self._store(replace(self._settings(), drafts=self._drafts))

    def _free_id(self, name: str, given: set[str]) -> str:
        if name not in self.documents:
            return name
        names = (f"{name} ({number})" for number in count(2))
        return next(each for each in names if each not in self.documents and each not in given)

    def _save_draft(self, document: Document) -> None:
        if document.id in self.documents:
            self.save(document)
        else:
            (file,) = write(document, self.path, "json")
            self.documents[document.id], self._files[document.id] = _load(file), file
        self._drafts[document.id] = _digest(self.documents[document.id])

    def save(self, document: Document) -> None:
        """Replace a document's file atomically, unless something else has changed it since it was read."""
        file, known = self._files[document.id], self.documents[document.id]
        if document == known:
            return
        if file.exists() and (found := _load(file)) != known:
            self.documents[document.id] = found
            raise InputError(f"{file.name} was changed elsewhere. This is its new state; make your change again")
        write(document, file, "json", overwrite=True)
        self.documents[document.id] = document

    def names(self, kind: str, new: Iterable[str]) -> list[str]:
        """The names of a kind that are on offer. New ones are appended, so that no name ever changes its key."""
        settings = self._settings()
        known = settings.names.get(kind, [])
        settings.names[kind] = list(dict.fromkeys([*known, *new]))
        if settings.names[kind] != known:
            self._store(settings)
        return settings.names[kind]

    def _settings(self) -> Settings:
        file = self.path / SETTINGS
        try:
            return _STORED.load(file.read_bytes()) if file.exists() else Settings()
        except InputError as error:
            raise InputError(f"{file}: {error}. Mend it, or delete it: it holds no correction") from error

    def _store(self, settings: Settings) -> None:
        with replacing(self.path / SETTINGS) as scratch:
            scratch.write_text(json.dumps(_STORED.header | asdict(settings), indent=1), "utf-8")


def _updated_metadata(given: Document, saved: Document) -> dict[str, str]:
    """A saved document's metadata, brought up to date: the user may have corrected her table since."""
    return {**saved.metadata, **{key: value for key, value in given.metadata.items() if key != STATUS}}


def _marked(document: Document) -> Document:
    return document if STATUS in document.metadata else mark(document, finished=False)


def _digest(document: Document) -> str:
    """Covers all that the editor can change."""
    data = document.to_dict() | {"metadata": document.unfinished}
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def _load(file: Path) -> Document:
    try:
        data = json.loads(file.read_bytes())
        if not isinstance(data, dict):
            raise InputError("it is not one document")
        return Document.from_dict(data)
    except ValueError as error:
        raise InputError(f"{file}: {error}") from error
