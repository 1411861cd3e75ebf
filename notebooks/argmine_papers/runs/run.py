"""A run, which is one method applied to one split of a corpus, and the key that names its record."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from argmine import corpora
from argmine._support.paths import home
from argmine._support.source import digest
from argmine.corpora.splitting import Split
from argmine.document import Document
from argmine.errors import InputError
from argmine.text.annotation import BLANK
from argmine.text.vectors import is_file

Tables = dict[str, pd.DataFrame]
METHODS: dict[str, "Method"] = {}  # all that have been defined, by name: a record names its method

# The migrations of keys. When a run gains a setting, enter here the value that earlier runs had without saying so.
# A key leaves the setting out at that value, so their records are still found.
EARLIER_VALUES = {
    "activation": "sigmoid",
    "processor": "AVX512",  # of a timing
    "model_version": "3.8.0",
    "vectors_version": "3.8.0",
    "revision": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",  # of FacebookAI/roberta-base
}


@dataclass(frozen=True)
class Method:
    """How one kind of run is computed.

    Parameters
    ----------
    name : str
        The folder of its records. It is part of their keys, so it never changes.
    compute : callable
        ``compute(run, prepared, split)`` returns the record's tables. It may run on another machine. `split` is the
        ids of the training and the held-out documents, or None.
    prepare : callable
        ``prepare(documents, **run.reading)`` is called once for all runs that read a corpus in the same way.
    title : str, optional
        What messages call the method. By default its name.
    tolerance : float, callable or None
        How far an F1 of a training may lie from its record's when `argmine verify` computes it again, or a function
        that gives this for a run. 0 says that the method is deterministic. None marks a measurement of speed, which
        no rerun gives again: its record stands for the commit and the machine that it names, and for no later source.
    loss_tolerance : float
        By what share a training's losses may differ from the recorded ones.
    first_steps : callable, optional
        ``first_steps(run)`` is a short run whose learning curve is the beginning of that of `run`, or None.
    slowdown : callable
        ``slowdown()`` is about how many times as long as its records a run takes with today's source.
    version : int
        Part of its records' keys.
    seconds_spent : callable, optional
        For a method that resumes: ``seconds_spent(run)`` is the time that its checkpoint has already cost.
    """

    name: str
    compute: Callable[["Run", Any, Any], Tables]
    prepare: Callable[..., Any] = list
    _: KW_ONLY
    title: str = ""
    tolerance: float | Callable[["Run"], float] | None = 0
    loss_tolerance: float = 0.001
    first_steps: Callable[["Run"], "Run | None"] = lambda run: None
    slowdown: Callable[[], float] = lambda: 1
    version: int = 1
    seconds_spent: Callable[["Run"], float] | None = None

    def __post_init__(self) -> None:
        METHODS[self.name] = self

    def __str__(self) -> str:
        return self.title or self.name


@dataclass(frozen=True)
class OwnCorpus:
    """The user's documents, with their digest, and one split of them. Runs share an input whatever their splits."""

    digest: str
    documents: Sequence[Document] = field(compare=False, repr=False)
    split: Split | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Run:
    """One computation whose result is recorded.

    Parameters
    ----------
    method : Method
    corpus : str
        Empty for a method that makes its own input, and with `own`.
    split : str
        A name that `corpora.split` knows, or empty for the whole corpus.
    seed : int
    reading : mapping
        How the corpus is turned into the method's input.
    settings : mapping
        The method's own settings.
    scratch : Path, optional
        The folder for its checkpoint, from which an interrupted training resumes. The runner sets it.
    own : OwnCorpus, optional
        In place of `corpus` and `split`.
    """

    method: Method
    corpus: str
    split: str = ""
    seed: int = 0
    reading: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    scratch: Path | None = None
    own: OwnCorpus | None = None

    @classmethod
    def described_by(cls, description: Mapping[str, Any]) -> "Run":
        """The run that a record describes. Its method must have been defined."""
        reading = {name: value for name, value in description["reading"].items() if not name.endswith("_version")}
        corpus, split, seed, settings = (description[name] for name in ("corpus", "split", "seed", "settings"))
        return cls(METHODS[description["method"]], corpus, split, seed, reading, settings)

    @cached_property
    def description(self) -> dict[str, Any]:
        """Everything that decides the result, but for the source."""
        reading = dict(self.reading)
        for name in ("model", "vectors"):
            source = reading.get(name) or BLANK
            if name == "vectors" and is_file(source):
                reading[name] = _digest_of_vectors(Path(source))
            elif source != BLANK:
                reading[f"{name}_version"] = _installed_version(source)
        own = digest(json.dumps([self.own.digest, self.own.split])) if self.own else ""
        return {
            "method": self.method.name,
            "version": self.method.version,
            "corpus": self.corpus,
            "digest": corpora.digest(self.corpus) if self.corpus else own,
            "split": self.split,
            "seed": self.seed,
            "reading": _canonical(reading),
            "settings": _canonical(self.settings),
        }

    @cached_property
    def key(self) -> str:
        """The path of the record in a folder of records, without its suffix."""
        return key_of(self.description)

    @property
    def tolerance(self) -> float | None:
        """Its method's tolerance for this run."""
        return self.method.tolerance(self) if callable(self.method.tolerance) else self.method.tolerance

    @property
    def checkpoint(self) -> Path:
        """Where a training keeps its state until it is done."""
        return (self.scratch or home() / "checkpoints") / self.key


def key_of(description: Mapping[str, Any]) -> str:
    """The key of the run with this description."""
    keyed = dict(description)
    for part in ("reading", "settings"):
        keyed[part] = dict(item for item in keyed[part].items() if item not in EARLIER_VALUES.items())
    name = keyed["corpus"], keyed["split"], digest(json.dumps(keyed, sort_keys=True))
    return f"{keyed['method']}/" + "-".join(filter(None, name))


def _canonical(value: Any) -> Any:
    """One spelling for equal settings: 1.0 is 1, and a tuple is a list."""
    if isinstance(value, Mapping):
        return {key: _canonical(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


@cache
def _installed_version(spacy_model: str) -> str:
    """A model that is not installed counts as the version of the shipped records, so that redrawing needs none."""
    return next((each.version for each in metadata.distributions(name=spacy_model)), EARLIER_VALUES["model_version"])


def _digest_of_vectors(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path}: no such file of word vectors")
    return _digest_of_file(path.resolve(), path.stat().st_mtime_ns)


@cache
def _digest_of_file(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
