"""Cutting a text that is too long for the encoder into windows, between paragraphs where that is possible."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from argmine.parser.tokens import Tokens


class Window(NamedTuple):
    """The encoder reads the tokens of `read`, and its output is used for those of `kept`."""

    read: range
    kept: range


def windows(tokens: Tokens, limit: int) -> Iterator[Window]:
    """Windows of about equal length, whose kept parts hold every token once.

    None is longer than `limit`, with a separator counted between paragraphs. A cut inside a paragraph gets a margin
    of context on both sides.
    """
    count = len(tokens)
    position = np.arange(count) + tokens.paragraph  # with the separators in
    margin = limit // 12
    harm = np.select([tokens.opens_paragraph, tokens.opens_sentence], [0, limit // 2], 2 * limit)
    start = 0
    while start < count:
        left = start if tokens.opens_paragraph[start] else max(0, start - margin)
        remaining = position[-1] + 1 - position[left]
        end = right = count
        if remaining > limit:
            # A margin may hold as many separators as tokens.
            cuts = np.arange(start + 1, position.searchsorted(position[left] + limit - 2 * margin) + 1)
            even = position[left] + remaining / ceil(remaining / (limit - 2 * margin))
            end = int(cuts[(np.abs(position[cuts] - even) + harm[cuts]).argmin()])
            right = end if tokens.opens_paragraph[end] else min(count, end + margin)
        yield Window(range(left, right), range(start, end))
        start = end
