"""The training loop: epochs of steps, the choice of the best epoch, early stopping, and checkpoints to resume from."""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from argmine._support.paths import replacing
from argmine.errors import InputError, UnavailableError

SECONDS_BETWEEN_CHECKPOINTS = 45

Arrays = dict[str, np.ndarray]
Scores = dict[str, float]


class Learner(Protocol):
    """A model in training, as the loop sees it."""

    def step(self, step: Any, /) -> float:
        """Take one step of the plan, and return its loss. Its random draws must depend on `step` alone."""

    def evaluate(self) -> Scores:
        """Score the model on held-out data."""

    def merit(self, scores: Scores) -> float:
        """Return the one number by which epochs are compared."""

    def weights(self) -> Arrays:
        """Return a copy of the weights that `evaluate` scores."""

    def state(self) -> Arrays:
        """Return all that `restore` needs to go on as if never interrupted."""

    def restore(self, state: Arrays) -> None:
        """Go back to a state."""


@dataclass
class Progress:
    """How far a training has come, and its result so far."""

    curve: list[Scores] = field(default_factory=list)  # the mean loss and the scores of each finished epoch
    losses: list[float] = field(default_factory=list)  # of the steps of the current epoch
    seconds: float = 0.0
    epoch: int = 0  # the one that is kept, from 1
    weights: Arrays = field(default_factory=dict)  # of that epoch


@dataclass(frozen=True)
class Checkpoint:
    """A safetensors file that holds a learner's state and the loop's progress."""

    path: Path
    identity: str  # a digest of the settings and the data, so that one training never continues another

    def save(self, learner: Learner, progress: Progress) -> None:
        """Replace the file in one step."""
        import safetensors.numpy

        arrays = _nested("state", learner.state()) | _nested("kept", progress.weights)
        notes = {"identity": self.identity, "progress": json.dumps(vars(progress) | {"weights": None})}
        write_files({self.path: safetensors.numpy.save(arrays, notes)})

    def resume(self, learner: Learner) -> Progress:
        """Restore the learner from the file, or create the file if this is the start."""
        import safetensors.numpy

        if not self.path.exists():
            self.save(learner, Progress())  # now, so that a folder that cannot be written costs no time
            return Progress()
        notes = _notes(self.path)
        if notes.get("identity") != self.identity or "progress" not in notes:
            raise InputError(
                f"{self.path} is from a training with other settings or data. Give those again to finish it, "
                "or delete it to start afresh."
            )
        arrays = safetensors.numpy.load_file(self.path)
        learner.restore(_part("state", arrays))
        return Progress(**json.loads(notes["progress"]) | {"weights": _part("kept", arrays)})


def seconds_spent(checkpoint: Path) -> float:
    """Return how long a training has run up to its checkpoint, or 0 if there is none."""
    return json.loads(_notes(checkpoint).get("progress", "{}")).get("seconds", 0.0) if checkpoint.exists() else 0.0


def _notes(checkpoint: Path) -> dict[str, str]:
    import safetensors

    try:
        with safetensors.safe_open(checkpoint, "numpy") as saved:
            return saved.metadata() or {}
    except (safetensors.SafetensorError, OSError) as error:
        raise InputError(f"{checkpoint} is damaged, or no checkpoint ({error}); delete it to start afresh") from error


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write files in full before any of them takes its place, which they then do in the given order."""
    try:
        with ExitStack() as stack:
            for path in reversed(list(contents)):
                stack.enter_context(replacing(path)).write_bytes(contents[path])
    except OSError as error:
        raise UnavailableError(
            f"{path} cannot be written ({error.strerror}). What was saved before is unharmed: make room or choose "
            "another folder, and run this again."
        ) from error


def run_epochs(
    learner: Learner,
    plan: Sequence[Sequence[Any]],
    *,
    patience: int | None = None,
    keep_last: bool = False,
    checkpoint: Checkpoint | None = None,
    after_epoch: Callable[[int, Scores], None] = lambda number, scores: None,
    show_bar: bool | None = None,
) -> Progress:
    """Train, and keep the weights of the best epoch. Of equally good epochs the last is kept.

    Parameters
    ----------
    learner : Learner
        The model and its optimizer.
    plan : sequence of sequence
        The steps of each epoch.
    patience : int, optional
        Stop after this many epochs without a gain in merit.
    keep_last : bool
        Keep the last epoch, whatever its merit.
    checkpoint : Checkpoint, optional
        Where to resume from and to save to. The caller deletes it once the result is safe.
    after_epoch : callable
        Is told each epoch's number, from 1, and its loss and scores.
    show_bar : bool, optional
        Whether to draw a progress bar. By default, only in a terminal.
    """
    progress = checkpoint.resume(learner) if checkpoint else Progress()
    done = sum(map(len, plan[: len(progress.curve)])) + len(progress.losses)
    steps = [step for epoch in plan for step in epoch]
    merits = [learner.merit(scores) for scores in progress.curve]
    saved_at = time.monotonic()
    remaining: Iterable[Any] = steps[done:]
    if show_bar is not False:
        from tqdm import tqdm

        remaining = tqdm(remaining, total=len(steps), initial=done, disable=False if show_bar else None)
    for step in remaining:
        if patience and merits and len(merits) - 1 - np.argmax(merits) >= patience:
            break
        started = time.monotonic()
        progress.losses.append(learner.step(step))
        if not np.isfinite(progress.losses[-1]):
            raise InputError(
                f"The loss is {progress.losses[-1]} in epoch {len(progress.curve) + 1}, so the training has failed. "
                "The learning rate may be too high. In a network of your own, look for arithmetic on the link scores "
                "after masking: they hold -inf, and its gradient is NaN, so mask them last."
            )
        if len(progress.losses) == len(plan[len(progress.curve)]):
            scores = {"loss": float(np.mean(progress.losses))} | learner.evaluate()
            progress.curve.append(scores)
            progress.losses.clear()
            merits.append(learner.merit(scores))
            if keep_last or merits[-1] == max(merits):
                progress.epoch, progress.weights = len(merits), learner.weights()
            after_epoch(len(merits), scores)
        progress.seconds += time.monotonic() - started
        if checkpoint and time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            checkpoint.save(learner, progress)
            saved_at = time.monotonic()
    return progress


def _nested(prefix: str, arrays: Arrays) -> Arrays:
    """Put named arrays under a prefix, because a safetensors file has one flat list of names."""
    return {f"{prefix}/{name}": np.require(array, requirements="C") for name, array in arrays.items()}


def _part(prefix: str, arrays: Arrays) -> Arrays:
    """Take out what `_nested` put under a prefix."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


def to_arrays(tensors: Mapping[str, torch.Tensor]) -> Arrays:
    """Copy named tensors from any device."""
    return {name: tensor.numpy(force=True).copy() for name, tensor in tensors.items()}


@torch.no_grad()
def assign(tensors: Mapping[str, torch.Tensor], arrays: Arrays) -> None:
    """Overwrite each tensor with the array of its name."""
    for name, tensor in tensors.items():
        if name not in arrays or arrays[name].shape != tensor.shape:
            raise InputError(f"the stored weight {name} is missing, or does not fit the model's settings")
        tensor.copy_(torch.tensor(arrays[name]))
