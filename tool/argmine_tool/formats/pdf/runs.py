"""From the single characters of a page to runs of text, with accents on their letters and in logical order."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_low

from argmine_tool.formats.typography import in_font

_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")  # without digits
_COMBINING = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_BRACKETS = {bracket: pair for pair in ("()", "[]", "{}") for bracket in pair}
_SYMBOL_FONT = re.compile("symbol|wingdings", re.IGNORECASE)
_SPACE = 0.11  # ems beyond the usual gap between letters, from which a gap separates two words
CELL_GAP = 0.75  # ems, from which a gap may separate two columns


@dataclass(slots=True, eq=False)
class Run:
    """Characters of one size that stand close together on one baseline. Places are in points, from the bottom left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str
    after_space: bool


@dataclass
class Page:
    """The runs of a page in the order in which they are drawn, the heights of its two edges, and what was left out."""

    runs: list[Run]
    bottom: float
    top: float
    is_garbled: bool
    omitted: Counter[str]


def runs_of(glyphs: list[Run]) -> list[Run]:
    """Join the characters of a page, each given as a run of its own. A page that is read from the right is mirrored."""
    from_right = 2 * sum(bool(_RIGHT_TO_LEFT.match(glyph.text)) for glyph in glyphs) > len(glyphs)
    runs = []
    for line in grouped(glyphs):
        line = _with_accents(line)
        if any(_RIGHT_TO_LEFT.match(glyph.text) for glyph in line):
            line = _in_logical_order(line, from_right)
        runs += _joined(line)
    for run in runs:
        if font := _SYMBOL_FONT.match(run.font):  # PDFium has decoded all but the codes for private use
            run.text = "".join(in_font(code, font[0]) if "\uf020" <= code <= "\uf0ff" else code for code in run.text)
        if from_right:
            run.left, run.right = -run.right, -run.left
    return list(_without_twins(run for run in runs if run.text.strip()))


def _without_twins(runs: Iterable[Run]) -> Iterator[Run]:
    """Drop what is printed twice to look bold."""
    lefts: dict[tuple[str, int], list[float]] = defaultdict(list)  # of the runs so far, by their text and height
    for run in runs:
        twins = (left for step in (-1, 0, 1) for left in lefts[run.text, round(run.baseline) + step][-9:])
        if not any(abs(left - run.left) < 0.15 * run.size for left in twins):
            lefts[run.text, round(run.baseline)].append(run.left)
            yield run


def gap(first: Run, second: Run) -> float:
    """The horizontal distance between two runs, whichever is on the left."""
    return max(second.left - first.right, first.left - second.right)


def grouped(runs: list[Run], widest_gap: float = math.inf) -> list[list[Run]]:
    """Group successive runs that stand on one line, or a little above or below it, within a gap in ems."""
    groups = [[run] for run in runs[:1]]
    main = 0  # the index of the run that sets the last group's baseline
    for index, run in enumerate(runs[1:], 1):
        size = max(runs[main].size, run.size)
        if abs(run.baseline - runs[main].baseline) > 0.6 * size or gap(runs[index - 1], run) > widest_gap * size:
            groups.append([])
        if not groups[-1] or run.size > runs[main].size or _is_initial(runs[main], run):
            main = index
        groups[-1].append(run)
    return groups


def _is_initial(run: Run, following: Run) -> bool:
    """Tell whether a run is a large first letter, which may reach down several lines."""
    return len(run.text) == 1 and run.size > 1.8 * following.size


def _with_accents(line: list[Run]) -> list[Run]:
    """Put on its letter each accent that is drawn as a character of its own, as by TeX, and each vowel point."""
    for index, accent in enumerate(line):
        is_point = _RIGHT_TO_LEFT.match(accent.text) and unicodedata.combining(accent.text[0])
        if accent.text in _ACCENTS or is_point:
            middle = (accent.left + accent.right) / 2
            for letter in line[max(0, index - 100) : index + 100]:
                if letter.left <= middle <= letter.right and letter.text[:1].isalpha() and letter.text not in _ACCENTS:
                    mark = _ACCENTS.get(accent.text, accent.text)
                    letter.text, accent.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + mark), ""
                    break
    for accent, letter in pairwise(line):
        if not accent.text:  # PDFium has judged the space by the accent's place, so `_joined` must judge it anew
            letter.after_space = False
    return [glyph for glyph in line if glyph.text]


def _in_logical_order(line: list[Run], from_right: bool) -> list[Run]:
    """Order a line with Hebrew or Arabic by its characters' places, since programs draw them in any order."""
    spaces = sum(glyph.after_space for glyph in line[1:])
    # PDFium gives the letters of a ligature one box and the reverse order, which the stable sort then undoes.
    line.reverse()
    line.sort(key=lambda glyph: (glyph.left + glyph.right) * (-1 if from_right else 1))
    kinds = "".join(
        "R" if _RIGHT_TO_LEFT.match(text) else "L" if text.isalpha() else "0" if text.isdigit() else text[0]
        for text in (glyph.text for glyph in line)
    )
    # Words of the other direction are turned round, and on a line from the right so are numbers.
    other_direction = r"(?:0[0.,]*+)?L(?:[^R]*[L0])?|%?0(?:[.,:/]?0)*" if from_right else r"R(?:[^L]*R)?"
    for found in re.finditer(other_direction, kinds):
        part = line[found.start() : found.end()]
        ends = min(glyph.left for glyph in part) + max(glyph.right for glyph in part)
        for glyph in part:
            glyph.left, glyph.right = ends - glyph.right, ends - glyph.left
        line[found.start() : found.end()] = reversed(part)
    line[0].after_space = True
    for rank, (before, glyph) in enumerate(sorted(pairwise(line), key=lambda pair: -gap(*pair))):
        glyph.after_space = gap(before, glyph) > (0.1 if rank < spaces else 0.23) * glyph.size
    for glyph, following in zip_longest(line, line[1:]):  # programs also differ on whether they mirror brackets
        if pair := _BRACKETS.get(glyph.text):
            glyph.text = pair[0] if glyph.after_space and following and not following.after_space else pair[1]
    return line


def _joined(line: list[Run]) -> list[Run]:
    """Join a line's characters. PDFium misses narrow spaces, so a gap that is wider than its neighbours is one too."""
    runs, gaps = line[:1], [max(0, gap(*pair)) for pair in pairwise(line)]
    for index, glyph in enumerate(line[1:]):
        run = runs[-1]
        if gaps[index] > _SPACE * glyph.size and run.size == glyph.size and not _RIGHT_TO_LEFT.match(glyph.text):
            glyph.after_space |= gaps[index] > median_low(gaps[max(0, index - 4) : index + 5]) + _SPACE * glyph.size
        if (
            (run.size, run.font) == (glyph.size, glyph.font)
            and abs(run.baseline - glyph.baseline) < 0.15 * run.size
            and gap(run, glyph) < CELL_GAP * run.size
            and not (glyph.after_space and re.fullmatch(r"\d+", run.text))  # which may be the number of the line
        ):
            run.text += " " * glyph.after_space + glyph.text
            run.left, run.right = min(run.left, glyph.left), max(run.right, glyph.right)
        else:
            runs.append(glyph)
    return runs
