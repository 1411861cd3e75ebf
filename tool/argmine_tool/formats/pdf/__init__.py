"""PDF. PDFium finds the characters and their places; the modules here make running text of them.

In the `worker` process, `extraction` lists the characters that are seen and `runs` joins them. Then `margins` drops
running heads and line numbers, `layout` gives the lines in reading order, and `flow` joins those into paragraphs.
"""

import re
import unicodedata
from collections.abc import Iterable

from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.formats import Context, worker
from argmine_tool.formats.pdf import flow, layout, margins
from argmine_tool.formats.typography import UNKNOWN

# Ligatures, the shapes of Arabic letters, Han radicals, and the italics of mathematics.
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5\U0001d400-\U0001d7ff]+")
_NO_CHARACTER = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\uf8ff\ufffe\uffff]")


def read(data: bytes, context: Context) -> list[Document]:
    """Read the text of all pages, with a blank line between paragraphs."""
    pages, omitted = worker.run(f"{__name__}.extraction:pages", data, "PDF"), context.omitted
    if not any(page.runs for page in pages):
        raise InputError("it has no text, only pictures: it looks scanned. Run OCR on it first, as with ocrmypdf")

    def name_pages(what: str, are_so: Iterable[bool]) -> None:
        if numbers := [str(number) for number, is_so in enumerate(are_so, 1) if is_so]:
            listed = ", ".join(numbers[:20]) + ", ..." * (len(numbers) > 20)
            omitted[f"{what}: page {listed}"] += len(numbers)

    name_pages("left out pages with no text, which may be scanned", (not page.runs for page in pages))
    name_pages("pages that may be garbled, as a font does not name its characters", (page.is_garbled for page in pages))
    for page in pages:
        omitted.update(page.omitted)
    omitted["left out page numbers and running heads"] += margins.drop_running_heads(pages)
    omitted["left out line numbers"] += margins.drop_line_numbers(pages)
    lines = [layout.lines(page, number) for number, page in enumerate(pages)]
    scattered = map(layout.is_scattered, lines)
    name_pages("pages that may be out of order, as they hold tables, formulas or vertical text", scattered)

    text = "\n\n".join(flow.paragraphs([line for page in lines for line in page]))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium may give halves of a character
    text = _PRESENTATION_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    text = _NO_CHARACTER.sub(UNKNOWN, text)
    omitted[f"characters that their font does not name, read as {UNKNOWN}"] += text.count(UNKNOWN)
    return [Document(context.name, text)]
