"""Which languages a text is in, by Google's Compact Language Detector 2."""

import re

_NOT_LETTERS = re.compile(r"[^\w']+")  # the detector refuses control characters
_LEAST_PERCENT = 25  # less is a quotation or a name


def languages(text: str) -> list[str]:
    """Name the languages of a quarter or more of a text. One that is too short to tell has none.

    Examples
    --------
    >>> languages("Rauchen sollte verboten werden, weil es anderen schadet."), languages("No.")
    (['German'], [])
    """
    import pycld2

    is_reliable, _, found = pycld2.detect(_NOT_LETTERS.sub(" ", text), isPlainText=True)
    return [
        name.replace("_", " ").title()
        for name, code, percent, _ in found
        if is_reliable and code != "un" and percent >= _LEAST_PERCENT
    ]
