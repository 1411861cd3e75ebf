"""What can be chosen when a parser is trained. The defaults are those of the shipped `essays`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from argmine.document import Document
from argmine.errors import InputError

SHIPPED = Path(__file__).parent / "models"
DEFAULT_MODEL = "general"
BLANK = "blank"  # in place of an encoder's name: a tiny one that was never pretrained, and needs no download
# Settings that learn the bundled sample in seconds.
TINY: dict[str, Any] = {
    "encoder": BLANK,
    "epochs": 8,
    "width": 32,
    "rank": 4,
    "adapter_rate": 0.01,
    "head_rate": 0.01,
    "masking": 0.0,
    "step_tokens": 100,
}
_FEWEST_WORDS, _MOST_WORDS = 75_000, 1_100_000  # that a training should read, over all its epochs


@dataclass(frozen=True)
class Settings:
    """The hyperparameters of a parser and of its training."""

    encoder: str = "FacebookAI/roberta-base"  # a name on the Hugging Face hub, or a folder
    epochs: int = 12  # `train` chooses by the size of the corpus, unless it is told
    seed: int = 0
    rank: int = 16  # of the adapter
    width: int = 384  # of a component's vector
    adapter_rate: float = 5e-4
    head_rate: float = 1e-3
    step_tokens: int = 320  # a step takes documents until it holds this many tokens
    masking: float = 0.1  # the share of tokens that training hides
    dropout: float = 0.2
    excerpts: float = 0.25  # the share of documents that also appear as a lone paragraph, or lose their title
    rare_labels: float = 0.5  # a relation label or attribute value weighs its frequency to the minus this power
    averaging: float = 0.1  # the share of all steps that the average of the weights looks back over
    gate: float = 0.0  # the weight in the loss of telling whether a text argues at all; at 0 there is no `model.Gate`
    decoys: float = 0.0  # false spans above this probability compete as targets in training; at 0 none do
    rounding: float = 0.0  # stores the weights in less space: see `compact.packed`. 0 keeps 16-bit floats

    def __post_init__(self) -> None:
        for name in ("epochs", "rank", "width", "step_tokens"):
            if not isinstance(value := getattr(self, name), int) or value < 1:
                raise InputError(f"{name} is {value!r}, but must be a whole number from 1")
        for name in (each.name for each in fields(self) if each.type is float):
            if not 0 <= (value := getattr(self, name)) < 1:
                raise InputError(f"{name} is {value!r}, but must be at least 0 and below 1")
        if self.width % 2:
            raise InputError(f"width is {self.width}, but must be even: half of it reads in each direction")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise InputError(f"seed is {self.seed!r}, but must be a whole number from 0 to {2**32 - 1}")


def epochs_for(documents: Sequence[Document]) -> int:
    """Choose the number of epochs: more than the default for a small corpus, and fewer for a large one."""
    words = sum(len(document.text.split()) for document in documents)
    enough, affordable = round(_FEWEST_WORDS / words), round(_MOST_WORDS / words)
    return min(40, max(4, enough, min(Settings.epochs, affordable)))


def check_names(names: Iterable[str]) -> None:
    """Refuse a name that is no setting's."""
    known = [each.name for each in fields(Settings)]
    if unknown := set(names) - set(known):
        raise InputError(f"there is no setting {min(unknown)!r}; there are {', '.join(known)}")


def from_text(given: Mapping[str, str]) -> dict[str, Any]:
    """Convert and check settings as they are typed on a command line."""
    check_names(given)
    values = {}
    for name, text in given.items():
        kind = type(getattr(Settings, name))
        try:
            values[name] = kind(text)
        except ValueError as error:
            expected = "a whole number" if kind is int else "a number"
            raise InputError(f"{name} is {text!r}, but must be {expected}") from error
    Settings(**values)
    return values
