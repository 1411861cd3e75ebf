"""brat standoff: a text, and beside it an .ann file of spans, relations, attributes and notes.

brat has no linked premises, no relations to relations, and no attributes of relations or of free text. These travel
in a comment of the type ``Attributes``, which holds a JSON object.
"""

import json
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate, count, pairwise, product

from argmine.corpora.readers import error_at
from argmine.document import Component, Document, Relation, Span, spanned, squeezed
from argmine.errors import InputError
from argmine_tool.formats import Context, brat_configuration, count_changes, lines_of
from argmine_tool.formats.brat_configuration import CONFIGURATION, Declaration, declarations

_OTHER_LINES = "brat_lines"  # the metadata entry for events, equivalences and normalisations, kept as they stand
_LINKED, _UNDERCUTS, _ROLES = "LinkedWith", "TargetsRelation", "brat_roles"  # attributes of a relation

_OFFSETS = r"\d{1,12} +\d{1,12}(?:; *\d{1,12} +\d{1,12})*"
_SPAN = re.compile(rf"(?P<id>[^\s#]\S*)\s+(?P<type>\S+) +(?P<offsets>{_OFFSETS})(?P<words>[\t ].*|)")
_RELATION = re.compile(r"(\S+)\s+(\S+) +([^\s:]+):(\S+) +([^\s:]+):(\S+)\s*")
_REMARK = re.compile(r"\S+\s+(\S+) +(\S+)(?:[\t ](.*))?")
_JOINT = re.compile(r"(?<=[^\r\n])\ufeff(?=[A-Z#*]\d*\t)")  # where a file was appended to one without a last line end
_BREAKS = "\n\r\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"  # brat ends a line of the .ann file at each of these
_BREAK = re.compile(f"[{_BREAKS}]")
_PIECE = re.compile(f"[^{_BREAKS}]+")
_CODECS = {"utf-32-le": 4, "utf-16-le": 2, "utf-8": 1}  # with the bytes in each unit that a tool may count
_SOURCE_ROLES = ("arg1", "from", "source", "src", "origin")


class _Lines:
    """The lines of an .ann file, sorted by kind. Attributes and notes are listed under the id that they belong to."""

    def __init__(self, annotations: str, omitted: Counter[str]) -> None:
        self.quotes: dict[int, re.Match[str]] = {}  # the lines that mark spans, by their number
        self.others: list[str] = []
        self.attributes: dict[str, dict[str, str]] = defaultdict(dict)
        self.notes: dict[str, list[str]] = defaultdict(list)
        links, remarks = [], []
        annotations = _JOINT.sub("\n", annotations)
        for number, line in enumerate((line.lstrip().rstrip("\r\n") for line in lines_of(annotations)), 1):
            if line.startswith(("A", "M", "#")) and not (_SPAN.fullmatch(line) and line.split()[2].isdecimal()):
                remarks.append((number, line))
            elif match := _SPAN.fullmatch(line):
                self.quotes[number] = match
            elif line.startswith(("E", "N", "*")):
                self.others.append(line)
            elif match := _RELATION.fullmatch(line):
                links.append((number, match))
            elif line:
                raise error_at(number, "expected 'T1<tab>Type START END<tab>text' or 'R1<tab>Type Arg1:T1 Arg2:T2'")

        foreign = {line.split()[0] for line in self.others}
        self.links = [(number, link) for number, link in links if foreign.isdisjoint(link.group(4, 6))]
        self.others += [link[0] for _, link in links if not foreign.isdisjoint(link.group(4, 6))]
        foreign = {line.split()[0] for line in self.others}
        self.ids = {quote["id"] for quote in self.quotes.values()} | {link[1] for _, link in self.links}
        for number, line in remarks:
            if (match := _REMARK.fullmatch(line)) and match[2] in self.ids:
                self._add_remark(line[0] == "#", match[1], match[2], match[3] or "", omitted)
            elif line[0] == "#" or (match and match[2] in foreign):
                self.others.append(line)
            else:
                raise error_at(number, "the attribute names no span or relation of this file")

    def _add_remark(self, is_comment: bool, kind: str, owner: str, value: str, omitted: Counter[str]) -> None:
        attributes = {} if is_comment else {kind: value.strip()}
        if is_comment and kind == "Attributes":
            with suppress(ValueError, AttributeError, RecursionError):
                attributes = {key: str(each) for key, each in json.loads(value).items()}
        if not attributes:
            self.notes[owner].append(value)
        for key, each in attributes.items():
            omitted["left out second values of an attribute"] += self.attributes[owner].setdefault(key, each) != each


