"""The files of the notebooks that work on a user's own texts. Running such a notebook again must lose nothing."""

import os
import threading
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from argmine._support.files import File
from argmine._support.paths import replacing
from argmine.document import STATUS, Document
from argmine.errors import InputError, Notice, notify
from argmine_tool import columns
from argmine_tool.editor.folder import Folder
from argmine_tool.formats.csv_tables import as_csv
from argmine_tool.frames import states
from argmine_tool.io.files import InputFile
from argmine_tool.io.reading import Inputs
from argmine_tool.io.registry import READERS
from argmine_tool.io.sources import read
from argmine_tool.io.writing import write
from argmine_tool.unchecked import is_unchecked

PARSES, PAGE = "parses.jsonl", "parses.html"
ANALYSIS = ("analysis-documents.csv", "analysis-groups.csv", "analysis-claims.csv", "analysis-claims.html")

_PAUSE = 1.0  # seconds
_STATES = {
    "finished": "finished in the editor",
    "unfinished": "unfinished in the editor",
    "annotated": "annotated",
    "parsed": "as parsed and unchecked",
}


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


class _InputsWithout(Inputs):
    """The documents under a path, except some output files and folders, unless there is nothing else."""

    def __init__(self, path: str | Path, outputs: Sequence[Path], **options: Any) -> None:
        self._outputs = outputs
        super().__init__([path], **options)

    def files(self, path: Path) -> list[File]:
        found = super().files(path)
        others = [file for file in found if not any(map(Path(file.path).resolve().is_relative_to, self._outputs))]
        return others or found


class _Parses(Inputs):
    """The documents under a path, without the plain texts and tables that they were parsed from."""

    def _choose(self, source: str | os.PathLike[str]) -> list[InputFile]:
        files = super()._choose(source)
        plain = {file.path for file in files if not all(each.annotated for each in READERS.get(file.suffix, ()))}
        if len(plain) == len(files):
            return files
        for path in plain:
            self.skip("texts and tables that are no parses", path)
        return [file for file in files if file.path not in plain]


def read_texts(
    path: str,
    *,
    text_column: str = "text",
    sheet: str = "",
    save: str = "",
    corrections: str = "",
    reparse: bool = False,
) -> list[Document]:
    """Read a file, folder, zip or corpus, with a note for each file that cannot be read.

    Parameters
    ----------
    path : str
    text_column, sheet : str
        The column of a table that holds the texts, and the sheet of a workbook.
    save, corrections : str
        The folders of `save_parses` and of the editor. What those wrote below `path` is not taken for input.
    reparse : bool
        Drop the annotations that the documents have.

    Raises
    ------
    InputError
        If no file can be read.
    """
    outputs = [Path(save, name) for name in (PARSES, PAGE, *ANALYSIS) if save] + [Path(corrections)] * bool(corrections)
    outputs = [each.expanduser().resolve() for each in outputs]
    options = {"text_column": text_column, "sheet": sheet or None, "annotations": not reparse, "distinct_ids": True}
    documents = _read(_InputsWithout(path, outputs, **options))
    return list(map(_bare, documents)) if reparse else documents


def _read(inputs: Inputs) -> list[Document]:
    with inputs:
        documents = list(inputs)
    if inputs.errors and not documents:
        raise InputError("\n".join(map(str, inputs.errors)))
    for error in inputs.errors:
        skip(error)
    return documents


def _bare(document: Document) -> Document:
    metadata = {key: value for key, value in document.metadata.items() if key != STATUS}
    return Document(document.id, document.text, metadata=metadata)


def pasted(text: str) -> Document:
    """A document whose id follows from its text, so that the next text can be corrected in the same folder."""
    return Document(f"text-{zlib.crc32(text.encode(errors='replace')):08x}", text)


def read_parses(path: str) -> list[Document]:
    """Read the parsed or annotated documents under a path, or only its `PARSES` if `save_parses` wrote there."""
    source = Path(path).expanduser()
    if (parses := source if source.name == PARSES else source / PARSES).is_file():
        return read(parses)
    documents = _read(_Parses([path]))
    if not any(map(is_annotated, documents)):
        raise InputError(f"{path} holds no document with a component; notebook 10 or `argmine parse` parses texts")
    if repeated := [name for name, count in Counter(each.id for each in documents).items() if count > 1]:
        raise InputError(f"{path} holds two documents with the id {repeated[0]!r}; name a folder with one version")
    if bare := [each.id for each in documents if not is_annotated(each)]:
        notify(f"{len(bare):,} document(s), such as {bare[0]!r}, have no component and count as holding no argument")
    return documents


def is_annotated(document: Document) -> bool:
    """Whether a parser or a person has been through it, if only to find that it holds no argument."""
    return bool(document.components) or states([document]) != ["parsed"]


def described(documents: Sequence[Document]) -> str:
    """Say how far the documents have been checked, as in ``2 finished in the editor, 8 as parsed and unchecked``."""
    found = Counter(states(documents))
    return ", ".join(f"{found[name]:,} {words}" for name, words in _STATES.items() if found[name])


