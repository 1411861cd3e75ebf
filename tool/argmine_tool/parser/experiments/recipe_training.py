"""A recipe for a parser: its corpora, its settings and the parser that it starts from; and how one is carried out."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from argmine import corpora
from argmine._support.paths import home
from argmine.document import Document
from argmine_tool.corpora import WRITTEN_CORPORA
from argmine_tool.corpora.labelled import TEXT_OF
from argmine_tool.parser import compact
from argmine_tool.parser.assembly import assemble
from argmine_tool.parser.corpus import held_out_tenth
from argmine_tool.parser.experiments import mixture
from argmine_tool.parser.fitting import fit
from argmine_tool.parser.settings import Settings
from argmine_tool.parser.store import PARSERS
from argmine_tool.parser.transfer import Start
from argmine_tool.parser.tuning import tune

ROBERTA, XLM_ROBERTA = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
REVISIONS = {  # on the Hugging Face hub
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    XLM_ROBERTA: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}

Parts = tuple[list[Document], list[Document]]  # for training, and for development


@dataclass(frozen=True)
class Recipe:
    """One training.

    Parameters
    ----------
    passes : mapping of str to float
        How often an epoch reads each corpus. One corpus keeps its labels. Several are mixed in the essays' labels.
    settings : mapping
        The fields of `Settings` that differ from the defaults.
    start : Recipe, optional
        The parser to go on from.
    mean_of : int
        In place of a training, take the mean of the weights of so many last stages (Wortsman et al. 2022). The
        corpora then give only the development texts, which choose the thresholds and the calibration.
    """

    passes: Mapping[str, float]
    settings: Mapping[str, Any] = field(default_factory=dict)
    start: "Recipe | None" = None
    mean_of: int = 0

    @property
    def folder(self) -> Path:
        """Where the parser is kept."""
        return home() / "parsers" / hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:12]

    def lineage(self) -> Iterator["Recipe"]:
        """The recipes that must be trained for this one, in order and with itself."""
        if self.start:
            yield from self.start.lineage()
        yield self


def parts(corpus: str) -> Parts:
    """A corpus's training and development documents. Where it has no split, a tenth of its texts is held out."""
    if corpus in WRITTEN_CORPORA:  # far easier than real texts, so they choose nothing
        return corpora.load(corpus), []
    if _has_splits(corpus):
        return corpora.load(f"{corpus}:train"), corpora.load(f"{corpus}:dev")
    development = held_out_tenth(documents := corpora.load(corpus))
    return [each for each in documents if each not in development], development


def _has_splits(corpus: str) -> bool:
    return corpus == "sample" or "train" in corpora.find(corpus).splits


def divided(recipe: Recipe) -> Parts:
    """What a recipe trains on, and what chooses its epoch, its thresholds and its calibration."""
    if len(recipe.passes) == 1:
        return parts(*recipe.passes)
    random = Random(recipe.folder.name)
    training: list[Document] = []
    development: list[Document] = []
    for corpus, passes in sorted(recipe.passes.items()):
        own, held_out = (mixture.relabelled(corpus, part) for part in parts(corpus))
        if corpus in (*WRITTEN_CORPORA, *TEXT_OF):  # in these, a text without components is one that argues nothing
            # All but `everyday` already have the layouts that people paste.
            training += (mixture.varied if corpus == "everyday" else mixture.repeated)(own, passes, random)
            development += held_out
        else:
            training += mixture.varied(mixture.whole_arguments(own), passes, random)
            development += held_out if _has_splits(corpus) else mixture.whole_arguments(held_out)
    return training, development


def trained(recipe: Recipe) -> Path:
    """Train a recipe's parser after those that it starts from, unless that was done before, and return its folder."""
    if PARSERS.holds_model(recipe.folder):
        return recipe.folder
    if recipe.mean_of:
        _save_mean(recipe)
        return recipe.folder
    start = Start(*PARSERS.load(trained(recipe.start))) if recipe.start else None
    settings = Settings(**recipe.settings)
    revision = REVISIONS.get(settings.encoder)
    # A multilingual encoder carries what it learned in English over to other languages.
    languages = [] if settings.encoder == XLM_ROBERTA else ["English"]
    fit(*divided(recipe), settings, recipe.folder, start=start, languages=languages, revision=revision)
    return recipe.folder


def _save_mean(recipe: Recipe) -> None:
    stages = list(recipe.lineage())[-recipe.mean_of - 1 : -1]
    descriptions, weights = zip(*(PARSERS.load(trained(each)) for each in stages), strict=True)
    mean = {name: np.mean([each[name] for each in weights], axis=0, dtype=np.float32) for name in weights[0]}
    last = descriptions[-1]
    stored = compact.packed(mean, last.settings.rounding)
    facts = last.training | {"identity": recipe.folder.name, "mean_of": [each.weights_sha256 for each in descriptions]}
    parser = assemble(replace(last, training=facts, calibration={}), compact.unpacked(stored), device="auto")
    tune(parser, divided(recipe)[1])
    PARSERS.save(recipe.folder, parser.description, stored)
