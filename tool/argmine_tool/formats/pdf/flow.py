"""From lines to paragraphs: where one ends, and which hyphens at the ends of lines are the author's."""

import re
from collections.abc import Container, Iterator
from functools import cache, cached_property
from itertools import pairwise
from statistics import median_low

from argmine_tool.formats.pdf.layout import Line, usual_size

_SENTENCE_END = re.compile(r"[.!?:…。！？؟।][\"'”’»)\]]*[⁰¹²³⁴-⁹,]*$")
_BULLET = re.compile(r"[•◦▪●○■‣➢]")
_LEADER = re.compile(r"(\. ?){4} ?\w+$")  # ends a line of a table of contents
_LIST_ITEM = re.compile(r"([-–*]|\(?(\d{1,3}|[a-z])[.)]|\[\d+]) ")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u2f00-\u9fff\uff00-\uffef]")  # Thai, Chinese and Japanese
_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = ("and", "or", "oder", "und", "bzw")  # as in "pre- and post-war"
# German and Dutch write their compounds as one word, so there a hyphen before a small letter is the typesetter's.
_LEXICONS = {"eng": "en", "fra": "fr", "spa": "es", "por": "pt", "ita": "it", "rus": "ru"}


def paragraphs(lines: list[Line]) -> Iterator[str]:
    """Join lines into paragraphs. A footnote or caption that interrupts a sentence is put after its paragraph."""
    groups = [[line] for line in lines[:1]]
    for line, begins_paragraph in zip(lines[1:], _paragraph_breaks(lines), strict=True):
        if begins_paragraph:
            groups.append([])
        groups[-1].append(line)
    size = usual_size(lines)
    ordered: list[list[Line]] = []
    body: list[Line] = []  # the last paragraph in the usual size of type
    for group in groups:
        is_body = _alike(group[0].size, size)
        if is_body and body and body is not ordered[-1] and _goes_on_elsewhere(body, group[0]):
            body += group
        else:
            ordered.append(group)
            body = group if is_body else body
    hyphens = _Hyphens(" ".join(line.text for line in lines))
    for group in ordered:
        pieces = [hyphens.ending(line.text, following.text) for line, following in pairwise(group)]
        yield "".join([*pieces, group[-1].text]).replace("\xad", "")


def _alike(size: float, other: float) -> bool:
    return abs(size - other) <= 0.07 * other


def _goes_on(above: Line, line: Line) -> bool:
    return not _SENTENCE_END.search(above.text) and line.text[0].islower()


def _goes_on_elsewhere(paragraph: list[Line], line: Line) -> bool:
    """Tell whether a line takes up an unfinished paragraph in another column or on another page."""
    last = paragraph[-1]
    is_elsewhere = line.page != last.page or line.baseline > last.baseline
    return is_elsewhere and not _SENTENCE_END.search(last.text) and (len(paragraph) > 1 or line.text[0].islower())


def _column_ends(lines: list[Line]) -> Iterator[float]:
    """Estimate how far each line could have reached, by the nearest full lines of its column, or else by any."""
    is_full = [_goes_on(*pair) for pair in pairwise(lines)] + [False]
    for index, line in enumerate(lines):
        around = sorted(range(max(0, index - 20), min(len(lines), index + 20)), key=lambda other: abs(other - index))
        column = [other for other in around if lines[other].left <= line.right and line.left <= lines[other].right]
        full = [other for other in column if is_full[other] and lines[other].size == line.size][:4]
        yield max(lines[other].right for other in full or column)


def _paragraph_breaks(lines: list[Line]) -> Iterator[bool]:
    """Tell for each line but the first whether it begins a paragraph."""
    column_ends = list(_column_ends(lines))
    runs_on = [(a, b) for a, b in pairwise(lines) if a.size == b.size and not _SENTENCE_END.search(a.text)]
    spacing = median_low([(a.baseline - b.baseline) / a.size for a, b in runs_on if a.baseline > b.baseline] or [1.2])
    for index, (above, line) in enumerate(pairwise(lines)):
        below = lines[min(index + 2, len(lines) - 1)]
        drop, ends_sentence = above.baseline - line.baseline, bool(_SENTENCE_END.search(above.text))
        same_column = line.page == above.page and drop > 0
        first_word = (
            (line.right - line.left)
            * (1 if _UNSPACED.match(line.text) else len(line.text.split()[0]) + 1)
            / len(line.text)
        )
        had_room = above.right + 1.5 * first_word + 2 * above.size < column_ends[index]
        space = drop / (spacing * above.size) if same_column else 0  # in lines
        if (
            not _alike(line.size, above.size)
            or space > 1.6
            or _LEADER.search(above.text[-30:])
            or _BULLET.match(line.text)
            or (_LIST_ITEM.match(line.text) and (ends_sentence or had_room))
        ):
            yield True
        elif _goes_on(above, line):
            yield False
        else:
            hangs = _BULLET.match(above.text) or _LIST_ITEM.match(above.text)
            indented = (
                ends_sentence and not hangs and line.left > (above if same_column else below).left + 0.7 * line.size
            )
            yield had_room or indented or space > 1.2 or (ends_sentence and line.is_bold and not above.is_bold)


class _Hyphens:
    """Decides on the hyphens at the ends of a text's lines, by the text's own words and then by a word list."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = set(_WORD.findall(re.sub(r"\w+[-‐\xad] \w+", " ", text.lower())))  # without the words that are cut

    def ending(self, line: str, following: str) -> str:
        """Return a line as it is joined to the next: with a space, with its hyphen, or with neither."""
        cut, rest = re.search(r"(\w+)[-‐]$", line[-60:]), re.match(r"\w+", following)
        if not (cut and rest):
            is_tight = re.search(r"(\xad|\S[—–/-])$", line[-2:]) or (
                _UNSPACED.match(following) and _UNSPACED.match(line[-1])
            )
            return line if is_tight else f"{line} "
        first, second = cut[1].lower(), rest[0].lower()
        if f"{first}-{second}" in self.words or not (first[-1] + second[0]).isalpha():
            return line
        if first + second in self.words:
            return line[:-1]
        if rest[0][0].isupper() and not (cut[1] + rest[0]).isupper():
            return line
        if first + second in self.lexicon:
            return line[:-1]
        if second in _CONJUNCTIONS:
            return f"{line} "
        is_compound = all(half in self.lexicon for half in (first, second))
        return line if is_compound or cut[1].isupper() != rest[0].isupper() else line[:-1]

    @cached_property
    def lexicon(self) -> Container[str]:
        from turbohtml.detect import detect_language

        match = detect_language(self.text[:5000])
        language = "eng" if match.script == "Latin" and match.confidence < 1 else match.language
        return _lexicon(_LEXICONS[language]) if language in _LEXICONS else ()


@cache
def _lexicon(language: str) -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker(language).word_frequency.dictionary
