"""Write documents to a folder, one file or standard output. No file is replaced unless that is asked for."""

import os
import re
import sys
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from argmine._support.files import MAX_FILE_BYTES
from argmine.document import Document
from argmine.errors import InputError, notify
from argmine_papers.escaping import for_terminal
from argmine_tool import columns
from argmine_tool.formats import aif, brat_configuration, native
from argmine_tool.formats.brat_configuration import CONFIGURATION, Declaration, declarations
from argmine_tool.io.reading import file_ids
from argmine_tool.io.registry import WRITERS, Format

_LONGEST_NAME = 200  # bytes
# What would hide a file, is forbidden in its name on Windows, or would be read as a part of its extension.
_UNSAFE = re.compile(r'(?i)^[.~]|[\x00-\x1f\\:*?"<>|]|^(?=(con|prn|aux|nul|com\d|lpt\d|__MACOSX)(\.|$))|\.(?=ann$)')

Files = dict[Path, Iterable[str]]


def write(
    documents: Document | Iterable[Document],
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    overwrite: bool = False,
    labels: Mapping[str, str] | None = None,
    inputs: Iterable[Path] = (),
    show: str | Sequence[str] = (),
) -> list[Path]:
    """Write documents into a folder, or into one file. If any of them cannot be written, none is.

    Parameters
    ----------
    documents : Document or iterable of Document
    path : str or path
        One file if it ends in the format's extension, else a folder.
    format : str, optional
        Such as json, brat or html, as for ``--to``. By default what the extension says, else json.
    overwrite : bool
        Whether to replace files that exist.
    labels : mapping, optional
        For AIF and xAIF: whether a relation label means ``support``, ``attack`` or ``rephrase``, or is to ``omit``.
    inputs : iterable of Path
        Files that are never replaced.
    show : str or sequence of str
        For html: the columns (metadata) that the page shows, as in ``"group, date"``. By default none.

    Returns
    -------
    list of Path
        The files that were written. An `argmine.errors.Notice` warning counts what the format cannot hold.

    Examples
    --------
    >>> [path.name for path in write(Document("road", "Close the road."), "out", "aif")]
    ['road.json', 'road.txt']
    """
    documents = [documents] if isinstance(documents, Document) else list(documents)
    output = Output(Path(path).expanduser(), format, overwrite=overwrite, labels=labels, inputs=inputs, show=show)
    output.choose_columns(columns.names(documents))
    output.check([document.id for document in documents])
    return output.write(documents)


