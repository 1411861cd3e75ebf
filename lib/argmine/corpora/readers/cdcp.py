"""The ``.ann.json`` files of CDCP (Park and Cardie 2018): typed propositions at offsets in the text beside them.

Under ``reasons`` or ``evidences``, ``[[a, b], t]`` says that the propositions a to b jointly support t.
"""

from typing import Any

from argmine._support.stored import Json
from argmine.corpora.readers import Context
from argmine.document import Component, Document, Relation
from argmine.errors import InputError

_LABELS = {"reasons": "reason", "evidences": "evidence"}


def recognise(data: Any) -> bool:
    """Tell whether a JSON value is an annotation of CDCP."""
    return isinstance(data, dict) and "prop_offsets" in data


def read(data: Json, context: Context) -> list[Document]:
    """Read the propositions, without the blanks at their ends, and a range of supporters as linked premises."""
    if (text := context.text_beside()) is None:
        raise InputError("its text, a .txt file of the same name, is not beside it")
    others = [key for key in data if key not in ("prop_offsets", "prop_labels", "url", *_LABELS)]
    context.omitted.update(f"left out the entry {key!r}" for key in others)
    try:
        components = _propositions(data, text)
        relations = _supports(data, len(components))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"CDCP needs one of prop_labels for each of prop_offsets, and links such as [[0, 1], 2] ({error!r})"
        ) from error
    return [Document(context.name, text, tuple(components), tuple(relations))]


def _propositions(data: Json, text: str) -> list[Component]:
    addresses = data.get("url") or {}  # the text has only a placeholder for each
    components = []
    for number, (label, (start, end)) in enumerate(zip(data["prop_labels"], data["prop_offsets"], strict=True)):
        if not (0 <= start < end <= len(text) and (words := text[start:end].strip())):
            raise InputError(f"proposition {number}, at {start}-{end}, is blank or outside the text; was it edited?")
        start = text.index(words, start)
        notes = (str(addresses[str(number)]),) if str(number) in addresses else ()
        components.append(Component(f"T{number + 1}", str(label), words, ((start, start + len(words)),), notes=notes))
    return components


def _supports(data: Json, propositions: int) -> list[Relation]:
    relations: list[Relation] = []
    for key, label in _LABELS.items():
        for (first, last), target in data.get(key) or ():
            if not (0 <= first <= last < propositions and 0 <= target < propositions):
                raise InputError(f"{[[first, last], target]} under {key!r} names a proposition that does not exist")
            group = f"R{len(relations) + 1}" if first < last else None
            for source in range(first, last + 1):
                relations.append(Relation(f"R{len(relations) + 1}", f"T{source + 1}", f"T{target + 1}", label, group))
    return relations
