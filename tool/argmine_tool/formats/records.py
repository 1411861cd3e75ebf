"""Texts from records: the rows of a table, or JSON objects. One field is the text, and the others become metadata."""

import json
from collections.abc import Iterable, Iterator
from typing import Any
from unicodedata import normalize

from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.formats import Context, webpage

Record = dict[str, str]


def recognise(content: Any) -> bool:
    """Tell whether the content is a list of JSON objects."""
    return isinstance(content, list) and all(isinstance(each, dict) for each in content)


def read(objects: list[dict[str, Any]], context: Context) -> list[Document]:
    """Read a document from each JSON object. The fields of a nested object are named as in ``author.name``."""
    wanted = field_name(context.text_column)
    records = [dict(_fields(each, wanted)) for each in objects]
    if records and not any(wanted in record for record in records):
        raise InputError(
            f"it is neither an argument graph nor records with a field {wanted!r}; name the field of texts with "
            f"--text-column (text_column=). The first record has {list(records[0])[:20]}"
        )
    return documents(records, wanted, context)


def _fields(value: Any, wanted: str, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(inner, wanted, f"{name}.{field_name(key)}".removeprefix("."))
    elif isinstance(value, list) and name == wanted:
        raise InputError(f"the field {wanted!r} holds a list; join it into one text")
    elif value is not None:
        items = value if isinstance(value, list) else [value]
        yield name, "; ".join(each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in items)


def field_name(name: str) -> str:
    """Spell the name of a column or field in lower case, on one line and with composed accents."""
    return " ".join(normalize("NFC", webpage.decoded(name)).lower().split())


def documents(records: Iterable[Record], text_field: str, context: Context) -> list[Document]:
    """Make a document of each record that has a text. The field ``id`` names it, or else its number."""
    found = []
    for number, record in enumerate(records, 1):
        fields = {name: text for name, value in record.items() if (text := webpage.decoded(value).strip())}
        if text := fields.pop(text_field, ""):
            found.append(Document(fields.pop("id", f"{context.name}-{number}"), text, metadata=fields))
        else:
            context.omitted["left out rows without a text"] += 1
    return found
