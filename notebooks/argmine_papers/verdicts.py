"""A claim as an effect, with an interval and a verdict, by the rules in docs/methods.md."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from argmine_papers.bootstrap import Replicates, Resampling, Score

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"
NEGLIGIBLE, SMALLER = "negligible", "smaller than published"
REPLICATES, GENERAL = "Does it replicate?", "Does it hold in general?"

Meaning = Literal["better", "much better", "slightly better", "alike", "no worse"]
Pair = tuple[tuple[str, str], tuple[str, str]]  # a (system, metric), and the one that is subtracted from it
Scores = Mapping[str, Any]  # scores[system][metric] is a number, or an array of them


class Interval(NamedTuple):
    """An effect with its 95% interval."""

    effect: float
    low: float
    high: float


def t_interval(effects: np.ndarray) -> Interval:
    """Student's interval for the mean over seeds or repetitions. A single one gives no interval."""
    effects = effects[~np.isnan(effects)]
    mean, count = effects.mean(), len(effects)
    half = stdtrit(count - 1, 0.975) * effects.std(ddof=1) / math.sqrt(count) if count > 1 else math.nan
    return Interval(mean, mean - half, mean + half)


def percentile_interval(effects: np.ndarray) -> Interval:
    """The bootstrap's interval, from the effect on the data followed by that on each draw."""
    if np.isnan(effects[0]):  # such as that of a paragraph length which the sample lacks
        return Interval(math.nan, math.nan, math.nan)
    return Interval(effects[0], *np.nanquantile(effects[1:], [0.025, 0.975]))


@dataclass(frozen=True)
class Evidence:
    """Repeated scores of some systems, the kind of interval that they give, and the counts behind them."""

    scores: Scores
    interval: Callable[[np.ndarray], Interval]
    counts: Mapping[str, Replicates]

    @property
    def records(self) -> frozenset[str]:
        """The citations of the records that the counts are from."""
        tables = (table for recorded in self.counts.values() for folds in recorded for table in folds)
        return frozenset(table.attrs["record"] for table in tables if table.attrs)

    @classmethod
    def over_seeds(cls, counts: Mapping[str, Replicates], score: Score, constants: Scores) -> "Evidence":
        """A score for each seed or repetition, which is the mean over its folds. The documents stay fixed."""

        def by_repetition(recorded: Replicates) -> pd.DataFrame:
            totals = pd.DataFrame([table.sum() for folds in recorded for table in folds]).fillna(0)
            return score(totals).groupby(np.repeat(range(len(recorded)), list(map(len, recorded)))).mean()

        scores = {name: by_repetition(each) for name, each in counts.items()}
        return cls({**constants, **scores}, t_interval, counts)

    @classmethod
    def over_documents(
        cls, counts: Mapping[str, Replicates], score: Score, constants: Scores, draws: int
    ) -> "Evidence":
        """A score for each bootstrap draw of the documents and the repetitions. All systems get the same documents."""
        documents = {name for each in counts.values() for table in each[0] for name in table.index}
        resampling = Resampling(sorted(documents), draws)
        scores = {name: resampling.scores(each, score) for name, each in counts.items()}
        return cls({**constants, **scores}, percentile_interval, counts)


def with_seed_error(draws: pd.DataFrame, by_seed: pd.DataFrame, runs: int, random: np.random.Generator) -> pd.DataFrame:
    """Add to each bootstrap draw of a mean over `runs` trainings the error that their seeds may have caused.

    Each training's error is drawn from the deviations in `by_seed`, the same system's scores with several seeds.
    """
    seeds = len(by_seed)
    deviations = (by_seed - by_seed.mean()).to_numpy() * math.sqrt(seeds / max(seeds - 1, 1))  # Bessel's correction
    errors = deviations[random.integers(seeds, size=(len(draws), runs))].mean(axis=1)
    errors[0] = 0  # the data themselves
    return draws + pd.DataFrame(errors, columns=by_seed.columns)


def pairs(first: Sequence[str], second: Sequence[str], *metrics: str) -> list[Pair]:
    """Each of the first systems against each of the second, on each metric."""
    return [((a, metric), (b, metric)) for a, b, metric in product(first, second, metrics)]


