"""Match a predicted argument graph with the gold one, and count what is right.

`Comparison.counts` follows Eger, Daxenberger and Gurevych (2017), who score graphs parsed from raw text.
`Comparison.paper_counts` follows Potash et al. (2017) and Stab and Gurevych (2017), whose components are given.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, product
from typing import NamedTuple

import networkx as nx
import pandas as pd

from argmine.document import STANCE, SUPPORT, Document, Relation, polarity, squeezed
from argmine.metrics.f1 import Tally, by_document, tally, tally_labels, tally_pairs, tally_types
from argmine.text.paragraphs import paragraphs

_SAME_LABEL = {"supports": "support", "attacks": "attack"}

Matches = dict[str, list[str]]  # for the id of a gold component or relation, those of the predicted ones that match it


class _Item(NamedTuple):
    """A scored item: a label, and the id of a component or the ids of a relation's two ends."""

    label: str
    parts: tuple[str, ...]


class Comparison:
    """A gold document and a prediction for the same text, with their components matched.

    Attributes
    ----------
    exact : dict
        For each gold component's id, the ids of the predicted components with the same characters.
    half : dict
        The same for those that share more than half the tokens of the longer of the two.
    same_components : bool
        Whether both documents have the same spans.
    """

    def __init__(self, gold: Document, predicted: Document) -> None:
        self.gold, self.predicted = gold, predicted
        gold_characters, characters = positions(gold), positions(predicted)
        self.same_components = Counter(gold_characters.values()) == Counter(characters.values())
        token_at = dict(enumerate(number for number, span in enumerate(gold.tokens()) for _ in range(*span)))
        tokens = {name: {token_at.get(at, at) for at in covered} for name, covered in characters.items()}
        by_characters, by_token = defaultdict(list), defaultdict(list)
        for name in characters:
            by_characters[characters[name]].append(name)
            for token in tokens[name]:
                by_token[token].append(name)
        self.exact: Matches = {name: by_characters[covered] for name, covered in gold_characters.items()}
        self.half: Matches = {}
        for name, covered in gold_characters.items():
            own = {token_at.get(at, at) for at in covered}
            shared = Counter(other for token in own for other in by_token[token])
            self.half[name] = [other for other in shared if 2 * shared[other] > max(len(own), len(tokens[other]))]

    def counts(self) -> Tally:
        """Count spans, components, relations and edges, under names like `edge`, `edge_50` and `component/Claim`."""
        counts: Tally = Counter()
        exact, half = self._with_relations(self.exact), self._with_relations(self.half)
        gold_items, predicted_items = _items(self.gold), _items(self.predicted)
        for metric, gold in gold_items.items():
            predicted = predicted_items[metric]
            right, overlapping = _count_matches(gold, predicted, exact), _count_matches(gold, predicted, half)
            counts.update(tally(metric, right.total(), len(predicted), len(gold)))
            counts.update(tally(f"{metric}_50", overlapping.total(), len(predicted), len(gold)))
            if metric in ("component", "relation"):
                wanted, given = Counter(item.label for item in gold), Counter(item.label for item in predicted)
                for label in wanted | given:
                    counts.update(tally(f"{metric}/{label}", right[label], given[label], wanted[label]))
        return counts

    def right(self, *, at_half: bool = False) -> set[str]:
        """The ids of the predicted components and relations that have the spans and the label of a gold one."""
        gold, predicted = (
            {each.id: each.type for each in side.components} | {each.id: edge_label(each) for each in side.relations}
            for side in (self.gold, self.predicted)
        )
        matches = self._with_relations(self.half if at_half else self.exact)
        return {name for ours, names in matches.items() for name in names if predicted[name] == gold[ours]}

    def _with_relations(self, components: Matches) -> Matches:
        """Add the relations whose two ends match, since an undercut is right only if its target matches."""
        incoming, between = defaultdict(list), defaultdict(list)
        for relation in self.gold.relations:
            incoming[relation.target].append(relation)
        for relation in self.predicted.relations:
            between[relation.source, relation.target].append(relation.id)
        matches, pending = dict(components), list(components)
        while pending:
            for relation in incoming[pending.pop()]:
                ends = product(matches[relation.source], matches[relation.target])
                matches[relation.id] = [name for pair in ends for name in between.get(pair, ())]
                pending.append(relation.id)
        return matches

    def paper_counts(self, by_paragraph: bool) -> Tally:
        """Count types, links and polarities, which presumes `same_components`.

        The candidates for a link are the ordered pairs of a paragraph if `by_paragraph`, and else of the document.
        A predicted link across paragraphs is one more candidate. A predicted component with no polarity is a support.
        """
        gold_id: dict[str, str] = {}  # from a predicted component's id to a gold one's
        for name, matches in self.exact.items():
            gold_id[next(other for other in matches if other not in gold_id)] = name
        types = {each.id: each.type for each in self.gold.components}
        guessed = self.predicted.components
        counts = tally_types([types[gold_id[each.id]] for each in guessed], [each.type for each in guessed])

        links = {(gold_id[source], gold_id[target]) for source, target in _linked_pairs(self.predicted)}
        paragraph = _paragraph_numbers(self.gold) if by_paragraph else dict.fromkeys(types, 0)
        candidates = sum(size * (size - 1) for size in Counter(paragraph.values()).values())
        across_paragraphs = sum(paragraph[source] != paragraph[target] for source, target in links)
        counts.update(tally_pairs(_linked_pairs(self.gold), links, candidates + across_paragraphs))

        sides, guesses = _polarities(self.gold), {gold_id[name]: to for name, to in _polarities(self.predicted).items()}
        counts.update(tally_labels(sides.values(), (guesses.get(name, f"polarity_{SUPPORT}") for name in sides)))
        return counts


