"""Where the components are: a conditional random field over sets of disjoint spans.

A span from token i to token j scores begin[i] + inside[i] + ... + inside[j] + end[j], and a set of spans has a
probability in proportion to the exponential of its total. Between two tokens a span is either closed or open, so a
token is a 2 x 2 matrix of scores, and a text is the product of its tokens' matrices in the log semiring.
"""

import numpy as np
import torch
from torch import Tensor

from argmine.parser.tokens import Tokens

_NEVER = -1e4  # not -inf, whose gradient is undefined
_CLOSED, _OPEN = 0, 1
_UNLIKELY = 0.02  # a token that begins or ends a span less often than this is not considered
_ENDS_TRIED = 8  # for each beginning
# A span is worth predicting if its probability exceeds half the F1 that can be expected (Lipton et al. 2014).
# The bar is lower still because a component with a doubtful boundary is of more use than none.
LEAST_PROBABILITY = 0.25


class Segmentation:
    def __init__(self, scores: Tensor, tokens: Tokens) -> None:
        """`scores` is [tokens, 3]: begin, inside and end."""

        def forbid(allowed: np.ndarray) -> Tensor:
            return torch.from_numpy(np.where(allowed, 0.0, _NEVER))

        begin, self.inside, end = scores.cpu().double().unbind(1)  # double: the sums run over a whole text
        self.begin, self.end = begin + forbid(tokens.may_begin), end + forbid(tokens.may_end)
        self.paragraph = tokens.paragraph
        goes_on = self.inside + forbid(~np.append(tokens.opens_paragraph[1:], True))
        stops = self.inside + self.end
        outside_or_alone = torch.logaddexp(torch.zeros_like(stops), self.begin + stops)
        self.steps = torch.stack([outside_or_alone, self.begin + goes_on, stops, goes_on], 1).view(-1, 2, 2)

    def score(self, spans: np.ndarray) -> Tensor:
        """`spans` is [spans, 2]: the first and the last token."""
        first, last = torch.from_numpy(spans).unbind(1)
        total = self.inside.cumsum(0)
        return self.begin[first] + total[last] - total[first] + self.inside[first] + self.end[last]

    def loss(self, spans: np.ndarray) -> Tensor:
        """The negative log probability of exactly these spans."""
        return _running_products(self.steps)[-1, _CLOSED, _CLOSED] - self.score(spans).sum()

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The spans that have a chance, and the probability of each, summed over all sets that hold it."""
        edge = torch.tensor([[0.0, _NEVER]])
        before = torch.cat([edge, _running_products(self.steps)[:, _CLOSED]])  # [tokens + 1, 2]
        after = torch.cat([_running_products(self.steps.flip(0).mT)[:, _CLOSED].flip(0), edge])
        total = before[-1, _CLOSED]
        alone = before[:-1, _CLOSED] + self.begin + self.inside + self.end + after[1:, _CLOSED]
        opens = before[:-1, _CLOSED] + self.steps[:, _CLOSED, _OPEN] + after[1:, _OPEN]
        closes = before[:-1, _OPEN] + self.steps[:, _OPEN, _CLOSED] + after[1:, _CLOSED]
        firsts, lasts = (
            np.flatnonzero((torch.logaddexp(alone, each) - total).exp().numpy() > _UNLIKELY) for each in (opens, closes)
        )
        pairs = [
            (first, last)
            for first, nearest in zip(firsts, lasts.searchsorted(firsts), strict=True)
            for last in lasts[nearest : nearest + _ENDS_TRIED]
            if self.paragraph[first] == self.paragraph[last]
        ]
        spans = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        around = before[spans[:, 0], _CLOSED] + after[spans[:, 1] + 1, _CLOSED]
        return spans, (around + self.score(spans) - total).exp().numpy()

    def decode(self) -> tuple[np.ndarray, np.ndarray]:
        """Disjoint spans in reading order, the likeliest taken first, and their probabilities."""
        spans, probability = self.candidates()
        taken = np.zeros(len(self.steps), dtype=bool)
        chosen = []
        for index in np.argsort(-probability, kind="stable"):
            first, last = spans[index]
            if probability[index] > LEAST_PROBABILITY and not taken[first : last + 1].any():
                taken[first : last + 1] = True
                chosen.append(index)
        chosen.sort()
        return spans[chosen], probability[chosen]


def _running_products(steps: Tensor) -> Tensor:
    """steps[0] x ... x steps[t] for every t, by doubling: log(tokens) tensor operations and no loop over tokens."""
    stride = 1
    while stride < len(steps):
        paths = steps[:-stride, :, :, None] + steps[stride:, None]  # [tokens, from, through, to]
        steps = torch.cat([steps[:stride], torch.logaddexp(*paths.unbind(2))])
        stride *= 2
    return steps
