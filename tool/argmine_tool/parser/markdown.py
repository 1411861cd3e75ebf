"""The parts of a Markdown text that are not prose, which the parser does not read.

A text does not say whether it is Markdown, so only marks that plain text hardly ever has are taken for Markdown's.
"""

import re
from collections.abc import Iterator

_LINK = re.compile(
    r"""(?!\[\d++]\[\d++]|\[\^)                                            # citations and footnotes are no links
        !?\[\s*+(?P<label>(?:[^][]|\[[^][]*+])*+)]                          # [words] or ![words], and then
        (?:\(\s*+(?:<[^<>]*+>|(?:[^()\s]|\([^()\s]*+\))*+)                 # (address
              (?:\s++(?:"[^"]*+"|'[^']*+'))?\s*+\)                         # "title")
          |\[[^][]*+])                                                     # or [reference]
      | <(?P<address>[a-z]++:[^<>\s]++)>""",
    re.VERBOSE,
)
_FOOTNOTE_MARK = r"(?m:^\[\^[^][\s]++]:)|\[\^[^][\s]++]"
_STRUCK = r"(?<!~)~~(?![\s~])[^~]++(?<!\s)~~(?!~)|<(?P<tag>del|s)>[^<]*+</(?P=tag)>"
_UNREAD = re.compile(f"{_FOOTNOTE_MARK}|{_STRUCK}")
# YAML between --- or TOML between +++, of which each line is a key, an item, a comment, indented or empty.
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\r?\n(?:(?:[\w\"'][\w\"' .-]{0,40}[:=].*|[ \t#\[\]].*|- .*|\r?)\n)+?"
    r"(?:\1|\.\.\.)[ \t]*(?:\r?\n|$)"
)
_SIGN_OF_MARKDOWN = re.compile(
    r"(?m)^#{1,6} \S|^[ \t>]*```|^[ \t>]*~~~ ?[{\w]|\]\((?:http|[./#])|^\[[^][]+]: +http|\*\*\w"
)
_COMMENT = re.compile(r"`[^`\n]*+`|(?P<comment><!--(?:(?!<!--).)*?-->)", re.DOTALL)  # between backticks, it is quoted
_RAW_HTML = re.compile(r"\s*<(pre|script|style)\b", re.IGNORECASE)


def prose_of(text: str) -> str:
    """Replace front matter, blocks of code, link definitions and comments by spaces, so that all offsets stay.

    Examples
    --------
    >>> prose_of("Go <!-- why? -->now.")
    'Go              now.'
    """
    if front_matter := _FRONT_MATTER.match(text):
        text = _blank(front_matter[0]) + text[front_matter.end() :]
    if front_matter or _SIGN_OF_MARKDOWN.search(text):
        text = _without_code(text)
    return _COMMENT.sub(lambda found: _blank(found[0]) if found["comment"] else found[0], text)


def _without_code(text: str) -> str:
    from markdown_it import MarkdownIt

    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)
    for block in MarkdownIt("commonmark", {"inline_definitions": True}).disable("inline").parse(text):
        first, last = block.map or (0, 0)
        if (
            block.type == "fence"
            or (block.type == "code_block" and not _reads_as_prose(block.content))
            or (block.type == "definition" and not block.meta["label"].startswith("^"))
            or (block.type == "html_block" and _RAW_HTML.match(block.content))
        ):
            lines[first:last] = map(_blank, lines[first:last])
    return "".join(lines)


def _reads_as_prose(indented: str) -> bool:
    """Markdown takes whatever is indented for code, but people indent paragraphs and quotations too."""
    return bool(re.search(r"[^\W\d_]{2}[.!?][\"'”’)]*(\s|$)", indented)) and not re.search(r"[={}]|\w\(", indented)


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)


def unread(text: str, start: int, end: int) -> Iterator[range]:
    """Yield the offsets of each footnote mark and of all struck-out words in a part of a text."""
    return (range(*found.span()) for found in _UNREAD.finditer(text, start, end))


def links(text: str, start: int, end: int) -> Iterator[tuple[range, range]]:
    """Yield the offsets of each link in a part of a text, and those of the words that a reader sees of it.

    Examples
    --------
    >>> list(links("See [this](a.html).", 0, 19))
    [(range(4, 18), range(5, 9))]
    """
    for link in _LINK.finditer(text, start, end):
        words = "address" if link["address"] else "label"
        yield range(*link.span()), range(link.start(words), link.start(words) + len(link[words].rstrip()))
