"""Confidence intervals by the bootstrap, and a paired permutation test. Both resample whole documents."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

DRAWS = 2000
_DRAWS_AT_ONCE = 50  # as floats, the weights of all draws would take 16 kB a document

Score = Callable[[pd.DataFrame], pd.DataFrame]  # from rows of summed counts to rows of scores
# A system's results: for each seed or repetition, a table of counts by document for each of its folds.
Replicates = Sequence[Sequence[pd.DataFrame]]


class Estimate(NamedTuple):
    """A value for each metric, with its 95% percentile interval."""

    value: pd.Series
    low: pd.Series
    high: pd.Series


class Resampling:
    """One set of draws of the documents. Systems scored with the same one are paired.

    A document keeps its weight in every seed and repetition in which it appears, because those are not new samples.
    """

    def __init__(self, documents: Sequence[str], draws: int = DRAWS, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)
        count = len(documents)
        self.documents = pd.Index(documents)
        self.weights = np.ones((1 + draws, count), np.uint8)  # how often each is drawn; row 0 is the data itself
        for row in self.weights[1:]:
            row[:] = self.random.multinomial(count, np.full(count, 1 / count))

    def scores(self, replicates: Replicates, score: Score) -> pd.DataFrame:
        """Score the data (row 0) and each draw (the other rows).

        A row is the mean over a replicate's folds, and then over the replicates, which are resampled too.
        """
        return self.mean([mean_over_folds([score(self._totals(table)) for table in folds]) for folds in replicates])

    def mean(self, by_replicate: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """The mean of some replicates' `scores`. Each draw resamples the replicates too."""
        # Drawing one fewer than there are makes up for the bootstrap's too small variance with few seeds.
        count = len(by_replicate)
        shares = self.random.multinomial(max(count - 1, 1), np.full(count, 1 / count), len(self.weights))
        shares = np.vstack([np.full(count, 1 / count), shares[1:] / shares[0].sum()])
        return sum(table.mul(share, axis=0) for table, share in zip(by_replicate, shares.T, strict=True))

    def _totals(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table's column sums in each draw. A fold's table has rows for some of the documents only."""
        places = self.documents.get_indexer(table.index)
        if (places < 0).any():
            raise KeyError(f"{table.index[places.argmin()]!r} is not among the resampled documents")
        return _weighted_sums(self.weights, table, places)


def mean_over_folds(scores: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The mean of the folds' scores in each draw, without the folds that lack a score there."""
    return pd.concat(scores).groupby(level=0).mean() if len(scores) > 1 else scores[0]


def _weighted_sums(weights: np.ndarray, table: pd.DataFrame, columns: np.ndarray | slice = slice(None)) -> pd.DataFrame:
    """The matrix product of some columns of `weights` and `table`, a few rows at a time."""
    counts, starts = table.to_numpy(float), range(0, len(weights), _DRAWS_AT_ONCE)
    blocks = [weights[start : start + _DRAWS_AT_ONCE, columns].astype(float) @ counts for start in starts]
    return pd.DataFrame(np.vstack(blocks), columns=table.columns)


def estimate(scores: pd.DataFrame) -> Estimate:
    """The value and interval in a table from `Resampling.scores`, or in the difference of two such tables."""
    return Estimate(scores.iloc[0], scores.iloc[1:].quantile(0.025), scores.iloc[1:].quantile(0.975))


def swap_test(first: pd.DataFrame, second: pd.DataFrame, score: Score, draws: int = DRAWS, seed: int = 0) -> pd.Series:
    """The two-sided p-value of each metric's difference, from swapping the two systems' outputs on random documents."""
    random, swaps = np.random.default_rng(seed), np.empty((1 + draws, len(first)), bool)
    for row in swaps:
        row[:] = random.integers(0, 2, len(first))
    swaps[0] = False
    moved = _weighted_sums(swaps, second - first)
    gaps = (score(first.sum() + moved) - score(second.sum() - moved)).abs()
    return (gaps >= gaps.iloc[0] - 1e-12).mean().where(gaps.iloc[0].notna())
