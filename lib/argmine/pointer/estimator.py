"""The pointer model as an estimator: fit it on passages, predict their types and links, save it and load it."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax

from argmine._support.devices import choose_device
from argmine._support.model_folder import ModelStore
from argmine._support.stored import StoredFormat
from argmine._support.training import Arrays, Checkpoint, Scores, assign, run_epochs, to_arrays
from argmine.decoding import greedy
from argmine.errors import InputError
from argmine.metrics.f1 import by_document, tally_links, total_f1
from argmine.pointer.batches import Table, Vocabulary
from argmine.pointer.engines import Engine, TorchEngine, new_network
from argmine.pointer.fast.cpu import CpuEngine
from argmine.pointer.fast.cuda import CudaEngine
from argmine.pointer.network import Network
from argmine.pointer.settings import PRESETS, Settings
from argmine.text.passages import Passage

_EVALUATION_BATCH = 64
_PASSAGES_AT_ONCE = 1024  # whose dense features prediction holds in memory


@dataclass(frozen=True, eq=False)
class Prediction:
    """What the model says of one passage of n components.

    Attributes
    ----------
    types : tuple of str
        Each component's type.
    heads : tuple of int
        The component that each links to, or itself for a root. They are chosen one by one, as in the paper, and so may
        form a cycle; ``decoding.spanning_forest(link_scores)`` never does.
    link_scores : ndarray of shape (n, n)
        The log probabilities of Equation 4.
    """

    types: tuple[str, ...]
    heads: tuple[int, ...]
    link_scores: np.ndarray


@dataclass(frozen=True)
class _Description:
    settings: Settings
    seed: int
    vocabulary: Vocabulary
    epoch: int
    curve: list[Scores]
    weights_sha256: str | None = None


_STORE = ModelStore("pointer model", "settings.json", StoredFormat("argmine-pointer", _Description))


class JointPointer:
    """Predicts the type of each component of a passage, and the component that it links to.

    Parameters
    ----------
    preset : str
        A row name of the paper's Table 1 or 3.
    seed : int
        On one machine's CPU, the same seed gives the same model.
    device : {"auto", "cpu", "cuda"}
        On the CPU, training takes one core.
    **changes
        Single `Settings` that differ from the preset's.

    Attributes
    ----------
    curve_ : list of dict
        The loss and the validation accuracies of each epoch.
    epoch_ : int
        The epoch whose weights were kept, from 1.

    Examples
    --------
    >>> import argmine
    >>> passages = argmine.text.passages(argmine.corpora.load("sample"), model="blank")
    >>> model = JointPointer(epochs=2, input_size=16, encoder_size=8).fit(passages[1:], progress=False)
    >>> model.save("model")
    >>> (prediction,) = JointPointer.load("model").predict(passages[:1])
    >>> len(prediction.heads) == len(passages[0])
    True
    """

    def __init__(self, preset: str = "Joint Model", *, seed: int = 0, device: str = "auto", **changes: Any) -> None:
        if preset not in PRESETS:
            raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
        self.settings = Settings(**PRESETS[preset] | changes)
        self.seed = seed
        self.device = str(choose_device(device))

    def fit(
        self,
        passages: Sequence[Passage],
        *,
        checkpoint: str | Path | None = None,
        watch: Sequence[Passage] = (),
        progress: bool = True,
    ) -> Self:
        """Train, holding out a share of the passages to choose the epoch.

        Parameters
        ----------
        passages : sequence of Passage
            With their gold types and links.
        checkpoint : path, optional
            A file from which an interrupted training resumes. It is deleted at the end.
        watch : sequence of Passage
            Their link macro F1 is added to `curve_` after every epoch, and decides nothing.
        progress : bool
            Whether to draw a progress bar.

        Returns
        -------
        JointPointer
            This model.
        """
        if len(passages) < 2:
            raise InputError(f"training needs at least 2 passages, but got {len(passages)}")
        settings, vocabulary = self.settings, Vocabulary.of(passages, self.settings)
        table = Table([*passages, *watch], vocabulary, settings)
        network = new_network(settings, vocabulary.width(settings), len(vocabulary.types), self.seed)
        engine = CpuEngine(network, table) if self.device == "cpu" else CudaEngine(network, table, self.device)
        result = run_epochs(
            _Learner(engine, table, watch, settings, self.seed),
            [[epoch] for epoch in range(1, settings.epochs + 1)],
            patience=settings.patience,
            keep_last=settings.keep == "last",
            checkpoint=Checkpoint(Path(checkpoint), self._identity(table)) if checkpoint else None,
            show_bar=progress,
        )
        if checkpoint:
            Path(checkpoint).unlink(missing_ok=True)
        return self._adopt(_Description(settings, self.seed, vocabulary, result.epoch, result.curve), result.weights)

    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        """Type and link the components of some passages.

        Parameters
        ----------
        passages : sequence of Passage
            Made with the options that the training passages had.

        Returns
        -------
        list of Prediction
            One for each passage.
        """
        network, predictions = self._fitted(), []
        for start in range(0, len(passages), _PASSAGES_AT_ONCE):
            table = Table(passages[start : start + _PASSAGES_AT_ONCE], self.vocabulary_, self.settings)
            predictions += _predict(TorchEngine(network, table, self.device), table, np.arange(len(table.lengths)))
        return predictions

    def save(self, folder: str | Path) -> None:
        """Write ``settings.json`` and ``weights.safetensors`` into a folder."""
        weights = to_arrays(self._fitted().state_dict())
        description = _Description(self.settings, self.seed, self.vocabulary_, self.epoch_, self.curve_)
        _STORE.save(Path(folder), description, weights)

    @classmethod
    def load(cls, folder: str | Path, *, device: str = "auto") -> Self:
        """Read the model that `save` wrote into a folder."""
        description, weights = _STORE.load(Path(folder))
        return cls(seed=description.seed, device=device, **asdict(description.settings))._adopt(description, weights)

    def _adopt(self, description: _Description, weights: Arrays) -> Self:
        vocabulary = description.vocabulary
        network = Network(self.settings, vocabulary.width(self.settings), len(vocabulary.types))
        assign(network.state_dict(), weights)
        self.network_, self.vocabulary_ = network, vocabulary
        self.epoch_, self.curve_ = description.epoch, description.curve
        return self

    def _fitted(self) -> Network:
        if not hasattr(self, "network_"):
            raise InputError("the model is not trained yet; call fit or load first")
        return self.network_

    def _identity(self, table: Table) -> str:
        digest = hashlib.sha256(repr((self.settings, self.seed, self.device)).encode())
        for array in (table.features, table.lengths, table.types, table.heads):
            digest.update(array.data)
        return digest.hexdigest()


class _Learner:
    """An engine as the training loop sees it. The table's last passages are the watched ones."""

    def __init__(self, engine: Engine, table: Table, watch: Sequence[Passage], settings: Settings, seed: int) -> None:
        self.engine, self.table, self.watch, self.settings, self.seed = engine, table, watch, settings, seed
        self.weights, self.state, self.restore = engine.weights, engine.state, engine.restore
        count = len(table.lengths) - len(watch)
        held_out = max(1, round(count * settings.validation_share)) if settings.validation_share else 0
        self.validation, self.training = np.split(np.random.default_rng(seed).permutation(count), [held_out])
        self.watched = np.arange(count, len(table.lengths))

    def step(self, epoch: int) -> float:
        """Train for a whole epoch, which takes seconds and draws its batches and its dropout from one generator."""
        random = np.random.default_rng([self.seed, epoch])
        batches = self.table.batches(random.permutation(self.training), self.settings.batch_size)
        return float(np.mean([self.engine.step(batch, random) for batch in batches]))

    def evaluate(self) -> Scores:
        scores = {}
        if len(self.validation):
            links_right, types_right = [], []
            for batch in self.table.batches(self.validation, _EVALUATION_BATCH):
                links, types = self.engine.scores(batch)
                links_right.extend(links.argmax(1) == batch.heads)
                types_right.extend(types.argmax(1) == batch.types)
            scores = {"validation_link": float(np.mean(links_right)), "validation_type": float(np.mean(types_right))}
        if self.watch:
            pairs = zip(self.watch, _predict(self.engine, self.table, self.watched), strict=True)
            counts = by_document(("all", tally_links(gold.heads, predicted.heads)) for gold, predicted in pairs)
            scores["watched_link_macro"] = float(total_f1(counts)["link_macro"])
        return scores

    def merit(self, scores: Scores) -> float:
        return scores.get("validation_link", 0.0)


def _predict(engine: Engine, table: Table, passages: np.ndarray) -> list[Prediction]:
    predictions = {}
    for batch in table.batches(passages, _EVALUATION_BATCH):
        links, types = engine.scores(batch)
        links = log_softmax(links, axis=1)  # Equation 4
        for place, (passage, length) in enumerate(zip(batch.order, batch.lengths, strict=True)):
            rows = batch.starts[:length] + place
            labels = tuple(table.vocabulary.types[best] for best in types[rows].argmax(1))
            predictions[passage] = Prediction(labels, greedy(links[rows, :length]), links[rows, :length])
    return [predictions[passage] for passage in passages]
