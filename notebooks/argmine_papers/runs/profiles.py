"""The profiles, which say how much data and training an experiment gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from argmine.text.annotation import BLANK, MODEL


@dataclass(frozen=True)
class Profile:
    """A size of experiment.

    Attributes
    ----------
    name : str
    seeds : int
        The runs for each row of a table on the essays, and the repetitions of a cross-validation on AraucariaDB.
    folds : int
        How many of the microtexts' 50 published folds are used.
    essays, microtexts : mapping
        The pointer model's settings on that corpus.
    """

    name: str
    seeds: int
    folds: int
    essays: Mapping[str, Any]
    microtexts: Mapping[str, Any]

    @property
    def is_sample(self) -> bool:
        """Whether the bundled sample stands in for every corpus."""
        return self.name == "sample"

    @property
    def language_model(self) -> str:
        """The spaCy model that tags the texts."""
        return BLANK if self.is_sample else MODEL

    def corpus(self, name: str) -> str:
        """The corpus that is used where the paper used `name`."""
        return "sample" if self.is_sample else name


_TINY = {"input_size": 32, "encoder_size": 16, "epochs": 20, "patience": None, "learning_rate": 0.02}
_PAPERS_SCHEDULE = {"epochs": 4000, "patience": None}

PROFILES = {
    "sample": Profile("sample", seeds=2, folds=5, essays=_TINY, microtexts=_TINY),
    # The microtexts' 9 validation texts are too few to stop early by.
    "standard": Profile("standard", 5, 50, {"min_count": 4}, {"epochs": 300, "patience": None}),
    "paper": Profile("paper", 5, 50, {"min_count": 4} | _PAPERS_SCHEDULE, _PAPERS_SCHEDULE),
}