class Answer(NamedTuple):
    """A claim's effect under one question, and how many seeds or repetitions it rests on."""

    interval: Interval
    repetitions: int


@dataclass(frozen=True)
class Claim:
    """A statement about the difference between scores.

    Attributes
    ----------
    words : str
    meaning : {"better", "much better", "slightly better", "alike", "no worse"}
        What the words say of the effect; see `region`.
    measure : str
        The effect, in words.
    pairs : sequence of Pair
        The effect is the lowest of these differences.
    place : str
        Where the paper makes the claim.
    """

    words: str
    meaning: Meaning
    measure: str
    pairs: Sequence[Pair]
    place: str = ""

    @property
    def systems(self) -> list[str]:
        """The systems that the claim compares."""
        return list(dict.fromkeys(system for pair in self.pairs for system, _ in pair))

    def differences(self, scores: Scores) -> list[np.ndarray]:
        """The difference within each pair. A single number stands against every seed or draw."""
        return [np.subtract(*(np.asarray(scores[system][metric]) for system, metric in pair)) for pair in self.pairs]

    def answer(self, evidence: Evidence) -> Answer:
        """Our effect. The claim needs all its differences, so the lowest counts, at each end of the interval too."""
        counts = [evidence.counts[system] for system in self.systems if system in evidence.counts]
        lowest = np.min([evidence.interval(each) for each in self.differences(evidence.scores)], axis=0)
        interval = Interval(*lowest.round(10))  # an end that is exactly 0 must not get its sign from rounding errors
        return Answer(interval, max(map(len, counts)))  # a deterministic baseline's one run stands against every seed

    def published_effect(self, published: Scores) -> float | None:
        """The effect in the paper's own numbers, if it prints them. Reaching its score has none: that would be 0."""
        printed = all(metric in published.get(system, ()) for pair in self.pairs for system, metric in pair)
        return float(min(self.differences(published))) if printed and self.meaning != "no worse" else None

    def region(self, margin: float) -> tuple[float, float]:
        """The effects under which the claim is true. `margin` is the smallest difference that matters."""
        return {
            "better": (0, math.inf),
            "much better": (margin, math.inf),
            "slightly better": (0, margin),
            "alike": (-margin, margin),
            "no worse": (-margin, math.inf),
        }[self.meaning]

    def verdict(self, interval: Interval, margin: float, published: float | None = None) -> str:
        """What the interval says of the claim's region, or failing that, of the margin and the paper's own gain."""
        (least, most), (_, low, high) = self.region(margin), interval
        if least < low and high < most:
            return HOLDS
        if high <= least or most <= low:
            return FAILS
        if -margin < low and high < margin:
            return NEGLIGIBLE
        return SMALLER if least >= 0 and published is not None and high < published else INCONCLUSIVE


@dataclass(frozen=True)
class Finding:
    """A claim, with an answer to each question that it is asked (`REPLICATES`, `GENERAL`), and the paper's own effect.

    `shown_in` gives, by question, the table or plot that has the scores compared, as a path from figures/.
    """

    paper: str
    claim: Claim
    answers: Mapping[str, Answer]
    published: float | None = None
    shown_in: Mapping[str, str] = field(default_factory=dict)
    records: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, paper: str, claim: Claim, evidence: Mapping[str, Evidence], published: Scores, shown_in: Sequence[str] = ()
    ) -> "Finding":
        """Ask a claim each question for which there is evidence. `shown_in` is in the order of those questions."""
        answers = {question: claim.answer(each) for question, each in evidence.items()}
        links = dict(zip(evidence, shown_in, strict=False))
        records = frozenset[str]().union(*(each.records for each in evidence.values()))
        return cls(paper, claim, answers, claim.published_effect(published), links, records)

    @property
    def name(self) -> str:
        """The paper and the claim's words."""
        return f"{self.paper}: {self.claim.words}"

    def verdict(self, question: str, margin: float) -> str:
        """The verdict on one question."""
        return self.claim.verdict(self.answers[question].interval, margin, self.published)
