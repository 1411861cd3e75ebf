"""Slow and obviously right."""

from itertools import combinations, permutations, product
from math import prod, sqrt


def subsequence_kernel(x, y, n, decay, weights, form="span", order_weights=None):
    """Equations 3 to 5 of Rooney et al., term by term."""

    def cost(positions):
        span = positions[-1] - positions[0] + 1
        return decay ** (span if form == "span" else span - len(positions))

    def agreement(a, b):
        return sum(weight for weight, p, q in zip(weights, a, b, strict=True) if p == q)

    return sum(
        order_weight * cost(i) * cost(j) * prod(agreement(x[a], y[b]) for a, b in zip(i, j, strict=True))
        for order, order_weight in enumerate(order_weights or [1] * n, 1)
        for i in combinations(range(len(x)), order)
        for j in combinations(range(len(y)), order)
    )


def normalized_kernel(x, y, **settings):
    norm = sqrt(subsequence_kernel(x, x, **settings) * subsequence_kernel(y, y, **settings))
    return subsequence_kernel(x, y, **settings) / norm if norm else 0.0


def is_forest(heads):
    def reaches_a_root(node):
        for _ in heads:
            node = heads[node]
        return heads[node] == node

    return all(map(reaches_a_root, range(len(heads))))


def best_forest_score(scores, single_root):
    return max(
        sum(scores[node][head] for node, head in enumerate(heads))
        for heads in product(range(len(scores)), repeat=len(scores))
        if is_forest(heads) and (not single_root or sum(head == node for node, head in enumerate(heads)) == 1)
    )


def pair_labels(heads):
    """Link or no-link, for every ordered pair."""
    return [heads[source] == target for source, target in permutations(range(len(heads)), 2)]


def most_matches(gold, predicted, alike):
    """The largest one-to-one pairing, by trying each."""
    if not gold:
        return 0
    first, *rest = gold
    options = [
        1 + most_matches(rest, predicted[:i] + predicted[i + 1 :], alike)
        for i, p in enumerate(predicted)
        if alike(first, p)
    ]
    return max([most_matches(rest, predicted, alike), *options])


def span_sets(allowed, start=0):
    """Every set of disjoint spans, each as (first token, last token), that can be made from the allowed ones."""
    yield ()
    for span in allowed:
        if span[0] >= start:
            yield from ((span, *rest) for rest in span_sets(allowed, span[1] + 1))
