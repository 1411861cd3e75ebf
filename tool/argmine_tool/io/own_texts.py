"""The files of the notebooks that work on a user's own texts. Running such a notebook again must lose nothing."""

import warnings
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from argmine._support.files import File
from argmine.corpora import named
from argmine.document import STATUS, Document
from argmine.errors import InputError, Notice, notify
from argmine_tool.io.sources import Sources, read
from argmine_tool.io.writing import write

PARSES, PAGE = "parses.jsonl", "parses.html"


def print_notes() -> None:
    """From now on print each `Notice` as the command line does, and not as a warning with a line of source."""

    def show(message: Warning | str, category: type[Warning], *details: Any) -> None:
        if issubclass(category, Notice):
            print(f"note: {message}")
        else:
            show_other(message, category, *details)

    show_other: Any = warnings.showwarning
    warnings.showwarning = show  # type: ignore[assignment]
    warnings.simplefilter("always", Notice)


def skip(error: InputError) -> None:
    """An `on_error` for reading, which notes the bad file and goes on."""
    notify(f"skipped {error}")


class _SourcesWithout(Sources):
    """The documents under a path, but for some files and folders, unless there is nothing else."""

    def __init__(self, path: str | Path, outputs: Sequence[Path], annotations: bool) -> None:
        self._outputs = outputs
        super().__init__([path], annotations=annotations)

    def files(self, path: Path) -> list[File]:
        found = super().files(path)
        return [
            file for file in found if not any(map(Path(file.path).resolve().is_relative_to, self._outputs))
        ] or found


def read_texts(path: str, *, save: str = "", corrections: str = "", reparse: bool = False) -> list[Document]:
    """Read a file, folder, zip or corpus, with a note for each file that cannot be read.

    Parameters
    ----------
    path : str
    save, corrections : str
        The folders of `save_parses` and of the editor. What those wrote below `path` is not taken for input.
    reparse : bool
        Drop the annotations that the documents have.

    Raises
    ------
    InputError
        If no file can be read.
    """
    outputs = [Path(save, name) for name in (PARSES, PAGE) if save] + [Path(corrections)] * bool(corrections)
    outputs = [each.expanduser().resolve() for each in outputs]
    source = path if named(path) else Path(path).expanduser()
    with _SourcesWithout(source, outputs, annotations=not reparse) as inputs:
        documents = list(inputs)
    if inputs.errors and not documents:
        raise InputError("\n".join(map(str, inputs.errors)))
    for error in inputs.errors:
        skip(error)
    return list(map(_bare, documents)) if reparse else documents


def _bare(document: Document) -> Document:
    metadata = {key: value for key, value in document.metadata.items() if key != STATUS}
    return Document(document.id, document.text, metadata=metadata)


def pasted(text: str) -> Document:
    """A document whose id follows from its text, so that the next text can be corrected in the same folder."""
    return Document(f"text-{zlib.crc32(text.encode(errors='replace')):08x}", text)


def read_parses(path: str) -> list[Document]:
    """Read the parsed or annotated documents under a path, or only its `PARSES` if `save_parses` wrote there."""
    parses = Path(path, PARSES).expanduser()
    found = read_texts(str(parses) if parses.is_file() else path)
    # A plain file and a parse that found no argument look alike. Beside parses of it, it is their input.
    parsed = {each.text for each in found if is_annotated(each)}
    if not parsed:
        raise InputError(f"{path} holds no document with a component; notebook 10 or `argmine parse` parses texts")
    documents = [each for each in found if is_annotated(each) or each.text not in parsed]
    if repeated := [name for name, count in Counter(each.id for each in documents).items() if count > 1]:
        raise InputError(f"{path} holds two documents with the id {repeated[0]!r}; name a folder with one version")
    if bare := [each.id for each in documents if not is_annotated(each)]:
        notify(f"{len(bare):,} document(s), such as {bare[0]!r}, have no component and count as holding no argument")
    return documents


def is_annotated(document: Document) -> bool:
    """Whether a parser or a person has been through it, if only to find that it holds no argument."""
    return bool(document.components) or STATUS in document.metadata


def with_corrections(documents: Iterable[Document], folder: str) -> list[Document]:
    """Put in each document's place the editor's version of it, where `folder` holds one."""
    path = Path(folder).expanduser()
    saved = {(each.id, each.text): each for each in read(path)} if folder and any(path.rglob("*.json")) else {}
    return [saved.get((each.id, each.text), each) for each in documents]


def save_parses(documents: Sequence[Document], folder: str, *, overwrite: bool = False) -> list[Path]:
    """Write the documents as JSON and as a web page, and return the two files.

    Earlier ones are replaced if no text and no correction is lost by that, or else with `overwrite`.
    """
    parses, page = (Path(folder).expanduser() / name for name in (PARSES, PAGE))
    if parses.exists() and not overwrite:
        corrected = {each.text for each in documents if _is_corrected(each)}
        texts = {each.text for each in documents}
        if lost := [old.id for old in read(parses) if old.text not in (corrected if _is_corrected(old) else texts)]:
            raise InputError(
                f"{parses} holds {len(lost):,} text(s) or correction(s) that would be lost, such as {lost[0]!r}. "
                "Choose another folder for save, or set overwrite = True"
            )
        overwrite = True
    return write(documents, parses, overwrite=overwrite) + write(documents, page, overwrite=overwrite)


def _is_corrected(document: Document) -> bool:
    """What a person has made or confirmed carries no confidence."""
    return STATUS in document.metadata or any(
        each.confidence is None for each in document.components + document.relations
    )
