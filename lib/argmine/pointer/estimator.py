"""The pointer model as an estimator: fit it on passages, predict their types and links, save it and load it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from argmine import text
from argmine._support.devices import choose_device
from argmine._support.model_folder import ModelStore
from argmine._support.stored import StoredFormat
from argmine._support.training import Arrays, Checkpoint, Scores, assign, run_epochs, to_arrays
from argmine.document import Document, as_documents
from argmine.errors import InputError
from argmine.pointer.batches import Table, Vocabulary
from argmine.pointer.engines import Engine, TorchEngine, new_network
from argmine.pointer.fast import choose_engine, step_digest
from argmine.pointer.network import Network
from argmine.pointer.prediction import EVALUATION_BATCH, Prediction, annotated, link_macro, predict
from argmine.pointer.settings import PRESETS, Settings
from argmine.text import Passage

_PASSAGES_AT_ONCE = 1024  # whose dense features prediction holds in memory


@dataclass(frozen=True)
class _Description:
    settings: Settings
    seed: int
    vocabulary: Vocabulary
    epoch: int
    curve: list[Scores]
    network: str  # the name of its class
    passage_options: dict[str, Any]
    trial_scores: list[float]  # what `_trial_scores` gave, which other equations would not give from the same weights
    weights_sha256: str | None = None


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"network": "Network", "passage_options": {}, "trial_scores": []}


# Version 3 only adds `activation` and the standardising, whose defaults are what the earlier models had.
_FORMAT = StoredFormat("argmine-pointer", _Description, [_from_version_1, dict])
_STORE = ModelStore("pointer model", "settings.json", _FORMAT)


class JointPointer(BaseEstimator):
    """Predicts the type of each component of a passage, and the component that it links to.

    It is a scikit-learn estimator. Passages carry their own gold labels, so no method needs a `y`.

    Parameters
    ----------
    preset : str
        A row name of the paper's Table 1 or 3.
    network : type
        `Network`, or a subclass with equations of your own.
    seed : int
        On one machine's CPU, the same seed gives the same model.
    device : {"auto", "cpu", "cuda"}
        On the CPU, the paper's network trains on one core.
    **changes
        Single `Settings` that differ from the preset's.

    Attributes
    ----------
    network_ : Network
        With the weights of the epoch that was kept.
    curve_ : list of dict
        The loss and the validation accuracies of each epoch.
    epoch_ : int
        The epoch whose weights were kept, from 1.

    Examples
    --------
    >>> import argmine
    >>> documents = argmine.corpora.load("sample")
    >>> passages = argmine.text.passages(documents[1:], model="blank")
    >>> JointPointer(epochs=2, input_size=16, encoder_size=8).fit(passages, progress=False).save("model")
    >>> (predicted,) = JointPointer.load("model").annotate(documents[:1])
    >>> len(predicted.components) == len(documents[0].components)
    True
    """

    def __init__(
        self,
        preset: str = "Joint Model",
        *,
        network: type[Network] = Network,
        seed: int = 0,
        device: str = "auto",
        **changes: Any,
    ) -> None:
        if preset not in PRESETS:
            raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
        if not (isinstance(network, type) and issubclass(network, Network)):
            raise InputError(f"network={network!r:.50}, but it must be the class Network or a subclass of it")
        self.settings = Settings.of(preset, **changes)
        self.preset, self.network, self.seed, self.device, self.changes = preset, network, seed, device, changes

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, with every one of the `Settings`."""
        return asdict(self.settings) | self._given()

    def set_params(self, **parameters: Any) -> Self:
        """Change parameters or single `Settings`, for the next `fit`."""
        self.__dict__.update(type(self)(**self._given() | parameters).__dict__)
        return self

    def __sklearn_clone__(self) -> Self:
        """Copy only the settings that were given, so that the others still follow the preset."""
        return type(self)(**self._given())

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return f"JointPointer({', '.join(f'{name}={value!r}' for name, value in self._given().items())})"

    def _given(self) -> dict[str, Any]:
        return {"preset": self.preset, "network": self.network, "seed": self.seed, "device": self.device} | self.changes

    def fit(
        self,
        passages: Sequence[Passage],
        y: None = None,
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
        table, device = Table([*passages, *watch], vocabulary, settings), str(choose_device(self.device))
        network = new_network(settings, vocabulary.width(settings), len(vocabulary.types), self.seed, self.network)
        engine = choose_engine(network, table, device)
        result = run_epochs(
            _Learner(engine, table, watch, settings, self.seed),
            [[epoch] for epoch in range(1, settings.epochs + 1)],
            patience=settings.patience,
            keep_last=settings.keep == "last",
            checkpoint=Checkpoint(Path(checkpoint), self._identity(engine, table, device)) if checkpoint else None,
            show_bar=progress,
        )
        if checkpoint:
            Path(checkpoint).unlink(missing_ok=True)
        name, options = self.network.__name__, dict(passages[0].options)
        description = _Description(settings, self.seed, vocabulary, result.epoch, result.curve, name, options, [])
        return self._adopt(description, result.weights, device)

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
        settings, predictions = self._fitted().settings, []
        for start in range(0, len(passages), _PASSAGES_AT_ONCE):
            table = Table(passages[start : start + _PASSAGES_AT_ONCE], self.vocabulary_, settings)
            engine = TorchEngine(self.network_, table, self.device_)
            predictions += predict(engine, table, np.arange(len(table.lengths)))
        return predictions

    def score(self, passages: Sequence[Passage], y: None = None) -> float:
        """Return the link macro F1 on some passages, which is what a grid search then maximises."""
        return link_macro(passages, self.predict(passages))

    def annotate(self, documents: Document | Iterable[Document], **options: Any) -> list[Document]:
        """Predict the argument graphs of documents whose components are marked.

        Parameters
        ----------
        documents : iterable of Document
            Only their texts and their components' spans are read.
        **options
            For `argmine.text.passages`, in place of those that the training passages had.

        Returns
        -------
        list of Document
            With the predicted types and relations, and without the implicit propositions.
        """
        options = self._fitted().passage_options | options
        if options.get("encoder", "") is None:
            raise InputError("this model's encoder was a function, which is not saved; pass it as `encoder`")
        documents = as_documents(documents)
        unlinked = [Document(str(number), each.text, tuple(each.explicit)) for number, each in enumerate(documents)]
        passages, found = text.passages(unlinked, **options), defaultdict(list)
        for passage, prediction in zip(passages, self.predict(passages), strict=True):
            found[int(passage.document)].append((passage.ids, prediction))
        return [annotated(document, found[number]) for number, document in enumerate(documents)]

    def save(self, folder: str | Path) -> None:
        """Write ``settings.json`` and ``weights.safetensors`` into a folder. No code is stored."""
        options = {name: None if callable(value) else value for name, value in self._fitted().passage_options.items()}
        description = replace(self._fitted(), passage_options=options, trial_scores=self._trial_scores())
        _STORE.save(Path(folder), description, to_arrays(self.network_.state_dict()))

    @classmethod
    def load(cls, folder: str | Path, *, network: type[Network] = Network, device: str = "auto") -> Self:
        """Read the model that `save` wrote. `network` must compute what the network that it was trained as did."""
        description, weights = _STORE.load(Path(folder))
        model = cls(network=network, seed=description.seed, device=device, **asdict(description.settings))
        remedy = f"the model in {folder} was trained as {description.network}; pass that class, unedited, as `network`"
        try:
            now, then = (
                model._adopt(description, weights, str(choose_device(device)))._trial_scores(),
                description.trial_scores,
            )
        except InputError as error:
            raise InputError(f"{error}: {remedy}") from error
        if then and not (len(now) == len(then) and np.allclose(now, then, atol=1e-3)):
            raise InputError(f"{network.__name__} gives other scores with these weights: {remedy}")
        return model

    def _adopt(self, description: _Description, weights: Arrays, device: str) -> Self:
        settings, vocabulary = description.settings, description.vocabulary
        network = new_network(settings, vocabulary.width(settings), len(vocabulary.types), kind=self.network)
        assign(network.state_dict(), weights)
        self.network_, self.vocabulary_, self.device_ = network, vocabulary, device
        self.epoch_, self.curve_, self._description = description.epoch, description.curve, description
        return self

    def _fitted(self) -> _Description:
        if not hasattr(self, "network_"):
            raise InputError("the model is not trained yet; call fit or load first")
        return self._description

    def _trial_scores(self) -> list[float]:
        """The network's scores on the CPU for one made-up passage of three components."""
        pooled = np.sin(np.arange(9 * self.vocabulary_.vector_size)).reshape(3, 3, -1)
        passage = Passage("", ("a", "b", "c"), ((),) * 3, pooled, np.eye(3, 4), ("",) * 3, (0, 0, 0))
        table = Table([passage], self.vocabulary_, self._fitted().settings)
        return np.concatenate(
            TorchEngine(self.network_, table, "cpu").scores(table.batch(np.array([0]))), None
        ).tolist()

    def _identity(self, engine: Engine, table: Table, device: str) -> str:
        """A digest of all that a training depends on. The first scores tell apart subclasses of one name."""
        first_scores = [each.round(3) for each in engine.scores(table.batch(np.array([table.lengths.argmax()])))]
        code = type(engine), self.network.__name__, step_digest()
        digest = hashlib.sha256(repr((self.settings, self.seed, device, code)).encode())
        for array in (table.features, table.lengths, table.types, table.heads, *first_scores):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


class _Learner:
    """An engine as the training loop sees it. The table's last passages are the watched ones."""

    def __init__(self, engine: Engine, table: Table, watch: Sequence[Passage], settings: Settings, seed: int) -> None:
        self.engine, self.table, self.watch, self.settings, self.seed = engine, table, watch, settings, seed
        self.weights, self.state, self.restore = engine.weights, engine.state, engine.restore
        given = len(table.lengths) - len(watch)
        held_out = max(1, round(given * settings.validation_share)) if settings.validation_share else 0
        self.validation, self.training = np.split(np.random.default_rng(seed).permutation(given), [held_out])
        self.watched = np.arange(given, len(table.lengths))

    def step(self, epoch: int) -> float:
        """Train for a whole epoch, which takes seconds and draws its batches and its dropout from one generator."""
        random = np.random.default_rng([self.seed, epoch])
        batches = self.table.batches(random.permutation(self.training), self.settings.batch_size)
        return float(np.mean([self.engine.step(batch, random) for batch in batches]))

    def evaluate(self) -> Scores:
        scores = {}
        if len(self.validation):
            links_right, types_right = [], []
            for batch in self.table.batches(self.validation, EVALUATION_BATCH):
                links, types, *_ = self.engine.scores(batch)
                links_right.extend(links.argmax(1) == batch.heads)
                types_right.extend(types.argmax(1) == batch.types)
            scores = {"validation_link": float(np.mean(links_right)), "validation_type": float(np.mean(types_right))}
        if self.watch:
            scores["watched_link_macro"] = link_macro(self.watch, predict(self.engine, self.table, self.watched))
        return scores

    def merit(self, scores: Scores) -> float:
        return scores.get("validation_link", 0.0)
