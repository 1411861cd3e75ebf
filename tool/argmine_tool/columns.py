"""A document's metadata as the columns of the user's table. They may identify people, so a page shows only some."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from argmine.document import STATUS, TOKENS, Document
from argmine.errors import InputError, notify


def names(documents: Iterable[Document]) -> list[str]:
    """List the columns of some documents, without argmine's own metadata."""
    return list(dict.fromkeys(name for each in documents for name in each.metadata if name not in (STATUS, TOKENS)))


def chosen(wanted: str | Sequence[str], columns: Collection[str]) -> list[str]:
    """Find some columns by name, in any case. A string is one name, or several separated by commas."""
    spellings = {name.casefold(): name for name in columns}
    if isinstance(wanted, str):
        wanted = [wanted] if wanted.strip().casefold() in spellings else list(filter(str.strip, wanted.split(",")))
    if unknown := [name.strip() for name in wanted if name.strip().casefold() not in spellings]:
        raise InputError(f"the documents have no column {unknown[0]!r}; they have {', '.join(columns) or 'none'}")
    return [spellings[name.strip().casefold()] for name in wanted]


def with_only(document: Document, columns: Collection[str]) -> Document:
    """Remove a document's other columns."""
    kept = {name: value for name, value in document.metadata.items() if name in (*columns, STATUS, TOKENS)}
    return replace(document, metadata=kept)


def note_kept(columns: Collection[str], place: object) -> None:
    """Tell the user which columns a data file holds."""
    if columns:
        notify(f"The data in {place} has all your columns; check them before you share it: {', '.join(columns)}")
