"""The training loop: epochs, selection on validation link accuracy, early stopping, and resumption."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from tqdm import tqdm

from argmine.errors import InputError
from argmine.paths import replacing
from argmine.pointer.batches import Batch, Table
from argmine.pointer.engines import Arrays, Engine
from argmine.pointer.settings import Settings

SECONDS_BETWEEN_CHECKPOINTS = 30.0
EVALUATION_BATCH = 64

Epoch = dict[str, float]


@dataclass
class Progress:
    curve: list[Epoch] = field(default_factory=list)
    best: Arrays = field(default_factory=dict)

    def best_epochs(self) -> list[int]:
        """The epochs, from 1, that share the highest validation link accuracy."""
        accuracies = np.array([epoch["validation_link"] for epoch in self.curve])
        return (1 + np.flatnonzero(accuracies == accuracies.max())).tolist()

    def is_finished(self, settings: Settings) -> bool:
        waited = len(self.curve) - self.best_epochs()[0] if self.curve and settings.patience else -1
        return len(self.curve) >= settings.epochs or waited >= (settings.patience or 0)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: str  # of the settings, seed and data, so that one training never continues another

    def save(self, engine: Engine, progress: Progress) -> None:
        arrays = {f"engine/{name}": value for name, value in engine.state().items()}
        arrays |= {f"best/{name}": np.ascontiguousarray(value) for name, value in progress.best.items()}
        with replacing(self.path) as scratch:
            save_file(arrays, scratch, {"identity": self.identity, "curve": json.dumps(progress.curve)})

    def resume(self, engine: Engine) -> Progress:
        if not self.path.exists():
            return Progress()
        with safe_open(self.path, "numpy") as saved:
            if (saved.metadata() or {}).get("identity") != self.identity:
                raise InputError(f"{self.path} is from a training with other settings or data; delete or rename it")
            parts: dict[str, Arrays] = {"engine": {}, "best": {}}
            for key in saved.keys():  # noqa: SIM118
                part, name = key.split("/")
                parts[part][name] = saved.get_tensor(key)
            engine.restore(parts["engine"])
            return Progress(json.loads(saved.metadata()["curve"]), parts["best"])


def accuracies(engine: Engine, batches: list[Batch]) -> Epoch:
    right = np.zeros(2)
    for batch in batches:
        links, types = engine.scores(batch)
        right += (links.argmax(1) == batch.heads).sum(), (types.argmax(1) == batch.types).sum()
    link, kind = right / sum(len(batch.rows) for batch in batches)
    return {"validation_link": float(link), "validation_type": float(kind)}


def train(
    engine: Engine,
    table: Table,
    count: int,
    settings: Settings,
    seed: int,
    *,
    checkpoint: Checkpoint | None = None,
    watch: Callable[[], Epoch] | None = None,
    show_progress: bool = True,
) -> tuple[Arrays, list[Epoch], int]:
    """Train on the first `count` passages of a table. Returns the weights kept, the curve, and the epoch kept."""
    held_out = max(1, round(count * settings.validation_share)) if settings.validation_share else 0
    validation, training = np.split(np.random.default_rng(seed).permutation(count), [held_out])
    validation_batches = table.batches(validation, EVALUATION_BATCH) if held_out else []
    progress = checkpoint.resume(engine) if checkpoint else Progress()
    saved_at = time.monotonic()
    with tqdm(total=settings.epochs, initial=len(progress.curve), unit="epoch", disable=not show_progress) as bar:
        while not progress.is_finished(settings):
            random = np.random.default_rng([seed, 1 + len(progress.curve)])  # so a resumed epoch is the same epoch
            batches = table.batches(random.permutation(training), settings.batch_size)
            epoch = {"loss": float(np.mean([engine.step(batch, random) for batch in batches]))}
            epoch |= accuracies(engine, validation_batches) if held_out else {}
            progress.curve.append(epoch | (watch() if watch else {}))
            # Of equally good epochs the later is kept: a validation set of 8 texts ties often.
            if settings.keep == "best" and progress.best_epochs()[-1] == len(progress.curve):
                progress.best = engine.weights()
            if checkpoint and time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
                checkpoint.save(engine, progress)
                saved_at = time.monotonic()
            bar.set_postfix(epoch, refresh=False)
            bar.update()
    if checkpoint:
        checkpoint.path.unlink(missing_ok=True)
    if settings.keep == "best":
        return progress.best, progress.curve, progress.best_epochs()[-1]
    return engine.weights(), progress.curve, len(progress.curve)
