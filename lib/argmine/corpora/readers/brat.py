"""brat standoff as the essays and AbstRCT use it: a text, and beside it an .ann file with a line for each annotation.

::

    T1  Claim 0 14  Close the road
    A1  Stance T1 For
    R1  supports Arg1:T2 Arg2:T1

The corpora's files are verified by their digest, so nothing is checked here. `argmine.read` reads any brat file.
"""

from collections import defaultdict

from argmine.corpora.readers import Context
from argmine.document import Component, Document, Relation


def read(annotations: str, context: Context) -> list[Document]:
    """Read the spans (T), their attributes (A) and the relations (R)."""
    text = context.text_beside() or ""
    components, relations = [], []
    attributes: dict[str, dict[str, str]] = defaultdict(dict)
    for line in filter(str.strip, annotations.split("\n")):
        name, label, first, second = line.split()[:4]
        if name.startswith("T"):
            words = line.split("\t")[2]
            start = text.rindex(words, 0, int(second))  # some of AbstRCT's offsets count a line end as two characters
            components.append(Component(name, label, words, ((start, start + len(words)),), attributes[name]))
        elif name.startswith("A"):
            attributes[first][label] = second
        else:
            relations.append(Relation(name, first.removeprefix("Arg1:"), second.removeprefix("Arg2:"), label))
    return [Document(context.name, text, tuple(components), tuple(relations))]
