"""Araucaria's Argument Markup Language: a tree of propositions under the text that they quote."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING

from argmine.corpora.readers import Context, error_at
from argmine.document import Component, Document, Relation, Span, spanned

if TYPE_CHECKING:
    from lxml.etree import _Element

_BRANCHES = ("LA", "CA", "REFUTATION")  # linked premises, a convergent one, an attack
_CHILDREN = {
    "ARG": ("TEXT", "EDATA", "AU"),
    "AU": ("PROP", *_BRANCHES),
    "PROP": ("PROPTEXT", "INSCHEME", "OWNER", "ROLE"),
} | dict.fromkeys(_BRANCHES, ("AU",))


def recognise(root: "_Element") -> bool:
    """Tell whether an XML document is AML."""
    return root.tag == "ARG"


def _occurrences(text: str, words: str, near: int) -> list[Span]:
    """List where some words stand, whatever their spacing and punctuation, from the nearest on."""
    letters, closing_marks = re.findall(r"\w", words), re.split(r"\w", words.strip())[-1]
    found = re.finditer(r"\W*".join(letters) + f"({re.escape(closing_marks)})?", text) if letters else ()
    return sorted((match.span() for match in found), key=lambda span: abs(span[0] - near))


def read(
    root: "_Element", context: Context, search: Callable[[str, str, int], list[Span]] = _occurrences
) -> list[Document]:
    """Read the tree: its top is the conclusion, and every other proposition a premise.

    A proposition that does not stand at its offset is looked for with `search`.
    """
    text = root.xpath("string(TEXT)", smart_strings=False)
    components: list[Component] = []
    relations: list[Relation] = []
    taken = {proposition.get("identifier") for proposition in root.iter("PROP")}
    component_ids = (name for number in count(1) if (name := f"p{number}") not in taken)
    relation_ids = (name for number in count(1) if (name := f"r{number}") not in taken)

    def visit(unit: "_Element", kind: str) -> str:
        if (quoted := unit.find("PROP/PROPTEXT")) is None:
            raise error_at(unit.sourceline, "an AU needs a PROP with a PROPTEXT")
        proposition, words = quoted.getparent(), "".join(quoted.itertext())
        name = proposition.get("identifier") or next(component_ids)
        spans: tuple[Span, ...] = ()
        if proposition.get("missing", "no").lower() != "yes":
            start = int(offset[:12]) if (offset := quoted.get("offset", "")).isdecimal() else 0
            is_there = words and text.startswith(words, start)
            spans = ((start, start + len(words)),) if is_there else tuple(search(text, words, start)[:1])
            context.omitted["propositions that are not in the text, kept as implicit"] += not spans
        components.append(Component(name, kind, spanned(text, spans) or words, spans, _attributes(proposition)))
        for branch in unit.iterchildren(*_BRANCHES):
            members = [(next(relation_ids), child) for child in branch.iterchildren("AU")]
            group = members[0][0] if branch.tag == "LA" and len(members) > 1 else None
            label = "attack" if branch.tag == "REFUTATION" else "support"
            for identifier, child in members:
                relations.append(Relation(identifier, visit(child, "Premise"), name, label, group))
        return name

    for unit in root.iterchildren("AU"):
        visit(unit, "Conclusion")
    for parent in root.iter(*_CHILDREN):
        others = [child.tag for child in parent if child.tag not in _CHILDREN[parent.tag]]
        context.omitted.update(f"left out <{tag}> elements" for tag in others)
    metadata = {entry.tag.lower(): entry.text for entry in root.iterfind("EDATA/*") if entry.text}
    return [Document(context.name, text, tuple(components), tuple(relations), metadata)]


def _attributes(proposition: "_Element") -> dict[str, str]:
    values = defaultdict(list)
    for tag, attribute, key in (("INSCHEME", "scheme", "scheme"), ("OWNER", "name", "owner")):
        for element in proposition.iterchildren(tag):
            values[key].append(element.get(attribute, ""))
    for role in proposition.iterchildren("ROLE"):
        values[f"role_{role.get('class')}"].append(role.get("element", ""))
    own = {key: value for key, value in proposition.items() if key not in ("identifier", "missing")}
    return {key: "; ".join(each) for key, each in values.items()} | own
