"""From lines to paragraphs: where one ends, and which hyphens at the ends of lines are the author's."""

import re
from collections.abc import Container, Iterator
from functools import cache
from itertools import pairwise
from statistics import median_low

from argmine_tool.formats.pdf.layout import Line, usual_size

_SENTENCE_END = re.compile(r"[.!?:…。！？؟।][\"'”’»)\]]*[⁰¹²³⁴-⁹,]*$")
_MID_SENTENCE = re.compile(r".{20}\b(?<![./])\w+[,-]?$")  # a long line that ends in a word, not in an address
_BULLET = re.compile(r"[•◦▪●○■‣➢]")
_LEADER = re.compile(r"(\. ?){4} ?\w+$")  # ends a line of a table of contents
_LIST_ITEM = re.compile(r"([-–*]|\(?(\d{1,3}|[a-z])[.)]|\[\d+]) ")
_CAPTION = re.compile(
    r"(?i:fig|tab|chart|exhibit|listing|algorithm|abb)\w{0,6}\.? [A-Z]?[\d.IVX-]+(:| ?[|–—]| [A-Z]|$)"
)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u2f00-\u9fff\uff00-\uffef]")  # Thai, Chinese and Japanese
_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = ("and", "or", "oder", "und", "bzw")  # as in "pre- and post-war"
# German and Dutch write their compounds as one word, so there a hyphen before a small letter is the typesetter's.
_LEXICONS = {"eng": "en", "fra": "fr", "spa": "es", "por": "pt", "ita": "it", "rus": "ru"}


def paragraphs(lines: list[Line]) -> Iterator[str]:
    """Join lines into paragraphs. A footnote, caption or table that interrupts a sentence follows its paragraph."""
    groups = [[line] for line in lines[:1]]
    for line, begins_paragraph in zip(lines[1:], _paragraph_breaks(lines), strict=True):
        if begins_paragraph or (_CAPTION.match(groups[-1][0].text) and not _drop(groups[-1][-1], line)):
            groups.append([])
        groups[-1].append(line)
    size = usual_size(lines)
    ordered: list[list[Line]] = []
    body: list[Line] = []  # the last paragraph of running text
    between: list[Line] = []  # the lines since then
    for group in groups:
        if not _alike(group[0].size, size) or _CAPTION.match(group[0].text) or all(line.cells > 1 for line in group):
            ordered.append(group)
            between += group
            continue
        if body and between and _resumes(body, between, group[0]):
            body += group
        else:
            ordered.append(body := group)
        between = []
    text = " ".join(line.text for line in lines)
    words = set(_WORD.findall(re.sub(r"\w+[-‐\xad] \w+", " ", text.lower())))  # without the words that are cut
    language = _language(text[:5000])
    for group in ordered:
        pieces = [_ending(line.text, following.text, words, language) for line, following in pairwise(group)]
        yield "".join([*pieces, group[-1].text]).replace("\xad", "")


def _alike(size: float, other: float) -> bool:
    return abs(size - other) <= 0.07 * other


def _goes_on(above: Line, line: Line) -> bool:
    return not _SENTENCE_END.search(above.text) and line.text[0].islower()


def _drop(above: Line, line: Line) -> float:
    """How many ems a line stands below another, or 0 if it begins a column or page."""
    return max(0, above.baseline - line.baseline) / above.size if line.page == above.page else 0


def _resumes(paragraph: list[Line], between: list[Line], line: Line) -> bool:
    """Tell whether a line takes up an unfinished paragraph after a caption, in another column or on another page."""
    is_interrupted = not _drop(paragraph[-1], line) or any(_CAPTION.match(each.text) for each in between)
    is_unfinished = not _SENTENCE_END.search(paragraph[-1].text) and (len(paragraph) > 1 or line.text[0].islower())
    return is_interrupted and is_unfinished


