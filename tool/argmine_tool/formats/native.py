"""argmine's own JSON, which holds all of a document."""

import json
import math
from collections import Counter
from typing import Any

from argmine._support.stored import Json, StoredFormat
from argmine.document import Component, Document, Relation, spanned
from argmine.errors import InputError
from argmine_tool.formats import Context

STORED = StoredFormat("argmine-document", Document)


def recognise(data: Any) -> bool:
    """Tell whether a JSON value says that it is one of our documents."""
    return isinstance(data, dict) and data.get("format") == STORED.name


def read(data: Json, context: Context) -> list[Document]:
    """Read one JSON object, of any released version."""
    document = STORED.load(data)
    for component in document.components:
        if component.spans and component.text != spanned(document.text, component.spans):
            raise InputError(f"the text of {component.id} is not what stands at its spans; was the text edited?")
    for part in document.components + document.relations:
        if part.confidence is not None and not math.isfinite(part.confidence):
            raise InputError(f"the confidence of {part.id} is {part.confidence}, which is not a finite number")
    return [document]


def check(document: Document) -> None:
    """Refuse a document that `read` would refuse, such as one with a number for an attribute's value."""
    try:
        read(_as_json(document), Context(document.id))
    except TypeError as error:
        raise InputError(f"it holds a value that is not a plain string or number ({error})") from error


def write(document: Document, omitted: Counter[str]) -> str:
    """Write one line of JSON."""
    # Some programs end a line at these three too.
    escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    line = json.dumps(_as_json(document), ensure_ascii=False)
    return (line if line.isascii() else line.translate(escapes)) + "\n"


def _as_json(document: Document) -> Json:
    def filled(part: Component | Relation) -> Json:
        fields = vars(part) | {"attributes": dict(part.attributes)}
        return {key: value for key, value in fields.items() if key == "spans" or value not in (None, {}, ())}

    data = STORED.header | {"id": document.id, "text": document.text, "metadata": dict(document.metadata)}
    data["components"] = [filled(component) for component in document.components]
    data["relations"] = [filled(relation) for relation in document.relations]
    return data
