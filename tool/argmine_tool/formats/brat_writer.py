"""The writer of brat standoff. `argmine_tool.formats.brat_reader` describes the format, and reads it."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count

from argmine.document import Component, Document, Relation, spanned
from argmine_tool.formats import Context, brat_configuration, count_changes, lines_of
from argmine_tool.formats.brat_reader import BREAK, BREAKS, LINKED, OTHER_LINES, ROLES, UNDERCUTS, joined, read

_PIECE = re.compile(f"[^{BREAKS}]+")


def write(document: Document, omitted: Counter[str]) -> str:
    """Write the .ann file. The text goes beside it."""
    text = document.text
    kept = document.without(each.id for each in document.components if not spanned(text, each.spans).strip())
    ids = _ids(kept)
    # The other lines name spans by their ids, so they hold only while those stay.
    others = document.metadata.get(OTHER_LINES, "") if all(old == new for old, new in ids.items()) else ""
    taken = {line.split()[0] for line in lines_of(others) if line.strip()}
    attribute_ids, comment_ids = _free_ids("A", taken), _free_ids("#", taken)
    lines = []

    def add_remarks(owner: Component | Relation, attributes: Mapping[str, str]) -> None:
        if attributes:
            as_json = BREAK.sub(lambda odd: f"\\u{ord(odd[0]):04x}", json.dumps(attributes, ensure_ascii=False))
            lines.append(f"{next(comment_ids)}\tAttributes {ids[owner.id]}\t{as_json}")
        lines.extend(f"{next(comment_ids)}\tAnnotatorNotes {ids[owner.id]}\t{BREAK.sub(' ', n)}" for n in owner.notes)

    for component in kept.components:
        pieces = [piece for span in joined(text, sorted(component.spans)) for piece in _PIECE.finditer(text, *span)]
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        lines.append(f"{ids[component.id]}\t{_label(component.type)} {offsets}\t{' '.join(each[0] for each in pieces)}")
        free_text = {}
        for key, value in component.attributes.items():
            if key == _label(key) and re.fullmatch(r"[^\s,|<>\0]*", value):
                lines.append(f"{next(attribute_ids)}\t{key} {ids[component.id]} {value}".rstrip())
            else:
                free_text[key] = value
        add_remarks(component, free_text)
    for link in kept.links(to_partner=False):
        relation = link.relation
        attributes = {key: value for key, value in relation.attributes.items() if key not in (LINKED, UNDERCUTS)}
        has_roles = re.fullmatch(r"([\w-]+) (?!\1$)[\w-]+", attributes.get(ROLES, ""))
        first, second = attributes.pop(ROLES).split() if has_roles else ("Arg1", "Arg2")
        if relation.group is not None:
            attributes[LINKED] = ids[relation.group]
        if link.target != relation.target:
            attributes[UNDERCUTS] = ids[relation.target]
        lines.append(
            f"{ids[relation.id]}\t{_label(relation.type)} {first}:{ids[link.source]} {second}:{ids[link.target]}"
        )
        add_remarks(relation, attributes)

    annotations = "".join(f"{line}\n" for line in (*lines, others) if line)
    configuration = brat_configuration.write(brat_configuration.needed_by(annotations))
    context = Context(document.id, text_beside=lambda: text, nearest=lambda name: configuration)
    count_changes(document, read(annotations, context)[0], ids, omitted)
    return annotations


def _label(label: str) -> str:
    """Spell a label as brat's configuration can declare it."""
    return re.sub(r"[^\w-]|^-", "_", label) or "_"


def _ids(document: Document) -> dict[str, str]:
    """Give new ids where brat needs them: T and a number for a span, R and a number for a relation."""
    ids: dict[str, str] = {}
    taken = {part.id for part in document.components + document.relations}
    for letter, parts in (("T", document.components), ("R", document.relations)):
        free = _free_ids(letter, taken)
        ids |= {part.id: part.id if re.fullmatch(rf"{letter}[0-9][\w.-]*", part.id) else next(free) for part in parts}
    return ids


def _free_ids(letter: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{letter}{number}") not in taken)