def _had_room(lines: list[Line]) -> Iterator[bool]:
    """Tell for each line but the last whether the next word would have fitted, by the nearest full lines."""
    is_full = [_goes_on(*pair) for pair in pairwise(lines)] + [False]
    for index, (line, below) in enumerate(pairwise(lines)):
        around = sorted(range(max(0, index - 20), min(len(lines), index + 20)), key=lambda other: abs(other - index))
        column = [other for other in around if lines[other].left <= line.right and line.left <= lines[other].right]
        full = [other for other in column if is_full[other] and lines[other].size == line.size][:4]
        letters = 1 if _UNSPACED.match(below.text) else len(below.text.split()[0]) + 1
        word = (below.right - below.left) * letters / len(below.text)
        yield line.right + 1.5 * word + 2 * line.size < max(lines[other].right for other in full or column)


def _paragraph_breaks(lines: list[Line]) -> Iterator[bool]:
    """Tell for each line but the first whether it begins a paragraph."""
    had_room = list(_had_room(lines))
    # The line spacing may change, so it is taken from the nearest full lines that end inside a sentence.
    spacings = {
        index: _drop(above, line)
        for index, (above, line) in enumerate(pairwise(lines))
        if 0 < _drop(above, line) < 3 and not had_room[index] and _MID_SENTENCE.search(above.text[-60:])
    }
    usual = median_low(spacings.values() or [1.2])
    for index, (above, line) in enumerate(pairwise(lines)):
        near = (max(spacings.get(index - step, 0), spacings.get(index + step, 0)) for step in (1, 2))
        space = _drop(above, line) / next(filter(None, near), usual)  # in lines
        ends_sentence = bool(_SENTENCE_END.search(above.text))
        if (
            not _alike(line.size, above.size)
            or space > 1.6
            or (not 0 < space < 1.2 and (_CAPTION.match(line.text) or line.cells > max(1, above.cells)))
            or _LEADER.search(above.text[-30:])
            or _BULLET.match(line.text)
            or (_LIST_ITEM.match(line.text) and (ends_sentence or had_room[index]))
        ):
            yield True
        elif not ends_sentence:
            is_apart = space > 1.2 and (index not in spacings or line.is_bold != above.is_bold)
            yield not _goes_on(above, line) and (had_room[index] or is_apart)
        else:
            hangs = _BULLET.match(above.text) or _LIST_ITEM.match(above.text)
            beside = above if space else lines[min(index + 2, len(lines) - 1)]
            is_indented = not hangs and line.left > beside.left + 0.7 * line.size
            yield had_room[index] or is_indented or space > 1.2 or (line.is_bold and not above.is_bold)


def _ending(line: str, following: str, words: set[str], language: str | None) -> str:
    """Return a line as it is joined to the next. The text's own `words` decide on a hyphen, and then a word list."""
    cut, rest = re.search(r"(\w+)[-‐]$", line[-60:]), re.match(r"\w+", following)
    if not (cut and rest):
        is_unspaced = _UNSPACED.match(following) and _UNSPACED.match(line[-1])
        return line if is_unspaced or re.search(r"(\xad|\S[—–/-])$", line[-2:]) else f"{line} "
    first, second = cut[1].lower(), rest[0].lower()
    if f"{first}-{second}" in words or not (first[-1] + second[0]).isalpha():
        return line
    if first + second in words:
        return line[:-1]
    if rest[0][0].isupper() and not (cut[1] + rest[0]).isupper():
        return line
    if first + second in _lexicon(language):
        return line[:-1]
    if second in _CONJUNCTIONS:
        return f"{line} "
    is_compound = all(half in _lexicon(language) for half in (first, second))
    return line if is_compound or cut[1].isupper() != rest[0].isupper() else line[:-1]


def _language(text: str) -> str | None:
    from turbohtml.detect import detect_language

    match = detect_language(text)
    return "eng" if match.script == "Latin" and match.confidence < 1 else match.language


@cache
def _lexicon(language: str | None) -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker(_LEXICONS[language]).word_frequency.dictionary if language in _LEXICONS else ()
