"""What a page has besides its text: running heads, page numbers and line numbers."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from statistics import median_low

from argmine_tool.formats.pdf.layout import Line, line_of, usual_size
from argmine_tool.formats.pdf.runs import Page, Run, grouped

_MOST_ROWS = 4  # of a header or a footer
_PAGE_NUMBER = re.compile(
    r"[-–—\[(| ]*(page |p\. ?|seite )?(\d{1,4}|(?-i:[ivx]{1,6}))( ?(of|/|von) ?\d+)?[-–—\])| ]*", re.IGNORECASE
)
_MARGIN = 0.22  # of a page's height
_EDGE = 40  # points, within which browsers print a page's title and address


def _rows(page: Page, number: int) -> list[Line]:
    """Take all the runs at one height of a page for one line, from the top down."""
    groups = grouped(sorted(page.runs, key=lambda run: -run.baseline))
    return [line_of(sorted(runs, key=lambda run: run.left), number) for runs in groups]


def drop_running_heads(pages: list[Page]) -> int:
    """Drop the rows at the top and the bottom of each page that recur on others or number it, and count them."""
    rows = [_rows(page, number) for number, page in enumerate(pages)]
    size = usual_size(run for page in pages for run in page.runs)
    steps = [a.baseline - b.baseline for page in rows for a, b in pairwise(page) if a.size == size == b.size]
    pitch = min(median_low(steps or [1.2 * size]), 2.6 * size)
    dropped = _heads(pages, rows, [page.top for page in pages], size, pitch)
    dropped += _heads(pages, [page[::-1] for page in rows], [page.bottom for page in pages], size, pitch)
    _drop(pages, {run for row in dropped for run in row.runs})
    return len(dropped)


def _drop(pages: list[Page], gone: set[Run]) -> None:
    for page in pages:
        page.runs = [run for run in page.runs if run not in gone]


def _signatures(row: Line) -> Iterator[object]:
    """Yield what a running head may share with others: its words, or how far its number is from the page's."""
    yield re.sub(r"\d+| ", "", row.text)
    words = row.text.split()
    yield from {int(word) - row.page for word in (words[0], words[-1]) if word.isdecimal() and len(word) < 6}


def _heads(pages: list[Page], rows: list[list[Line]], edges: list[float], size: float, pitch: float) -> list[Line]:
    """Find the running heads at one edge. `rows` has the rows of each page from that edge inwards."""
    seen: dict[tuple[object, int], set[int]] = defaultdict(set)
    for row in (row for page in rows for row in page[:_MOST_ROWS]):
        for signature, step in product(_signatures(row), (-1, 0, 1)):
            seen[signature, round(row.baseline) + step].add(row.page)

    def uses(row: Line) -> int:
        return max(len(seen[signature, round(row.baseline)]) for signature in _signatures(row))

    def is_head(row: Line) -> bool:
        page, from_edge = pages[row.page], abs(row.baseline - edges[row.page])
        if from_edge > _MARGIN * (page.top - page.bottom):
            return False
        # Large type is a heading, such as "Question 2", unless it is the same throughout.
        if row.size > 1.1 * size and not _has_page_number(row):
            return uses(row) > max(1, len(pages) / 2) and not re.search(r"\d", row.text)
        return uses(row) > 1 or _has_page_number(row) or (from_edge < _EDGE and row.size < 0.9 * size)

    found, doubtful = [], []
    for page in rows:
        depth = 0
        for count, (row, inner) in enumerate(pairwise(page[: _MOST_ROWS + 1]), 1):
            is_apart = abs(row.baseline - inner.baseline) > 1.3 * pitch
            if not is_head(row):
                doubtful += [row] * (is_apart and count == 1 and row.size <= size)
                break
            is_everywhere = uses(row) > max(2, 0.6 * len(pages))
            is_centred_number = _PAGE_NUMBER.fullmatch(row.text) and row.left > inner.left + 8 * row.size
            if is_apart or is_everywhere or is_centred_number or row.size < 0.95 * inner.size:
                depth = count
            if is_apart and not is_everywhere and not _has_page_number(row):
                break
        if len(page) == 1 and len(pages) > 1 and uses(page[0]) > 1 and _has_page_number(page[0]):
            depth = 1
        found += page[:depth]
    # A head that names a short chapter occurs once, but stands where most pages have theirs.
    heights = Counter(round(row.baseline) for row in found)
    return found + [row for row in doubtful if heights[round(row.baseline)] >= max(2, len(pages) / 2)]


def _has_page_number(row: Line) -> bool:
    """Tell whether a row is a page number, or ends in one far from its other words."""
    last = row.runs[-1]
    stands_alone = len(row.runs) > 1 and last.left - row.runs[-2].right > 5 * last.size
    return bool(
        _PAGE_NUMBER.fullmatch(row.text)
        or (stands_alone and len(row.runs) < 5 and _PAGE_NUMBER.fullmatch(last.text))
        or re.search(r"(?i)\bpage \d+ of \d+$", row.text)
    )


def drop_line_numbers(pages: list[Page]) -> int:
    """Drop the numbers that count up in a strip beside the text, and count them. Those of a list stay."""
    strips: list[list[tuple[int, Run]]] = []
    numbers = [(n, run) for n, page in enumerate(pages) for run in page.runs if re.fullmatch(r"\d{1,5}", run.text)]
    for number, run in sorted(numbers, key=lambda each: each[1].right):
        if not strips or run.right - strips[-1][0][1].right > 1.3 * run.size:
            strips.append([])
        strips[-1].append((number, run))
    dropped = {run for strip in strips if _numbers_lines(strip, pages) for _, run in strip}
    _drop(pages, dropped)
    return len(dropped)


def _numbers_lines(strip: list[tuple[int, Run]], pages: list[Page]) -> bool:
    strip = sorted(strip, key=lambda each: (each[0], -each[1].baseline))
    steps = [int(b.text) - int(a.text) for (page, a), (other, b) in pairwise(strip) if page == other]
    if not steps or (step := median_low(steps)) not in (1, 2, 3, 5, 10) or steps.count(step) < 0.8 * len(steps):
        return False
    middle, members = median_low((run.left + run.right) / 2 for _, run in strip), {run for _, run in strip}
    others = {page: [run for run in pages[page].runs if run not in members] for page in {page for page, _ in strip}}
    if sum(run.left < middle < run.right for runs in others.values() for run in runs) > 0.1 * len(strip):
        return False
    beside = [
        min(level, key=lambda run: abs(run.left - middle)).text
        for page, number in strip[:200]
        if (level := [run for run in others[page] if abs(run.baseline - number.baseline) < 0.4 * run.size])
    ]
    # The items of a list and the rows of a table begin anew, where lines of prose go on with a sentence.
    running_on = sum(unicodedata.category(text[0]) in ("Ll", "Lo") and len(text) > 25 for text in beside)
    return running_on > 0.15 * len(beside) or len(beside) < 0.7 * len(strip[:200]) or (step == 5 and len(steps) > 1)
