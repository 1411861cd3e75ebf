"""From the runs of characters on a page to its lines, in reading order.

Most programs draw a page in the order in which it is read. That order is kept, unless the geometry contradicts it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from argmine_tool.formats.pdf.runs import CELL_GAP, RIGHT_TO_LEFT, Run, gap
from argmine_tool.formats.typography import in_font, lowered, raised

_MOST_BLOCKS = 300  # a page with more is a map or a chart, and is left in the order in which it is drawn
_MOST_GUTTERS = 8
_SYMBOL_FONT = re.compile("symbol|wingdings", re.IGNORECASE)


@dataclass
class Page:
    """The runs of a page in the order in which they are drawn, and the heights of its two edges."""

    runs: list[Run]
    bottom: float
    top: float

    @property
    def characters(self) -> int:
        """How many characters it has."""
        return sum(len(run.text) for run in self.runs)


class Line(NamedTuple):
    """A line of text with its place. `cells` counts its parts between wide gaps."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    cells: int


def prepare(page: Page) -> None:
    """Drop what is printed twice to look bold, decode symbol fonts, and mirror a page that is read from the right."""
    places: dict[tuple[str, int], Run] = {}
    kept = []
    for run in page.runs:
        twins = (places.get((run.text, round(run.baseline) + step)) for step in (-1, 0, 1))
        if not any(twin and abs(twin.left - run.left) < 0.15 * run.size for twin in twins):
            kept.append(run)
            places[run.text, round(run.baseline)] = run
        if font := _SYMBOL_FONT.match(run.font):
            run.text = re.sub("[\uf020-\uf0ff]", lambda code, name=font[0]: in_font(code[0], name), run.text)
    page.runs = kept
    if 2 * sum(len(RIGHT_TO_LEFT.findall(run.text)) for run in kept) > page.characters:
        for run in kept:
            run.left, run.right = -run.right, -run.left