def read(annotations: str, context: Context) -> list[Document]:
    """Read an .ann file, and check each of its spans against the text beside it."""
    if (text := context.text_beside()) is None:
        raise InputError("its text, a .txt file of the same name, is not beside it")
    lines = _Lines(annotations, context.omitted)
    components = []
    for quote, fragments in zip(lines.quotes.values(), _place(lines.quotes, text), strict=True):
        name, spans = quote["id"], _joined(text, fragments)
        remarks = lines.attributes[name], tuple(lines.notes[name])
        components.append(Component(name, quote["type"], spanned(text, spans), spans, *remarks))
    metadata = {_OTHER_LINES: "\n".join(lines.others)} if lines.others else {}
    document = Document(context.name, text, tuple(components), tuple(_relations(lines, context)), metadata)
    if empty := [component.id for component in components if not component.spans]:
        document = document.without(empty)
        context.omitted[f"left out empty spans, such as {empty[0]}"] += len(empty)
        context.omitted["left out relations of empty spans"] += len(lines.links) - len(document.relations)
    return [document]


def _relations(lines: _Lines, context: Context) -> Iterator[Relation]:
    """Yield the relations. Which end is the source is told by the roles, and not by their order on the line."""
    ends, declared = {}, cache(lambda: declarations(context.nearest(CONFIGURATION) or ""))
    for number, link in lines.links:
        name, label = link[1], link[2]
        if missing := set(link.group(4, 6)) - lines.ids:
            raise error_at(number, f"{name} names {min(missing)}, which is no span or relation of this file")
        arguments = sorted([link.group(3, 4), link.group(5, 6)], key=lambda each: each[0].lower() not in _SOURCE_ROLES)
        roles = [role for role, _ in arguments]
        if [role.lower() for role in roles] != ["arg1", "arg2"]:
            forward, backward = (Declaration("relations", label, " ".join(each)) for each in (roles, roles[::-1]))
            if forward in declared() or backward not in declared():
                declared().add(forward)  # roles that are not declared keep the order of their first line
            else:
                arguments.reverse()
            lines.attributes[name][_ROLES] = " ".join(role for role, _ in arguments)
        ends[name] = [end for _, end in arguments]

    for _, link in lines.links:
        (source, target), attributes = ends[link[1]], lines.attributes[link[1]]
        group, undercut = attributes.pop(_LINKED, None), attributes.pop(_UNDERCUTS, None)
        if undercut in ends and ends[undercut][0] == target:
            target = undercut
        elif undercut is not None:
            context.omitted["undercuts of a relation that was since deleted or moved, read as they are drawn"] += 1
        if group is not None and group not in ends:
            context.omitted["left out links to a premise whose relation was since deleted"] += 1
            group = None
        yield Relation(link[1], source, target, link[2], group, attributes, tuple(lines.notes[link[1]]))


def _place(quotes: dict[int, re.Match[str]], text: str) -> list[list[Span]]:
    """Place all spans by the first way of counting under which each covers the words that its line quotes."""
    offsets = {line: [pair.split() for pair in quote["offsets"].split(";")] for line, quote in quotes.items()}
    furthest = 0  # the last line at which a way of counting has failed
    for counting in _countings(text):
        placed = []
        for line, quote in quotes.items():
            spans = [(counting(int(start)), counting(int(end))) for start, end in offsets[line]]
            is_inside = all(0 <= start <= end <= len(text) for start, end in spans)
            if not is_inside or _letters(quote["words"]) not in ("", _letters(spanned(text, spans))):
                furthest = max(furthest, line)
                break
            placed.append(spans)
        else:
            return placed
    quote, found = quotes[furthest], spanned(text, [(int(start), int(end)) for start, end in offsets[furthest]])
    raise error_at(
        furthest,
        f"{quote['id']} quotes {quote['words'][1:61]!r}, but the text there reads {found[:60]!r}; "
        "was the text edited after it was annotated, or does it need --encoding?",
    )


