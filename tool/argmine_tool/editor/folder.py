"""The folder that the editor saves to: one file of argmine's JSON for each document, and the file `editor.conf`."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path

from argmine._support.paths import replacing
from argmine._support.stored import StoredFormat
from argmine.document import STATUS, Document
from argmine.errors import InputError
from argmine_tool import columns
from argmine_tool.editor.corrections import mark
from argmine_tool.io.writing import write
from argmine_tool.unchecked import is_unchecked

SETTINGS = "editor.conf"  # reading a folder skips a .conf file without a note
_PASTED = re.compile("text-[0-9a-f]{8}")  # the id of a text pasted into notebook 10, which no input file holds


@dataclass
class Settings:
    """What the editor keeps beside the documents.

    Attributes
    ----------
    names : dict
        The `types`, `labels` and `stances` on offer, each in the order of their number keys.
    drafts : dict
        By id, the digest of each document as it was given. A document that still matches it is an unchanged draft.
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
        Messages for the user, such as the files that could not be opened and were skipped.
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

    def versions(self, documents: Sequence[Document], *, any_id: bool = True) -> list[Document | None]:
        """The saved version of each document, if there is one: that with its text, and if possible its id.

        Without `any_id`, another id is accepted only if the ids have shifted, as after a row was inserted into a table.
        """
        given, unused = {each.id for each in documents}, defaultdict[str, dict[str, Document]](dict)
        for saved in self.documents.values():
            unused[saved.text][saved.id] = saved
        found = [unused[each.text].pop(each.id, None) for each in documents]
        for number, document in enumerate(documents):
            names = (name for name in unused[document.text] if any_id or name in given or document.id in self.documents)
            if not found[number] and (name := next(names, None)) is not None:
                found[number] = unused[document.text].pop(name)
        return found

    def add(self, documents: Sequence[Document], *, replace_drafts: bool = False) -> None:
        """Put the documents first, each with its given id and metadata, and with the graph of its saved version.

        With `replace_drafts`, they are the whole input: see `edit`.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        versions, given = self.versions(documents, any_id=replace_drafts), {each.id for each in documents}
        used = {each.id: each for each in versions if each}
        leftovers = [each for each in self.documents.values() if each.id not in used]
        if replace_drafts:
            self._clean(leftovers, removed_columns=set(columns.names(used.values())) - set(columns.names(documents)))
        ids, order = {name: name for name in self.documents}, []  # for each saved id, what it has been changed to
        for document, saved in zip(documents, versions, strict=True):
            old = saved and self.documents[ids[saved.id]]
            try:
                if (other := self.documents.get(document.id)) and other is not old:
                    names = (f"{other.id} ({number})" for number in count(2))
                    free = next(name for name in names if name not in self.documents and name not in given)
                    self._put(replace(other, id=free), other, draft=self.is_draft(other))
                    ids[other.id] = free
                if old and not (replace_drafts and self.is_draft(old)):
                    metadata = {**document.metadata, STATUS: _marked(old).metadata[STATUS]}
                    self._put(replace(old, id=document.id, metadata=metadata), old, draft=self.is_draft(old))
                else:
                    self._put(_marked(document), old, draft=True)
                order.append(document.id)
            except InputError as error:
                self.notes.append(f"left {document.id!r} out of the editor: {error}")
        if kept := [repr(ids[name]) for name in ids if name not in used and (replace_drafts or ids[name] != name)]:
            self.notes.append(
                f"{self.path} keeps {len(kept):,} text(s) that were not given this time: {', '.join(kept[:10])}"
                f"{', ...' * (len(kept) > 10)}. Delete the files of obsolete ones, or training learns from them"
            )
        self.documents = {name: self.documents[name] for name in order} | self.documents
        for document in list(self.documents.values()):
            self.save(_marked(document))
        self._store(replace(self._settings(), drafts=self._drafts))

    def _clean(self, leftovers: Iterable[Document], removed_columns: set[str]) -> None:
        """Of the documents that have left the input, delete the unchanged parses, and remove columns from the rest."""
        for each in leftovers:
            is_parse = each.unfinished and all(map(is_unchecked, each.components + each.relations))
            if is_parse and self.is_draft(each) and not _PASTED.fullmatch(each.id):
                self._delete(each.id)
            else:
                self.save(columns.with_only(each, each.metadata.keys() - removed_columns))

    def _put(self, document: Document, old: Document | None, *, draft: bool) -> None:
        """Save a document in place of an `old` one. If the id differs, the old file goes once the new one is there."""
        if old and old.id == document.id:
            self.save(document)
        else:
            (file,) = write(document, self.path, "json")
            self.documents[document.id], self._files[document.id] = _load(file), file
            if old:
                self._delete(old.id)
        if draft:
            self._drafts[document.id] = _digest(self.documents[document.id])

    def _delete(self, name: str) -> None:
        self._files.pop(name).unlink()
        self._drafts.pop(name, None)
        del self.documents[name]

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
        """The names of a kind that are on offer. New ones are appended, so that each keeps its number key."""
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


def _marked(document: Document) -> Document:
    return document if STATUS in document.metadata else mark(document, finished=False)


def _digest(document: Document) -> str:
    """A hash of the id, the text and everything that the editor can change."""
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
