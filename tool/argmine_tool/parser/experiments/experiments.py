"""The parser on the papers' corpora: how its runs are computed, and its tables beside the pointer model's."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from argmine import corpora
from argmine.corpora.splitting import FOLDS, Split
from argmine.document import Document
from argmine.metrics.bootstrap import Resampling, estimate
from argmine.metrics.f1 import f1_scores, total_f1
from argmine_papers.lab.cells import cells, once
from argmine_papers.potash import published
from argmine_papers.potash.experiments import Potash
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Method, Run, Tables
from argmine_tool.evaluation import diagnosis
from argmine_tool.evaluation.matching import count_table
from argmine_tool.parser.experiments.benchmarks import seconds_in
from argmine_tool.parser.experiments.models import PUBLISHED
from argmine_tool.parser.experiments.recipe_training import REVISIONS, ROBERTA
from argmine_tool.parser.settings import TINY, Settings

GIVEN = ["type_macro", "link_macro", "polarity_macro"]
RAW_TEXT = ["edge", "span", "component", "relation", "span_50", "component_50", "relation_50"]
PARSER, POINTER = "Our parser", "Pointer model"

# The best published scores on the essays' test set that we know of. They are second-hand: we have not seen the papers.
BEST_WITH_GIVEN_COMPONENTS = {"Liu et al. 2023": {"type_macro": 0.892, "link_macro": 0.827, "polarity_macro": 0.810}}
BEST_FROM_RAW_TEXT = {"Kawarada et al. 2024": PUBLISHED["Essays: Kawarada et al. 2024"]}

Corpus = tuple[Sequence[Document], set[str]]  # the documents, and the ids of those that choose the epoch


def _with_development(documents: Sequence[Document], development_of: str) -> Corpus:
    return documents, set(corpora.split(development_of, "dev")[1] if development_of else ())


def _train_and_score(run: Run, corpus: Corpus, split: Split) -> Tables:
    """Train the parser, and count what it gets right and wrong in each held-out document."""
    from argmine_tool.parser.fitting import fit

    documents, development_ids = corpus
    parts = (set(split[0]) - development_ids, development_ids, set(split[1]))
    training, development, test = ([each for each in documents if each.id in part] for part in parts)
    settings = dict(run.settings)
    revision = settings.pop("revision", None)
    parser = fit(training, development, Settings(seed=run.seed, **settings), run.checkpoint, revision=revision)
    raw, given = parser.compare(test)
    facts = parser.description.training
    about = {name: facts[name] for name in ("epoch", "seconds", "device")}
    about |= {"weights_sha256": parser.description.weights_sha256, "scored_in": parser.precision}
    tables = {
        "test": count_table(raw, given),
        "curve": pd.DataFrame(facts["curve"], range(1, len(facts["curve"]) + 1)),
        "training": pd.DataFrame([about]),
        "fates": diagnosis.fates(raw),
        "confusions": diagnosis.confusions(given),
        "offsets": diagnosis.links_by_offset(given),
        "calibration": diagnosis.calibration(raw),
    }
    shutil.rmtree(run.checkpoint)
    return tables


def _seconds_spent(run: Run) -> float:
    return seconds_in(run.checkpoint)


METHOD = Method("parser", _train_and_score, _with_development, tolerance=0.05, seconds_spent=_seconds_spent)


@dataclass(frozen=True)
class Parsing:
    """The parser's experiments. The `folds` and `epochs` of `potash` hold for it too. Tables come back as `cells`."""

    potash: Potash

    def run(self, corpus: str, split: str, seed: int = 0) -> Run:
        """One training of the parser. On the essays' official split, with the defaults, it gave `essays`."""
        profile = self.potash.profile
        settings = Settings().as_key() | (TINY if profile.is_sample else {"revision": REVISIONS[ROBERTA]})
        settings["epochs"] = self.potash.epochs or settings["epochs"]
        del settings["seed"]
        reading = {"development_of": profile.corpus(corpus) if corpus == "essays" else ""}
        return Run(METHOD, profile.corpus(corpus), split, seed, reading, settings)

    def essay_record(self) -> Record:
        """The parser's record on the essays."""
        return self.potash.runner.record(self.run("essays", "official"))

    def given_components(self) -> pd.DataFrame:
        """Both models on the test essays with given components, and the best published scores."""
        paper = {POINTER: published.TABLE_1["Joint Model"], **BEST_WITH_GIVEN_COMPONENTS}
        cited = dict.fromkeys(BEST_WITH_GIVEN_COMPONENTS, pd.DataFrame())
        return cells(_scores(self._essays()) | cited, paper, GIVEN)

    def raw_text(self) -> pd.DataFrame:
        """The parser on the test essays from raw text, and the best published scores."""
        cited = dict.fromkeys(BEST_FROM_RAW_TEXT, pd.DataFrame())
        return cells(_scores({PARSER: [self.essay_record()]}) | cited, BEST_FROM_RAW_TEXT, RAW_TEXT)

    def microtext_table(self) -> pd.DataFrame:
        """Both models on the microtexts, with given components."""
        return cells(_scores(self._microtexts()), {POINTER: published.TABLE_2["Joint Model"]}, GIVEN)

    def intervals(self) -> pd.DataFrame:
        """The parser's scores on the essays, and its paired gains over the pointer model, with 95% intervals."""
        essays = _resampled({name: [[each["test"]] for each in seeds] for name, seeds in self._essays().items()})
        microtexts = _resampled(
            {name: [[each["test"] for each in folds]] for name, folds in self._microtexts().items()}
        )
        measured = {"Essays": essays[PARSER][GIVEN + RAW_TEXT[:4]]}
        for corpus, draws in (("Essays", essays), ("Microtexts", microtexts)):
            measured[f"{corpus}, gain over the pointer model"] = (draws[PARSER] - draws[POINTER])[GIVEN[:2]]
        rows = {}
        for name, draws in measured.items():
            for metric, interval in pd.DataFrame(estimate(draws)._asdict()).iterrows():
                rows[f"{name}: {metric.replace('_', ' ')} F1"] = once(interval)
        return cells(rows)

    def mistakes(self, table: str) -> pd.DataFrame:
        """One of the essay record's tables of mistakes: ``fates``, ``confusions`` or ``offsets``."""
        return cells({name: once(row) for name, row in self.essay_record()[table].iterrows()})

    def calibration(self) -> pd.DataFrame:
        """For each bin of confidence: the mean confidence, the share that is right, and the count."""
        rows = {}
        for name, row in self.essay_record()["calibration"].iterrows():
            part, number = name.split()
            low, high = int(number) / diagnosis.BINS, (int(number) + 1) / diagnosis.BINS
            shares = row[["confidence", "right"]] / row["count"]
            rows[f"{part}, {low:.1f} to {high:.1f}"] = once({**shares, "count": row["count"]})
        return cells(rows)

    def curve(self) -> pd.DataFrame:
        """The development scores after each epoch. Rows are scores, and metrics are epochs."""
        curve = self.essay_record()["curve"].drop(columns="loss")
        return cells({metric: once(curve[metric]) for metric in curve})

    def _essays(self) -> dict[str, list[Record]]:
        return self.potash.runner.groups({POINTER: self.potash.essays(), PARSER: [self.run("essays", "official")]})

    def _microtexts(self) -> dict[str, list[Record]]:
        ours = [self.run("microtexts", f"fold-{fold}", fold) for fold in range(self.potash.folds or FOLDS)]
        return self.potash.runner.groups({POINTER: self.potash.microtexts()[: len(ours)], PARSER: ours})


def _scores(systems: dict[str, list[Record]]) -> dict[str, pd.DataFrame]:
    return {name: pd.DataFrame([total_f1(each["test"]) for each in records]) for name, records in systems.items()}


def _resampled(systems: dict[str, Any]) -> dict[str, pd.DataFrame]:
    """Each system's scores on the same bootstrap draws of the documents."""
    resampling = Resampling(sorted({document for table in systems[PARSER][0] for document in table.index}))
    return {name: resampling.scores(replicates, f1_scores) for name, replicates in systems.items()}