def usual_size(runs: Iterable[Run | Line]) -> float:
    """The size of type that most characters have."""
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[run.size] += len(run.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def lines(page: Page, number: int) -> list[Line]:
    """Return the lines of a page in reading order."""
    cells = _by_column(list(_grouped(page.runs, widest_gap=CELL_GAP)))
    found = [_line(runs, number) for runs in _grouped([run for cell in cells for run in cell], widest_gap=1000)]
    return _by_place(found)


def is_scattered(page: list[Line]) -> bool:
    """Tell whether much of a page is not lines of prose, but single characters or rows of many cells."""
    odd = [line for line in page if len(line.text) <= 2 or line.cells > 2]
    return len(odd) > max(4, len(page) / 3)


def _grouped(runs: list[Run], widest_gap: float) -> Iterator[list[Run]]:
    """Group successive runs that stand on one line, or a little above or below it, within a gap in ems."""
    group: list[Run] = []
    main = runs[0] if runs else None
    for run in runs:
        assert main
        size = max(main.size, run.size)
        if group and (abs(run.baseline - main.baseline) > 0.6 * size or gap(group[-1], run) > widest_gap * size):
            yield group
            group = []
        if not group or (run.size > main.size) or _is_initial(main, run):
            main = run
        group.append(run)
    if group:
        yield group


def _is_initial(run: Run, following: Run) -> bool:
    """Tell whether a run is a large first letter, which may reach down several lines."""
    return len(run.text) == 1 and run.size > 1.8 * following.size


def _line(runs: list[Run], page: int) -> Line:
    size = usual_size(runs)
    if len(runs) > 1 and not _is_initial(runs[0], runs[1]):
        size = max(
            run.size for run in runs if run.size == size or (0.55 * run.size < size and any(map(str.isalnum, run.text)))
        )
    baseline = max((run for run in runs if run.size == size), key=lambda run: len(run.text)).baseline
    gaps = [0.0, *(gap(*pair) for pair in pairwise(runs))]
    pieces = []
    for run, space in zip(runs, gaps, strict=True):
        rise = (run.baseline - baseline) / size if run.size <= size else 0
        spell = raised if rise > 0.2 else lowered if rise < -0.05 and run.size < size else str
        pieces.append(" " * ((run.after_space and space > 0.05 * size) or space > 0.2 * size) + spell(run.text))
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    is_bold = all(re.search("bold|black|cmbx|-medi", run.font, re.IGNORECASE) for run in runs)
    return Line(
        "".join(pieces).strip(),
        page,
        left,
        right,
        baseline,
        size,
        is_bold,
        1 + sum(space > 1.5 * size for space in gaps),
    )


def _by_column(cells: list[list[Run]]) -> list[list[Run]]:
    """Where columns of prose are drawn a row at a time, put each column's lines together."""
    starts = Counter(round(cell[0].left) for cell in cells)
    for gutter in sorted(start - 1 for start, count in starts.most_common(_MOST_GUTTERS) if count > 1):
        ordered = []
        for crosses, group in groupby(cells, key=lambda cell, x=gutter: cell[0].left < x < cell[-1].right):
            stretch = list(group)
            is_right = [cell[0].left >= gutter for cell in stretch]
            if not crosses and sum(after and not before for before, after in pairwise(is_right)) > 1:
                last = max(index for index, right in enumerate(is_right) if right)
                left = [cell for cell, right in zip(stretch, is_right, strict=True) if not right]
                right = [cell for cell, right in zip(stretch, is_right, strict=True) if right]
                if _is_column(left) and _is_column(right):
                    # What follows the last row after a space is below both columns.
                    below = next(
                        (i for i in range(last + 1, len(stretch)) if _is_apart(stretch[i - 1][0], stretch[i][0])),
                        len(stretch),
                    )
                    stretch = left[: len(left) - len(stretch) + below] + right + stretch[below:]
            ordered += stretch
        cells = ordered
    return cells


def _is_apart(above: Run, below: Run) -> bool:
    return above.baseline - below.baseline > 2.8 * above.size


def _is_column(cells: list[list[Run]]) -> bool:
    """Tell a column of prose from one of a table: its lines are long, and most go on with a sentence."""
    texts = [" ".join(run.text for run in cell) for cell in cells]
    running_on = sum(unicodedata.category(text[0]) in ("Ll", "Lo") for text in texts)
    return median(map(len, texts)) >= 15 and running_on >= len(texts) / 3


class _Block(NamedTuple):
    """Lines that are drawn one under the other."""

    lines: list[Line]
    left: float
    right: float

    def precedes(self, other: "_Block") -> bool:
        top, bottom = self.lines[0].baseline, self.lines[-1].baseline
        if self.left < other.right and other.left < self.right:
            return bottom > other.lines[0].baseline
        is_beside = bottom < other.lines[0].baseline and other.lines[-1].baseline < top
        is_column = (
            min(len(self.lines), len(other.lines)) > 2 and self.right - self.left > (other.right - other.left) / 2
        )
        return is_beside and is_column and self.right <= other.left


def _by_place(page: list[Line]) -> list[Line]:
    """Move each block of lines before the first one that it stands above, or to the left of."""
    groups: list[list[Line]] = []
    for above, line in pairwise([None, *page]):
        if (
            above
            and 0 < above.baseline - line.baseline < 3 * line.size
            and line.left < above.right
            and above.left < line.right
        ):
            groups[-1].append(line)
        else:
            groups.append([line])
    if len(groups) > _MOST_BLOCKS:
        return page
    ordered: list[_Block] = []
    for group in groups:
        block = _Block(group, min(line.left for line in group), max(line.right for line in group))
        earliest = max((index + 1 for index, other in enumerate(ordered) if other.precedes(block)), default=0)
        later = (index for index in range(earliest, len(ordered)) if block.precedes(ordered[index]))
        ordered.insert(next(later, len(ordered)), block)
    return [line for block in ordered for line in block.lines]
