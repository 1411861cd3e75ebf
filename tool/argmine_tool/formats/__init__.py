"""The file formats: one module each, with its reader beside its writer.

A reader is ``read(content, context)`` and returns documents. A writer is ``write(document, omitted)`` and returns the
text of a file. Neither touches the disk: `argmine_tool.io` does, and `argmine_tool.io.registry` lists the formats.
The readers of the corpora's own formats (AML, arggraph and CDCP) are in `argmine.corpora.readers`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from argmine.corpora import readers
from argmine.document import Component, Document, Relation, squeezed
from argmine.errors import InputError

MAX_MARKUP = 3_000_000  # tags and attributes in one file, each of which takes up to 250 bytes in a parsed tree


@dataclass(frozen=True)
class Context(readers.Context):
    """The options and neighbouring files that a reader may need for a user's file.

    Attributes
    ----------
    nearest : callable
        Returns the content of the file of a given name in the same folder or one above it, or None.
    text_column : str
        The column of a table that holds the texts.
    sheet : str, optional
        The sheet of a workbook that holds the table.
    """

    nearest: Callable[[str], str | None] = lambda name: None
    text_column: str = "text"
    sheet: str | None = None


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines of a file one by one, each with its end. U+2028 and the like end no line of a file's syntax.

    A byte-order mark before a line, which joining two files leaves, is dropped.
    """
    return (line[0].removeprefix("\ufeff") for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def check_markup(markup: str) -> None:
    """Refuse XML or HTML whose tree would not fit into about a gigabyte."""
    if markup.count("<") + markup.count("=") > MAX_MARKUP:
        raise InputError(f"it has more than the limit of {MAX_MARKUP:,} tags and attributes; split it")


def count_changes(written: Document, back: Document, ids: Mapping[str, str], omitted: Counter[str]) -> None:
    """Count how a document differs from what its file reads back as, so that a writer's note is exact.

    `ids` maps each component and relation that is in the file to its id there.
    """
    omitted["texts, whose spacing changes"] += written.text != back.text
    omitted["metadata entries"] += len(written.metadata.items() - back.metadata.items())
    components, relations = {each.id: each for each in back.components}, {each.id: each for each in back.relations}

    def count_details(old: Component | Relation, new: Component | Relation) -> None:
        omitted["ids"] += old.id != new.id
        omitted["attributes"] += len(old.attributes.items() - new.attributes.items())
        omitted["notes"] += (Counter(old.notes) - Counter(new.notes)).total()
        omitted["confidences"] += old.confidence != new.confidence

    for component in written.components:
        if component.id not in ids:
            omitted["components that overlap or are blank" if component.spans else "implicit propositions"] += 1
            continue
        found = components[ids[component.id]]
        omitted["component types"] += component.type != found.type
        if written.text == back.text:
            omitted["spans, which move or are lost"] += tuple(component.spans) != found.spans
        else:
            omitted["spans, which move or are lost"] += squeezed(component.text) != squeezed(found.text)
        omitted["wordings of implicit propositions"] += not component.spans and component.text != found.text
        count_details(component, found)

    partners, partners_back = _first_partners(written), _first_partners(back)
    for relation in written.relations:
        if relation.id not in ids:
            omitted["relations"] += 1
            continue
        edge = relations[ids[relation.id]]
        omitted["relation labels"] += relation.type != edge.type
        omitted["targets of undercuts"] += ids.get(relation.target) != edge.target
        omitted["links between premises"] += ids.get(partners[relation.id]) != partners_back[edge.id]
        count_details(relation, edge)


def _first_partners(document: Document) -> dict[str, str]:
    """Map each relation to the first of those that it is linked with, or to itself."""
    first: dict[str, str] = {}
    return {each.id: first.setdefault(each.group or each.id, each.id) for each in document.relations}
