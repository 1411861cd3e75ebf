"""The scores of Morio et al. (2022), which later papers on the essays, CDCP and AbstRCT report too.

Spans match exactly, and only annotated edges count. On the essays, a component's label includes its stance.
"""

from collections import Counter
from typing import Any

import pandas as pd

from argmine.document import STANCE, Document
from argmine.metrics.f1 import Tally, f1_scores, tally
from argmine_tool.evaluation.matching import edge_label, positions


def counts(gold: Document, predicted: Document) -> Tally:
    """Count spans, components, links and relations, in all and by label, as in `Relation F1` and `Relation/attack`."""
    found: Tally = Counter()
    gold_items, predicted_items = _items(gold), _items(predicted)
    for part, unlabelled in (("Component", "Span"), ("Relation", "Link")):
        wanted, given = gold_items[part], predicted_items[part]
        found.update(_overlap(unlabelled, {place for place, _ in wanted}, {place for place, _ in given}))
        found.update(_overlap(f"{part} F1", wanted, given))
        for label in {label for _, label in wanted | given}:
            sides = ({each for each in side if each[1] == label} for side in (wanted, given))
            found.update(_overlap(f"{part}/{label}", *sides))
    return found


def scores(table: pd.DataFrame) -> pd.DataFrame:
    """The six scores for each row of counts. A macro average is over the labels that the gold has."""
    found = f1_scores(table)
    macro = {f"{part} Macro": found.filter(regex=f"^{part}/").mean(axis=1) for part in ("Component", "Relation")}
    return found.assign(**macro)[["Span", "Component F1", "Component Macro", "Link", "Relation F1", "Relation Macro"]]


def _overlap(metric: str, gold: set, predicted: set) -> Tally:
    return tally(metric, len(gold & predicted), len(predicted), len(gold))


def _items(document: Document) -> dict[str, set[tuple[Any, str]]]:
    """Each component and relation as its place and its label. A linked premise points to the group's target."""
    place, links = positions(document), document.links(to_partner=False)
    return {
        "Component": {
            (place[each.id], f"{each.type}:{each.attributes.get(STANCE, '').lower()}") for each in document.components
        },
        "Relation": {((place[each.source], place[each.target]), edge_label(each.relation)) for each in links},
    }
