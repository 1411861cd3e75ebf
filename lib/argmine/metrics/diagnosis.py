"""What kinds of mistake a parser makes, as tables of counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from argmine.metrics.matching import Comparison

FATES = ("right", "wrong type", "boundary off", "missed", "spurious")
OFFSETS = ("3 or more back", "2 back", "1 back", "1 on", "2 or more on")
BINS = 5


def _table(pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    return pd.Series(Counter(pairs)).unstack(fill_value=0)


def fates(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """What became of each type's gold components, and how many were predicted where the gold has none like them."""

    def of(each: Comparison) -> Iterator[tuple[str, str]]:
        predicted = each.predicted.components
        for gold, exact, half in zip(each.gold.components, each.exact, each.half, strict=True):
            typed = any(predicted[index].type == gold.type for index in exact)
            yield gold.type, "right" if typed else "wrong type" if exact else "boundary off" if half else "missed"
        near = set().union(*each.half)
        yield from ((guess.type, "spurious") for index, guess in enumerate(predicted) if index not in near)

    return _table(pair for each in comparisons for pair in of(each)).reindex(columns=FATES, fill_value=0)


def confusions(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """A row for each gold type and a column for each predicted one, over the components whose span is right."""
    return _table(
        (gold.type, each.predicted.components[min(exact)].type)
        for each in comparisons
        for gold, exact in zip(each.gold.components, each.exact, strict=True)
        if exact
    )


def links_by_offset(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Gold links by where they point, and how many were found. For given components, which keep their ids."""

    def of(each: Comparison) -> Iterator[tuple[str, str]]:
        place = {component.id: index for index, component in enumerate(each.gold.explicit)}
        predicted = {source: target for source, (target, _) in each.predicted.parents().items()}
        for source, (target, _) in each.gold.parents().items():
            offset = min(2, max(-3, place[target] - place[source]))
            yield OFFSETS[offset + 3 - (offset > 0)], "found" if predicted.get(source) == target else "missed"

    table = _table(pair for each in comparisons for pair in of(each))
    return table.reindex(index=OFFSETS, columns=["found", "missed"], fill_value=0)


def calibration(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Predictions in bins of confidence: their number, how many are right, and the sum of their confidences.

    A relation's confidence presumes its two spans, so only relations between right spans are counted.
    """
    bins: dict[str, Counter[str]] = defaultdict(Counter)
    for each in comparisons:
        for part, confidence, right in _judged(each):
            row = bins[f"{part} {min(BINS - 1, int(confidence * BINS))}"]
            row.update({"count": 1, "right": right, "confidence": confidence})  # type: ignore[arg-type]
    return pd.DataFrame(bins).T.sort_index()


def _judged(each: Comparison) -> Iterator[tuple[str, float, int]]:
    twins = {
        each.predicted.components[index].id: gold
        for gold, exact in zip(each.gold.components, each.exact, strict=True)
        for index in exact
    }
    for guess in each.predicted.components:
        yield "component", guess.confidence or 0, int(guess.id in twins and twins[guess.id].type == guess.type)
    edges = {(source, target, relation.type) for source, (target, relation) in each.gold.parents().items()}
    for source, (target, relation) in each.predicted.parents().items():
        if source in twins and target in twins:
            right = (twins[source].id, twins[target].id, relation.type) in edges
            yield "relation", relation.confidence or 0, int(right)
