"""Turn sequences of tokens into what the back ends read: integer codes, each distinct sequence once, shortest first."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import Any

import numpy as np

from argmine._support.host import aligned_zeros
from argmine.errors import InputError

MAX_LENGTH = 20_000  # tokens; a pair of such sequences has 400 million cells
PADDING = -1  # a code that matches no token

Sequences = Iterable[Sequence[Any]]


@dataclass(frozen=True)
class Packed:
    """The distinct sequences of a collection, in order of length. Indexing gives one sequence's codes."""

    codes: np.ndarray  # (tokens, factors) int32, sequence after sequence
    starts: np.ndarray  # (distinct + 1,) where each sequence begins in `codes`, and the end
    inverse: np.ndarray  # (given,) which distinct sequence each given one is
    first: np.ndarray  # (distinct,) where each distinct sequence was first given

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.codes[self.starts[index] : self.starts[index + 1]]

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens of each distinct sequence."""
        return np.diff(self.starts)

    def tiles(self, lanes: int) -> tuple[np.ndarray, np.ndarray]:
        """Lay the sequences side by side in tiles of `lanes`, each tile padded to its longest sequence.

        Returns
        -------
        codes : ndarray of shape (positions, factors, lanes)
        starts : ndarray of shape (tiles + 1,)
            The first position of each tile, and the end.
        """
        lengths, factors = self.lengths, self.codes.shape[1]
        longest = lengths[np.minimum(np.arange(lanes, len(self) + lanes, lanes), len(self)) - 1]
        starts = np.concatenate([[0], np.cumsum(longest)])
        codes = aligned_zeros((starts[-1], factors, lanes), np.int32)
        codes[:] = PADDING
        tile, lane = np.divmod(np.arange(len(self)), lanes)
        places = _ranges(starts[tile] * factors * lanes + lane, lengths, step=factors * lanes)
        for factor in range(factors):
            codes.reshape(-1)[factor * lanes :][places] = self.codes[:, factor]
        return codes, starts


def pack(collections: Sequence[Sequences], weights: Sequence[float]) -> list[Packed]:
    """Encode collections of sequences, so that equal values of a factor get equal codes in all of them.

    The factors are ordered from the heaviest to the lightest, and those of weight zero are left out.
    """
    vocabulary = _numbering()
    numbered = [_number_tokens(list(collection), vocabulary) for collection in collections]
    tokens = [_factors(token, len(weights)) for token in vocabulary]
    kept = np.argsort(np.negative(weights), kind="stable")[: np.count_nonzero(weights)].tolist()
    codes = np.empty((len(tokens), len(kept)), np.int32)
    for column, factor in enumerate(kept):
        alphabet = _numbering()
        codes[:, column] = [alphabet[token[factor]] for token in tokens]
    return [_distinct_by_length(numbers, lengths, codes) for numbers, lengths in numbered]


def _numbering() -> dict[Hashable, int]:
    """A dictionary that gives each new key the next number."""
    return defaultdict(count().__next__)


def _number_tokens(sequences: list[Sequence[Any]], vocabulary: dict[Hashable, int]) -> tuple[np.ndarray, np.ndarray]:
    """Each token's number in the vocabulary, sequence after sequence, and the sequences' lengths."""
    if any(issubclass(kind, str | bytes) for kind in set(map(type, sequences))):
        raise InputError(
            "a sequence must be a list of tokens, but one is a plain string. Tokenise with argmine.text.Factors or "
            "text.split(); to compare characters, pass list(text)."
        )
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    if lengths.max(initial=0) > MAX_LENGTH:
        raise InputError(
            f"sequence {lengths.argmax()} has {lengths.max():,} tokens, over the limit of {MAX_LENGTH:,}; "
            "split the text into sentences"
        )
    try:
        numbers = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(sequences)), np.int32, lengths.sum())
    except TypeError:  # lists and arrays cannot be keys
        tokens = (tuple(each) if np.ndim(each) else each for each in chain.from_iterable(sequences))
        numbers = np.fromiter(map(vocabulary.__getitem__, tokens), np.int32, lengths.sum())
    return numbers, lengths


def _factors(token: Any, expected: int) -> tuple:
    values = token if isinstance(token, tuple) else (token,)
    if len(values) != expected:
        raise InputError(
            f"the token {token!r} has {len(values)} factor(s), but there are {expected} weights. A token is a tuple "
            "with one value for each weight, such as (word, lemma, tag); for plain words, pass weights=(1,)."
        )
    return values


def _distinct_by_length(numbers: np.ndarray, lengths: np.ndarray, codes: np.ndarray) -> Packed:
    starts = np.concatenate([[0], np.cumsum(lengths)])
    spelled, sequences = numbers.tobytes(), _numbering()
    given = np.array([sequences[spelled[a:b]] for a, b in pairwise((starts * numbers.itemsize).tolist())], np.int64)
    first = np.unique(given, return_index=True)[1]
    by_length = np.argsort(lengths[first], kind="stable")
    first = first[by_length]
    tokens = numbers[_ranges(starts[first], lengths[first])]
    packed_starts = np.concatenate([[0], np.cumsum(lengths[first])])
    return Packed(codes.take(tokens, axis=0), packed_starts, np.argsort(by_length)[given], first)


def _ranges(starts: np.ndarray, lengths: np.ndarray, step: int = 1) -> np.ndarray:
    """Ranges of the given starts and lengths, one after another."""
    before = np.cumsum(lengths) - lengths
    return np.repeat(starts - step * before, lengths) + np.arange(0, step * lengths.sum(), step)
