"""Keep users' text from acting as a command in a spreadsheet or a terminal."""

import re
import sys

# Control characters but the line feed, and the marks that reverse the direction of what follows.
_TERMINAL_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def for_spreadsheet(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def for_terminal(text: str) -> str:
    r"""Spell out the characters that a terminal would obey, as in ``\x1b``. Line feeds stay."""
    return _TERMINAL_CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def report(kind: str, message: object) -> None:
    """Print a note or an error on standard error. It may quote users' text, so control characters are spelled out."""
    print(f"{kind}: {for_terminal(str(message))}", file=sys.stderr)
