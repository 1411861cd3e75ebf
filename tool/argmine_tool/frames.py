"""Documents as two pandas tables: one of components and one of relations."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import pandas as pd

from argmine.document import STATUS, Document, as_documents
from argmine.errors import notify
from argmine_tool.unchecked import is_unchecked

_COMPONENT_COLUMNS = "document id type text start end spans confidence notes"
_RELATION_COLUMNS = "document id source target type polarity undercuts group stance confidence notes"
_NOT_TEXT = {"start": "Int64", "end": "Int64", "confidence": "float64", "stance": "bool"}


def to_frames(documents: Document | Iterable[Document]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tabulate documents for analysis. Every column holds plain values, so the tables survive Parquet unchanged.

    Parameters
    ----------
    documents : Document or iterable of Document
        One that repeats the id of an earlier one is renamed, as in ``text-1 (2)``, and a `Notice` warning says so.

    Returns
    -------
    components : DataFrame
        `document`, `id`, `type`, `text`, `start`, `end`, `spans` (as ``0:12; 20:31``), `confidence` and `notes`, then
        a column such as ``attributes.Stance`` for each attribute. An implicit proposition has no offsets. Last
        comes the document's metadata, with a column such as ``metadata.group`` for each key.
    relations : DataFrame
        `document`, `id`, `source`, `target`, `type`, `polarity` (support or attack), `undercuts`, `group`, `stance`,
        `confidence`, `notes`, the attributes and the metadata. A claim's stance is a row too, with `stance` true.
        `source` and `target` are always components: an undercut points to the source of the relation that
        `undercuts` names.

    Examples
    --------
    >>> import argmine
    >>> components, relations = to_frames(argmine.corpora.load("sample"))
    >>> sorted(relations[relations.polarity == "attack"].type.unique())
    ['Against', 'attacks']
    """
    documents = with_distinct_ids(as_documents(documents))
    metadata = list(dict.fromkeys(f"metadata.{key}" for document in documents for key in document.metadata))
    components, relations = [], []
    for document in documents:
        shared = {"document": document.id} | {f"metadata.{key}": value for key, value in document.metadata.items()}
        own_components, own_relations = document.to_rows()
        components += [row | shared for row in own_components]
        relations += [row | shared for row in own_relations]
    return _frame(components, _COMPONENT_COLUMNS.split(), metadata), _frame(
        relations, _RELATION_COLUMNS.split(), metadata
    )


def with_distinct_ids(documents: list[Document]) -> list[Document]:
    """Rename each document that repeats an earlier one's id, because a table would merge the two."""
    taken = {document.id for document in documents}
    if len(taken) == len(documents):
        return documents
    numbers = {name: count(2) for name in taken}
    distinct: dict[str, Document] = {}
    for document in documents:
        if document.id in distinct:
            names = (f"{document.id} ({number})" for number in numbers[document.id])
            renamed = document = replace(document, id=next(name for name in names if name not in taken))
        distinct[document.id] = document
    notify(f"{len(documents) - len(taken):,} document(s) repeat an id, and were renamed as in {renamed.id!r}")
    return list(distinct.values())


def states(documents: Sequence[Document]) -> list[str]:
    """For each document: ``finished`` or ``unfinished`` in the editor, ``annotated`` elsewhere, or only ``parsed``.

    A document without components counts as annotated if all the others are, and else as parsed.
    """

    def state(document: Document) -> str | None:
        if document.metadata.get(STATUS) in ("finished", "unfinished"):
            return document.metadata[STATUS]
        if parts := document.components + document.relations:
            return "parsed" if any(map(is_unchecked, parts)) else "annotated"
        return None

    found = list(map(state, documents))
    of_empty = "annotated" if set(found) - {None} == {"annotated"} else "parsed"
    return [each or of_empty for each in found]


def _frame(rows: list[dict[str, Any]], first: list[str], last: list[str]) -> pd.DataFrame:
    columns = first + sorted(set().union(*rows).difference(first, last)) + last
    return pd.DataFrame(rows, columns=columns).astype({name: _NOT_TEXT.get(name, "string") for name in columns})
