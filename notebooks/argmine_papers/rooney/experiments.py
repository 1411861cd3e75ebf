"""The experiments of Rooney et al., and our audit of them: which runs each table and figure is drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from argmine.errors import InputError
from argmine.metrics.f1 import f1
from argmine.text.sentences import LABELS
from argmine_papers.lab.cells import carries_runs, cells, once
from argmine_papers.rooney import published
from argmine_papers.rooney.methods import CORPUS_STATS, KERNEL, TFIDF
from argmine_papers.rooney.tuning import SCORERS, TUNED
from argmine_papers.runs.profiles import Profile
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Method, Run
from argmine_papers.runs.runner import Runner

REFERENCE = {"n": 2, "decay": 1.0, "weights": (1, 1, 1)}  # each figure varies one of these and holds the others
PROTOCOLS = {"folds over sentences": False, "folds grouped by text": True}  # the value of `grouped`
COSTS = (0.3, 1, 3, 10, 30, 100)  # what nested cross-validation chooses from, for the kernel and for TF-IDF alike
PREMISE_READINGS = {"Every proposition under the conclusion": "all", "Leaves only": "leaves"}


def scores(confusions: pd.DataFrame) -> pd.DataFrame:
    """For each row of confusion counts: each label's recall, the share of sentences right, and macro F1."""
    columns = [f"{gold}>{predicted}" for gold in LABELS for predicted in LABELS]
    counts = confusions[columns].to_numpy().reshape(-1, len(LABELS), len(LABELS))
    right, predicted, gold = (
        pd.DataFrame(part, confusions.index, LABELS)
        for part in (counts.diagonal(axis1=1, axis2=2), counts.sum(axis=1), counts.sum(axis=2))
    )
    overall = right.sum(axis=1) / gold.sum(axis=1)
    return (right / gold).assign(overall=overall, macro_f1=f1(right, predicted, gold).mean(axis=1))


