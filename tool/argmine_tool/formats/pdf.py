"""PDF: the lines that pdfminer finds, joined into paragraphs by how they stand on the page."""

import io
import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low, mode
from typing import NamedTuple

from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.formats import Context

_SENTENCE_END = re.compile(r"[.!?:…。][\"'”’)\]]*$")
_PAGE_NUMBER = re.compile(r"\W*(page )?\d{1,4}( ?(of|/) ?\d+)?\W*", re.IGNORECASE)
_UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]")  # Chinese and Japanese


class _Line(NamedTuple):
    """A line of text, with its place in points from the bottom left of its page."""

    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float


def read(data: bytes, context: Context) -> list[Document]:
    """Read the text of all pages, with a blank line between paragraphs."""
    pages = list(_pages(data))
    if not any(pages):
        raise InputError("it has no text, only pictures: it looks scanned. Run OCR on it first, as with ocrmypdf")
    context.omitted["left out pages with no text, which may be scanned"] += sum(not page for page in pages)
    lines = _without_margins(pages, context.omitted)
    words = Counter(re.findall(r"\w+(?:-\w+)*", " ".join(line.text for line in lines).lower()))
    pieces = [line.text for line in lines[:1]]
    for line, begins_paragraph in zip(lines[1:], _paragraph_breaks(lines), strict=True):
        cut = re.search(r"(\w+)[-‐\xad]$", pieces[-1][-40:].lower())
        if begins_paragraph:
            pieces.append("\n\n")
        elif cut and line.text[0].islower() and words[cut[1]] == 1 and not words[f"{cut[1]}-{line.text.split()[0]}"]:
            pieces[-1] = pieces[-1][:-1]  # the first half is no word elsewhere, so the hyphen is the typesetter's
        elif not cut and not _UNSPACED.match(line.text):
            pieces.append(" ")
        pieces.append(line.text)
    text, unknown = re.subn(r"\(cid:\d+\)|[\0\ud800-\udfff]", "\ufffd", "".join(pieces))
    context.omitted["characters that their font does not name, read as \ufffd"] += unknown
    return [Document(context.name, re.sub("[ﬀ-ﬆ]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text))]


def _pages(data: bytes) -> Iterator[list[_Line]]:
    """Yield the lines of each page in reading order."""
    from pdfminer.high_level import extract_pages
    from pdfminer.layout import LAParams, LTChar, LTContainer, LTTextLine
    from pdfminer.pdfdocument import PDFEncryptionError

    def lines_in(item: object, page: int) -> Iterator[_Line]:
        if isinstance(item, LTTextLine):
            if text := " ".join(item.get_text().split()):
                size = mode(round(each.size, 1) for each in item if isinstance(each, LTChar))
                yield _Line(text, page, item.x0, item.x1, item.y0, size)
        elif isinstance(item, LTContainer):
            for child in item:
                yield from lines_in(child, page)

    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of each oddity of a font
    # The wide margins keep the words of a justified line together, and double-spaced lines in order.
    layout = LAParams(char_margin=20, line_margin=1.6, all_texts=True)
    try:
        for number, page in enumerate(extract_pages(io.BytesIO(data), laparams=layout)):
            yield list(lines_in(page, number))
    except PDFEncryptionError as error:
        raise InputError("it is locked with a password; save a copy without one") from error
    except Exception as error:  # on a damaged file, pdfminer raises errors of any class
        raise InputError(f"it is not a PDF, or it is damaged ({error!r})") from error


def _without_margins(pages: list[list[_Line]], omitted: Counter[str]) -> list[_Line]:
    """Drop the top or bottom line of a page if it is a number, or stands on most pages but for its numbers."""
    outermost = {pick(page, key=lambda line: line.bottom) for page in pages if len(page) > 1 for pick in (min, max)}
    uses = Counter(re.sub(r"\d+", "0", line.text) for line in outermost)
    running = {text for text, count in uses.items() if count > max(1, len(pages) // 2)}
    margins = {
        line for line in outermost if _PAGE_NUMBER.fullmatch(line.text) or re.sub(r"\d+", "0", line.text) in running
    }
    omitted["left out page numbers and running heads"] += len(margins)
    return [line for page in pages for line in page if line not in margins]


def _paragraph_breaks(lines: list[_Line]) -> Iterator[bool]:
    """Tell for each line but the first whether it begins a paragraph."""
    column_ends: dict[int, float] = defaultdict(float)  # by the left edge, in inches
    for line in lines:
        column_ends[int(line.left / 72)] = max(column_ends[int(line.left / 72)], line.right)
    runs_on = [(a, b) for a, b in pairwise(lines) if a.size == b.size and not _SENTENCE_END.search(a.text)]
    spacing = median_low(
        [(a.bottom - b.bottom) / a.size for a, b in runs_on if a.bottom > b.bottom and a.size] or [1.2]
    )
    for above, line, below in zip(lines, lines[1:], lines[2:] + lines[-1:], strict=False):
        drop, ends_sentence = above.bottom - line.bottom, bool(_SENTENCE_END.search(above.text))
        same_column = line.page == above.page and drop > 0
        first_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
        column_end = max(column_ends[int(above.left / 72) + step] for step in (-1, 0))
        had_room = above.right + 1.5 * first_word + 2 * above.size < column_end
        if abs(line.size - above.size) > 0.1 * above.size or line.text[0] in "•◦▪":
            yield True
        elif not ends_sentence and line.text[0].islower():
            yield False
        else:
            indented = ends_sentence and line.left > (above if same_column else below).left + 0.7 * line.size
            yield had_room or indented or (same_column and drop > 1.2 * spacing * above.size)
