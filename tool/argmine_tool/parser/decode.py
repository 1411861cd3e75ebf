"""From scores to decisions, on arrays alone: disjoint spans, and a graph of the shape that the corpus shows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import networkx as nx
import numpy as np

from argmine.decoding import spanning_forest
from argmine_tool.parser.labels import Edge, Scheme

# A span is worth predicting if its probability exceeds half the F1 that can be expected (Lipton et al. 2014).
# The bar is lower still because a component with a doubtful boundary is of more use than none.
LEAST_PROBABILITY = 0.25
LARGEST_BLOCK = 128  # components decoded at once; the time grows with the cube
_UNSEEN = -1e3  # the score of what the corpus never shows: chosen only where nothing else is possible


class Graph(NamedTuple):
    """The decisions for a text's components. Types and attribute values are indices into the scheme's."""

    types: np.ndarray
    attributes: list[np.ndarray]
    type_probabilities: np.ndarray
    edges: dict[Edge, float]  # by source, its best first; with the probability of the target and the label together


def choose_spans(
    spans: np.ndarray, probabilities: np.ndarray, least: float = LEAST_PROBABILITY
) -> tuple[np.ndarray, np.ndarray]:
    """Keep disjoint ones of some [spans, 2] in reading order, taking the likeliest first."""
    taken = np.zeros(spans.max(initial=0) + 1, dtype=bool)
    chosen = np.zeros(len(spans), dtype=bool)
    for index in np.argsort(-probabilities, kind="stable"):
        first, last = spans[index]
        if probabilities[index] > least and not taken[first : last + 1].any():
            taken[first : last + 1] = chosen[index] = True
    return spans[chosen], probabilities[chosen]


def choose_graph(
    types: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    attributes: Sequence[np.ndarray],
    paragraph: np.ndarray,
    scheme: Scheme,
    link_bias: float = 0.0,
) -> Graph:
    """Choose the links, and then the types, link labels and attributes that the scheme allows with them.

    The first four arguments are the log probabilities of `model.Scores`, and `paragraph` is each component's.
    `link_bias` is the log odds by which a link is preferred to none. It changes the choice, and not the probabilities.
    """
    biased = heads - link_bias * (np.arange(heads.shape[1]) == scheme.reach)
    unfit = {role: np.where(scheme.plays(role), 0, _UNSEEN) for role in ("root", "source", "target")}  # [types] each
    parents = _best_parents(biased, {role: (types + cost).max(1) for role, cost in unfit.items()}, paragraph, scheme)

    rows = np.arange(len(types))
    is_root = parents == rows
    is_target = np.isin(rows, parents[~is_root])
    fitting = types + np.where(is_root[:, None], unfit["root"], unfit["source"])  # [components, types]
    kinds = (fitting + np.where(is_target[:, None], unfit["target"], 0)).argmax(1)
    values = [
        np.where(scheme.takes(name)[kinds], scores, -np.inf).argmax(1)
        for name, scores in zip(scheme.attributes, attributes, strict=True)
    ]

    graph = nx.empty_graph(len(rows), nx.DiGraph)
    graph.add_edges_from(zip(rows[~is_root].tolist(), parents[~is_root].tolist(), strict=True))
    if scheme.several_targets:
        _add_further_targets(graph, biased, scheme.plays("target")[kinds])
    return Graph(kinds, values, np.exp(types[rows, kinds]), dict(_labelled(graph, heads, links, scheme)))


def _add_further_targets(graph: nx.DiGraph, heads: np.ndarray, may_be_target: np.ndarray) -> None:
    """Link each source to whatever else it prefers to itself, the likeliest first, unless that closes a cycle."""
    reach = heads.shape[1] // 2
    margins = heads - heads[:, reach, None]  # [components, band]
    for source, column in sorted(np.argwhere(margins > 0).tolist(), key=lambda at: -margins[*at]):
        target = source + column - reach
        if graph.out_degree(source) and may_be_target[target] and not nx.has_path(graph, target, source):
            graph.add_edge(source, target)


def _labelled(graph: nx.DiGraph, heads: np.ndarray, links: np.ndarray, scheme: Scheme) -> Iterator[tuple[Edge, float]]:
    """Each link with its best label and its probability. A source's chosen targets do not compete."""
    needs_relation = np.array([link.joins != "component" for link in scheme.links])
    for source, targets in graph.adjacency():
        columns = np.array(list(targets), dtype=int) - source + scheme.reach
        rivals = np.logaddexp.reduce(np.delete(heads[source], columns))
        for number, (target, column) in enumerate(zip(targets, columns, strict=True)):
            # An undercut or a linked premise is a source's first link, and its target must have a relation too.
            barred = needs_relation & (number > 0 or not graph.out_degree(target))
            label = (links[source, column] + np.where(barred, _UNSEEN, 0)).argmax()
            score = heads[source, column] - np.logaddexp(heads[source, column], rivals) + links[source, column, label]
            yield Edge(source, target, scheme.links[label]), float(np.exp(score))


def _best_parents(heads: np.ndarray, fit: dict[str, np.ndarray], paragraph: np.ndarray, scheme: Scheme) -> np.ndarray:
    """The best forest. `fit` scores each component's best type in each role, so that types have a say in the links."""
    parents = []
    for start, stop in _blocks(heads, paragraph, scheme):
        members = np.arange(start, stop)
        offsets = members - members[:, None]  # [block, block]
        banded = heads[members[:, None], (offsets + scheme.reach).clip(0, 2 * scheme.reach)]
        scores = np.where(np.abs(offsets) <= scheme.reach, banded, -np.inf)
        scores += np.where(offsets == 0, fit["root"][members], fit["source"][members, None] + fit["target"][members])
        parents += [start + head for head in spanning_forest(scores, single_root=scheme.single_root)]
    return np.array(parents)


def _blocks(heads: np.ndarray, paragraph: np.ndarray, scheme: Scheme) -> Iterator[tuple[int, int]]:
    """Runs of components that no link leaves. One that is too long is cut where the fewest likely links cross."""
    rows = np.arange(len(heads))
    favourite = (rows + heads.argmax(1) - scheme.reach).clip(0, len(heads) - 1)
    change = np.zeros(len(heads) + 1, dtype=int)
    np.add.at(change, np.minimum(rows, favourite) + 1, 1)
    np.add.at(change, np.maximum(rows, favourite) + 1, -1)
    crossing = change.cumsum()  # links that pass just before each component
    breaks = [] if scheme.crosses_paragraphs else (np.flatnonzero(np.diff(paragraph)) + 1).tolist()
    for start, stop in pairwise([0, *breaks, len(heads)]):
        while stop - start > LARGEST_BLOCK:
            earliest = start + LARGEST_BLOCK // 2
            cut = earliest + int(crossing[earliest : start + LARGEST_BLOCK].argmin())
            yield start, cut
            start = cut
        yield start, stop