@dataclass(frozen=True)
class Rooney:
    """The experiments on AraucariaDB. Tables and figures come back as `cells`.

    Parameters
    ----------
    runner : Runner
    profile : Profile
    premises : {"all", "leaves"}
        Which of the propositions under the conclusion are premises.
    form : {"span", "gap"}
        What the kernel's decay is paid for.
    cost : float
        The SVM's C.
    seed : int
        Deals the sentences into folds.
    """

    runner: Runner
    profile: Profile
    premises: str = "all"
    form: str = "span"
    cost: float = 1.0
    seed: int = 0

    def kernel(self, grouped: bool = False, **changes: Any) -> Run:
        """One cross-validation of the kernel, at the reference settings but for `changes`."""
        settings = REFERENCE | {"form": self.form, "C": self.cost, "landmarks": None, "grouped": grouped}
        if unknown := changes.keys() - settings.keys():
            raise InputError(f"the kernel's runs have no setting {min(unknown)!r}; they have {', '.join(settings)}")
        return self._run(KERNEL, **settings | changes, folds=self._folds)

    def tfidf(self, grouped: bool = False) -> Run:
        """One cross-validation of TF-IDF, on the kernel's folds."""
        return self._run(TFIDF, grouped=grouped, folds=self._folds)

    def tuned_runs(self) -> dict[str, list[Run]]:
        """Three repetitions of a nested cross-validation over texts, for TF-IDF and for the kernel at each n."""
        kernels = {f"Kernel, n = {n}": REFERENCE | {"n": n, "form": self.form} for n in (1, 2, 3)}
        settings = {"costs": COSTS[1::2] if self.profile.is_sample else COSTS, "grouped": True, "folds": self._folds}
        seeds = range(min(3, self.profile.seeds))
        return {
            name: [replace(self._run(TUNED, kernel=kernel, **settings), seed=seed) for seed in seeds]
            for name, kernel in ({"TF-IDF": None} | kernels).items()
        }

    def corpus_stats(self) -> Run:
        """The run that counts the labels and the repeated sentences."""
        return self._run(CORPUS_STATS)

    @carries_runs
    def table1(self) -> pd.DataFrame:
        """The number of sentences with each label."""
        paper = {label: {"count": count} for label, count in published.TABLE_1.items()}
        return cells({label: once({"count": count}) for label, count in self._counts("labels").items()}, paper)

    @carries_runs
    def sweep(self, parameter: str, values: Sequence[Any], grouped: bool = False) -> pd.DataFrame:
        """Figures 2 to 4: each label's accuracy and the overall one, as one parameter varies."""
        records = self.runner.records(self.kernel(grouped, **{parameter: value}) for value in values)
        folds = [scores(record["folds"]).drop(columns="macro_f1") for record in records]
        paper = {} if grouped else {setting_name(REFERENCE[parameter]): {"overall": published.ACCURACY}}
        return cells(dict(zip(map(setting_name, values), folds, strict=True)), paper)

    @carries_runs
    def twins(self) -> pd.DataFrame:
        """How many texts and sentences the corpus holds more than once."""
        return cells({fact: once({"count": count}) for fact, count in self._counts("twins").items()})

    @carries_runs
    def classifiers(self, orders: Sequence[int], landmarks: int) -> pd.DataFrame:
        """The majority class, TF-IDF and the kernel, under both protocols."""
        runs = {"TF-IDF, logistic regression, C = 10": self.tfidf()}
        runs |= {f"Kernel, n = {n}": self.kernel(n=n) for n in orders}
        runs[f"Kernel, n = 2, {landmarks} landmarks"] = self.kernel(landmarks=landmarks)
        counts = self._counts("labels")
        confusions = dict.fromkeys((f"{gold}>{predicted}" for gold in LABELS for predicted in LABELS), 0)
        majority = once(confusions | {f"{gold}>{counts.idxmax()}": count for gold, count in counts.items()})
        return cells({"Majority": _side_by_side(majority, majority)} | self._under_both_protocols(runs))

    @carries_runs
    def tuned(self) -> pd.DataFrame:
        """Each classifier's scores on unseen texts, when its C is chosen for that score."""

        def measured(record: Record) -> dict[str, float]:
            return {metric: scores(once(record[metric].sum()))[metric].item() for metric in SCORERS}

        found = self.runner.groups(self.tuned_runs())
        return cells({name: pd.DataFrame(map(measured, records)) for name, records in found.items()})

    def commonest_costs(self) -> dict[str, pd.Series]:
        """For each classifier, the C that most folds chose for each score."""
        found = self.runner.groups(self.tuned_runs())
        return {name: pd.concat(each["costs"] for each in records).mode().iloc[0] for name, records in found.items()}

    @carries_runs
    def premise_readings(self) -> pd.DataFrame:
        """The label counts and the kernel's scores under each reading of what a premise is."""
        studies = {name: replace(self, premises=reading) for name, reading in PREMISE_READINGS.items()}
        rows = self._under_both_protocols({name: study.kernel() for name, study in studies.items()})
        for name, study in studies.items():
            rows[name] = pd.concat([once(study._counts("labels")), rows[name].reset_index(drop=True)], axis=1)
        return cells(rows, dict.fromkeys(rows, published.TABLE_1))

    @carries_runs
    def confusion(self) -> pd.DataFrame:
        """The kernel's confusion counts. Rows are protocols, and metrics are ``gold>predicted``."""
        records = self.runner.records(self.kernel(grouped) for grouped in PROTOCOLS.values())
        return cells({name: once(record["folds"].sum()) for name, record in zip(PROTOCOLS, records, strict=True)})

    @property
    def _folds(self) -> int:
        return 3 if self.profile.is_sample else 10

    def _run(self, method: Method, **settings: Any) -> Run:
        reading = {"model": self.profile.language_model, "premises": self.premises}
        return Run(method, self.profile.corpus("araucaria"), "", self.seed, reading, settings)

    def _counts(self, table: str) -> pd.Series:
        return self.runner.record(self.corpus_stats())[table]["count"]

    def _under_both_protocols(self, runs: Mapping[str, Run]) -> dict[str, pd.DataFrame]:
        pairs = {name: [run, replace(run, settings={**run.settings, "grouped": True})] for name, run in runs.items()}
        return {name: _side_by_side(a["folds"], b["folds"]) for name, (a, b) in self.runner.groups(pairs).items()}


def _side_by_side(over_sentences: pd.DataFrame, grouped: pd.DataFrame) -> pd.DataFrame:
    """Accuracy and macro F1 of each fold, from the confusion counts under each protocol."""
    both = {"sentences": scores(over_sentences), "grouped": scores(grouped)}
    return pd.DataFrame({f"{metric}_{key}": both[key][metric] for metric in ("overall", "macro_f1") for key in both})


def setting_name(setting: Any) -> str:
    """A value as the figures name it, such as ``1-1-0``."""
    return "-".join(f"{each:g}" for each in setting) if isinstance(setting, Sequence) else str(setting)
