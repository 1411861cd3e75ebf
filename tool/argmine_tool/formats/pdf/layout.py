"""From the runs of characters on a page to its lines, in reading order.

Most programs draw a page in the order in which it is read. That order is kept, unless the geometry contradicts it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, pairwise
from statistics import median, mode
from typing import NamedTuple

from argmine_tool.formats.pdf.runs import CELL_GAP, Page, Run, gap, grouped
from argmine_tool.formats.typography import lowered, raised

_MOST_BLOCKS = 300  # a page with more is a map or a chart, and is left in the order in which it is drawn
_MOST_GUTTERS = 8
_BOLD_FONT = re.compile("bold|black|cmbx|-medi", re.IGNORECASE)


class Line(NamedTuple):
    """A line of text with its place. `cells` counts its parts between wide gaps."""

    text: str
    runs: list[Run]
    page: int
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    cells: int


def usual_size(runs: Iterable[Run | Line]) -> float:
    """The size of type that most characters have."""
    return mode([run.size for run in runs for _ in run.text] or [0])


def lines(page: Page, number: int) -> list[Line]:
    """Return the lines of a page in reading order."""
    cells = _by_column(grouped(page.runs, widest_gap=CELL_GAP))
    found = [line_of(runs, number) for runs in grouped([run for cell in cells for run in cell])]
    return _by_place(found)


def is_scattered(page: list[Line]) -> bool:
    """Tell whether much of a page is not lines of prose, but single characters or rows of many cells."""
    odd = [line for line in page if len(line.text) <= 2 or line.cells > 2]
    return len(odd) > max(4, len(page) / 3)


def line_of(runs: list[Run], page: int) -> Line:
    """Join some runs, with their superscripts and subscripts spelled out."""
    size = usual_size(runs)
    # A long superscript or a word in small capitals may outweigh the rest.
    size = max(
        run.size for run in runs if run.size == size or (run.size < 1.8 * size and any(map(str.isalnum, run.text)))
    )
    baseline = max((run for run in runs if run.size == size), key=lambda run: len(run.text)).baseline
    spaces = [0.0, *(gap(*pair) / size for pair in pairwise(runs))]
    text = ""
    for run, space in zip(runs, spaces, strict=True):
        rise = (run.baseline - baseline) / size if run.size <= size else 0
        spell = raised if rise > 0.2 else lowered if rise < -0.05 and run.size < size else str
        text += " " * (space > (0.05 if run.after_space else 0.2)) + spell(run.text)
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    is_bold = all(_BOLD_FONT.search(run.font) for run in runs)
    return Line(text, runs, page, left, right, baseline, size, is_bold, cells=1 + sum(space > 1.5 for space in spaces))


def _by_column(cells: list[list[Run]]) -> list[list[Run]]:
    """Where columns of prose are drawn a row at a time, put each column's lines together."""
    starts = Counter(round(cell[0].left) for cell in cells)
    for gutter in sorted(start - 1 for start, count in starts.most_common(_MOST_GUTTERS) if count > 1):
        stretches = groupby(cells, key=lambda cell: cell[0].left < gutter < cell[-1].right)
        cells = [cell for _, stretch in stretches for cell in _left_then_right(list(stretch), gutter)]
    return cells


def _left_then_right(cells: list[list[Run]], gutter: float) -> list[list[Run]]:
    on_right = [index for index, cell in enumerate(cells) if cell[0].left >= gutter]
    if not on_right or on_right[-1] - on_right[0] < len(on_right):  # they are together already
        return cells
    end = on_right[-1] + 1  # the left column may be the longer, but what follows after a space is below both
    while end < len(cells) and cells[end - 1][0].baseline - cells[end][0].baseline < 2.8 * cells[end][0].size:
        end += 1
    left, right = [cell for cell in cells[:end] if cell[0].left < gutter], [cells[index] for index in on_right]
    return left + right + cells[end:] if _is_column(left) and _is_column(right) else cells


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
        is_wide = self.right - self.left > (other.right - other.left) / 2
        is_column = is_wide and min(len(self.lines), len(other.lines)) > 2
        return is_beside and is_column and self.right <= other.left


def _by_place(page: list[Line]) -> list[Line]:
    """Move each block of lines before the first one that it stands above, or to the left of."""
    groups = [[line] for line in page[:1]]
    for above, line in pairwise(page):
        overlaps = line.left < above.right and above.left < line.right
        if not (overlaps and 0 < above.baseline - line.baseline < 3 * line.size):
            groups.append([])
        groups[-1].append(line)
    if len(groups) > _MOST_BLOCKS:
        return page
    ordered: list[_Block] = []
    for group in groups:
        block = _Block(group, min(line.left for line in group), max(line.right for line in group))
        earliest = max((index + 1 for index, other in enumerate(ordered) if other.precedes(block)), default=0)
        later = (index for index in range(earliest, len(ordered)) if block.precedes(ordered[index]))
        ordered.insert(next(later, len(ordered)), block)
    return [line for block in ordered for line in block.lines]
