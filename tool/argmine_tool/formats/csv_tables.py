"""Write argument graphs as two CSV tables, one of components and one of relations."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from argmine.document import Component, Document, Relation
from argmine_papers.escaping import for_spreadsheet

_COMPONENTS = "document component type spans text attributes confidence relation relation_type target linked_with"
_RELATIONS = "document relation type source target linked_with attributes confidence"
_RELATION_DETAILS = "attributes and confidences of relations"
HEADERS = (_COMPONENTS, _RELATIONS)
"""How the header of each table begins, by which the reader of CSV files knows that it holds no texts."""


def write(documents: Sequence[Document], omitted: Counter[str]) -> str:
    """Write the table of components: a row for each outgoing relation of each, or one row if it has none."""
    omitted["texts outside the components"] += len(documents)
    for document in documents:
        omitted["notes"] += sum(len(part.notes) for part in document.components + document.relations)
        omitted[_RELATION_DETAILS] += sum(len(r.attributes) + (r.confidence is not None) for r in document.relations)
    return _table(f"{_COMPONENTS} start end", documents, _component_rows, omitted)


def _component_rows(document: Document) -> Iterator[list[object]]:
    outgoing = defaultdict(list)
    for relation in document.relations:
        outgoing[relation.source].append([relation.id, relation.type, relation.target, relation.group])
    for component in document.components:
        spans = "; ".join(f"{start}:{end}" for start, end in component.spans)
        own = [document.id, component.id, component.type, f"[{spans}]", component.text, *_details(component)]
        offsets = [component.start, component.end] if component.spans else []
        for link in outgoing[component.id] or [[None] * 4]:
            yield [*own, *link, *offsets]
    if not document.components:
        yield [document.id]


def write_relations(documents: Sequence[Document], omitted: Counter[str]) -> str:
    """Write the table of relations that goes beside the table of components. A claim's stance is a relation here."""
    del omitted[_RELATION_DETAILS]  # which this table holds
    return _table(_RELATIONS, documents, _relation_rows, omitted)


def _relation_rows(document: Document) -> Iterator[list[object]]:
    for each in (*document.relations, *document.stances()):
        yield [document.id, each.id, each.type, each.source, each.target, each.group, *_details(each)]


def _details(part: Component | Relation) -> list[object]:
    return ["; ".join(f"{key}={value}" for key, value in part.attributes.items()), part.confidence]


def _table(
    header: str,
    documents: Sequence[Document],
    rows_of: Callable[[Document], Iterable[list[object]]],
    omitted: Counter[str],
) -> str:
    """Write the rows of each document, and after each row the document's metadata, as ``metadata.NAME``."""
    columns, keys = header.split(), list(dict.fromkeys(key for each in documents for key in each.metadata))
    rows: list[Sequence[object]] = [columns + [f"metadata.{key}" for key in keys]]
    for document in documents:
        metadata = [document.metadata.get(key) for key in keys]
        rows += ([*row, *[None] * (len(columns) - len(row)), *metadata] for row in rows_of(document))
    return as_csv(rows, omitted)


def as_csv(rows: Iterable[Sequence[object]], omitted: Counter[str]) -> str:
    """Write rows so that a spreadsheet opens them rightly, and runs nothing that they hold."""
    table = io.StringIO()
    table.write("\ufeff")  # without the byte-order mark, Excel does not read UTF-8
    # Every text is quoted, so that a spreadsheet set to another separator cannot find a formula inside one.
    writer = csv.writer(table, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = list(map(for_spreadsheet, row))
        omitted["cells like formulas, which get an apostrophe"] += sum(a != b for a, b in zip(row, cells, strict=True))
        writer.writerow(cells)
    return table.getvalue()
