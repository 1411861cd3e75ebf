"""Texts without annotations: plain text and Markdown, which stay as they were saved, and Word."""

from lxml import etree

from argmine.document import Document
from argmine_tool.formats import Context

# Word keeps a second copy of each text box for old readers, and of moved text at the place that it came from.
_PARAGRAPHS = "//*[local-name()='p'][not(ancestor::*[local-name()='Fallback'])]"
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEFT_OUT = {
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "commentReference": "comments",
    "oMath": "equations",
    "headerReference": "page headers",
    "footerReference": "page footers",
    "altChunk": "embedded documents",
}


def read(text: str, context: Context) -> list[Document]:
    """Read a text just as it was saved, line ends and hard wrapping included."""
    return [Document(context.name, text)]


def read_word(body: etree._Element, context: Context) -> list[Document]:
    """Read the body of a .docx file, tables included, a paragraph to a line, with tracked changes accepted."""
    for tag, what in _LEFT_OUT.items():
        context.omitted[f"left out {what}"] += sum(1 for _ in body.iter(f"{{*}}{tag}"))
    lines = map(_words, body.xpath(_PARAGRAPHS))
    return [Document(context.name, "\n".join(line for line in lines if line.strip()))]


def _words(paragraph: etree._Element) -> str:
    pieces = []
    for run in paragraph.iter("{*}r"):
        if next(run.iterancestors("{*}p")) is paragraph and not run.getparent().tag.endswith(("}moveFrom", "}del")):
            for part in run.iterchildren("*"):
                tag = etree.QName(part).localname
                pieces.append((part.text or "") if tag == "t" else _BREAKS.get(tag, ""))
    return "".join(pieces)
