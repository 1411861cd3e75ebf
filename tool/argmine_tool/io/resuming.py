"""The input and output of `argmine parse`, which recognises its earlier output by the record in `progress`."""

import os
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from argmine._support.files import File
from argmine.document import Document
from argmine.errors import InputError, notify
from argmine_tool import columns
from argmine_tool.formats.brat_configuration import CONFIGURATION, needed_by
from argmine_tool.io.files import InputFile
from argmine_tool.io.progress import SCRATCH, Progress, Text, Written, digest, digest_of_file, working_in
from argmine_tool.io.reading import STANDARD_INPUT_NAME, Inputs
from argmine_tool.io.registry import READERS
from argmine_tool.io.sources import read
from argmine_tool.io.writing import Output


class Texts(Inputs):
    """The documents under some paths, without what `parse` wrote there, unless a path holds nothing else.

    `out` is the output's place. It is dropped from among several paths, where a shell's ``*`` puts it the second time.
    `listed` holds the paths and all the files under them, and `columns` those of the documents read so far.
    """

    def __init__(self, paths: Sequence[str], out: Path | None, **options: Any) -> None:
        self.listed: set[Path] = set()
        self.columns: dict[str, None] = {}
        self._written_in = cache(lambda folder: Progress(folder).written)
        self._passed_over: set[PurePath] = set()
        own = {path for path in paths if out and self._is_output(Path(path).resolve(), out.resolve())}
        if own != set(paths):
            self._passed_over.update(map(Path, own))
            paths = [path for path in paths if path not in own]
        super().__init__(paths, **options)

    def __iter__(self) -> Iterator[Document]:
        for document in super().__iter__():
            self.columns |= dict.fromkeys(columns.names([document]))
            yield document

    def _is_output(self, path: Path, out: Path) -> bool:
        if path == out and path.is_dir():
            return all(map(self._was_written, filter(_is_readable, path.rglob("[!.]*"))))
        return path.is_relative_to(out) and self._was_written(path)

    def _was_written(self, path: PurePath) -> bool:
        path = _absolute(path)
        return any(
            path.relative_to(each).as_posix() in self._written_in(each)
            for each in path.parents
            if self._written_in(each)
        )

    def files(self, path: Path) -> list[File]:
        found = super().files(path)
        self.listed.update(map(_absolute, [path, *(file.path for file in found)]))
        others = [file for file in found if not self._was_written(file.path)]
        if not any(_is_readable(file.path) for file in others):
            return found
        for output in {file.path for file in found} - {file.path for file in others}:
            self._passed_over.add(output)
            self.skip("what argmine parse wrote earlier, which is read only if it is named", output)
        return others

    def beside(self, file: File, suffix: str) -> InputFile | None:
        found = super().beside(file, suffix)
        return None if found and found.path in self._passed_over else found


def _is_readable(path: PurePath) -> bool:
    return path.suffix.lower() in (*READERS, ".zip")


def _absolute(path: PurePath) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100, as symbolic links are not to be resolved


def _is_on_disk(path: PurePath) -> bool:
    """Tell whether a file exists, or the zip that it is in."""
    return any(Path(each).is_file() for each in (path, *path.parents))


