"""HTML: the text that a browser would show, with a blank line between paragraphs."""

import re
import warnings

from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.formats import Context

_UNSEEN = re.compile("title|script|style|template|noscript|svg|iframe|select|rt|rp")
_BLOCK = re.compile(
    "p|div|h[1-6]|li|[uod]l|d[td]|t[rdh]|table|caption|blockquote|pre|hr|section|article|main|header|footer|aside|"
    "figure|figcaption|address|details|summary|form|center"
)


def read(markup: str, context: Context) -> list[Document]:
    """Read a page, without its navigation menus."""
    from bs4 import BeautifulSoup, NavigableString, Tag

    with warnings.catch_warnings(action="ignore"):  # that the markup looks like XML, or like a file's name
        page = BeautifulSoup(markup, "html.parser")
    if page.find("body", class_="argmine-page"):
        raise InputError("it is argmine's view of documents; convert them to json to read them back")
    paragraphs: list[list[str]] = [[]]
    pending: list[tuple[object, bool]] = [(page, False)]  # each node, and whether it is inside a <pre>
    while pending:
        node, verbatim = pending.pop()
        if node is None:  # the end of a block
            paragraphs.append([])
        elif type(node) is NavigableString:
            paragraphs[-1].append(node if verbatim else re.sub(r"[ \t\r\n\f]+", " ", node))
        elif not isinstance(node, Tag) or _UNSEEN.fullmatch(node.name):
            continue
        elif node.name == "nav" or node.has_attr("hidden") or re.search(r"display:\s*none", str(node.get("style"))):
            context.omitted["left out menus and hidden elements"] += 1
        elif node.name == "br":
            paragraphs[-1].append("\n")
        else:
            if _BLOCK.fullmatch(node.name):
                paragraphs.append([])
                pending.append((None, False))
            pending += [(child, verbatim or node.name == "pre") for child in reversed(node.contents)]
    texts = (re.sub(" ?\n ?", "\n", re.sub(" +", " ", "".join(pieces))).strip() for pieces in paragraphs)
    if not (text := "\n\n".join(filter(None, texts))):
        raise InputError("the page has no text of its own; if a script fills it, copy the text from a browser")
    return [Document(context.name, text)]
