"""From the network's scores to predictions, and from those to documents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from scipy.special import log_softmax

from argmine.decoding import greedy
from argmine.document import Component, Document, Relation
from argmine.pointer.batches import Table
from argmine.pointer.engines import Engine
from argmine.text import Passage

EVALUATION_BATCH = 64


@dataclass(frozen=True, eq=False)
class Prediction:
    """What the model says of one passage of n components.

    Attributes
    ----------
    types : tuple of str
        Each component's type.
    heads : tuple of int
        The component that each links to, or itself for a root. They are chosen one by one, as in the paper, and so may
        form a cycle; ``decoding.spanning_forest(link_scores)`` never does.
    link_scores : ndarray of shape (n, n)
        The log probabilities of Equation 4.
    labels : tuple of str
        The label of each component's link, or "" for a root. The paper's network predicts none, so each link gets the
        commonest label of the training passages.
    """

    types: tuple[str, ...]
    heads: tuple[int, ...]
    link_scores: np.ndarray
    labels: tuple[str, ...]


def predict(engine: Engine, table: Table, passages: np.ndarray) -> list[Prediction]:
    """Decode an engine's scores for those passages of its table that have these indices."""
    vocabulary, predictions = table.vocabulary, {}
    for batch in table.batches(passages, EVALUATION_BATCH):
        links, types, *label_scores = engine.scores(batch)
        links = log_softmax(links, axis=1)  # Equation 4
        known = vocabulary.labels or ("link",)
        best_label = label_scores[0][..., : len(known)].argmax(2) if label_scores else np.zeros(links.shape, int)
        for place, (passage, length) in enumerate(zip(batch.order, batch.lengths, strict=True)):
            rows = batch.starts[:length] + place
            heads = greedy(links[rows, :length])
            labels = tuple("" if head == at else known[best_label[rows[at], head]] for at, head in enumerate(heads))
            kinds = tuple(vocabulary.types[best] for best in types[rows].argmax(1))
            predictions[passage] = Prediction(kinds, heads, links[rows, :length], labels)
    return [predictions[passage] for passage in passages]


def link_macro(passages: Sequence[Passage], predictions: Sequence[Prediction]) -> float:
    """The mean of the F1 of links and that of no-links."""
    from argmine.metrics.f1 import by_document, tally_links, total_f1  # here, since training needs no pandas

    tallies = (("all", tally_links(gold.heads, guess.heads)) for gold, guess in zip(passages, predictions, strict=True))
    return float(total_f1(by_document(tallies))["link_macro"])


def annotated(document: Document, found: Sequence[tuple[tuple[str, ...], Prediction]]) -> Document:
    """Make a document of the predictions for its passages, each of which comes with its components' ids."""
    types = {name: kind for ids, guess in found for name, kind in zip(ids, guess.types, strict=True)}
    free_ids = (name for number in count(1) if (name := f"R{number}") not in types)
    relations = [
        Relation(next(free_ids), ids[at], ids[head], guess.labels[at], confidence=math.exp(guess.link_scores[at, head]))
        for ids, guess in found
        for at, head in enumerate(guess.heads)
        if head != at
    ]
    components = [Component(each.id, types[each.id], each.text, each.spans) for each in document.explicit]
    return replace(document, components=tuple(components), relations=tuple(relations))
