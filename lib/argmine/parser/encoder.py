"""A vector for every token of texts of any length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from argmine.parser import adapter
from argmine.parser.pretrained import Pretrained
from argmine.parser.tokens import Tokens
from argmine.parser.windows import Window, windows

PLACES = 6  # see Tokens.place
_LONGEST_WINDOW = 512
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}  # on a CPU a larger batch falls out of the cache
_MOST_PADDING = {"cpu": 0.1, "cuda": 0.5}


class _Row(NamedTuple):
    """A window as the encoder takes it."""

    ids: Tensor
    place: Tensor
    kept: Tensor  # the positions whose output is wanted


class Encoder(nn.Module):
    def __init__(self, pretrained: Pretrained, rank: int) -> None:
        super().__init__()
        self.model, self.tokenizer = pretrained.model, pretrained.tokenizer
        adapter.attach(self.model, rank)
        self.width: int = self.model.config.hidden_size
        # RoBERTa reserves two positions, and the two ends of a window take another two.
        self.limit = min(_LONGEST_WINDOW, self.model.config.max_position_embeddings - 2) - 2
        # A window cannot see where in the text it stands, so each token is told.
        self.place = nn.Parameter(torch.zeros(PLACES, self.model.get_input_embeddings().embedding_dim))

    def train(self, mode: bool = True) -> "Encoder":
        """Masked tokens regularise in place of the encoder's dropout, which would rule out fused attention."""
        return super().train(False)

    def forward(self, texts: Sequence[Tokens]) -> list[Tensor]:
        """For each text, a [tokens, width] tensor."""
        rows = [[self._row(tokens, window) for window in windows(tokens, self.limit)] for tokens in texts]
        flat = [row for own in rows for row in own]
        outputs: dict[int, Tensor] = {}
        for batch in batches([len(row.ids) for row in flat], self.place.device):
            outputs |= zip(batch, self._encode([flat[index] for index in batch]), strict=True)
        in_order = (outputs[index] for index in range(len(flat)))
        return [torch.cat([self.place.new_zeros(0, self.width), *(next(in_order) for _ in own)]) for own in rows]

    def _row(self, tokens: Tokens, window: Window) -> _Row:
        read = slice(window.read.start, window.read.stop)
        breaks = np.flatnonzero(tokens.opens_paragraph[read][1:]) + 1
        specials = [0, *breaks, len(window.read)]
        marks = [self.tokenizer.cls_token_id] + [self.tokenizer.sep_token_id] * (len(breaks) + 1)
        numbers = np.insert(np.asarray(window.read), specials, -1)
        return _Row(
            torch.from_numpy(np.insert(tokens.ids[read], specials, marks)),
            torch.from_numpy(tokens.place[np.maximum.accumulate(numbers).clip(min=read.start)]),
            torch.from_numpy(np.flatnonzero((window.kept.start <= numbers) & (numbers < window.kept.stop))),
        )

    def _encode(self, rows: list[_Row]) -> list[Tensor]:
        def padded(parts: list[Tensor]) -> Tensor:
            return pad_sequence(parts, batch_first=True).to(self.place.device)

        words = self.model.get_input_embeddings()(padded([row.ids for row in rows]))  # [rows, tokens, width]
        places = nn.functional.embedding(padded([row.place for row in rows]), self.place).sum(2)
        real = padded([torch.ones_like(row.ids) for row in rows])
        states = self.model(inputs_embeds=words + places, attention_mask=real).last_hidden_state
        return [own[row.kept.to(own.device)] for own, row in zip(states, rows, strict=True)]


def batches(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Indices grouped by like length, so that little time goes to padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0] if batch else index]
        full = (len(batch) + 1) * longest > _BATCH_TOKENS[device.type]
        if batch and (full or lengths[index] < (1 - _MOST_PADDING[device.type]) * longest):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
