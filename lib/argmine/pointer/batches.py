"""The pointer model's input (Section 3.3): one row of features for each component, in batches without padding.

A row holds pooled word vectors and structural features, which are dense, and then a bag of words.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from argmine.errors import InputError
from argmine.pointer.settings import Settings
from argmine.text.passages import POOLINGS, STRUCTURE, Passage

NO_LABEL = -100  # what torch's losses ignore


@dataclass(frozen=True)
class Vocabulary:
    """The words, component types and link labels of the training passages, and the size of their word vectors."""

    words: tuple[str, ...]
    types: tuple[str, ...]
    vector_size: int
    labels: tuple[str, ...] = ()  # the commonest first
    # Of an encoder's pooled states, which are standardised by these. Word vectors are not.
    means: tuple[float, ...] = ()
    deviations: tuple[float, ...] = ()

    @classmethod
    def of(cls, passages: Sequence[Passage], settings: Settings) -> "Vocabulary":
        """Collect the vocabulary of some passages."""
        counts = Counter(word for passage in passages for component in passage.words for word in component)
        words = sorted(word for word, count in counts.items() if count >= settings.min_count and settings.bag_of_words)
        types = sorted({label for passage in passages for label in passage.types})
        labels = Counter(label for passage in passages for label in passage.labels if label)
        found = cls(tuple(words), tuple(types), passages[0].pooled.shape[2], tuple(dict(labels.most_common())))
        if "encoder" not in passages[0].options:
            return found
        states = np.concatenate([passage.pooled for passage in passages], dtype=float)
        deviations = np.where(np.ptp(states, axis=0), states.std(0), 1)
        return replace(found, means=tuple(states.mean(0).flat), deviations=tuple(deviations.flat))

    def dense_width(self, settings: Settings) -> int:
        """Count the features before the bag of words."""
        return len(settings.poolings) * self.vector_size + (len(STRUCTURE) if settings.structure else 0)

    def width(self, settings: Settings) -> int:
        """Count all features."""
        return self.dense_width(settings) + len(self.words)


@dataclass(frozen=True)
class Batch:
    """B passages, longest first, packed as torch packs them: all first components, then all second ones, and so on."""

    order: np.ndarray  # [B] which passages
    lengths: np.ndarray  # [B]
    passage: np.ndarray  # [N] for each row, its place in `order`
    step: np.ndarray  # [N] for each row, its place in the passage
    rows: np.ndarray  # [N] into Table.features
    types: np.ndarray  # [N] into Vocabulary.types
    heads: np.ndarray  # [N] the step of the component that the row links to
    labels: np.ndarray  # [N] into Vocabulary.labels, or NO_LABEL for a root

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many passages are still running at each step."""
        return np.bincount(self.step)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first row of each step."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def candidates(self) -> np.ndarray:
        """[N, T]: whether a row's passage has a component at each step, to which the row could link."""
        return np.arange(self.lengths[0]) < self.lengths[self.passage, None]


class Table:
    """The features and labels of all components of some passages."""

    def __init__(self, passages: Sequence[Passage], vocabulary: Vocabulary, settings: Settings) -> None:
        if wrong := {passage.pooled.shape[2] for passage in passages} - {vocabulary.vector_size}:
            raise InputError(
                f"the model reads word vectors of size {vocabulary.vector_size}, not {min(wrong)}; "
                "make the passages with the vectors that it was trained on"
            )
        self.vocabulary = vocabulary
        self.lengths = np.array([len(passage) for passage in passages])
        self.offsets = np.cumsum(self.lengths) - self.lengths
        self.dense_width = vocabulary.dense_width(settings)
        self.features = np.zeros((self.lengths.sum(), vocabulary.width(settings)), np.float32)
        columns = {word: column for column, word in enumerate(vocabulary.words, self.dense_width)}
        poolings = [POOLINGS.index(name) for name in settings.poolings]
        means, deviations = np.reshape([vocabulary.means, vocabulary.deviations], (2, len(POOLINGS), -1))
        for passage, offset in zip(passages, self.offsets, strict=True):
            rows = self.features[offset : offset + len(passage)]
            pooled = (passage.pooled - means) / deviations if means.size else passage.pooled
            dense = np.hstack([pooled[:, poolings].reshape(len(passage), -1), passage.structure])
            rows[:, : self.dense_width] = dense[:, : self.dense_width]  # the structure is cut off if it is not wanted
            for row, words in zip(rows, passage.words, strict=True):
                row[[columns[word] for word in words if word in columns]] = 1
        self.types = _indices([kind for passage in passages for kind in passage.types], vocabulary.types)
        labels = [label for passage in passages for label in passage.labels or [""] * len(passage)]
        self.labels = _indices(labels, vocabulary.labels)
        self.heads = np.array([head for passage in passages for head in passage.heads])

    def batch(self, chosen: np.ndarray) -> Batch:
        """Pack the passages of some indices."""
        order = chosen[np.argsort(-self.lengths[chosen], kind="stable")]
        lengths = self.lengths[order]
        step, passage = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        rows = self.offsets[order][passage] + step
        return Batch(order, lengths, passage, step, rows, self.types[rows], self.heads[rows], self.labels[rows])

    def batches(self, chosen: np.ndarray, size: int) -> list[Batch]:
        """Divide passages into equal batches of about `size`, so that no step rests on a small remainder."""
        return [self.batch(part) for part in np.array_split(chosen, max(1, round(len(chosen) / size)))]


def _indices(values: Sequence[str], known: Sequence[str]) -> np.ndarray:
    index = {value: number for number, value in enumerate(known)}
    return np.array([index.get(value, NO_LABEL) for value in values])
