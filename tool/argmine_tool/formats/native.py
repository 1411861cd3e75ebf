"""argmine's own JSON, which holds all of a document."""

import json
import math
from collections import Counter
from typing import Any

from argmine._support.stored import Json
from argmine.document import STORED, Document
from argmine.errors import InputError
from argmine_tool.formats import Context


def recognise(data: Any) -> bool:
    """Tell whether a JSON value says that it is one of our documents."""
    return isinstance(data, dict) and data.get("format") == STORED.name


def read(data: Json, context: Context) -> list[Document]:
    """Read one JSON object, of any released version."""
    document = Document.from_dict(data)
    for part in document.components + document.relations:
        if part.confidence is not None and not math.isfinite(part.confidence):
            raise InputError(f"the confidence of {part.id} is {part.confidence}, which is not a finite number")
    return [document]


def check(document: Document) -> None:
    """Refuse a document that `read` would refuse, such as one with a number for an attribute's value."""
    if any(isinstance(part.notes, str) for part in document.components + document.relations):
        raise InputError("its notes must be a tuple of strings, and not one string")
    try:
        read(document.to_dict(), Context(document.id))
    except TypeError as error:
        raise InputError(f"it holds a value that is not a plain string or number ({error})") from error


def write(document: Document, omitted: Counter[str]) -> str:
    """Write one line of JSON."""
    # Some programs end a line at these three too.
    escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    line = json.dumps(document.to_dict(), ensure_ascii=False)
    return (line if line.isascii() else line.translate(escapes)) + "\n"