class Output:
    """A place and a format for documents. Call `choose_columns` and `check` before any slow work, then `write`.

    The parameters are those of `write`, but a `path` of None is standard output.
    """

    def __init__(
        self,
        path: Path | None,
        format: str | None = None,
        *,
        overwrite: bool = False,
        labels: Mapping[str, str] | None = None,
        inputs: Iterable[Path] = (),
        show: str | Sequence[str] = (),
    ) -> None:
        self.format = _find_format(format, path)
        if show and self.format.name != "html":
            raise InputError("only a page has columns to show: leave --show (show=) out, or choose the format html")
        self._show, self._shown = show, list[str]()
        self.overwrite, self.labels = overwrite, aif.check_labels(labels or {})
        self.inputs = {_identity(each) for each in inputs}
        self.omitted: Counter[str] = Counter()
        self.folder, self.file = path, None
        if path and path.suffix.lower() in self.format.suffixes.split() and not path.is_dir():
            self.folder, self.file = path.parent, path
        self._declarations: set[Declaration] = set()

    def choose_columns(self, available: Collection[str]) -> list[str]:
        """Find the columns of `show` among the documents'. Return those that the output keeps without being asked."""
        self._shown = columns.chosen(self._show, available)
        return list(available) if self.format.name in ("json", "csv") else []

    def _public(self, document: Document) -> Document:
        """For a page, remove the columns that it does not show."""
        return columns.with_only(document, self._shown) if self.format.name == "html" else document

    def check(self, ids: Sequence[str]) -> None:
        """Raise now whatever would keep documents with these ids from being written."""
        format, in_one = self.format, self.file or not self.folder
        if not self.folder and format.name == "brat":
            raise InputError("brat needs two files a document; name a folder with --out")
        if in_one and len(ids) != 1 and not (format.joins or format.collections):
            raise InputError(f"one {format.name} file holds one document, not {len(ids)}; name a folder with --out")
        if format.annotated and format.read and format.name != "json":  # the others name a document after its file
            if not in_one:
                names = file_ids([self._paths(each)[0] for each in ids])
            elif self.file and len(ids) == 1:
                names = [self.file.stem]
            else:
                names = [f"{self.file.stem if self.file else ''}-{number}" for number in range(1, len(ids) + 1)]
            self.omitted["ids of documents"] = sum(old != new for old, new in zip(ids, names, strict=True))
        if not self.folder:
            return
        taken = set()
        for path in self._all_paths(ids):
            if str(path).casefold() in taken:
                raise InputError(f"two documents would both be written to {path}; give them different ids")
            taken.add(str(path).casefold())
            if not path.parent.resolve().is_relative_to(self.folder.resolve()):
                raise InputError(f"{path} leads through a link to outside {self.folder}")
            if self._is_input(path):
                raise InputError(f"{path} is one of the inputs, and is never overwritten; choose another place")
            if obstacle := self._obstacle(path):
                raise InputError(
                    f"{path} {obstacle}, so nothing was written; pass --overwrite (overwrite=True) to replace it"
                )

    def write(self, documents: Iterable[Document]) -> list[Path]:
        """Write the documents, and return the files.

        A list is written whole or not at all. Any other iterable is written as it arrives, so that memory does not
        grow with it, and what is finished in a folder survives an interruption.
        """
        written: list[Path] = []
        try:
            if self.folder:
                for files in self._batches(documents, self.folder):
                    written += self._place(files, at_once=isinstance(documents, list))
            else:
                self._print(documents)
        except UnicodeEncodeError as error:
            raise InputError(f"a document holds half a character, which no file can hold ({error})") from error
        finally:
            if written and self.folder and self.format.name == "brat":
                written += self._configure_brat(self.folder / CONFIGURATION)
        if changes := "; ".join(f"{what} ({count:,})" for what, count in (+self.omitted).items()):
            name = self.format.name
            notify(
                f"Left out or changed, because {name} cannot hold them: {changes}. The json format keeps everything."
            )
        return written

    def _batches(self, documents: Iterable[Document], folder: Path) -> Iterator[Files]:
        """Yield the files in groups that are placed together."""
        if self.file and not self.format.text_beside:
            yield {self.file: self._joined(documents)}
        elif self.format.collections:
            documents = list(map(self._public, documents))
            yield {folder / name: [write(documents, self.omitted)] for name, write in self.format.collections.items()}
        elif isinstance(documents, list):
            yield {path: texts for document in documents for path, texts in self._files(document).items()}
        else:
            yield from map(self._files, documents)

    def _paths(self, identifier: str) -> list[Path]:
        """Return the file of a document and, if its text stands beside it, that file too."""
        path = self.file or Path(self.folder or "", _file_name(identifier) + self.format.suffixes.split()[0])
        return [path, path.with_suffix(".txt")] if self.format.text_beside else [path]

    def _all_paths(self, ids: Sequence[str]) -> list[Path]:
        if self.format.collections and not self.file:
            return [Path(self.folder or "", name) for name in self.format.collections]
        return [path for each in ([""] if self.file else ids) for path in self._paths(each)]

    def _is_input(self, path: Path) -> bool:
        return path.exists() and _identity(path) in self.inputs

    def _obstacle(self, path: Path) -> str | None:
        """Say why a path may not be written, if it may not."""
        return "exists" if path.exists() and not self.overwrite else None

    def _scratch(self, path: Path) -> Path:
        """Choose the hidden name under which a file is written."""
        return path.with_name(f".{uuid.uuid4().hex}.partial")

    def _before_placing(self, path: Path, scratch: Path) -> None:
        """Let a subclass see a file that is complete, before it takes its name."""

    def _files(self, document: Document) -> Files:
        return dict(zip(self._paths(document.id), ([self._render(document)], [document.text]), strict=False))

    def _joined(self, documents: Iterable[Document]) -> Iterator[str]:
        """Yield the text of one file that holds all the documents, piece by piece."""
        if self.format.collections and self.format.write:
            yield self.format.write(list(map(self._public, documents)), self.omitted)
        elif self.file and self.file.suffix.lower() == ".json":
            texts = [self._render(document) for document in documents]
            yield texts[0] if len(texts) == 1 else "[\n" + ",\n".join(map(str.rstrip, texts)) + "\n]\n"
        else:
            yield from map(self._render, documents)

    def _render(self, document: Document) -> str:
        """Return a document's text in the format, unless reading would refuse it."""
        format = self.format
        assert format.write
        try:
            if format.read:
                native.check(document)
            text = format.write(document, self.omitted, **{"labels": self.labels} if format.takes_labels else {})
            if "\0" in text or (format.text_beside and "\0" in document.text):
                raise InputError(f"it holds a NUL character, which {format.name} files cannot; json can")
        except InputError as error:
            raise InputError(f"document {document.id!r} cannot be written: {error}") from error
        if format.text_beside and document.text.startswith("\ufeff"):
            self.omitted["byte-order marks that begin a text"] += 1
        if format.name == "brat":
            self._declarations |= brat_configuration.needed_by(text)
        return text

    def _print(self, documents: Iterable[Document]) -> None:
        self.omitted["source texts"] += self.format.text_beside
        for text in self._joined(documents):
            if sys.stdout.isatty():
                text = "\t".join(map(for_terminal, text.split("\t")))
            sys.stdout.buffer.write(text.removeprefix("\ufeff").encode())
            sys.stdout.buffer.flush()

    def _place(self, files: Files, at_once: bool = True, overwrite: bool = False) -> list[Path]:
        """Write all the files under hidden names, and then give them their own. A failure leaves no new file."""
        scratches = {path: self._scratch(path) for path in files}
        created = []
        try:
            for path, scratch in scratches.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                with scratch.open("w", encoding="utf-8", newline="") as stream:
                    stream.writelines(files[path])
                if self.format.read and self.format.annotated and scratch.stat().st_size > MAX_FILE_BYTES:
                    problem = f"{path} is over the {MAX_FILE_BYTES >> 20} MB that argmine reads from one file"
                    if at_once:
                        raise InputError(f"{problem}, so it was not written; name a folder for the output")
                    notify(f"{problem}; split it to read it back")  # to refuse it now would lose the slow work
            for path, scratch in reversed(scratches.items()):  # a text comes before its annotations
                self._before_placing(path, scratch)
                try:
                    path.touch(exist_ok=False)  # claims the name, in one step that fails if it is taken
                    created.append(path)
                except FileExistsError:
                    if not overwrite and self._obstacle(path):
                        # With this ending, the spare copy is not read as a further document.
                        aside = scratch.replace(f"{path}.{uuid.uuid4().hex[:8]}.spare")
                        raise InputError(f"{path} appeared meanwhile, and was kept; ours is {aside}") from None
                scratch.replace(path)
        except BaseException:
            for path in (*created, *scratches.values()):
                with suppress(OSError):
                    path.unlink()
            raise
        return list(files)

    def _configure_brat(self, path: Path) -> list[Path]:
        """Declare the labels that were written. A configuration that somebody else wrote or edited is left alone."""
        if foreign := sorted({each.label for each in self._declarations if not each.label.isascii()}):
            notify(f"brat's labels are ASCII, so it will mark these as unknown: {', '.join(foreign)}")
        old = (path.exists() and path.read_text("utf-8", "replace")) or brat_configuration.write(set())
        declared = declarations(old)
        if old == brat_configuration.write(declared):
            return self._place({path: [brat_configuration.write(declared | self._declarations)]}, overwrite=True)
        if missing := sorted({each.label for each in self._declarations - declared}):
            notify(f"{path} was left as it is, but brat needs these declared in it: {', '.join(missing)}")
        return []


def _find_format(name: str | None, path: Path | None) -> Format:
    if name is None:
        suffix = path.suffix.lower() if path else ""
        return next((format for format in WRITERS.values() if suffix in format.suffixes.split()), WRITERS["json"])
    if name.lower() not in WRITERS:
        raise InputError(f"there is no format {name!r}; choose from {', '.join(WRITERS)}")
    return WRITERS[name.lower()]


def _file_name(identifier: str) -> str:
    """Turn an id into a relative path that stays inside its folder and is visible on any system."""
    parts = [_UNSAFE.sub("_", part) for part in identifier.split("/") if part]
    return "/".join(part.encode()[:_LONGEST_NAME].decode(errors="ignore") for part in parts or ["_"])


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
