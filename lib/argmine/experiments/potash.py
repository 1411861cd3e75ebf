"""The runs behind Potash, Romanov and Rumshisky 2017."""

from dataclasses import asdict, dataclass
from typing import Any

from argmine.experiments.profiles import Profile
from argmine.experiments.run import Run
from argmine.pointer.settings import PRESETS, Settings


@dataclass(frozen=True)
class Plan:
    """A profile with a notebook's overrides; 0 and "" leave the profile's value."""

    profile: Profile
    seeds: int = 0
    folds: int = 0
    epochs: int = 0
    vectors: str = ""

    def pointer(self, corpus: str, split: str, seed: int, preset: str = "Joint Model", **changes: Any) -> Run:
        reading = {"model": self.profile.language_model, "vectors": self.vectors or None}
        reading |= {"lead_in": changes.pop("lead_in", True), "links": changes.pop("links", "peldszus")}
        length = {"epochs": self.epochs} if self.epochs else {}
        settings = Settings(**{**getattr(self.profile, corpus), **length, **PRESETS[preset], **changes})
        return Run("pointer", self.profile.corpus(corpus), split, seed, reading, asdict(settings))

    def essays(self, preset: str = "Joint Model", **changes: Any) -> list[Run]:
        """One run a seed, on the official split."""
        seeds = range(self.seeds or self.profile.seeds)
        return [self.pointer("essays", "official", seed, preset, **changes) for seed in seeds]

    def microtexts(self, kind: str = "fold", **changes: Any) -> list[Run]:
        """One run a fold, each with a seed of its own."""
        folds = range(self.folds or self.profile.folds)
        return [self.pointer("microtexts", f"{kind}-{fold}", fold, **changes) for fold in folds]
