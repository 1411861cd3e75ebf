"""Our audit of Potash et al.: what the paper leaves open, and what each choice is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from argmine.corpora.splitting import FOLDS
from argmine.metrics.f1 import total_f1
from argmine_papers.lab.cells import carries_runs, cells, once
from argmine_papers.potash import published
from argmine_papers.potash.experiments import Potash, scores
from argmine_papers.potash.methods import OVERLAP
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Run

HEURISTICS = ("Majority", "Link to first", "Link to previous")
READINGS: dict[str, dict[str, Any]] = {
    "Lead-in words, 0.9 as the drop rate": {},
    "Without the lead-in words": {"lead_in": False},
    "0.9 as the keep rate": {"dropout": 0.1, "output_dropout": 0.1},
}
# What might explain the microtexts' link gap: four ways to train, and two other conventions for the gold links.
VARIANTS: dict[str, dict[str, Any]] = {
    "The paper's method": {},
    "Dropout 0.5 on features and outputs too": {"feature_dropout": 0.5, "output_dropout": 0.5},
    "Dropout 0.9 on outputs too": {"output_dropout": 0.9},
    "No validation set, last epoch": {"keep": "last", "validation_share": 0},
    "Linked premises point to the target": {"links": "linked-to-target"},
    "Linked premises and undercuts point to the target": {"links": "all-to-target"},
}
LINKS = ("peldszus", "linked-to-target", "all-to-target")
MACROS = ["type_macro", "link_macro"]


@dataclass(frozen=True)
class PotashAudit:
    """The audit's experiments, around those of `study`. Each comes back as `cells`."""

    study: Potash

    @carries_runs
    def heuristics(self) -> pd.DataFrame:
        """The baselines that read no word, beside the joint model."""
        rows: dict[str, pd.DataFrame] = {}
        for corpus, runs in (("Essays", self.study.essays), ("Microtexts", self.study.microtexts)):
            found = self.study.scores({system: runs(system) for system in (*HEURISTICS, "Joint Model")})
            rows |= {f"{corpus}: {system}": table.filter([*MACROS, "link"]) for system, table in found.items()}
        return cells(rows)

    @carries_runs
    def schedules(self) -> pd.DataFrame:
        """The scores after our schedule and after the paper's, with the epoch that was kept and how many there were."""
        rows = {}
        for name, records in self._both_schedules().items():
            rows[name] = scores(records)[MACROS].assign(
                validation_link=_curves(records, "validation_link").max(axis=1).to_numpy(),
                epoch_kept=[record["training"].epoch.iloc[0] for record in records],
                epochs=[len(record["curve"]) for record in records],
            )
        return cells(rows)

    @carries_runs
    def schedule_curves(self) -> pd.DataFrame:
        """Their learning curves, averaged over stretches of epochs that grow by a tenth. Metrics are their ends."""
        rows = {}
        for name, records in self._both_schedules().items():
            for quantity in ("validation_link", "loss"):
                curves = _curves(records, quantity).T
                epochs = pd.Series(curves.index.astype(int), curves.index)
                ends = epochs.groupby(np.ceil(np.log(epochs) / np.log(1.1))).transform("max")
                rows[f"{name}: {quantity}"] = curves.groupby(ends).mean().rename(index=str).T
        return cells(rows)

    @carries_runs
    def readings_on_inner_folds(self) -> pd.DataFrame:
        """The scores of each reading of the paper within the training essays, by which we choose one."""
        runs = {name: self.study.inner_essay_folds(**changes) for name, changes in READINGS.items()}
        return cells(self.study.scores(runs), metrics=MACROS)

    @carries_runs
    def readings(self) -> pd.DataFrame:
        """Their scores on the test essays."""
        runs = {name: self._brief.essays(**changes) for name, changes in READINGS.items()}
        return cells(self.study.scores(runs), metrics=MACROS)

    @carries_runs
    def conventions(self) -> pd.DataFrame:
        """The systems of Table 2 under each convention for the microtexts' links."""
        rows = {system: pd.DataFrame() for system in published.TABLE_2}
        for links in LINKS:
            found = self.study.scores({system: self.study.microtexts(system, links=links) for system in rows})
            for system, table in rows.items():
                table[[f"Type, {links}", f"Link, {links}"]] = found[system][MACROS]
        return cells(rows).sort_values("metric", key=lambda names: names.str[:4], kind="stable")

    @carries_runs
    def alpha(self, values: Sequence[float]) -> pd.DataFrame:
        """The essays' scores as the weight of the link loss varies."""
        found = self.study.scores({f"{value:g}": self._brief.essays(alpha=value) for value in values})
        paper = {"0.5": published.TABLE_1["Joint Model"], "1": published.TABLE_1["Single-Task Model"]}
        return cells(found, paper, MACROS)

    @carries_runs
    def decoding(self) -> pd.DataFrame:
        """How often greedy decoding gives no forest, and the link score with and without that fault."""

        def measured(record: Record, faults: list[str]) -> dict[str, float]:
            totals = record["forest"].sum()
            greedy, forest = (total_f1(record[table])["link_macro"] for table in ("test", "forest"))
            return {**totals[faults] / totals["passages"], "greedy": greedy, "forest": forest}

        faults = {"Essays": ["cycles"], "Microtexts": ["cycles", "several_roots"]}
        joint = self.study.runner.groups({"Essays": self.study.essays(), "Microtexts": self.study.microtexts()})
        return cells({name: pd.DataFrame([measured(each, faults[name]) for each in joint[name]]) for name in joint})

    @carries_runs
    def duplicates(self, share: float) -> pd.DataFrame:
        """The scores without duplicates: test essays of which one training essay has `share` of the 5-word phrases."""
        overlap = self.study.runner.record(Run(OVERLAP, self.study.profile.corpus("essays"), "official"))
        records = self.study.runner.records(self.study.essays())

        def described(shares: pd.Series) -> pd.DataFrame:
            return once({"essays": len(shares), "largest_overlap": shares.max()})

        test, training = overlap["overlap"]["share"], overlap["training"]["share"]
        parts = {"All test essays": test, "Duplicates": test[test >= share], "The others": test[test < share]}
        rows = {}
        for name, part in parts.items():
            found = pd.DataFrame([total_f1(record["test"].loc[part.index])[MACROS] for record in records])
            rows[name] = pd.concat([described(part), found.reset_index(drop=True)], axis=1)
        return cells(rows | {"Training essays that repeat one another": described(training[training >= share])})

    @carries_runs
    def gap(self) -> pd.DataFrame:
        """The variants on the microtexts' inner folds: the epoch kept, and the mean over the last third of training."""
        runs = {name: self._brief.microtexts(split="inner", **changes) for name, changes in VARIANTS.items()}
        rows = {}
        for name, records in self.study.runner.groups(runs).items():
            watched = _curves(records, "watched_link_macro")
            late = watched.iloc[:, -max(1, watched.shape[1] // 3) :].mean(axis=1).to_numpy()
            rows[name] = scores(records)[MACROS].assign(link_macro_late=late)
        return cells(rows)

    @property
    def _brief(self) -> Potash:
        """The audit's own variants get two seeds, and one repetition of the microtexts' folds."""
        return replace(self.study, seeds=self.study.seeds or 2, folds=min(len(self.study.microtexts()), FOLDS))

    def _both_schedules(self) -> dict[str, list[Record]]:
        """The same seed and folds under both schedules. The sample has only its own."""
        names = ("sample", "sample") if self.study.profile.is_sample else ("standard", "paper")
        ours, papers = (replace(self._brief, seeds=1, profile=PROFILES[name]) for name in names)
        return self.study.runner.groups(
            {
                "Essays, our schedule": ours.essays(),
                "Essays, the paper's schedule": papers.essays(),
                "Microtexts, our schedule": ours.microtexts(),
                "Microtexts, the paper's schedule": papers.microtexts(),
            }
        )


def _curves(records: Sequence[Record], quantity: str) -> pd.DataFrame:
    """A line for each run and a column for each epoch."""
    return pd.DataFrame([record["curve"][quantity] for record in records])
