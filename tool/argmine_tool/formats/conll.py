"""The layout of Eger, Daxenberger and Gurevych 2017: a token a line, and a blank line after each document.

The last column is `O`, `B-MajorClaim`, `I-Claim:For`, `B-Premise:163:Support` or `B-Claim:163:Support:For`, where 163
is the number of the target's first token in the document.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from argmine.corpora.readers import error_at
from argmine.document import STANCE, TOKENS, Component, Document, Relation, Span
from argmine_tool.formats import Context, count_changes, lines_of

_LABEL = re.compile(r"([BIbi])-(?P<type>[^:]+)(?::(?P<target>-?\d{1,9})(?::(?P<label>[^:]+))?)?(?::(?P<stance>[^:]+))?")
_EGER_LABELS = {"supports": "Support", "attacks": "Attack"}


class _Row(NamedTuple):
    document: int
    line: int
    token: str
    label: str


@dataclass
class _Chunk:
    """One component: the label of its first token, its token numbers and its offsets."""

    label: re.Match[str]
    first: int
    last: int
    start: int
    end: int


def read(text: str, context: Context) -> list[Document]:
    """Read each document of a file. Its text is its tokens, joined by spaces."""
    blocks = groupby(_rows(text, context.omitted), lambda row: row.document)
    documents = [_document(rows, f"{context.name}-{number}", context.omitted) for number, rows in blocks]
    if len(documents) > 1:
        return documents
    return [replace(documents[0], id=context.name) if documents else _document([], context.name, context.omitted)]


def _rows(text: str, omitted: Counter[str]) -> Iterator[_Row]:
    """Split lines at tabs, or else at spaces. A document begins where the numbering does, and not at a blank line."""
    document = expected = 1
    for line, content in enumerate(map(str.strip, lines_of(text)), 1):
        if content.startswith("#"):
            omitted["left out comment lines"] += 1
        elif content:
            cells = re.split(" *\t[\t ]*" if "\t" in content else " +", content)
            if cells[0] == "1" and expected > 1:
                document, expected = document + 1, 1
            if (
                len(cells) < 3
                or cells[0] != str(expected)
                or not (cells[-1] in ("O", "o") or _LABEL.fullmatch(cells[-1]))
            ):
                raise error_at(
                    line, f"expected the number {expected}, a token, and a label like O or B-Premise:7:Support"
                )
            if len(cells) > 3:
                omitted["left out cells between a token and its label"] += len(cells) - 3
            expected += 1
            yield _Row(document, line, cells[1], cells[-1])


def _document(rows: Iterable[_Row], name: str, omitted: Counter[str]) -> Document:
    """Make a document. A component is what its first token says, and an I- that continues nothing begins one."""
    tokens: list[str] = []
    chunks: list[_Chunk] = []
    start = 0
    for number, row in enumerate(rows, 1):
        if label := _LABEL.fullmatch(row.label):
            if (label["target"] or "").startswith("-"):
                raise error_at(row.line, "its targets are relative; only absolute token numbers are read")
            end = start + len(row.token)
            if (
                label[1] in "Ii"
                and chunks
                and (chunks[-1].last, chunks[-1].label["type"]) == (number - 1, label["type"])
            ):
                chunks[-1].last, chunks[-1].end = number, end
                if label[0][2:] not in (label["type"], chunks[-1].label[0][2:]):
                    omitted["left out labels that disagree with the first of their component"] += 1
            else:
                chunks.append(_Chunk(label, number, number, start, end))
        tokens.append(row.token)
        start += len(row.token) + 1

    text, firsts = " ".join(tokens), [chunk.first for chunk in chunks]
    components: list[Component] = []
    relations: list[Relation] = []
    for number, chunk in enumerate(chunks, 1):
        stance = {STANCE: chunk.label["stance"]} if chunk.label["stance"] else {}
        words, spans = text[chunk.start : chunk.end], ((chunk.start, chunk.end),)
        components.append(Component(f"T{number}", chunk.label["type"], words, spans, stance))
        if chunk.label["target"]:
            target = bisect_right(firsts, token := int(chunk.label["target"]))
            if target and token <= chunks[target - 1].last:
                kind = chunk.label["label"] or "link"
                relations.append(Relation(f"R{len(relations) + 1}", f"T{number}", f"T{target}", kind))
            else:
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
