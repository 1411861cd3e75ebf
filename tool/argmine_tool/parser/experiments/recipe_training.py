"""A recipe for a parser: its corpora, its settings and the parser that it starts from; and how one is carried out."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

from argmine import corpora
from argmine._support.paths import home
from argmine.document import Document
from argmine_tool.parser.corpus import held_out_tenth
from argmine_tool.parser.experiments import mixture
from argmine_tool.parser.settings import Settings

if TYPE_CHECKING:
    from argmine_tool.parser.api import Parser

ROBERTA, ROBERTA_LARGE = "FacebookAI/roberta-base", "FacebookAI/roberta-large"
XLM_ROBERTA = "FacebookAI/xlm-roberta-base"
DEBERTA_NLI = "cross-encoder/nli-deberta-v3-base"
REVISIONS = {  # on the Hugging Face hub
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    ROBERTA_LARGE: "722cf37b1afa9454edce342e7895e588b6ff1d59",
    XLM_ROBERTA: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    DEBERTA_NLI: "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
}

_WRITTEN = ("everyday", "untidy", "untidy-2")
REAL = ("web", "products-2004", "products-2008", "masc")  # other people's everyday texts, model-labelled
_BY_OUR_GUIDE = (*_WRITTEN, *REAL)  # in these, a text without components is one that argues nothing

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
    documents : int
        Use only so many of one corpus's documents, the development ones included, as a user with few would. 0 is all.
    """

    passes: Mapping[str, float]
    settings: Mapping[str, Any] = field(default_factory=dict)
    start: "Recipe | None" = None
    documents: int = 0

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> "Recipe":
        """The reverse of `dataclasses.asdict`."""
        kind = Mean if "stages" in fields else Recipe
        return kind(**{**fields, "start": fields["start"] and Recipe.from_dict(fields["start"])})

    @property
    def is_mixed(self) -> bool:
        """Whether it trains on several corpora."""
        return len(self.passes) > 1

    @property
    def folder(self) -> Path:
        """Where the parser is kept, for those that start from it."""
        digest = hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:12]
        return home() / "parsers" / digest

    def with_seed(self, seed: int) -> "Recipe":
        """The same training with other random draws. The parser that it starts from stays the same."""
        # Seed 0 is left unsaid, so that it has this recipe's folder and record.
        return replace(self, settings={**self.settings, "seed": seed}) if seed else self

    def lineage(self) -> Iterator["Recipe"]:
        """The recipes that must be trained for this one, in order and with itself."""
        if self.start:
            yield from self.start.lineage()
        yield self

    def averaged(self, stages: int) -> "Mean":
        """The mean of the weights of this recipe's last stages, which must have the same labels."""
        return Mean(self.passes, self.settings, self, stages=stages)


@dataclass(frozen=True)
class Mean(Recipe):
    """No training, but the mean of the weights of the last `stages` (Wortsman et al. 2022).

    Its corpora only give the development texts, which choose its thresholds and calibration.
    """

    stages: int = 2


def parts(corpus: str) -> Parts:
    """A corpus's training and development documents. Where it has no split, a tenth of its texts is held out."""
    if corpus in _WRITTEN:  # far easier than real texts, so they choose nothing
        return corpora.load(corpus), []
    if _has_splits(corpus):
        return corpora.load(f"{corpus}:train"), corpora.load(f"{corpus}:dev")
    return _held_out(corpora.load(corpus))


def _has_splits(corpus: str) -> bool:
    return corpus == "sample" or "train" in corpora.find(corpus).splits


def _held_out(documents: list[Document]) -> Parts:
    development = held_out_tenth(documents)
    ids = {each.id for each in development}
    return [each for each in documents if each.id not in ids], development


def relabelled(corpus: str, documents: list[Document]) -> list[Document]:
    """A corpus's documents in the essays' labels."""
    if corpus in ("essays", "sample"):
        return documents
    # Half of AraucariaDB's premises are linked, mostly to an implicit partner, so there they point to their target.
    return [mixture.in_essay_labels(each, to_partner=corpus != "araucaria") for each in documents]


def divided(recipe: Recipe, data: Mapping[str, Parts]) -> Parts:
    """What a recipe trains on, and what chooses its epoch, its link bias and its calibration."""
    random = Random(recipe.folder.name)
    if not recipe.is_mixed:
        training, development = data[next(iter(recipe.passes))]
        if recipe.documents:  # the same draw for every recipe, so that a larger one holds each smaller one
            return _held_out(Random(0).sample(training, len(training))[: recipe.documents])
        return training, development
    training, development = [], []
    for corpus, passes in sorted(recipe.passes.items()):
        own, held_out = (relabelled(corpus, part) for part in data[corpus])
        if corpus in _BY_OUR_GUIDE:
            # The layouts of the others are already those that people paste.
            training += (mixture.varied if corpus == "everyday" else mixture.repeated)(own, passes, random)
            development += held_out
        else:
            training += mixture.varied(mixture.whole_arguments(own), passes, random)
            development += held_out if _has_splits(corpus) else mixture.whole_arguments(held_out)
    return training, development


def trained(recipe: Recipe, data: Mapping[str, Parts]) -> "Parser":
    """Train a recipe's parser after those that it starts from, or load it if that was done before."""
    from argmine_tool.parser.fitting import fit
    from argmine_tool.parser.loading import load
    from argmine_tool.parser.store import PARSERS
    from argmine_tool.parser.transfer import Start

    if isinstance(recipe, Mean):
        return load(recipe.folder) if PARSERS.holds_model(recipe.folder) else _mean(recipe, data)
    start = None
    if recipe.start:
        if not PARSERS.holds_model(recipe.start.folder):
            if PARSERS.holds_model(recipe.folder):  # copied there without its earlier stages, as from a release
                return load(recipe.folder)
            trained(recipe.start, data)
        start = Start(*PARSERS.load(recipe.start.folder))
    settings = Settings(**recipe.settings)
    revision = REVISIONS.get(settings.encoder)
    # A multilingual encoder carries what it learned in English over to other languages.
    languages = [] if settings.encoder == XLM_ROBERTA else ["English"]
    return fit(*divided(recipe, data), settings, recipe.folder, start=start, languages=languages, revision=revision)


def _mean(recipe: Mean, data: Mapping[str, Parts]) -> "Parser":
    from argmine_tool.parser import compact
    from argmine_tool.parser.assembly import assemble
    from argmine_tool.parser.store import PARSERS
    from argmine_tool.parser.tuning import tune

    stages = list(recipe.lineage())[-recipe.stages - 1 : -1]
    descriptions = [trained(each, data).description for each in stages]
    last, weights = descriptions[-1], [PARSERS.load(each.folder)[1] for each in stages]
    mean = {name: np.mean([each[name] for each in weights], axis=0, dtype=np.float32) for name in weights[0]}
    stored = compact.packed(mean, last.settings.rounding)
    facts = last.training | {"identity": recipe.folder.name, "mean_of": [each.weights_sha256 for each in descriptions]}
    parser = assemble(replace(last, training=facts, calibration={}), compact.unpacked(stored), device="auto")
    tune(parser, divided(recipe, data)[1])
    parser.description = PARSERS.save(recipe.folder, parser.description, stored)
    return parser