class ResumableOutput(Output):
    """An output that the same command takes up where it stopped. Call `plan`, `check`, and then `complete`.

    Without `overwrite`, a file is replaced only if the same model wrote it with the same options, nobody has edited
    it, and each of its texts is read again or has been removed from the input.

    Parameters
    ----------
    path, format, **options
        As for `Output`.
    model : str
        A digest of the model, and of the options that bear on its parses.
    inputs : Texts

    Attributes
    ----------
    pending : set of str
        The ids of the texts that are still to be parsed.
    """

    def __init__(self, path: Path, format: str | None, model: str, inputs: Texts, **options: Any) -> None:
        super().__init__(path, format, inputs=inputs.on_disk, **options)
        self.pending: set[str] = set()
        self._input, self._progress = inputs, Progress(self.folder or path)
        self._model, self._method = model, digest(model, self.format.name, self.labels)
        self._is_joint = bool(self.file or self.format.collections)  # all documents go into the same files
        self._texts: dict[str, Text] = {}  # by id
        self._ids_in: dict[Path, list[str]] = {}
        self._finished: set[Path] = set()
        self._earlier: dict[Text, Document] = {}
        self._removed: set[Text] = set()

    def plan(self) -> list[str]:
        """Find out which of the documents are `pending`, and return the ids of all."""
        self._texts = {document.id: self._recorded(document) for document in self._input}
        if self._texts:
            self.choose_columns(self._input.columns)
        self._removed = self._removed_texts()
        ids = list(self._texts)
        if self._is_joint:
            self._ids_in = dict.fromkeys(self._all_paths(ids), ids)
        else:
            self._ids_in = {path: [each] for each in ids for path in self._paths(each)}
        unfinished = {each for path, held in self._ids_in.items() if not self._is_finished(path) for each in held}
        self._finished = {path for path, held in self._ids_in.items() if held and unfinished.isdisjoint(held)}
        if unfinished:
            self._earlier = self._parses_in_file()
        self.pending = {each for each in unfinished if not (self._is_joint and self._is_parsed(each))}
        return ids

    def _recorded(self, document: Document) -> Text:
        source, content = self._input.source_of[document.id], digest(document.to_dict(), self._show)
        place = content if source.name == STANDARD_INPUT_NAME else os.path.relpath(source, self._progress.folder)
        return Text(digest(place, document.id), content, place if _is_on_disk(source) else "", digest(document.text))

    def to_parse(self) -> Iterator[Document]:
        """Yield the `pending` documents, and record them as they are now, since a file may have changed meanwhile."""
        for document in self._input:
            if document.id in self.pending:
                self._texts[document.id] = self._recorded(document)
                yield self._public(document)

    def complete(self, parses: Iterable[Document]) -> None:
        """Write the parses of the `pending` documents with those from earlier runs, and remove the leftovers."""
        with working_in(self._progress.folder):
            if self._is_joint:
                for parse in parses:
                    self._progress.add_parse(self._model, self._texts[parse.id], parse)
                ids = list(filter(self._is_parsed, self._texts))
                if not self._finished and (ids or not self.pending):  # a language model may fail on every text
                    self._ids_in = dict.fromkeys(self._ids_in, ids)
                    self.write(map(self._parse, ids))
            else:
                self.write(parses)
            if annotations := [path for path in self._finished if path.suffix.lower() == ".ann"]:
                for path in annotations:  # a killed run has not declared its labels
                    self._declarations |= needed_by(path.read_text("utf-8", "replace"))
                self._configure_brat(self._progress.folder / CONFIGURATION)
            if not self.file:
                self._remove_leftovers()

    def _removed_texts(self) -> set[Text]:
        """Find the earlier texts that the input no longer has.

        Their file is read now, or has gone from a folder that is, or has been renamed: it has gone, and at least half
        of its texts are read from elsewhere. The texts of other inputs, and of unreadable files, do not count.
        """
        current = self._texts.values()
        sources, files, words = {t.source for t in current}, {t.file for t in current}, {t.words for t in current}
        earlier = defaultdict(set)
        for entries in self._progress.written.values():
            for text in entries[-1].texts:
                earlier[text.file].add(text)
        removed: set[Text] = set()
        for file, texts in earlier.items():
            path, listed = _absolute(self._progress.folder / file), self._input.listed
            deleted = not (path in listed or path.exists() or listed.isdisjoint(path.parents))
            renamed = not _is_on_disk(path) and 2 * sum(text.words in words for text in texts) >= len(texts)
            if file and (file in files or deleted or renamed):
                removed |= {text for text in texts if text.source not in sources}
        return removed

    def _remove_leftovers(self) -> None:
        """Delete the unedited files of removed texts. Name the other files whose input has gone."""
        folder, kept = self._progress.folder, list[str]()
        others = defaultdict(list)  # by their texts, so that annotations and their .txt stay or go together
        for name, entries in self._progress.written.items():
            if (folder / name).is_file() and folder / name not in self._ids_in and entries[-1].texts:
                others[tuple(entries[-1].texts)].append(folder / name)
        for texts, paths in others.items():
            if self._removed.issuperset(texts) and all(map(self._is_disposable, paths)):
                for path in paths:
                    path.unlink(missing_ok=True)
                    with suppress(OSError):
                        os.removedirs(path.parent)  # only if it is empty
            elif any(t in self._removed or (t.file and not _is_on_disk(_absolute(folder / t.file))) for t in texts):
                kept += map(str, paths)
        if kept:
            notify(f"These files hold texts that the input no longer has, and were kept: {', '.join(kept)}")

    def _is_disposable(self, path: Path) -> bool:
        inside = path.resolve().is_relative_to(self._progress.folder.resolve())
        return inside and bool(self._progress.unchanged(self._name(path))) and not self._is_input(path)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._progress.folder).as_posix()

    def _texts_in(self, path: Path) -> list[Text]:
        return [self._texts[each] for each in self._ids_in[path]]

    def _is_finished(self, path: Path) -> bool:
        """Tell whether a file holds the current parses, with or without the user's later corrections."""
        entries = self._progress.written.get(self._name(path), [])
        if unchanged := self._progress.unchanged(self._name(path)):
            entries = [unchanged]
        elif self.overwrite or not path.is_file() or self._progress.is_claimed(self._name(path)):
            return False
        return any(each.method == self._method and each.texts == self._texts_in(path) for each in entries)

    def _parses_in_file(self) -> dict[Text, Document]:
        """Read back an earlier run's one JSON file, so that only new and changed texts are parsed."""
        written = self.file and self.format.name == "json" and self._progress.unchanged(self._name(self.file))
        if self.file and written and written.method == self._method:
            with suppress(InputError):
                return dict(zip(written.texts, read(self.file), strict=True))
        return {}

    def _is_parsed(self, identifier: str) -> bool:
        text = self._texts[identifier]
        return text in self._earlier or self._progress.has_parse(self._model, text)

    def _parse(self, identifier: str) -> Document:
        text = self._texts[identifier]
        return self._earlier.get(text) or self._progress.parse(self._model, text)

    def _obstacle(self, path: Path) -> str | None:
        name, obstacle = self._name(path), super()._obstacle(path)
        if not (obstacle and name in self._progress.written):
            return obstacle
        if path in self._finished or self._progress.is_claimed(name):
            return None
        if not (written := self._progress.unchanged(name)):
            return "exists, and was edited since it was parsed"
        if written.method != self._method:
            return "exists, and was parsed by another model or with other options"
        if {text.source for text in set(written.texts) - self._removed} - {t.source for t in self._texts_in(path)}:
            return "exists, and holds the parse of a text that is not among these"
        return None

    def _scratch(self, path: Path) -> Path:
        return self._progress.folder / SCRATCH.format(uuid.uuid4().hex)

    def _before_placing(self, path: Path, scratch: Path) -> None:
        if path in self._ids_in and self._obstacle(path):  # a concurrent run may have written the same parses
            self._progress = Progress(self._progress.folder)
        if path in self._ids_in and not self._obstacle(path):
            self._progress.add_file(
                Written(self._name(path), digest_of_file(scratch), self._method, self._texts_in(path))
            )
