"""The tables of notebook 09: the shipped parsers on their test sets, beside the pointer model and published scores."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from argmine import corpora
from argmine._support.paths import home
from argmine.corpora.splitting import FOLDS
from argmine.metrics.f1 import f1_scores, total_f1
from argmine_papers.bootstrap import Resampling, estimate
from argmine_papers.lab.cells import carries_runs, cells, once
from argmine_papers.lab.tables import Grid, number
from argmine_papers.potash import published
from argmine_papers.potash.experiments import Potash
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import EARLIER_VALUES, Run
from argmine_tool.parser.experiments import microtexts, scoring
from argmine_tool.parser.fitting import fit, identity
from argmine_tool.parser.settings import TINY, Settings

TESTS = {
    "Web": "web:test",
    "Essays": "essays:test",
    "CDCP": "cdcp:test",
    "Microtexts": "microtexts",
    "German microtexts": "microtexts-de",
}
SCORED_ON = {
    "general": ["Web", "Essays", "Microtexts"],
    "open": ["Web"],
    "multilingual": ["Microtexts", "German microtexts"],
    "essays": ["Essays"],
    "cdcp": ["CDCP"],
}
_ROBERTA_COMMIT = EARLIER_VALUES["revision"]  # on the Hugging Face hub, as for the shipped parsers
PARSER, POINTER = "Our parser", "Pointer model"
GIVEN = ["type_macro", "link_macro", "polarity_macro"]
RAW_TEXT = ["edge", "span", "component", "relation"]
EVERYDAY = {
    "links": "Links",
    "claims": "Claims",
    "attacks": "Attacks",
    "given": "Links, components given",
    "rightly_empty": "No argument, left empty",
    "wrongly_empty": "An argument, left empty",
}
EMPTY = {"argues": "Argued", "wrongly_empty": "Argued, empty", "plain": "Plain", "rightly_empty": "Plain, empty"}
DOUBT = {
    "doubtful_share": f"Share of the links under {scoring.DOUBTFUL:.0%}",
    "doubtful_right": "Of those, right",
    "firm_right": "Of the others, right",
}
# We have not seen these papers. Bao et al.'s scores and those on CDCP are from the READMEs of the authors' code, and
# the others are second-hand.
PUBLISHED_GIVEN = {
    "Liu et al. 2023": {"type_macro": 0.892, "link_macro": 0.827, "polarity_macro": 0.810},
    "Cabessa et al. 2025": {"type_macro": 0.895, "link_macro": 0.835, "polarity_macro": 0.959},
}
PUBLISHED_RAW = {
    "Essays: Kawarada et al. 2024": {"component": 0.80, "relation": 0.61},
    "Essays: Bao et al. 2022": {"component": 0.761, "relation": 0.503},
    "CDCP: Kawarada et al. 2024, FLAN-T5-Base, by tokens": {"component": 0.668, "edge": 0.232},
    "CDCP with final blanks: Kawarada et al. 2024, FLAN-T5-Base": {"component": 0.588, "edge": 0.248},
}


@dataclass(frozen=True)
class Parsing:
    """The parser's experiments, with the runner, profile, `folds` and `epochs` of `potash`. Tables are `cells`."""

    potash: Potash

    def record(self, parser: str, test: str) -> Record:
        """A shipped parser's counts on one of `TESTS`. On the sample profile, a tiny parser stands in for all."""
        if not self.potash.profile.is_sample:
            return self.potash.runner.record(scoring.run_of(parser, TESTS[test]))
        training = corpora.load("sample:train"), corpora.load("sample:dev"), Settings(**TINY)
        if not (folder := home() / "parsers" / identity(*training)).joinpath("parser.json").exists():
            fit(*training, folder)
        return self.potash.runner.record(scoring.run_of(str(folder), "sample:test"))

    def run(self, fold: int) -> Run:
        """The training on one fold of the microtexts."""
        profile = self.potash.profile
        settings = asdict(Settings()) | (TINY if profile.is_sample else {"revision": _ROBERTA_COMMIT})
        settings["epochs"] = self.potash.epochs or settings["epochs"]
        del settings["seed"]
        return Run(microtexts.METHOD, profile.corpus("microtexts"), f"fold-{fold}", fold, settings=settings)

    @carries_runs
    def given_components(self) -> pd.DataFrame:
        """Both models on the test essays with given components, and the best published scores."""
        rows = _mean_f1(self._essays()) | dict.fromkeys(PUBLISHED_GIVEN, pd.DataFrame())
        return cells(rows, {POINTER: published.TABLE_1["Joint Model"], **PUBLISHED_GIVEN}, GIVEN)

    @carries_runs
    def microtext_table(self) -> pd.DataFrame:
        """Both models on the microtexts, with given components."""
        return cells(_mean_f1(self._microtexts()), {POINTER: published.TABLE_2["Joint Model"]}, GIVEN)

    @carries_runs
    def benchmarks(self) -> pd.DataFrame:
        """The parsers that have a benchmark's labels, from raw text, and the published scores."""
        cdcp = self.record("cdcp", "CDCP")
        counts = {f"Essays: {parser}": self.record(parser, "Essays")["test"] for parser in ("essays", "general")}
        counts["CDCP: cdcp"] = cdcp["test"]
        if "with blanks" in cdcp.tables:  # the sample has none
            counts["CDCP with final blanks: cdcp"] = cdcp["with blanks"]
        rows = {name: once(total_f1(table)) for name, table in counts.items()}
        rows |= dict.fromkeys(PUBLISHED_RAW, pd.DataFrame())
        by_benchmark = sorted(rows, key=lambda name: ("CDCP" in name, "blanks" in name))
        return cells({name: rows[name] for name in by_benchmark}, PUBLISHED_RAW, RAW_TEXT)

    @carries_runs
    def intervals(self) -> pd.DataFrame:
        """The scores of `essays`, and the parser's paired gains over the pointer model, with 95% intervals."""
        essays = _resampled({name: [[each] for each in seeds] for name, seeds in self._essays().items()})
        folds = _resampled({name: [tables] for name, tables in self._microtexts().items()})
        measured = {"Essays": essays[PARSER][GIVEN + RAW_TEXT]}
        for corpus, draws in (("Essays", essays), ("Microtexts", folds)):
            measured[f"{corpus}, gain over the pointer model"] = (draws[PARSER] - draws[POINTER])[GIVEN[:2]]
        rows = {}
        for name, draws in measured.items():
            for metric, interval in pd.DataFrame(estimate(draws)._asdict()).iterrows():
                rows[f"{name}: {metric.replace('_', ' ')} F1"] = once(interval)
        return cells(rows)

    @carries_runs
    def mistakes(self, table: str) -> pd.DataFrame:
        """The ``fates`` of the test essays' components with `essays`, or its ``confusions`` of their types."""
        return cells({name: once(row) for name, row in self.record("essays", "Essays")[table].iterrows()})

    @carries_runs
    def on_web(self, scores: Iterable[str]) -> pd.DataFrame:
        """Some of `EVERYDAY` and `DOUBT` on web's test set, each with ``SCORE low`` and ``SCORE high``."""
        rows = {}
        for parser in ("general", "open"):
            counts = self.record(parser, "Web")["half overlap"]
            draws = Resampling(sorted(counts.index)).scores([[counts]], half_overlap_scores)
            value, low, high = estimate(draws[list(scores)])
            rows[parser] = once(pd.concat([value, low.add_suffix(" low"), high.add_suffix(" high")]))
        return cells(rows)

    @carries_runs
    def genres(self) -> pd.DataFrame:
        """The F1 of the links on each test set, at half overlap and with labels ignored."""
        rows = {}
        for parser, tests in SCORED_ON.items():
            rows[parser] = once({test: total_f1(self.record(parser, test)["half overlap"])["links"] for test in tests})
        return cells(rows)

    @carries_runs
    def left_empty(self) -> pd.DataFrame:
        """How many texts of each kind argue and how many do not, and of each how many get an empty parse."""
        rows = {}
        for parser in ("general", "open"):
            for test in SCORED_ON[parser]:
                counts = self.record(parser, test)["half overlap"][list(EMPTY)].rename(columns=EMPTY)
                genres = counts.index.str.extract(r"^([a-z]+)-")[0].fillna("")  # which begin the ids of web's texts
                for genre, own in counts.groupby(genres.to_numpy()):
                    rows[f"{parser}: {test} {genre}".strip()] = once(own.sum())
        return cells(rows)

    @carries_runs
    def details(self) -> pd.DataFrame:
        """Each parser on each test set, in its own labels: exact F1, and the expected calibration error."""
        rows = {}
        for parser, test in ((parser, test) for parser, tests in SCORED_ON.items() for test in tests):
            record = self.record(parser, test)
            scores = dict(total_f1(record["test"]).rename({"relation/attack": "attack"}))
            for part, bins in record["calibration"].groupby(lambda name: name.split()[0]):
                scores[f"{part}_error"] = (bins.right - bins.confidence).abs().sum() / bins["count"].sum()
            rows[f"{parser}: {test}"] = once(scores)
        return cells(rows, metrics=["component", "edge", "attack", "component_error", "relation_error"])

    def _essays(self) -> dict[str, list[pd.DataFrame]]:
        pointer = self.potash.runner.records(self.potash.essays())
        return {POINTER: [each["test"] for each in pointer], PARSER: [self.record("essays", "Essays")["test"]]}

    def _microtexts(self) -> dict[str, list[pd.DataFrame]]:
        theirs = self.potash.microtexts()[: None if self.potash.folds else FOLDS]
        groups = self.potash.runner.groups({POINTER: theirs, PARSER: list(map(self.run, range(len(theirs))))})
        return {name: [each["test"] for each in records] for name, records in groups.items()}


