"""From Python sequences to what the back ends read: integer codes, each distinct sequence once, shortest first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np

from argmine.aligned import aligned_zeros
from argmine.errors import InputError

MAX_LENGTH = 20_000  # tokens; a pair of such sequences has 400 million cells
PADDING = -1  # matches no token

Sequences = Iterable[Sequence[Any]]


@dataclass(frozen=True)
class Packed:
    codes: np.ndarray  # (tokens, factors) int32, sequence after sequence
    starts: np.ndarray  # (distinct + 1,)
    inverse: np.ndarray  # (given,) which distinct sequence each given one is
    rows: np.ndarray  # (distinct,) where each distinct sequence was first given

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.codes[self.starts[index] : self.starts[index + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def tiles(self, lanes: int) -> tuple[np.ndarray, np.ndarray]:
        """Lay `lanes` sequences side by side, each tile as long as its longest.

        Returns codes of shape (positions, factors, lanes), and the first position of each tile, with the end.
        """
        lengths = self.lengths
        longest = lengths[np.minimum(np.arange(lanes, len(self) + lanes, lanes), len(self)) - 1]
        starts = np.concatenate([[0], np.cumsum(longest)])
        codes = aligned_zeros((starts[-1], self.codes.shape[1], lanes), np.int32)
        codes[:] = PADDING
        owner = np.repeat(np.arange(len(self)), lengths)
        codes[starts[owner // lanes] + np.arange(len(owner)) - self.starts[owner], :, owner % lanes] = self.codes
        return codes, starts


def pack(collections: Sequence[Sequences], weights: Sequence[float]) -> list[Packed]:
    """Encode some collections with one alphabet. Factors of weight zero are left out."""
    numbered = [_distinct(collection) for collection in collections]
    tokens = dict(zip(dict.fromkeys(_tokens(distinct for distinct, _ in numbered)), count()))
    factors = list(zip(*(_factors(token, len(weights)) for token in tokens), strict=True))
    table = np.zeros((len(tokens), np.count_nonzero(weights)), np.int32)
    for column, factor in enumerate(np.flatnonzero(weights) if tokens else ()):
        alphabet = dict(zip(dict.fromkeys(factors[factor]), count()))
        table[:, column] = list(map(alphabet.__getitem__, factors[factor]))
    packed = []
    for distinct, inverse in numbered:
        starts = np.cumsum([0, *map(len, distinct)])
        codes = table[np.fromiter(map(tokens.__getitem__, _tokens([distinct])), np.intp, starts[-1])]
        packed.append(Packed(codes, starts, inverse, np.unique(inverse, return_index=True)[1]))
    return packed


def _tokens(collections: Iterable[list[tuple]]) -> Iterable[Any]:
    return chain.from_iterable(chain.from_iterable(collections))


def _distinct(collection: Sequences) -> tuple[list[tuple], np.ndarray]:
    numbers: dict[tuple, int] = {}
    given: list[int] = []
    for sequence in collection:
        if len(sequence) > MAX_LENGTH:
            raise InputError(
                f"sequence {len(given)} has {len(sequence):,} tokens, over the limit of {MAX_LENGTH:,}; "
                "split the text into sentences"
            )
        try:
            given.append(numbers.setdefault(tuple(sequence), len(numbers)))
        except TypeError:  # its tokens are lists or arrays
            given.append(numbers.setdefault(tuple(map(tuple, sequence)), len(numbers)))
    distinct = list(numbers)
    order = np.argsort(list(map(len, distinct)), kind="stable")
    return [distinct[index] for index in order.tolist()], np.argsort(order)[np.array(given, np.intp)]


def _factors(token: Any, expected: int) -> tuple:
    values = token if isinstance(token, tuple) else (token,)
    if len(values) != expected:
        raise InputError(
            f"the token {token!r} has {len(values)} factor(s), but there are {expected} weights. A token is a tuple "
            "with one value for each weight, such as (word, lemma, tag); for plain words, pass weights=(1,)."
        )
    return values
