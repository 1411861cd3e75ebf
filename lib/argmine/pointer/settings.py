"""The settings of the network. Each of the paper's variants and ablations is a preset.

The defaults are the paper's, but for the length of training: it trains for 4,000 epochs and never stops early.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from argmine.errors import InputError
from argmine.text.passages import POOLINGS


@dataclass(frozen=True)
class Settings:
    """The features, the network and the training of a `JointPointer`, by the sections of the paper."""

    # Section 3.3: what a component is made of
    bag_of_words: bool = True
    min_count: int = 1
    poolings: tuple[str, ...] = POOLINGS
    structure: bool = True

    # Sections 3.1, 3.2 and 4: the network
    input_layer: bool = True
    activation: str = "sigmoid"  # of the input layer; the paper also tried `relu` and `elu`
    seq2seq: bool = True
    input_size: int = 512
    encoder_size: int = 256  # each way; the decoder starts from both final states, so it is twice this
    alpha: float = 0.5  # the weight of the link loss; 1 is the single-task model

    # Drop rates: of the LSTMs' inputs, and in two places where the paper may have had dropout too
    dropout: float = 0.9
    feature_dropout: float = 0.0
    output_dropout: float = 0.0

    # Training
    learning_rate: float = 0.001
    batch_size: int = 16
    validation_share: float = 0.1
    epochs: int = 200
    patience: int | None = 30  # epochs without a better validation accuracy before training stops
    keep: str = "best"  # the epoch whose weights are kept: the `best` on validation, or the `last`

    @classmethod
    def of(cls, preset: str, **changes: Any) -> "Settings":
        """Return the settings of one of `PRESETS`, with some changes. NumPy's numbers become Python's."""
        names = [each.name for each in fields(cls)]
        if unknown := changes.keys() - names:
            raise InputError(f"there is no setting {min(unknown)!r}; choose from {', '.join(names)}")
        plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in changes.items()}
        return cls(**PRESETS[preset] | plain)

    def __post_init__(self) -> None:
        object.__setattr__(self, "poolings", tuple(self.poolings))
        for name in ("bag_of_words", "structure", "input_layer", "seq2seq"):
            object.__setattr__(self, name, bool(getattr(self, name)))

        def require(name: str, holds: object, expected: str) -> None:
            if not holds:
                raise InputError(f"{name}={getattr(self, name)!r}, but it must be {expected}")

        for name in ("min_count", "input_size", "encoder_size", "batch_size", "epochs"):
            require(name, isinstance(getattr(self, name), int) and getattr(self, name) > 0, "a positive integer")
        for name in ("dropout", "feature_dropout", "output_dropout", "validation_share"):
            require(name, 0 <= getattr(self, name) < 1, "at least 0 and less than 1")
        require("alpha", 0 <= self.alpha <= 1, "between 0 and 1")
        require("learning_rate", self.learning_rate > 0, "positive")
        require("patience", self.patience is None or self.patience > 0, "positive, or None")
        require("poolings", set(self.poolings) <= set(POOLINGS), f"some of {POOLINGS}")
        require("activation", self.activation in ("sigmoid", "relu", "elu"), "'sigmoid', 'relu' or 'elu'")
        require("keep", self.keep in ("best", "last"), "'best' or 'last'")
        require("bag_of_words", self.bag_of_words or self.poolings or self.structure, "on if there is no other feature")
        if self.keep == "best" or self.patience:
            require("validation_share", self.validation_share, "above 0, unless keep='last' and patience=None")


PRESETS: dict[str, dict[str, Any]] = {
    # Table 1
    "Single-Task Model": {"alpha": 1.0},
    "Joint Model No Seq2Seq": {"seq2seq": False},
    "Joint Model No FC Input": {"input_layer": False},
    "Joint Model": {},
    # Table 3
    "No structural": {"structure": False},
    "No BOW": {"bag_of_words": False},
    "No Embeddings": {"poolings": ()},
    "Only Avg Emb": {"poolings": ("avg",)},
    "Only Max Emb": {"poolings": ("max",)},
    "Only Min Emb": {"poolings": ("min",)},
    "All features": {},
}
