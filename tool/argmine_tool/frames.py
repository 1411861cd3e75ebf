"""Documents as two pandas tables: one of components and one of relations."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from argmine.document import Document, as_documents

_COMPONENT_COLUMNS = "document id type text start end spans confidence notes"
_RELATION_COLUMNS = "document id source target type polarity undercuts group stance confidence notes"
_NOT_TEXT = {"start": "Int64", "end": "Int64", "confidence": "float64", "stance": "bool"}


def to_frames(documents: Document | Iterable[Document]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tabulate documents for analysis. Every column holds plain values, so the tables survive Parquet unchanged.

    Parameters
    ----------
    documents : Document or iterable of Document

    Returns
    -------
    components : DataFrame
        `document`, `id`, `type`, `text`, `start`, `end`, `spans` (as ``0:12; 20:31``), `confidence` and `notes`, then
        a column such as ``attributes.Stance`` for each attribute. An implicit proposition has no offsets.
    relations : DataFrame
        `document`, `id`, `source`, `target`, `type`, `polarity` (support or attack), `undercuts`, `group`, `stance`,
        `confidence`, `notes` and the attributes. A claim's stance is a row too, with `stance` true. `source` and
        `target` are always components: an undercut points to the source of the relation that `undercuts` names.

    Examples
    --------
    >>> import argmine
    >>> components, relations = to_frames(argmine.corpora.load("sample"))
    >>> sorted(relations[relations.polarity == "attack"].type.unique())
    ['Against', 'attacks']
    """
    components, relations = [], []
    for document in as_documents(documents):
        own_components, own_relations = document.to_rows()
        components += [row | {"document": document.id} for row in own_components]
        relations += [row | {"document": document.id} for row in own_relations]
    return _frame(components, _COMPONENT_COLUMNS.split()), _frame(relations, _RELATION_COLUMNS.split())


def _frame(rows: list[dict[str, Any]], fixed: list[str]) -> pd.DataFrame:
    columns = fixed + sorted(set().union(*rows).difference(fixed))
    return pd.DataFrame(rows, columns=columns).astype({name: _NOT_TEXT.get(name, "string") for name in columns})
