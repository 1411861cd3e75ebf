"""The run that trains a parser on one fold of the microtexts, and scores it on the texts held out."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from argmine.corpora.splitting import Split
from argmine.document import Document
from argmine_papers.runs.run import Method, Run, Tables
from argmine_tool.evaluation.matching import count_table
from argmine_tool.parser.settings import Settings


def _train_and_score(run: Run, documents: Sequence[Document], split: Split) -> Tables:
    from argmine._support.devices import choose_device
    from argmine._support.training import run_epochs
    from argmine_tool.parser.fitting import fit, prepare

    training, test = ([each for each in documents if each.id in part] for part in split)
    given = dict(run.settings)
    revision, stop_after = given.pop("revision", None), given.pop("stop_after", None)
    settings = Settings(seed=run.seed, **given)
    if stop_after:
        learner = prepare(training, [], settings, choose_device("auto"), "auto", revision=revision)
        return {"curve": _numbered(run_epochs(learner, learner.plan[:stop_after]).curve)}
    parser = fit(training, [], settings, run.checkpoint, revision=revision)
    facts, counts = parser.description.training, count_table(*parser.compare(test))
    shutil.rmtree(run.checkpoint)
    circumstances = pd.DataFrame([{"device": facts["device"], "scored_in": parser.precision}])
    return {"test": counts, "curve": _numbered(facts["curve"]), "training": circumstances}


def _numbered(curve: list[dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame(curve, range(1, len(curve) + 1))


def _first_epoch(run: Run) -> Run:
    return replace(run, settings={**run.settings, "stop_after": 1})


def _seconds_spent(run: Run) -> float:
    from argmine._support.training import seconds_spent
    from argmine_tool.parser.fitting import CHECKPOINT

    return seconds_spent(run.checkpoint / CHECKPOINT)


# The losses depend on the precision, which depends on the processor.
METHOD = Method(
    "parser",
    _train_and_score,
    tolerance=0.05,
    loss_tolerance=0.02,
    first_steps=_first_epoch,
    seconds_spent=_seconds_spent,
)
