"""brat standoff: a text, and beside it an .ann file of spans, relations, attributes and notes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from argmine.document import Component, Document, Relation, Span, spanned
from argmine.formats.files import File, with_line_feeds

_SPAN = re.compile(r"(\S+)\s+(\S+) +(\d{1,12} +\d{1,12}(?:; *\d{1,12} +\d{1,12})*)[\t ](.*)")
_RELATION = re.compile(r"(\S+)\s+(\S+) +([^\s:]+):(\S+) +([^\s:]+):(\S+)\s*")
_ATTRIBUTE = re.compile(r"\S+\s+(\S+) +(\S+)(?: +(.*?))?\s*")
_NOTE = re.compile(r"\S+\s+\S+ +(\S+)[\t ](.*)")

# What tools count a character as: code points, JavaScript's UTF-16 units, or bytes.
_WIDTHS: tuple[Callable[[str], int], ...] = (len, lambda c: 1 + (c > "\uffff"), lambda c: len(c.encode()))

# Events, equivalences and normalisations have no place in an argument graph; they are kept here as they stand.
OTHER_LINES = "brat_lines"
LINKED = "LinkedWith"
ROLES = "brat_roles"


@dataclass(frozen=True)
class _Quote:
    line: int
    id: str
    type: str
    offsets: tuple[Span, ...]
    words: str


def read(file: File, name: str) -> Document:
    source = file.beside(".txt")
    if source is None:
        raise file.error(f"its text, {file.path.stem}.txt, is not beside it")
    quotes: list[_Quote] = []
    links: list[tuple[int, tuple[str, ...]]] = []
    remarks: list[tuple[int, str]] = []
    others: list[str] = []
    for number, line in enumerate((line.lstrip() for line in file.text().split("\n")), 1):
        if not line:
            continue
        if line[0] in "AM#":
            remarks.append((number, line))
        elif line[0] in "EN*":
            others.append(line)
        elif match := _SPAN.fullmatch(line):
            bounds = [int(bound) for bound in re.findall(r"\d+", match[3])]
            offsets = tuple(zip(bounds[::2], bounds[1::2], strict=True))
            quotes.append(_Quote(number, match[1], match[2], offsets, match[4]))
        elif match := _RELATION.fullmatch(line):
            links.append((number, match.groups()))
        else:
            raise file.error("expected 'T1<tab>Type START END<tab>text' or 'R1<tab>Type Arg1:T1 Arg2:T2'", number)

    known = {quote.id for quote in quotes} | {link[0] for _, link in links}
    attributes: dict[str, dict[str, str]] = defaultdict(dict)
    notes: dict[str, tuple[str, ...]] = defaultdict(tuple)
    foreign = {line.split()[0] for line in others}
    for number, line in remarks:
        if line[0] == "#" and (match := _NOTE.fullmatch(line)) and match[1] in known:
            notes[match[1]] += (match[2],)
        elif line[0] != "#" and (match := _ATTRIBUTE.fullmatch(line)) and match[2] in known:
            attributes[match[2]][match[1]] = match[3] or ""
        elif line[0] == "#" or foreign.intersection(line.split()[2:3]):
            others.append(line)
        else:
            raise file.error("the attribute names no span or relation of this file", number)

    relations = []
    for number, (identifier, label, first_role, first, second_role, second) in links:
        roles = (first_role.lower(), second_role.lower())
        if roles == ("arg2", "arg1"):
            first, second = second, first
        elif roles != ("arg1", "arg2"):
            attributes[identifier][ROLES] = f"{first_role} {second_role}"
        if missing := {first, second} - known:
            raise file.error(f"{identifier} names {min(missing)}, which is no span or relation of this file", number)
        group = attributes[identifier].pop(LINKED, None)
        relations.append(Relation(identifier, first, second, label, group, attributes[identifier], notes[identifier]))

    raw = source.raw_text()
    text = with_line_feeds(raw)
    components = tuple(
        Component(quote.id, quote.type, spanned(text, spans), spans, attributes[quote.id], notes[quote.id])
        for quote, spans in zip(quotes, _reconcile(file, quotes, text), strict=True)
    )
    return Document(name, text, components, tuple(relations), {OTHER_LINES: "\n".join(others)} if others else {})


def _countings(text: str) -> Iterator[Callable[[int], int | None]]:
    """Each way in which a tool may have counted, as a map from its offsets to ours; the plain way first."""
    yield lambda offset: offset if offset <= len(text) else None
    for mark, width, line_end in product(("", "\ufeff"), _WIDTHS, (1, 2)):
        offset = width(mark) if mark else 0
        ours = {0: 0, offset: 0}
        for position, character in enumerate(text):
            if character == "\n":
                ours[offset + 1] = position  # a span may end on the CR
            offset += line_end if character == "\n" else width(character)
            ours[offset] = position + 1
        yield ours.get


def _reconcile(file: File, quotes: list[_Quote], text: str) -> list[tuple[Span, ...]]:
    """Place all spans by the one way of counting under which each covers the words that its line quotes."""
    best: list[tuple[Span, ...]] = []
    for counting in _countings(text):
        placed = []
        for quote in quotes:
            spans = tuple((counting(start) or 0, counting(end) or 0) for start, end in quote.offsets)
            if any(start >= end for start, end in spans) or one_line(spanned(text, spans)) != one_line(quote.words):
                break
            placed.append(spans)
        else:
            return placed
        best = max(best, placed, key=len)
    quote = quotes[len(best)]
    raise file.error(
        f"{quote.id} quotes {quote.words[:60]!r}, but the text there reads {spanned(text, quote.offsets)[:60]!r}; "
        "was the text edited after it was annotated?",
        quote.line,
    )


def one_line(words: str) -> str:
    """Words as an .ann line holds them. Editors trim line ends, so trailing space does not count."""
    return re.sub(r"\s", " ", words).rstrip()
