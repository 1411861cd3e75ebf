"""Token-and-label files: a token a line, with its label in the last column.

In the layout of Eger, Daxenberger and Gurevych 2017, which is the one written, the tokens are numbered and a label is
`O`, `B-MajorClaim`, `I-Claim:For`, `B-Premise:163:Support` or `B-Claim:163:Support:For`, where 163 is the number of
the target's first token in the document. Plain BIO files have neither numbers nor targets.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from argmine.corpora.readers import error_at
from argmine.document import STANCE, TOKENS, Component, Document, Relation, Span
from argmine.errors import InputError
from argmine_tool.formats import Context, count_changes, lines_of

_LABEL = re.compile(
    r"(?i:([BIESLU]))-(?P<type>[^:]+)(?::(?P<target>-?\d{1,9})(?::(?P<label>[^:]+))?)?(?::(?P<stance>[^:]+))?"
)
_HEADER = re.compile("labels?|tags?|bio", re.IGNORECASE)
_DOCUMENT_START = re.compile(r"^\ufeff?(-DOCSTART-|# ?newdoc)", re.MULTILINE)
_EGER_LABELS = {"supports": "Support", "attacks": "Attack"}


class _Row(NamedTuple):
    document: int
    line: int
    token: str
    label: str


def recognise(text: str) -> bool:
    """Tell whether a file with another format's extension begins with tokens and labels, some `O` and some not."""
    try:
        labels = {row.label for row in islice(_rows(text, Counter()), 5000)}
    except InputError:
        return False
    return "O" in labels and len(labels) > 1


def read(text: str, context: Context) -> list[Document]:
    """Read each document of a file. Its text is its tokens, joined by spaces."""
    blocks = groupby(_rows(text, context.omitted), lambda row: row.document)
    documents = [_document(rows, f"{context.name}-{number}", context.omitted) for number, rows in blocks]
    if len(documents) > 1:
        return documents
    context.omitted["files without a token"] += not documents
    return [replace(documents[0], id=context.name) if documents else _document([], context.name, context.omitted)]


def _rows(text: str, omitted: Counter[str]) -> Iterator[_Row]:
    """Yield the tokens. A document begins where the numbering does, else at a mark, else after a blank line."""
    filled = (line.split() for line in lines_of(text) if not re.match(r"#|-DOCSTART-", line))
    starts = [
        cells[0] for cells in islice(filter(None, filled), 5) if len(cells) > 2 and not _HEADER.fullmatch(cells[-1])
    ]
    if len(starts) > 3 and len(set(starts)) == 1:
        raise InputError(f"its first column repeats {starts[0]!r}; it must hold the tokens or their numbers")
    numbering = bool(starts) and all(map(str.isdecimal, starts[:2]))
    ends_at_blank_lines = not (numbering or _DOCUMENT_START.search(text))
    first = expected = 0 if starts[:1] == ["0"] else 1
    document, begins = 0, True
    for line, content in enumerate(map(str.strip, lines_of(text)), 1):
        cells = re.split(" *\t[\t ]*" if "\t" in content else " +", content)
        label = _in_bio_form(cells[-1])
        is_token = len(cells) > 1 + numbering and (label == "O" or _LABEL.fullmatch(label))
        if not content or _DOCUMENT_START.match(content):
            begins |= bool(content) or ends_at_blank_lines
        elif (content.startswith("#") and (numbering or not is_token)) or (line == 1 and _HEADER.fullmatch(cells[-1])):
            omitted["left out comment and header lines"] += 1
        elif not is_token or (numbering and cells[0] not in (str(first), str(expected))):
            number = f"the number {expected}, " if numbering else ""
            raise error_at(line, f"expected {number}a token and a label like O, B-Claim or B-Premise:7:Support")
        else:
            if numbering:
                expected = int(cells.pop(0)) + 1
                begins = expected == first + 1
            # A blank line inside a component only ends a sentence.
            document += begins and not (document and ends_at_blank_lines and label[0] in "Ii")
            begins = False
            omitted["left out cells between a token and its label"] += len(cells) - 2
            yield _Row(document, line, cells[0], label)


