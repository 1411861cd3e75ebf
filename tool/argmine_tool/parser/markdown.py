"""Where a text has Markdown's links."""

import re
from collections.abc import Iterator

_LINK = re.compile(
    r"""!?\[\s*+(?P<label>(?:[^][]|\[[^][]*+])*+)]                          # [words] or ![words], and then
        (?:\(\s*+(?:<[^<>]*+>|(?:[^()\s]|\([^()\s]*+\))*+)                 # (address
              (?:\s++(?:"[^"]*+"|'[^']*+'))?\s*+\)                         # "title")
          |\[[^][]*+])                                                     # or [reference]
      | <(?P<address>[a-z]++:[^<>\s]++)>""",
    re.VERBOSE,
)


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
