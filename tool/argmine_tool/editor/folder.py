"""The folder that the editor saves to: one file of argmine's JSON for each document."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from argmine.document import STATUS, Document
from argmine.errors import InputError
from argmine_tool.editor.corrections import mark
from argmine_tool.io.writing import write


class Folder:
    """The documents in a folder, after adding those of `documents` that it lacks. A saved one is never replaced.

    Attributes
    ----------
    documents : dict
        By id, as last saved. Those that were given come first, in their order.
    """

    def __init__(self, path: Path, documents: Sequence[Document]) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file, but the editor saves to a folder")
        saved: dict[str, Document] = {}
        self._files: dict[str, Path] = {}
        for file in sorted(path.rglob("*.json")):
            if not any(part.startswith(".") for part in file.relative_to(path).parts):
                document = _load(file)
                if document.id in saved:
                    raise InputError(f"{self._files[document.id]} and {file} hold the same id; remove one")
                saved[document.id], self._files[document.id] = document, file
        if repeated := [name for name, count in Counter(each.id for each in documents).items() if count > 1]:
            raise InputError(f"two documents have the id {repeated[0]!r}; give each its own")
        if changed := [each.id for each in documents if each.id in saved and saved[each.id].text != each.text]:
            raise InputError(
                f"{self._files[changed[0]]} holds another text with the id {changed[0]!r}. "
                "Give the new text another id, or save to another folder"
            )
        if not documents and not saved:
            raise InputError(f"there is no document to edit: none was given, and {path} holds none")

        self.documents = {each.id: each for each in documents} | saved
        new = [_marked(each) for each in documents if each.id not in saved]
        path.mkdir(parents=True, exist_ok=True)
        for document, file in zip(new, write(new, path, "json") if new else (), strict=True):
            self.documents[document.id], self._files[document.id] = _load(file), file
        for document in saved.values():
            if STATUS not in document.metadata:
                self.save(_marked(document))

    def save(self, document: Document) -> None:
        """Replace a document's file atomically, unless something else has changed it since it was read."""
        file = self._files[document.id]
        if file.exists() and (found := _load(file)) != self.documents[document.id]:
            self.documents[document.id] = found
            raise InputError(f"{file.name} was changed elsewhere. This is its new state; make your change again")
        write(document, file, "json", overwrite=True)
        self.documents[document.id] = document


def _marked(document: Document) -> Document:
    return document if STATUS in document.metadata else mark(document, finished=False)


def _load(file: Path) -> Document:
    try:
        data = json.loads(file.read_bytes())
        if not isinstance(data, dict):
            raise InputError("it is not one document")
        return Document.from_dict(data)
    except ValueError as error:
        raise InputError(f"{file}: {error}. The editor's folder may hold no JSON but argmine's documents") from error
