"""Finding many propositions in a long text, such as a debate's transcript, each at a place of its own."""

from array import array
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable
from functools import cached_property

from argmine.corpora.readers.locate import Locator
from argmine.document import Span


class IndexedLocator(Locator):
    """Finds each proposition in time that hardly depends on the text's length, and remembers the places it gave out."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.taken: set[Span] = set()
        self._waiting: dict[str, deque[Span]] = {}

    def find(self, proposition: str) -> Span | None:
        """Take the best of the `occurrences` that is not yet taken or, if all are, the last."""
        if proposition not in self._waiting:
            self._waiting[proposition] = deque(self.occurrences(proposition))
        waiting = self._waiting[proposition]
        while len(waiting) > 1 and waiting[0] in self.taken:
            waiting.popleft()
        if not waiting:
            return None
        self.taken.add(waiting[0])
        return waiting[0]

    def _starts(self, needle: str) -> Iterable[int]:
        letters, suffixes = self._folded[0], self._suffixes

        def beginning(suffix: int) -> str:
            return letters[suffix : suffix + len(needle)]

        return suffixes[bisect_left(suffixes, needle, key=beginning) : bisect_right(suffixes, needle, key=beginning)]

    @cached_property
    def _suffixes(self) -> array:
        return _suffix_array(self._folded[0])


def _suffix_array(letters: str) -> array:
    """Sort the suffixes of a string by doubling the length of the prefixes that are compared (Manber and Myers)."""
    import numpy as np  # here, so that reading a file with offsets does not wait for it

    rank = np.frombuffer(letters.encode("utf-32-le"), np.uint32).astype(np.int64)
    width = 1
    while width < len(rank):
        following = np.concatenate([rank[width:], np.zeros(width, np.int64)])
        distinct, rank = np.unique(rank << 32 | following, return_inverse=True)
        rank += 1  # 0 stands for the end of the string
        if len(distinct) == len(rank):
            break
        width *= 2
    return array("q", np.argsort(rank).astype(np.int64).tobytes())
