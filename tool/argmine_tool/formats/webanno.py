"""WebAnno TSV 3, as INCEpTION exports it: a token a row, and a column for each feature of each layer.

In a cell, ``_`` is no annotation, ``*`` one without a value, ``|`` separates stacked annotations, and ``[7]`` joins
the rows of one span. A relation stands in the row of its target, and its last column names the row of its source.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from argmine.corpora.readers import error_at
from argmine.document import Component, Document, Relation
from argmine.errors import InputError
from argmine_tool.formats import Context, lines_of

_LAYER = re.compile(r"#T_(SP|RL|CH)=([^|]*)\|?(.*)")
_ROW = re.compile(r"(?P<id>\d+-\d+(\.\d+)?)\t(?P<start>\d{1,12})-(?P<end>\d{1,12})\t(?P<token>[^\t]*)\t?(?P<cells>.*)")
_VALUE = re.compile(r"((?:\\.|[^\\|\[])*)(?:\[(\d+)(?:_(\d+))?\])?(?:\||$)")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_LINGUISTIC = re.compile(r"dkpro\.core\.api\.(?!ner\.)")  # the built-in layers, such as lemmas and dependencies
_LABEL_FEATURES = ("label", "component", "relation", "type", "value", "category", "class", "kind")  # likeliest first
_VERSION_2 = re.compile(r"\s*# ?(webanno|de\.tudarmstadt)\.\S+ \||(?:\s*+#.*+)?\s*+#id=\d+\s+#text=")
_LONGEST_GAP = 100_000  # characters between all sentences together, beyond the file's own length

_Values = dict[str, re.Match[str]]  # by feature: its value, and the numbers in its brackets


class _Layer(NamedTuple):
    kind: str  # SP for spans, RL for relations, CH for chains
    name: str
    features: list[str]


def recognise(text: str) -> bool:
    """Tell whether a file begins as WebAnno TSV does."""
    return bool(re.match(r'[\s"]*#FORMAT=WebAnno TSV', text, re.IGNORECASE) or _VERSION_2.match(text))


def read(content: str, context: Context) -> list[Document]:
    """Read the span layers as components, and the relation layers as relations."""
    if not re.match(r"\s*#FORMAT=WebAnno TSV 3", content, re.IGNORECASE):
        found = "it is WebAnno TSV 2, but " if _VERSION_2.match(content) else ""
        raise InputError(f"{found}only version 3 of WebAnno TSV is read, as INCEpTION exports it; export it again")
    layers, rows, text = _parse(content)
    # Java counts a character past U+FFFF as two.
    doubles = [found.start() + number for number, found in enumerate(re.finditer("[^\0-\uffff]", text))]
    spans: dict[tuple[str, str], list] = {}  # by layer and by number, or by row if the span has no number
    arrows = []
    for line, row in rows.items():
        start, end = (offset - bisect_left(doubles, offset) for offset in map(int, row.group("start", "end")))
        if (found := text[start:end]) not in (row["token"], _unescaped(row["token"])):
            raise error_at(line, f"the token is {row['token']!r}, but the text at its offsets is {found[:60]!r}")
        for layer, values in _annotations(line, row["cells"], layers, context.omitted):
            if layer.kind == "SP":
                key = layer.name, next(iter(values.values()))[2] or row["id"]
                span = spans.setdefault(key, [start, end, layer, values])
                span[:2] = min(span[0], start), max(span[1], end)
            else:
                arrows.append((row, layer, values))

    components: dict[tuple[str, str], Component] = {}
    for key, (start, end, layer, values) in spans.items():
        if start < end:
            kind, attributes = _label_and_attributes(layer, values, context.omitted)
            components[key] = Component(f"T{len(components) + 1}", kind, text[start:end], ((start, end),), attributes)
    context.omitted["left out empty spans"] += len(spans) - len(components)

    relations: list[Relation] = []
    for row, layer, values in arrows:
        source_row, source, target = values.pop(layer.features[-1]).groups("0")
        bases = [layer.features[-1].removeprefix("BT_"), *(each.name for each in layers)]  # it may join any two layers
        ends = []
        for number, place in ((source, source_row), (target, row["id"])):
            keys = [(base, place if number == "0" else number) for base in bases]
            ends += [components.get(key) for key in keys if key in spans][:1]
        if len(ends) == 2 and ends[0] and ends[1]:
            kind, attributes = _label_and_attributes(layer, values, context.omitted)
            relations.append(Relation(f"R{len(relations) + 1}", ends[0].id, ends[1].id, kind, None, attributes))
    context.omitted["left out relations that lack a span at one end"] += len(arrows) - len(relations)
    return [Document(context.name, text, tuple(components.values()), tuple(relations))]


def _parse(content: str) -> tuple[list[_Layer], dict[int, re.Match[str]], str]:
    """Return the layers, the rows by line, and the text. Of the space between sentences only the length is known."""
    layers, rows, pieces, sentence, length = [], {}, [], [], 0
    for number, line in enumerate((line.rstrip("\r\n") for line in lines_of(content)), 1):
        if layer := _LAYER.match(line.strip()):
            layers.append(_Layer(layer[1], layer[2], layer[3].split("|")))
        elif line.startswith("#Text="):
            sentence.append(_unescaped(line.removeprefix("#Text=").rstrip("\t")))
        elif row := _ROW.fullmatch(line):
            rows[number], start = row, int(row["start"])
            if sentence:
                if not length <= start <= len(content) + _LONGEST_GAP:
                    raise error_at(number, "the sentence does not begin soon after the one before it")
                gap, words = start - length, "\n".join(sentence)
                pieces += [" " if gap == 1 else "\n" * gap, words]
                length, sentence = start + len(words.encode("utf-16-le")) // 2, []
        elif line.strip() and not line.startswith("#"):
            raise error_at(number, "expected '#Text=' or a row such as '1-2<tab>5-9<tab>token<tab>_'")
    return layers, rows, "".join(pieces)


def _annotations(line: int, row: str, layers: list[_Layer], omitted: Counter[str]) -> Iterator[tuple[_Layer, _Values]]:
    """Yield each span and relation of a row, with the value of each of its features."""
    cells = iter(row.split("\t"))
    for layer in layers:
        columns = [next(cells, "").strip() or "_" for _ in layer.features]
        if set(columns) == {"_"}:
            continue
        if layer.kind == "CH" or _LINGUISTIC.search(layer.name):
            omitted[f"left out the rows of the layer {layer.name.rpartition('.')[2]}"] += 1
            continue
        stacks = [[value for value in _VALUE.finditer(column) if value[0]] for column in columns]
        for depth in range(max(map(len, stacks))):
            if layer.kind == "RL" and depth >= len(stacks[-1]):
                raise error_at(line, "a relation lacks the row of its source")
            values = {name: stack[depth] for name, stack in zip(layer.features, stacks, strict=True) if stack[depth:]}
            yield layer, values
    if any(cell.strip() not in ("", "_") for cell in cells):
        raise error_at(line, "the row has more columns than the header declares")


def _label_and_attributes(layer: _Layer, values: _Values, omitted: Counter[str]) -> tuple[str, dict[str, str]]:
    """Take one feature for the label, or else the layer's name, and the others for attributes."""
    attributes = {name: _unescaped(value[1]) for name, value in values.items() if value[1] not in ("_", "*")}
    names = []
    features = iter(layer.features)
    for name in features:
        if name.startswith("ROLE_"):  # a slot feature, whose targets are in the next column
            attributes.pop(name, None)
            targets = attributes.pop(next(features, ""), "")
            omitted["left out links of slot features"] += len(re.findall(r"\d+-\d+", targets))
        elif attributes.get(name) not in ("true", "false"):
            names.append(name)
    label = min(names, key=_unlikeliness_as_label, default="")
    return attributes.pop(label, layer.name.rpartition(".")[2]), attributes


def _unlikeliness_as_label(feature: str) -> tuple[bool, int]:
    """Rank a feature named `label` or the like first, and then one with such a word in its name."""
    name = feature.lower()
    rank = next((rank for rank, word in enumerate(_LABEL_FEATURES) if word in name), len(_LABEL_FEATURES))
    return name not in _LABEL_FEATURES, rank


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
