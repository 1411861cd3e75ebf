"""The experiments of Potash et al.: which runs its four tables are drawn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from argmine.corpora.splitting import FOLDS
from argmine.errors import InputError
from argmine.metrics.f1 import f1_scores
from argmine.pointer.settings import PRESETS, Settings
from argmine_papers.lab.cells import carries_runs, cells
from argmine_papers.lab.tables import counted
from argmine_papers.potash import baselines, published
from argmine_papers.potash.methods import BASELINES
from argmine_papers.potash.training import POINTER
from argmine_papers.runs.profiles import Profile
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Run
from argmine_papers.runs.runner import Runner

# In each of the essays' folds, for the networks of Table 1 at any drop rate. The paper's main claims compare those.
_SEEDS_A_FOLD = 3


def scores(records: Sequence[Record], table: str = "test") -> pd.DataFrame:
    """The paper's metrics from one table of counts, with a line for each record."""
    return scores_of([record[table] for record in records])


def scores_of(counts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The paper's metrics, with a line for each table of counts."""
    totals = [dict(zip(table.columns, table.to_numpy().sum(axis=0), strict=True)) for table in counts]
    return f1_scores(pd.DataFrame(totals)).filter(published.METRICS)


@dataclass(frozen=True)
class Potash:
    """The experiments on the essays and the microtexts. Tables come back as `cells`.

    Parameters
    ----------
    runner : Runner
    profile : Profile
    seeds, folds : int or list of int
        How many seeds a row has on the essays, and how many of the microtexts' folds; or which. 0 leaves the profile's.
    epochs : int
        The most epochs of a training. 0 leaves the profile's value.
    vectors : str
        A GloVe text file, in place of spaCy's vectors.
    settings : mapping
        Changes to the pointer model's `Settings`, in every row but one that is defined by that setting.
    rows : sequence of str
        Only these rows of the tables, if any are named.
    """

    runner: Runner
    profile: Profile
    seeds: int | list[int] = 0
    folds: int | list[int] = 0
    epochs: int = 0
    vectors: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    rows: Sequence[str] = ()

    def __post_init__(self) -> None:
        Settings.of("Joint Model", **self.settings)  # refuses a wrong one now
        known = published.TABLE_1 | published.TABLE_2 | published.TABLE_3
        if unknown := set(self.rows) - known.keys():
            raise InputError(f"no table has a row {min(unknown)!r}; there are {', '.join(known)}")

    @property
    def each_seed(self) -> Sequence[int]:
        """The seeds of a row on the essays' official split."""
        return self._listed(self.seeds, self.profile.seeds)

    @property
    def lists_runs(self) -> bool:
        """Whether seeds or folds are listed. Then only what is listed is run, as a task of a cluster needs."""
        return isinstance(self.seeds, list) or isinstance(self.folds, list)

    def _listed(self, given: int | list[int], usual: int) -> Sequence[int]:
        return given if isinstance(given, list) else range(given or (0 if self.lists_runs else usual))

    def run(self, corpus: str, split: str, seed: int, system: str = "Joint Model", **changes: Any) -> Run:
        """The run of one system: a preset of the pointer model with `changes`, or else a baseline.

        The baselines are deterministic, and one run holds them all, each in the table of its name.
        """
        reading: dict[str, Any] = {"model": self.profile.language_model}
        if system not in PRESETS:
            single_trees = corpus == "microtexts"
            if system not in (known := baselines.names(single_trees)):
                raise InputError(f"the {corpus} have no row {system!r}; choose from {', '.join([*PRESETS, *known])}")
            if (links := changes.pop("links", "peldszus")) != "peldszus":
                reading["links"] = links
            if changes:
                raise InputError(
                    f"the row {system!r} takes no option but links, and got {min(changes)}; only the pointer model does"
                )
            return Run(BASELINES, self.profile.corpus(corpus), split, 0, reading, {"single_trees": single_trees})
        reading["vectors"] = self.vectors or None
        reading |= {"lead_in": changes.pop("lead_in", True), "links": changes.pop("links", "peldszus")}
        length = {"epochs": self.epochs} if self.epochs else {}
        settings = Settings.of(
            system, **{**getattr(self.profile, corpus), **length, **self.settings, **PRESETS[system]} | changes
        )
        return Run(POINTER, self.profile.corpus(corpus), split, seed, reading, asdict(settings))

    def essays(self, system: str = "Joint Model", **changes: Any) -> list[Run]:
        """One run a seed, on the essays' official split."""
        seeds = self.each_seed if system in PRESETS else self.each_seed[:1]
        return [self.run("essays", "official", seed, system, **changes) for seed in seeds]

    def essay_folds(self, system: str = "Joint Model", **changes: Any) -> list[Run]:
        """Our five folds over all the essays, once for each seed of a fold. The seeds follow the official split's."""
        in_table_1 = system in PRESETS and system in published.TABLE_1 and changes.keys() <= {"dropout"}
        repetitions = _SEEDS_A_FOLD if in_table_1 and not self.profile.is_sample else 1
        seeds = range(FOLDS, FOLDS * (1 + repetitions))
        return [self.run("essays", f"fold-{seed % FOLDS}", seed, system, **changes) for seed in seeds]

    def inner_essay_folds(self, system: str = "Joint Model", **changes: Any) -> list[Run]:
        """Five folds within the official training essays, on which we make our choices."""
        folds = range(2 if self.profile.is_sample else FOLDS)
        return [self.run("essays", f"inner-{fold}", fold, system, **changes) for fold in folds]

    def microtexts(self, system: str = "Joint Model", *, split: str = "fold", **changes: Any) -> list[Run]:
        """One run for each of the microtexts' folds, with a seed of its own. `split` may also be ``inner``."""
        folds = self._listed(self.folds, self.profile.folds)
        return [self.run("microtexts", f"{split}-{fold}", fold, system, **changes) for fold in folds]

    def counts(self, rows: Mapping[str, Sequence[Run]]) -> dict[str, list[pd.DataFrame]]:
        """The counts by document of each row's runs. A baseline's row must bear its name."""
        found = self.runner.groups(rows)
        return {name: [each[table_of(name, records)] for each in records] for name, records in found.items()}

    def scores(self, rows: Mapping[str, Sequence[Run]]) -> dict[str, pd.DataFrame]:
        """The scores of each row's runs."""
        return {name: scores_of(counts) for name, counts in self.counts(rows).items()}

    def fold_counts(
        self, rows: Mapping[str, Sequence[Run]], test_essays: bool = False
    ) -> dict[str, list[pd.DataFrame]]:
        """The counts of `essay_folds` on the official training essays, or else on the official test essays."""
        ((official,),) = self.counts({"Majority": self.essays("Majority")}).values()  # lists them without the corpus
        found = self.counts(rows)
        return {name: [each[each.index.isin(official.index) == test_essays] for each in found[name]] for name in found}

    @carries_runs
    def table1(self) -> pd.DataFrame:
        """The systems on the essays."""
        return self._table(self.essays, published.TABLE_1)

    @carries_runs
    def table2(self) -> pd.DataFrame:
        """The systems on the microtexts."""
        return self._table(self.microtexts, published.TABLE_2)

    @carries_runs
    def table3(self) -> pd.DataFrame:
        """The ablation of features on the essays."""
        return self._table(self.essays, published.TABLE_3)

    @carries_runs
    def table4(self) -> pd.DataFrame:
        """The joint model on the essays, by the number of components in a paragraph."""
        records = self.runner.records(self.essays() if self._wants("Joint Model") else [])
        return cells({name: scores(records, name) for name in published.TABLE_4 if records}, published.TABLE_4)

    @carries_runs
    def cross_validated(self) -> pd.DataFrame:
        """The rows of Tables 1 and 3 in five folds, without the official test essays; and the joint model on those."""
        systems = [name for name in published.TABLE_1 | published.TABLE_3 if name != "All features"]
        rows = {name: self.essay_folds(name) for name in systems if self._wants(name)}
        if self.lists_runs or not rows:
            return cells({})
        joint = {"Joint Model, on the official test essays": rows["Joint Model"]} if "Joint Model" in rows else {}
        found = self.fold_counts(rows) | self.fold_counts(joint, test_essays=True)
        return cells({name: scores_of(counts) for name, counts in found.items()})

    def _wants(self, row: str) -> bool:
        return not self.rows or row in self.rows

    def _table(self, runs: Callable[[str], list[Run]], paper: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
        return cells(self.scores({name: runs(name) for name in paper if self._wants(name) and runs(name)}), paper)


def seeds_in(table: pd.DataFrame) -> str:
    """For a caption: how many seeds a table's rows have."""
    return counted(table.runs.max(), "seed")


def table_of(row: str, records: Sequence[Record]) -> str:
    """The table that holds a row's counts. A baseline and a paragraph length each have one of their own name."""
    if not {row, "test"} & records[0].tables.keys():
        raise InputError(f"a baseline's row must bear its name, and {row!r} is none of {', '.join(records[0].tables)}")
    return row if row in records[0].tables else "test"