def checked(documents: Sequence[Document]) -> list[Document]:
    """Keep the documents that are finished or annotated."""
    if not (kept := list(compress(documents, (each in ("finished", "annotated") for each in states(documents))))):
        raise InputError("no document is finished; finish some in the editor, or set only_finished = False")
    return kept


def with_corrections(documents: Sequence[Document], folder: str) -> list[Document]:
    """Put in each document's place the editor's version of it, where the user has changed that in `folder`.

    The id and the metadata stay those of the given document, so a column that was removed does not come back.
    """
    if not folder:
        return list(documents)
    saved = Folder(Path(folder).expanduser())

    def latest(given: Document, version: Document | None) -> Document:
        if not version or (saved.is_draft(version) and STATUS not in given.metadata):
            return given
        status = {STATUS: version.metadata.get(STATUS, "unfinished")}
        return replace(version, id=given.id, metadata={**given.metadata, **status})

    return list(map(latest, documents, saved.versions(documents)))


def save_parses(
    documents: Sequence[Document], folder: str, *, corrections: str = "", overwrite: bool = False, show: str = ""
) -> list[Path]:
    """Write the documents as JSON and as a web page with the columns `show`, and return the two files.

    Earlier ones are replaced if nothing is lost by that, or else with `overwrite`. Nothing is lost of a text that is
    still among the documents, or that the editor's folder `corrections` holds.
    """
    parses = Path(folder, PARSES).expanduser()
    earlier = read(parses) if parses.exists() and not overwrite else []
    kept = [*documents, *(Folder(Path(corrections).expanduser()).documents.values() if corrections else ())]
    if lost := _lost(earlier, kept):
        raise InputError(
            f"{parses} holds {len(lost):,} text(s) or correction(s) that would be lost, such as {lost[0]!r}. "
            "Choose another folder for save, or set overwrite = True"
        )
    files = _write_parses(documents, folder, show, overwrite or parses.exists())
    columns.note_kept(columns.names(documents), parses)
    if earlier != list(documents) and any(parses.with_name(name).exists() for name in ANALYSIS):
        notify(f"The analysis in {folder} is of earlier parses; run notebook 12 again before you share it")
    return files


def _write_parses(documents: Sequence[Document], folder: str, show: str, overwrite: bool) -> list[Path]:
    page = write(documents, Path(folder, PAGE), overwrite=overwrite, show=show)  # first, as it may refuse `show`
    return write(documents, Path(folder, PARSES), overwrite=overwrite) + page


def _lost(earlier: Sequence[Document], kept: Sequence[Document]) -> list[str]:
    """The ids of the earlier documents whose text or corrections are not kept.

    If at least half of the earlier texts are kept, the others were deleted or revised in the input, and their
    uncorrected parses may go. A pasted text may not, since no input file holds it.
    """
    texts, corrected = {each.text for each in kept}, {each.text for each in kept if _is_corrected(each)}
    same_input = 2 * sum(each.text in texts for each in earlier) >= len(earlier)

    def is_lost(old: Document) -> bool:
        if _is_corrected(old):
            return old.text not in corrected
        return old.text not in texts and (not same_input or old.id == pasted(old.text).id)

    return [old.id for old in earlier if is_lost(old)]


def _is_corrected(document: Document) -> bool:
    return STATUS in document.metadata or not all(map(is_unchecked, document.components + document.relations))


def saving_again(documents: Sequence[Document], folder: str, corrections: str, show: str = "") -> Callable[[], None]:
    """A function for the editor's `on_save`, which keeps what `save_parses` wrote in step with the corrections.

    The files hold all documents, so they are written in the background, once the user pauses.
    """
    timers: list[threading.Timer] = []
    one_at_a_time = threading.Lock()

    def save() -> None:
        with one_at_a_time:
            _write_parses(with_corrections(documents, corrections), folder, show, overwrite=True)

    def save_soon() -> None:
        if timers:
            timers.pop().cancel()
        timers.append(threading.Timer(_PAUSE, save))
        timers[0].start()

    return save_soon


def save_analysis(
    folder: str, documents: pd.DataFrame, groups: pd.DataFrame, claims: pd.DataFrame, page: str
) -> list[Path]:
    """Write three tables and the page of claims as the files `ANALYSIS`, in place of an earlier analysis."""
    files = [Path(folder, name).expanduser() for name in ANALYSIS]
    texts = [*(_as_csv(table.reset_index()) for table in (documents, groups, claims)), page]
    for file, text in zip(files, texts, strict=True):
        with replacing(file) as scratch:
            scratch.write_text(text, "utf-8", newline="")
    columns.note_kept([name.partition(".")[2] for name in documents.filter(regex=r"^metadata\.")], files[0])
    return files


def _as_csv(table: pd.DataFrame) -> str:
    cells = table.astype(object).where(table.notna(), None)
    return as_csv([list(table.columns), *cells.to_numpy().tolist()], Counter())