def _mean_f1(systems: dict[str, list[pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    return {name: pd.DataFrame(map(total_f1, tables)) for name, tables in systems.items()}


def _resampled(systems: dict[str, list[Sequence[pd.DataFrame]]]) -> dict[str, pd.DataFrame]:
    """Each system's scores on the same bootstrap draws of the documents."""
    resampling = Resampling(sorted({document for table in systems[PARSER][0] for document in table.index}))
    return {name: resampling.scores(replicates, f1_scores) for name, replicates in systems.items()}


def half_overlap_scores(totals: pd.DataFrame) -> pd.DataFrame:
    """From rows of summed `scoring.at_half_overlap` counts to rows of `EVERYDAY` and `DOUBT`."""
    return f1_scores(totals).assign(
        rightly_empty=totals.rightly_empty / totals.plain,
        wrongly_empty=totals.wrongly_empty / totals.argues,
        doubtful_share=totals.doubtful / (totals.doubtful + totals.firm),
        doubtful_right=totals.doubtful_right / totals.doubtful,
        firm_right=totals.firm_right / totals.firm,
    )


def as_counts(table: pd.DataFrame) -> Grid:
    """Lay out the cells of `Parsing.left_empty`."""
    rows = table.groupby("row", sort=False).ours
    return [["", *EMPTY.values()], *([str(name), *(f"{each:.0f}" for each in counts)] for name, counts in rows)]


def with_intervals(table: pd.DataFrame) -> Grid:
    """Lay out the cells of `Parsing.on_web`, with each interval in brackets beside its score."""

    def shown(values: pd.Series, score: str) -> str:
        if score not in values:
            return ""
        low, high = (number(values[f"{score} {end}"], decimals=2) for end in ("low", "high"))
        return f"{number(values[score])} ({low}\xa0to\xa0{high})"  # with no-break spaces

    headings = {score: heading for score, heading in (EVERYDAY | DOUBT).items() if score in table.metric.values}
    rows = {str(name): row.set_index("metric").ours for name, row in table.groupby("row", sort=False)}
    lines = [[name, *(shown(values, score) for score in headings)] for name, values in rows.items()]
    return [["", *headings.values()], *lines]
