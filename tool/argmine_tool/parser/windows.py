"""Texts of any length as batches of windows that are short enough for the encoder."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from argmine_tool.parser.tokens import Tokenizer, Tokens

# With padding. On a CPU a larger batch falls out of the cache; on a GPU this one takes under 2 GB to parse.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
_MOST_PADDING = {"cpu": 0.1, "cuda": 0.5}


class Windows(NamedTuple):
    """A batch for the encoder. A row is a window of some text, with its special tokens and padding."""

    ids: Tensor  # [windows, positions]
    places: Tensor  # [windows, positions, 2]: see Tokens.place
    attended: Tensor  # [windows, positions]: false for padding
    kept: Tensor  # [windows, positions]: whether the output there is used
    tokens: Tensor  # [windows, positions]: which token stands there, counting through all texts
    positions: Tensor  # [windows, positions]: within the window, so from 0 again where a packed row's next one begins


def cut_into_windows(tokens: Tokens, limit: int) -> Iterator[tuple[range, range]]:
    """Yield the tokens that each window reads, and those whose output it gives. The latter hold every token once.

    Windows are about equally long, and none is longer than `limit` with a separator between paragraphs. They are cut
    between paragraphs where possible, else between sentences and with a margin of context on both sides.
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
        yield range(left, right), range(start, end)
        start = end


def window_batches(
    texts: Sequence[Tokens], tokenizer: Tokenizer, limit: int, device: torch.device, *, packed: bool = False
) -> Iterator[Windows]:
    """Cut texts into windows, and batch those of like length, so that little time goes to padding.

    If `packed`, short windows first share rows. A training step has too few texts to find others of their length.
    """
    rows = _windows(texts, tokenizer, limit)
    batches: list[list[Windows]] = []
    for row in _longest_first(_packed(rows, limit + 2) if packed else rows):
        longest = len(batches[-1][0].ids) if batches else 0
        fits = batches and (len(batches[-1]) + 1) * longest <= _BATCH_TOKENS[device.type]
        if not fits or len(row.ids) < (1 - _MOST_PADDING[device.type]) * longest:
            batches.append([])
        batches[-1].append(row)
    for batch in batches:
        yield Windows(*(pad_sequence(list(part), batch_first=True).to(device) for part in zip(*batch, strict=True)))


def unpadded_batches(texts: Sequence[Tokens], tokenizer: Tokenizer, limit: int, size: int) -> list[list[Windows]]:
    """Cut texts into windows, and batch those for a CPU: up to `size` tokens in a batch, and at least one window.

    Windows of equal length are neighbours.
    """
    batches: list[list[Windows]] = []
    room = 0
    for row in _longest_first(_windows(texts, tokenizer, limit)):
        if len(row.ids) > room:
            batches.append([])
            room = size
        batches[-1].append(row)
        room -= len(row.ids)
    return batches


def _windows(texts: Sequence[Tokens], tokenizer: Tokenizer, limit: int) -> list[Windows]:
    firsts = np.cumsum([0, *map(len, texts)])
    return [
        _window(tokens, read, kept, first, tokenizer)
        for tokens, first in zip(texts, firsts, strict=False)
        for read, kept in cut_into_windows(tokens, limit)
    ]


def _longest_first(rows: Iterable[Windows]) -> list[Windows]:
    return sorted(rows, key=lambda row: -len(row.ids))


def _packed(rows: Iterable[Windows], length: int) -> list[Windows]:
    """Put each window at the end of the first row that has room for it."""
    packed: list[Windows] = []
    for row in _longest_first(rows):
        at = next((at for at, each in enumerate(packed) if len(each.ids) + len(row.ids) <= length), None)
        if at is None:
            packed.append(row)
        else:
            packed[at] = Windows(*map(torch.cat, zip(packed[at], row, strict=True)))
    return packed


def _window(tokens: Tokens, read: range, kept: range, first: int, tokenizer: Tokenizer) -> Windows:
    """One row of a batch: [CLS] paragraph [SEP] paragraph [SEP]."""
    breaks = np.flatnonzero(tokens.opens_paragraph[read][1:]) + 1
    specials = [0, *breaks, len(read)]
    marks = [tokenizer.cls_token_id] + [tokenizer.sep_token_id] * (len(breaks) + 1)
    ids, numbers = np.insert(tokens.ids[read], specials, marks), np.insert(np.asarray(read), specials, -1)
    places = tokens.place[np.maximum.accumulate(numbers).clip(min=read.start)]  # a special token takes its neighbour's
    is_kept = (kept.start <= numbers) & (numbers < kept.stop)
    parts = ids, places, np.ones_like(is_kept), is_kept, first + numbers, np.arange(len(ids))
    return Windows(*map(torch.from_numpy, parts))
