"""Where the components are: a conditional random field over sets of disjoint spans.

A span from token i to token j scores begin[i] + inside[i] + ... + inside[j] + end[j], and a set of spans has a
probability in proportion to the exponential of its total. Between two tokens a span is either closed or open, so a
token is a 2 x 2 matrix of scores, and a text is the product of its tokens' matrices in the log semiring.
"""

import numpy as np
import torch
from torch import Tensor

_NEVER = -1e4  # not -inf, whose gradient is undefined
_CLOSED, _OPEN = 0, 1
_UNLIKELY = 0.02  # a token that begins or ends a span less often than this is not considered
_ENDS_TRIED = 8  # for each beginning


class SpanCRF:
    """The distribution over the sets of spans of one text.

    Parameters
    ----------
    scores : Tensor of shape [tokens, 3]
        Begin, inside and end.
    allowed : Tensor of shape [tokens, 3], optional
        Whether a span may begin at a token, go on from it to the next, and end at it. By default, everywhere.
    """

    def __init__(self, scores: Tensor, allowed: Tensor | None = None) -> None:
        scores = scores.cpu().double()  # the sums run over a whole text
        penalties = torch.zeros_like(scores) if allowed is None else torch.where(allowed, 0.0, _NEVER)  # [tokens, 3]
        self.begin, self.inside, self.end = scores[:, 0] + penalties[:, 0], scores[:, 1], scores[:, 2] + penalties[:, 2]
        self.barriers = (penalties[:, 1] < 0).cumsum(0).numpy() - (penalties[:, 1] < 0).numpy()  # before each token
        goes_on, stops = self.inside + penalties[:, 1], self.inside + self.end  # [tokens] each
        outside_or_alone = torch.logaddexp(torch.zeros_like(stops), self.begin + stops)  # [tokens]
        steps = torch.stack([outside_or_alone, self.begin + goes_on, stops, goes_on], 1)  # [tokens, 4]
        self.steps = steps.view(-1, 2, 2)  # [tokens, state before, state after]

    def score(self, spans: Tensor) -> Tensor:
        """Score each of [spans, 2], given by its first and its last token."""
        first, last = spans.unbind(1)  # [spans] each
        total = self.inside.cumsum(0)  # [tokens]
        return self.begin[first] + total[last] - total[first] + self.inside[first] + self.end[last]

    def loss(self, spans: Tensor) -> Tensor:
        """Return the negative log probability of exactly these spans."""
        return _running_products(self.steps)[-1, _CLOSED, _CLOSED] - self.score(spans).sum()

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the [spans, 2] that have a chance, and the marginal probability of each, by forward-backward."""
        edge = torch.tensor([[0.0, _NEVER]])
        before = torch.cat([edge, _running_products(self.steps)[:, _CLOSED]])  # [tokens + 1, 2]
        after = torch.cat([_running_products(self.steps.flip(0).mT)[:, _CLOSED].flip(0), edge])  # [tokens + 1, 2]
        total = before[-1, _CLOSED]
        alone = before[:-1, _CLOSED] + self.begin + self.inside + self.end + after[1:, _CLOSED]  # [tokens]
        opens = before[:-1, _CLOSED] + self.steps[:, _CLOSED, _OPEN] + after[1:, _OPEN]  # [tokens]
        closes = before[:-1, _OPEN] + self.steps[:, _OPEN, _CLOSED] + after[1:, _CLOSED]  # [tokens]
        firsts, lasts = (
            np.flatnonzero((torch.logaddexp(alone, each) - total).exp().numpy() > _UNLIKELY) for each in (opens, closes)
        )
        pairs = [
            (first, last)
            for first, nearest in zip(firsts, lasts.searchsorted(firsts), strict=True)
            for last in lasts[nearest : nearest + _ENDS_TRIED]
            if self.barriers[first] == self.barriers[last]
        ]
        spans = torch.tensor(pairs, dtype=torch.int64).view(-1, 2)  # [spans, 2]
        around = before[spans[:, 0], _CLOSED] + after[spans[:, 1] + 1, _CLOSED]  # [spans]
        return spans.numpy(), (around + self.score(spans) - total).exp().numpy()


def _running_products(steps: Tensor) -> Tensor:
    """steps[0] x ... x steps[t] for every t, by doubling: log(tokens) tensor operations and no loop over tokens."""
    stride = 1
    while stride < len(steps):
        paths = steps[:-stride, :, :, None] + steps[stride:, None]  # [tokens - stride, from, through, to]
        steps = torch.cat([steps[:stride], torch.logaddexp(*paths.unbind(2))])  # [tokens, from, to]
        stride *= 2
    return steps
