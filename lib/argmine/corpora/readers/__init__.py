"""Readers for the formats that the corpora come in. Each is ``read(content, context)``, and returns documents."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from argmine.errors import InputError


@dataclass(frozen=True)
class Context:
    """What a reader knows of a file besides its content.

    Attributes
    ----------
    name : str
        The document's id, unless the content gives one.
    omitted : Counter
        The reader counts here what it leaves out or repairs, by a phrase that says what it was. The user gets a note.
    text_beside : callable
        Returns the content of the ``.txt`` file of the same name, or None if there is none.
    nearest : callable
        Returns the content of the file of a given name in the same folder or one above it, or None.
    text_column : str
        The column of a table that holds the texts.
    """

    name: str
    omitted: Counter[str] = field(default_factory=Counter)
    text_beside: Callable[[], str | None] = lambda: None
    nearest: Callable[[str], str | None] = lambda name: None
    text_column: str = "text"


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines of a file one by one, each with its end. U+2028 and the like end no line of a file's syntax."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def error_at(line: int, message: str) -> InputError:
    """Make the error for one line of a file. The caller adds the file's name."""
    return InputError(f"line {line}: {message}")
