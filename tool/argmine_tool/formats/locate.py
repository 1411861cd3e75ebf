"""Finding a proposition in its source text when there are no offsets to trust.

Case, accents, spacing and punctuation are ignored. Whatever is part of a number or a formula is not.
"""

import re
import unicodedata
from array import array
from functools import cache

from argmine.document import Span

_MINUS = "−–-"  # the hyphen is last, as a character class needs it
# A number's sign, and the marks between its digits but for a comma that groups thousands.
_IN_NUMBER = re.compile(rf"(?<![\w{_MINUS}])[.{_MINUS}](?=[$€£¥]?\d)|(?<=\d)(?!,\d{{3}}\b)[.,:/{_MINUS}](?=\d)")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\ufe00-\ufe0f]")  # with Hebrew and Arabic vowel points
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3005-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]")
_NEGATION = re.compile(r"(?<=n)['’]t\b")
_LONG = 20  # letters; a longer proposition may have been cut out in mid-word


class Locator:
    """Finds propositions in one text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.taken: set[Span] = set()
        self._letters, self._offsets = _fold(text)
        self._found = cache(self.occurrences)

    def find(self, proposition: str) -> Span | None:
        """Take the best of the `occurrences` that is not yet taken or, if all are, the last."""
        if not (spans := self._found(proposition)):
            return None
        span = next((each for each in spans if each not in self.taken), spans[-1])
        self.taken.add(span)
        return span

    def occurrences(self, proposition: str, near: int = 0) -> list[Span]:
        """List where a proposition stands: first where it is spelled exactly so, then by distance from `near`."""
        proposition = proposition.strip()
        needle, own_offsets = _fold(proposition)
        if not needle:
            return []
        before, after = proposition[: own_offsets[0]], proposition[own_offsets[-1] + 1 :]
        found, first = [], -1
        while (first := self._letters.find(needle, first + 1)) >= 0:
            stop = first + len(needle)
            if self._may_cut(first, len(needle)) and self._may_cut(stop, len(needle)):
                start, end = self._offsets[first], self._offsets[stop - 1] + 1
                if self.text.endswith(before, 0, start):
                    start -= len(before)
                if self.text.startswith(after, end):
                    end += len(after)
                while _ACCENT.match(self.text, end):
                    end += 1
                found.append((start, end))
        return sorted(found, key=lambda span: (self.text[slice(*span)] != proposition, abs(span[0] - near), span))

    def _may_cut(self, index: int, length: int) -> bool:
        """Tell whether a match may begin or end before a letter: "no" is not in "know", nor "2" in "-2" or "2.5"."""
        if index in (0, len(self._letters)):
            return True
        left, right = self._offsets[index - 1], self._offsets[index]
        if left == right or _NEGATION.match(self.text, left + 1):
            return False
        pair, between = self._letters[index - 1 : index + 1], _ACCENT.sub("", self.text[left + 1 : right])
        if between and not (between == "," and pair.isdecimal()):
            return True
        if re.fullmatch(r"[\d.,:/-]{2}", pair) or unicodedata.category(pair[1]).startswith("M"):
            return False
        in_word = all(unicodedata.category(letter)[0] in "LMN" for letter in pair)
        return length > _LONG or not in_word or bool(_UNSPACED.search(pair))


def _fold(text: str) -> tuple[str, array]:
    """Return the characters of a text that count, with case and accents folded, and the offset of each."""
    pieces = list(map(_fold_character, text))
    for sign in _IN_NUMBER.finditer(text):
        pieces[sign.start()] = "-" if sign[0] in _MINUS else sign[0]
    return "".join(pieces), array("q", (offset for offset, piece in enumerate(pieces) for _ in piece))


@cache
def _fold_character(character: str) -> str:
    """Keep letters with their vowel signs, digits, and the symbols of mathematics and money."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", character.casefold()))
    return "".join(each for each in plain if re.match("[LMN]|S[mc]", unicodedata.category(each)) or each == "%")