def _letters(words: str) -> str:
    """Words without what editors change unseen: spacing, a byte-order mark, and how accents are composed."""
    return unicodedata.normalize("NFC", squeezed(words).lstrip("\ufeff"))


def _countings(text: str) -> Iterator[Callable[[int], int]]:
    """Yield each way in which a tool may have counted, as a map from its offsets to ours; brat's own way first."""
    yield lambda offset: offset
    # A line end may count as it was saved, as one or as two; any other character as one, in UTF-16 units or in bytes.
    for line_end, (codec, unit), mark in product((None, 1, 2), _CODECS.items(), ("", "\ufeff")):
        width = {each: len(each.encode(codec)) // unit for each in {mark, *text}}
        if line_end:
            width |= {"\r": line_end, "\n": line_end, "\0": 0}
        characters = text.replace("\r\n", "\0\n") if line_end else text  # no text that is read holds a NUL
        yield partial(bisect_left, list(accumulate(map(width.__getitem__, characters), initial=width[mark])))


def _joined(text: str, fragments: list[Span]) -> tuple[Span, ...]:
    """Join fragments that overlap, and those that only a line break separates, since brat cuts a span there."""
    fragments = [(start, end) for start, end in fragments if start < end]
    if any(second[0] < first[1] for first, second in pairwise(sorted(fragments))):
        fragments.sort()
    spans = fragments[:1]
    for start, end in fragments[1:]:
        before, gap = spans[-1], text[spans[-1][1] : start]
        if before[0] <= start < before[1] or (gap.isspace() and _BREAK.search(gap)):
            spans[-1] = before[0], max(before[1], end)
        else:
            spans.append((start, end))
    return tuple(spans)


def write(document: Document, omitted: Counter[str]) -> str:
    """Write the .ann file. The text goes beside it."""
    text = document.text
    kept = document.without(each.id for each in document.components if not spanned(text, each.spans).strip())
    ids = _ids(kept)
    # The other lines name spans by their ids, so they hold only while those stay.
    others = document.metadata.get(_OTHER_LINES, "") if all(old == new for old, new in ids.items()) else ""
    taken = {line.split()[0] for line in lines_of(others) if line.strip()}
    attribute_ids, comment_ids = _free_ids("A", taken), _free_ids("#", taken)
    lines = []

    def add_remarks(owner: Component | Relation, attributes: Mapping[str, str]) -> None:
        if attributes:
            as_json = _BREAK.sub(lambda odd: f"\\u{ord(odd[0]):04x}", json.dumps(attributes, ensure_ascii=False))
            lines.append(f"{next(comment_ids)}\tAttributes {ids[owner.id]}\t{as_json}")
        lines.extend(f"{next(comment_ids)}\tAnnotatorNotes {ids[owner.id]}\t{_BREAK.sub(' ', n)}" for n in owner.notes)

    for component in kept.components:
        pieces = [piece for span in _joined(text, sorted(component.spans)) for piece in _PIECE.finditer(text, *span)]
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
        attributes = {key: value for key, value in relation.attributes.items() if key not in (_LINKED, _UNDERCUTS)}
        has_roles = re.fullmatch(r"([\w-]+) (?!\1$)[\w-]+", attributes.get(_ROLES, ""))
        first, second = attributes.pop(_ROLES).split() if has_roles else ("Arg1", "Arg2")
        if relation.group is not None:
            attributes[_LINKED] = ids[relation.group]
        if link.target != relation.target:
            attributes[_UNDERCUTS] = ids[relation.target]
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
