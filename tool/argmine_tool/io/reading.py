"""Reading: choose the files under some paths that hold documents, and give each to the reader of its format."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from argmine._support.files import MAX_FILE_BYTES, in_memory, naming, stem_of
from argmine.corpora import load, named
from argmine.document import Document
from argmine.errors import InputError, notify
from argmine_tool.formats import Context, native
from argmine_tool.io.files import InputFile, InputListing
from argmine_tool.io.registry import HAVE_A_TEXT, JSON, READERS, Format

STANDARD_INPUT, STANDARD_INPUT_NAME = "-", "standard input.txt"
_README_OR_LICENCE = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_PUBLICATIONS = (".pdf", ".html", ".htm")
_SHADOWED = "texts beside an annotation file of the same name"


class Inputs(InputListing):
    """The documents under some paths, read a file at a time, as often as they are iterated over.

    The first pass gives the notes and collects the errors. Later passes are silent, and skip the bad files.

    Parameters
    ----------
    paths : iterable of str or path
        Files, folders, zips and the names of corpora; ``-`` is standard input.
    encoding, text_column, sheet, annotations
        As for `argmine.read`.
    distinct_ids : bool
        Whether a document that brings the id of an earlier one is renamed, as in ``e1 (2)``. A note tells either way.
    check : callable, optional
        May refuse a document, and with it its file, by raising an `InputError`.

    Attributes
    ----------
    errors : list of InputError
        One for each bad path or file.
    on_disk : list of Path
        The files that are read, which an output must not replace.
    source_of : dict
        The file of each document that has been read, by its id.
    """

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        encoding: str | None = None,
        text_column: str = "text",
        sheet: str | None = None,
        annotations: bool = True,
        distinct_ids: bool = False,
        check: Callable[[Document], None] = lambda document: None,
    ) -> None:
        super().__init__(encoding)
        self.text_column, self.sheet, self.annotations = text_column, sheet, annotations
        self.distinct_ids, self.check = distinct_ids, check
        self.errors: list[InputError] = []
        self.on_disk: list[Path] = []
        self.source_of: dict[str, PurePath] = {}
        self._first_pass = True
        paths = list(paths)
        sources: dict[Path, tuple[InputFile, str]] = {}
        for path in paths:
            if Path(path).suffix == ".conf" and len(paths) > 1:  # as from `brat/*`
                continue
            try:
                files = self._choose(path)
            except InputError as error:
                self.errors.append(error)
                continue
            for file, name in zip(files, file_ids([file.path for file in files]), strict=True):
                sources.setdefault(Path(file.path).absolute(), (file, "stdin" if str(path) == STANDARD_INPUT else name))
        for key, (file, _) in list(sources.items()):  # a text that is named with its annotations is read with them
            if file.suffix == ".txt" and any(key.with_suffix(suffix) in sources for suffix in HAVE_A_TEXT):
                self.skip(_SHADOWED, sources.pop(key)[0].path)
        names = [name for _, name in sources.values()]
        if len(set(names)) < len(names):
            names = file_ids(list(sources))
        self._sources = [(file, name) for (file, _), name in zip(sources.values(), names, strict=True)]

    def __iter__(self) -> Iterator[Document]:
        good = []
        uses: Counter[str] = Counter()
        omitted: dict[str, dict[PurePath, int]] = defaultdict(dict)
        for file, name in self._sources:
            text_file = self.beside(file, ".txt")
            try:
                documents = _read_file(file, name, self._context(file, text_file))
                for document in documents:
                    self.check(document)
            except InputError as error:
                self.errors.append(error)
                continue
            good.append((file, name))
            for document in documents:
                document = self._with_own_id(document, uses, file)
                self.source_of[document.id] = file.path
                yield document
            for each in filter(None, (file, text_file)):
                for what, count in (+each.omitted).items():
                    omitted[what][each.path] = count
                each.omitted.clear()
        if self._first_pass:
            self._tell(omitted)
        self._sources, self._first_pass = good, False

    def _context(self, file: InputFile, text_file: InputFile | None) -> Context:
        def text_of(other: InputFile | None) -> str | None:
            if other is None:
                return None
            self.skipped.get(_SHADOWED, {}).pop(other.path, None)  # it is used after all
            with naming(other.path):
                return other.text()

        def nearest(name: str) -> str | None:
            return text_of(self.nearest(file, name))

        return Context("", file.omitted, lambda: text_of(text_file), nearest, self.text_column, self.sheet)

    def _with_own_id(self, document: Document, uses: Counter[str], file: InputFile) -> Document:
        uses[document.id] += 1
        if uses[document.id] == 1:
            return document
        if not self.distinct_ids:
            file.omitted["documents with the id of an earlier one"] += 1
            return document
        file.omitted["documents with the id of an earlier one, renamed as in 'id (2)'"] += 1
        return self._with_own_id(replace(document, id=f"{document.id} ({uses[document.id]})"), uses, file)

    def _tell(self, omitted: dict[str, dict[PurePath, int]]) -> None:
        """Give one note for each kind of thing that was left out, however many files had it."""
        for why, paths in self.skipped.items():
            if names := sorted(map(str, paths)):
                notify(f"Skipped {why} ({len(names):,}): {', '.join(names[:5])}{', ...' * (len(names) > 5)}")
        for what, counts in omitted.items():
            others = f" and {len(counts) - 1:,} more" if len(counts) > 1 else ""
            notify(f"{next(iter(counts))}{others}: {what} ({sum(counts.values()):,})")

    def _choose(self, source: str | os.PathLike[str]) -> list[InputFile]:
        """Choose the files of one path that are read."""
        if str(source) == STANDARD_INPUT:
            return [self.as_input(in_memory(STANDARD_INPUT_NAME, sys.stdin.buffer.read(MAX_FILE_BYTES + 1)))]
        if named(source):
            lines = (native.write(document, Counter()) for document in load(str(source)))
            corpus = self.as_input(in_memory(f"{source}.jsonl", "".join(lines).encode()))
            return [replace(corpus, encoding="utf-8")]
        files = self.input_files(path := Path(os.path.expanduser(source)))  # noqa: PTH111, as Path fails on ~name
        if path.is_dir() or path.suffix.lower() == ".zip":
            files = self._documents_among(files)
            if not files:
                raise InputError(f"{path} holds no document; these are read: {' '.join(READERS)}")
        elif self.annotations and files[0].suffix == ".txt":
            files = [self.beside(files[0], ".ann") or self.beside(files[0], ".ann.json") or files[0]]
        used = [Path(each.path) for file in files for each in (file, self.beside(file, ".txt")) if each]
        self.on_disk += filter(Path.is_file, [path, *used])
        return files

    def _documents_among(self, files: list[InputFile]) -> list[InputFile]:
        """Sort out README and licence files, the texts of annotation files, and files of unknown kinds."""
        annotated = {file.path.parent for file in files if _is_annotated(file)}
        # A published corpus has a README and its lists in a folder above the annotations.
        above_corpus = {file.path.parent for file in files if file.path.stem.lower() == "readme"} - annotated
        above_corpus &= {parent for folder in annotated for parent in folder.parents}
        cdcp_texts = {file.path for file in files if file.suffix == ".txt" and self.beside(file, ".ann.json")}
        chosen = []
        for file in files:
            text_file = self.beside(file, ".txt")
            if file.suffix == ".conf":  # brat's settings
                continue
            if file.suffix not in READERS:
                self.skip("files of kinds that are not read", file.path)
            elif (tool_input := file.path.with_suffix("")).suffix == ".txt" and tool_input in cdcp_texts:
                self.skip("other tools' output beside CDCP's texts", file.path)
            elif file.suffix == ".txt" and any(self.beside(file, suffix) for suffix in HAVE_A_TEXT):
                self.skip(_SHADOWED, file.path)
            elif not self.annotations and text_file and file.suffix in HAVE_A_TEXT - {".xml"}:
                chosen.append(text_file)  # which may have been edited since the annotations were made
                if file.suffix == ".json":
                    self.skip("annotation files, for the text of the same name", file.path)
            elif _is_annotated(file):
                chosen.append(file)
            elif _README_OR_LICENCE.fullmatch(file.path.stem) or file.path.parent in above_corpus:
                self.skip(
                    "README and licence files and a corpus's lists, which are read only if they are named", file.path
                )
            elif file.suffix in _PUBLICATIONS and (annotated or text_file):
                self.skip("PDFs and web pages among annotations or beside a text of their name", file.path)
            else:
                chosen.append(file)
        for file in chosen:
            self.skipped.get(_SHADOWED, {}).pop(file.path, None)
        return chosen


def _is_annotated(file: InputFile) -> bool:
    return file.suffix in READERS and all(format.annotated for format in READERS[file.suffix])


def file_ids(paths: Sequence[PurePath]) -> list[str]:
    """Name each file by its path below the folder that all share: without zips and extension, if that is distinct."""

    def below_shared(folders: list[list[str]]) -> list[list[str]]:
        shared = len(os.path.commonprefix(folders))
        return [parts[shared:] for parts in folders]

    whole = [list(path.parent.parts) for path in paths]
    short = below_shared([[part for part in parts if not part.lower().endswith(".zip")] for parts in whole])
    names = ["/".join([*parts, stem_of(path)]) for parts, path in zip(short, paths, strict=True)]
    uses = Counter(names)
    in_full = ("/".join([*parts, path.name]) for parts, path in zip(below_shared(whole), paths, strict=True))
    return [name if uses[name] == 1 else full for name, full in zip(names, in_full, strict=True)]


def _read_file(file: InputFile, name: str, context: Context) -> list[Document]:
    """Read one file with the reader that its extension and content call for.

    `name` is the id of a document that brings none, and `context` has what else the reader may ask for.
    """
    documents: list[Document] = []
    with naming(file.path):
        if not (formats := READERS.get(file.suffix)):
            raise InputError(f"files of this kind are not read; these are: {' '.join(READERS)} .zip")
        loaded = formats[0].load(file)
        # Each JSON value of a file of argument graphs is read alone. Any other JSON is one table of records.
        are_graphs = formats[0].load is JSON and any(_format_of(each, formats) for each in loaded)
        contents = loaded if are_graphs else [loaded]
        for number, content in enumerate(contents, 1):
            format = _format_of(content, formats)
            if not (format and format.read):
                raise InputError(f"its content is neither {' nor '.join(each.name for each in formats)}")
            own_name = name if len(contents) == 1 else f"{name}-{number}"
            documents += format.read(content, replace(context, name=own_name))
    return documents


def _format_of(content: object, formats: Sequence[Format]) -> Format | None:
    return next((each for each in formats if not each.recognise or each.recognise(content)), None)
