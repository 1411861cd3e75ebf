"""The terms of the kernel one by one, for looking at."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

from argmine.kernel.factored import FactoredSequenceKernel


class Match(NamedTuple):
    x: tuple[int, ...]  # positions
    y: tuple[int, ...]
    agreement: float  # the product, over the positions, of the summed weights of the factors that agree
    value: float  # its term in the unnormalised kernel


def matching_subsequences(kernel: FactoredSequenceKernel, x: Sequence[tuple], y: Sequence[tuple]) -> Iterator[Match]:
    """Every pair of subsequences that adds to k(x, y). The number of pairs tried grows exponentially with n."""
    m = [[sum(w for w, p, q in zip(kernel.weights, a, b, strict=True) if p == q) for b in y] for a in x]
    for order, order_weight in enumerate(kernel.order_weights or [1] * kernel.n, 1):
        for left in combinations(range(len(x)), order):
            for right in combinations(range(len(y)), order):
                agreement = prod(m[i][j] for i, j in zip(left, right, strict=True))
                paid = left[-1] - left[0] + right[-1] - right[0] + 2 - (2 * order if kernel.form == "gap" else 0)
                if agreement * order_weight:
                    yield Match(left, right, agreement, order_weight * agreement * kernel.decay**paid)
