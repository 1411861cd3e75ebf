"""Readers for the formats that the corpora come in. Each is ``read(content, context)``, and returns documents."""

from collections import Counter
from collections.abc import Callable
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
    """

    name: str
    omitted: Counter[str] = field(default_factory=Counter)
    text_beside: Callable[[], str | None] = lambda: None


def error_at(line: int, message: str) -> InputError:
    """Make the error for one line of a file. The caller adds the file's name."""
    return InputError(f"line {line}: {message}")
