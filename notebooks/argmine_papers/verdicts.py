"""A claim as an effect, with an interval and a verdict, by the rules in docs/methods.md."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from argmine.metrics.bootstrap import Replicates, Resampling, Score

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"
REPLICATES, GENERAL = QUESTIONS = "Does it replicate?", "Does it hold in general?"

Meaning = Literal["better", "much better", "alike", "reached"]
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
    return Interval(effects[0], *np.nanquantile(effects[1:], [0.025, 0.975]))


@dataclass(frozen=True)
class Evidence:
    """Repeated scores of some systems, the kind of interval that they give, and the counts behind them."""

    scores: Scores
    interval: Callable[[np.ndarray], Interval]
    counts: Mapping[str, Replicates]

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
    meaning : {"better", "much better", "alike", "reached"}
        What the words say of the effect; see `region`.
    measure : str
        The effect, in words.
    first : sequence of (system, metric)
        The effect is the lowest of these scores,
    second : (system, metric)
        minus this one.
    """

    words: str
    meaning: Meaning
    measure: str
    first: Sequence[tuple[str, str]]
    second: tuple[str, str]

    def differences(self, scores: Scores) -> list[np.ndarray]:
        """Each of the first scores minus the second. A single number stands against every seed or draw."""
        *first, second = (np.asarray(scores[system][metric]) for system, metric in (*self.first, self.second))
        return [each - second for each in first]

    def answer(self, evidence: Evidence) -> Answer:
        """Our effect. The claim needs all its differences, so the lowest counts, at each end of the interval too."""
        counts = [evidence.counts[system] for system, _ in (*self.first, self.second) if system in evidence.counts]
        interval = Interval(*np.min([evidence.interval(each) for each in self.differences(evidence.scores)], axis=0))
        return Answer(interval, max(map(len, counts)))  # a deterministic baseline's one run stands against every seed

    def published_effect(self, published: Scores) -> float | None:
        """The effect in the paper's own numbers, if it prints them. Reaching its score has none: that would be 0."""
        if self.meaning == "reached":
            return None
        if all(metric in published.get(system, ()) for system, metric in (*self.first, self.second)):
            return float(min(self.differences(published)))
        return None

    def region(self, margin: float) -> tuple[float, float]:
        """The effects under which the claim is true. `margin` is the smallest difference that matters."""
        least = {"better": 0, "much better": margin, "alike": -margin, "reached": -margin}[self.meaning]
        return least, margin if self.meaning == "alike" else math.inf

    def verdict(self, interval: Interval, margin: float) -> str:
        """It holds if the whole interval lies in the claim's region, and does not if none of it does."""
        least, most = self.region(margin)
        if least < interval.low and interval.high < most:
            return HOLDS
        return FAILS if interval.high <= least or most <= interval.low else INCONCLUSIVE


@dataclass(frozen=True)
class Finding:
    """A claim, with an answer to each of the `QUESTIONS` that it is asked, and the paper's own effect.

    `shown_in` gives, by question, the table or plot that has the scores compared, as a path from figures/.
    """

    paper: str
    claim: Claim
    answers: Mapping[str, Answer]
    published: float | None = None
    shown_in: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, paper: str, claim: Claim, evidence: Mapping[str, Evidence], published: Scores, shown_in: Sequence[str] = ()
    ) -> "Finding":
        """Ask a claim each question for which there is evidence. `shown_in` is in the order of those questions."""
        answers = {question: claim.answer(each) for question, each in evidence.items()}
        return cls(
            paper, claim, answers, claim.published_effect(published), dict(zip(evidence, shown_in, strict=False))
        )

    @property
    def name(self) -> str:
        """The paper and the claim's words."""
        return f"{self.paper}: {self.claim.words}"

    def verdict(self, question: str, margin: float) -> str:
        """The verdict on one question."""
        return self.claim.verdict(self.answers[question].interval, margin)