def count_table(found: Iterable[Comparison], given: Sequence[Comparison] = ()) -> pd.DataFrame:
    """A row for each document: `counts` of parses from raw text, and `paper_counts` of those with `given` spans.

    Where all the gold is of one class, a constant answer would score 1. Such a task is not counted, so it has no score.
    """
    by_paragraph = all(_links_stay_in_paragraphs(each.gold) for each in given)
    tallies = ((each.gold.id, each.counts()) for each in found)
    table = by_document(chain(tallies, ((each.gold.id, each.paper_counts(by_paragraph)) for each in given)))
    for task in ("^type_", "^(no_)?link ", "^polarity_"):
        totals = table.filter(regex=task).sum()
        gold_classes = {key[:-3] for key, count in totals.items() if count and not key.endswith(" fp")}
        if len(gold_classes) == 1:
            table[totals.index] = 0
    return table


def _links_stay_in_paragraphs(document: Document) -> bool:
    paragraph = _paragraph_numbers(document)
    return all(paragraph[source] == paragraph[target] for source, target in _linked_pairs(document))


def positions(document: Document) -> dict[str, frozenset]:
    """Each component as its character offsets in the text without white space, or an implicit one as its wording."""
    place = [0, *accumulate(not character.isspace() for character in document.text)]
    return {
        each.id: frozenset(at for start, end in each.spans for at in range(place[start], place[end]))
        or frozenset([squeezed(each.text).casefold()])
        for each in document.components
    }


def edge_label(relation: Relation) -> str:
    """A relation's type as it is compared: in lower case, and with `supports` as `support`."""
    return _SAME_LABEL.get(relation.type.lower(), relation.type.lower())


def _items(document: Document) -> dict[str, list[_Item]]:
    """What each metric counts. `relation` adds to the annotated edges one for each stance and one for each root."""
    relations = [*document.relations, *document.stances()]
    edges = [_Item(edge_label(each), (each.source, each.target)) for each in relations]
    sources = {relation.source for relation in relations}
    roots = [each for each in document.components if each.id not in sources]
    return {
        "span": [_Item("", (each.id,)) for each in document.components],
        "component": [_Item(each.type, (each.id,)) for each in document.components],
        "relation": edges + [_Item(each.attributes.get(STANCE, "root").lower(), (each.id,)) for each in roots],
        "edge": edges[: len(document.relations)],
    }


def _count_matches(gold: list[_Item], predicted: list[_Item], matches: Matches) -> Counter[str]:
    """How many items of each label can be paired one to one: a maximum bipartite matching."""
    places = defaultdict(list)
    for index, item in enumerate(predicted):
        places[item].append(index)
    pairs = [
        (~number, index)  # the gold items are the graph's negative nodes
        for number, item in enumerate(gold)
        for parts in product(*(matches[part] for part in item.parts))
        for index in places.get(_Item(item.label, parts), ())
    ]
    numbers, paired = {number for number, _ in pairs}, {index for _, index in pairs}
    if not len(numbers) == len(paired) == len(pairs):  # some item has several candidates
        paired &= nx.bipartite.maximum_matching(nx.Graph(pairs), numbers).keys()
    return Counter(predicted[index].label for index in paired)


def _polarities(document: Document) -> dict[str, str]:
    """Whether each component supports or attacks, by its first relation or else by its stance."""
    labels = {each.id: each.attributes.get(STANCE, "") for each in document.components}
    labels |= {name: relation.type for name, (_, relation) in document.parents().items()}
    return {name: f"polarity_{side}" for name, label in labels.items() if (side := polarity(label))}


def _linked_pairs(document: Document) -> set[tuple[str, str]]:
    return {(link.source, link.target) for link in document.links() if link.source != link.target}


def _paragraph_numbers(document: Document) -> dict[str, int]:
    """The paragraph of each component. Implicit ones share one of their own."""
    starts = [start for start, _ in paragraphs(document.text)]
    return {each.id: bisect_right(starts, each.start) if each.spans else -1 for each in document.components}
