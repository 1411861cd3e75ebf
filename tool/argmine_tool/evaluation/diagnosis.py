"""Error analysis: the kinds of mistake that a parser makes, as tables of counts."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from argmine_tool.evaluation.matching import Comparison

FATES = ("right", "wrong type", "boundary off", "missed", "spurious")
BINS = 5


def _cross_table(pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    return pd.Series(Counter(pairs)).unstack(fill_value=0)


def fates(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Count, by type, the gold components with each outcome in `FATES`, and the spurious predicted ones."""
    pairs = []
    for each in comparisons:
        types = {guess.id: guess.type for guess in each.predicted.components}
        for gold in each.gold.components:
            if exact := each.exact[gold.id]:
                pairs.append((gold.type, "right" if gold.type in map(types.get, exact) else "wrong type"))
            else:
                pairs.append((gold.type, "boundary off" if each.half[gold.id] else "missed"))
        pairs += [(types[name], "spurious") for name in set(types).difference(*each.half.values())]
    return _cross_table(pairs).reindex(columns=FATES, fill_value=0)


def confusions(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """A row for each gold type and a column for each predicted one, over the components whose span is right."""
    pairs = []
    for each in comparisons:
        types = {guess.id: guess.type for guess in each.predicted.components}
        pairs += [(gold.type, types[name]) for gold in each.gold.components for name in each.exact[gold.id][:1]]
    return _cross_table(pairs)


def verdicts(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """A row for each predicted component and relation: its `part`, its `confidence`, and whether it is `right`."""
    rows = []
    for each in comparisons:
        right = each.right()
        for part, items in (("component", each.predicted.components), ("relation", each.predicted.relations)):
            rows += [(part, item.confidence or 0.0, item.id in right) for item in items]
    return pd.DataFrame(rows, columns=["part", "confidence", "right"]).astype({"confidence": float, "right": bool})


def calibration(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Bin the predictions by confidence, and give each bin's size, number right, and sum of confidences."""
    items = verdicts(comparisons).assign(count=1)
    bins = [f"{item.part} {min(BINS - 1, int(item.confidence * BINS))}" for item in items.itertuples()]
    return items[["count", "right", "confidence"]].astype(float).set_axis(bins).groupby(level=0).sum()