def _in_bio_form(label: str) -> str:
    """Turn the other spellings of a label, `Claim-B`, `B_Claim` and a bare `B`, into `B-Claim` and `B-Argument`."""
    if label in ("B", "I", "O", "o"):
        return "O" if label in "Oo" else f"{label}-Argument"
    return re.sub(r"^([BI])_", r"\1-", re.sub(r"^(?![BI]-)([^:]+)[-_]([BI])$", r"\2-\1", label))


def _document(rows: Iterable[_Row], name: str, omitted: Counter[str]) -> Document:
    """Make a document. A component is what its first token says, and an I- that continues nothing begins one."""
    tokens: list[str] = []
    labels: list[re.Match[str]] = []  # of each component's first token
    spans: list[Span] = []
    owners: dict[int, str] = {}  # the component of each token that is in one, by the token's number
    start = 0
    for number, row in enumerate(rows, 1):
        if label := _LABEL.fullmatch(row.label):
            if (label["target"] or "").startswith("-"):
                raise error_at(row.line, "its targets are relative; only absolute token numbers are read")
            end = start + len(row.token)
            if label[1] in "IiEeLl" and number - 1 in owners and label["type"] == labels[-1]["type"]:
                spans[-1] = spans[-1][0], end
                if label[0][2:] not in (label["type"], labels[-1][0][2:]):
                    omitted["left out labels that disagree with the first of their component"] += 1
            else:
                labels.append(label)
                spans.append((start, end))
            owners[number] = f"T{len(labels)}"
        tokens.append(row.token)
        start += len(row.token) + 1

    text = " ".join(tokens)
    components: list[Component] = []
    relations: list[Relation] = []
    for number, (label, (start, end)) in enumerate(zip(labels, spans, strict=True), 1):
        stance = {STANCE: label["stance"]} if label["stance"] else {}
        components.append(Component(f"T{number}", label["type"], text[start:end], ((start, end),), stance))
        if target := owners.get(int(label["target"] or 0)):
            relations.append(Relation(f"R{len(relations) + 1}", f"T{number}", target, label["label"] or "link"))
        elif label["target"]:
            omitted["left out links to a token that is in no component"] += 1
    return Document(name, text, tuple(components), tuple(relations), {TOKENS: "whitespace"})


def write(document: Document, omitted: Counter[str]) -> str:
    """Write a document's tokens, and a blank line. A token in which a component begins or ends is cut there."""
    kept: list[Component] = []
    for component in document.explicit:
        if component.text.strip() and (not kept or kept[-1].end <= component.start):
            kept.append(component)
    ids = {component.id: f"T{number}" for number, component in enumerate(kept, 1)}
    parents = document.without({each.id for each in document.components} - ids.keys()).parents(to_partner=False)
    linked = [parents[component.id][1] for component in kept if component.id in parents]
    ids |= {relation.id: f"R{number}" for number, relation in enumerate(linked, 1)}

    cuts = {bound for component in kept for bound in (component.start, component.end)}
    spans: list[Span] = []
    for start, end in document.tokens():
        spans += pairwise([start, *sorted(cuts.intersection(range(start + 1, end))), end])
    ends = [end for _, end in spans]
    first = {component.id: bisect_right(ends, component.start) for component in kept}
    labels = ["O"] * len(spans)
    for component in kept:
        parts = [component.type]
        if component.id in parents:
            target, relation = parents[component.id]
            parts += [str(first[target] + 1), _EGER_LABELS.get(relation.type, relation.type)]
        if not re.fullmatch(r"-?\d*", stance := component.attributes.get(STANCE, "")):  # a number would be a target
            parts.append(stance)
        label = ":".join(re.sub(r"[\s:]", "_", part) or "_" for part in parts)
        for index in range(first[component.id], bisect_right(ends, component.end)):
            labels[index] = f"B-{label}" if index == first[component.id] else f"I-{label}"
    rows = (f"{index + 1}\t{document.text[start:end]}\t{labels[index]}\n" for index, (start, end) in enumerate(spans))
    text = "".join(rows) + "\n"
    count_changes(document, read(text, Context(document.id))[0], ids, omitted)
    omitted["documents without a token"] += not spans
    return text
