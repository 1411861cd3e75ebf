"""Platt scaling: from the network's probabilities to the chance that an item is right.

A curve is the slope and intercept of a line in log odds. There is one for each of ``component`` and ``relation``, and
one for each of ``given component`` and ``given relation``, where the spans are not in doubt. A parser of many genres
may have the same four again for essays, such as ``essay relation``: there its probabilities run higher than elsewhere.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from argmine.document import Document

if TYPE_CHECKING:
    from argmine_tool.evaluation.matching import Comparison

Curves = dict[str, tuple[float, float]]

_FEWEST = 10  # right items, and wrong ones, from which a curve is fitted
_SUREST = 0.9995  # confidences have three digits


def fit_curves(raw: Sequence["Comparison"], given: Sequence["Comparison"], *, essays_apart: bool = False) -> Curves:
    """Fit the curves for which an uncalibrated parser's held-out parses have enough items."""
    from argmine_tool.evaluation.diagnosis import verdicts  # here, because parsing does without pandas

    curves = {}
    groups = defaultdict(list)
    for prefix, comparisons in (("", raw), ("given ", given)):
        for each in comparisons:
            groups[f"essay {prefix}" if essays_apart and _is_essay(each.predicted) else prefix].append(each)
    for prefix, comparisons in groups.items():
        for part, items in verdicts(comparisons).groupby("part"):
            if min(items.right.sum(), (~items.right).sum()) >= _FEWEST:
                from sklearn.linear_model import LogisticRegression  # here, because parsing does without it

                line = LogisticRegression(C=100).fit(_log_odds(items[["confidence"]].to_numpy()), items.right)
                if (slope := line.coef_.item()) > 0:  # a negative slope would reverse the order of the confidences
                    curves[f"{prefix}{part}"] = round(slope, 4), round(line.intercept_.item(), 4)
    return curves


def calibrated(document: Document, curves: Curves, *, given_components: bool) -> Document:
    """Put each confidence of a parse through its curve, if there is one."""

    def scaled(parts: tuple, name: str) -> tuple:
        name = f"given {name}" if given_components else name
        if not (curve := (_is_essay(document) and curves.get(f"essay {name}")) or curves.get(name)):
            return parts
        slope, intercept = curve
        odds = np.exp(slope * _log_odds(np.array([each.confidence for each in parts], float)) + intercept)
        return tuple(
            each if each.confidence is None else replace(each, confidence=round(float(chance), 3))
            for each, chance in zip(parts, odds / (1 + odds), strict=True)
        )

    components, relations = scaled(document.components, "component"), scaled(document.relations, "relation")
    return replace(document, components=components, relations=relations)


def _is_essay(parse: Document) -> bool:
    """Take a parse with a major claim for an essay's, since no other corpus has that type."""
    return any(each.type == "MajorClaim" for each in parse.components)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    clipped = probabilities.clip(1 - _SUREST, _SUREST)
    return np.log(clipped / (1 - clipped))
