"""From token vectors to scores: of spans, and for given spans of types, links, link labels and attributes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from argmine.parser.encoder import PLACES
from argmine.parser.scheme import Scheme
from argmine.parser.segmentation import Segmentation
from argmine.parser.settings import Settings
from argmine.parser.tokens import Tokens

_FARTHEST = 4  # sentences and paragraphs that lie farther apart count as this far
_CUES = PLACES + 7


class Scores(NamedTuple):
    """Log probabilities. Column `reach + d` of a band is the component d places on; d = 0 stands for "a root"."""

    types: Tensor  # [components, types]
    heads: Tensor  # [components, band]
    links: Tensor  # [components, band, link labels]
    attributes: list[Tensor]  # each [components, values]


class Heads(nn.Module):
    def __init__(self, token_width: int, scheme: Scheme, settings: Settings) -> None:
        super().__init__()
        self.scheme = scheme
        width, half = settings.width, settings.width // 2
        self.dropout = nn.Dropout(settings.dropout)
        self.boundaries = nn.Sequential(nn.Linear(token_width, half), nn.GELU(), nn.Linear(half, 3))
        self.words = nn.Linear(4 * token_width, width)
        self.cues = nn.Linear(_CUES, width)
        self.norm = nn.LayerNorm(width)
        self.context = nn.LSTM(width, half, bidirectional=True)
        self.kind = nn.Linear(width, len(scheme.types))
        self.attributes = nn.ModuleList(nn.Linear(width, len(scheme.values(name))) for name in scheme.attributes)
        self.source, self.target = nn.Linear(width, 2 * half), nn.Linear(width, 2 * half)
        self.affinity = nn.Linear(half, half)
        self.offset = nn.Parameter(0.3 * torch.randn(2 * scheme.reach + 1, half))
        self.sentences_apart = nn.Parameter(0.3 * torch.randn(_FARTHEST + 1, half))
        self.paragraphs_apart = nn.Parameter(torch.zeros(_FARTHEST + 1, half))
        self.pointer, self.root = nn.Linear(half, 1), nn.Linear(width, 1)
        self.link = nn.Linear(half, max(1, len(scheme.links)))
        self.polarity = nn.Linear(width, max(1, len(scheme.links)))

    def segment(self, states: Tensor, tokens: Tokens) -> Segmentation:
        return Segmentation(self.boundaries(states), tokens)

    def forward(self, states: Tensor, tokens: Tokens, spans: np.ndarray) -> Scores:
        """`spans` is [components, 2], in reading order, and not empty."""
        vectors = self._components(states, tokens, spans)  # [components, width]
        reach, device = self.scheme.reach, states.device
        wanted = np.arange(len(spans))[:, None] + np.arange(-reach, reach + 1)  # [components, band]
        others = wanted.clip(0, len(spans) - 1)

        def apart(unit: np.ndarray) -> Tensor:
            own = unit[spans[:, 0]]
            return torch.from_numpy(np.abs(own[:, None] - own[others]).clip(max=_FARTHEST)).to(device)

        paragraphs_apart = apart(tokens.paragraph)
        possible = torch.from_numpy(wanted == others).to(device) & bool(self.scheme.links)
        if not self.scheme.crosses_paragraphs:
            possible &= paragraphs_apart == 0

        # The paper's additive attention, with a product of the two components and their distance added.
        source, source_key = self.source(vectors)[:, None].chunk(2, dim=2)  # [components, 1, half]
        target, target_key = self.target(vectors)[torch.from_numpy(others).to(device)].chunk(2, dim=2)
        distance = self.offset + self.sentences_apart[apart(tokens.sentence)] + self.paragraphs_apart[paragraphs_apart]
        pairs = nn.functional.gelu(source + target + self.affinity(source_key * target_key) + distance)
        heads = self.pointer(pairs)[..., 0].masked_fill(~possible, -torch.inf)  # [components, band]
        heads = torch.cat([heads[:, :reach], self.root(vectors), heads[:, reach + 1 :]], dim=1)
        return Scores(
            self.kind(vectors).log_softmax(1),
            heads.log_softmax(1),
            (self.link(pairs) + self.polarity(vectors)[:, None]).log_softmax(2),
            [head(vectors).log_softmax(1) for head in self.attributes],
        )

    def _components(self, states: Tensor, tokens: Tokens, spans: np.ndarray) -> Tensor:
        """Each component from its first, last and mean token and its lead-in, read in the context of all the others."""
        first, last = spans.T
        sentence_start = np.flatnonzero(tokens.opens_sentence)[tokens.sentence[first]]
        lead_in = np.maximum(sentence_start, np.append(0, last[:-1] + 1)).clip(max=first)

        def means(starts: np.ndarray, stops: np.ndarray) -> Tensor:
            lengths = stops - starts
            members = np.concatenate([np.arange(start, stop) for start, stop in zip(starts, stops, strict=True)])
            bags, offsets = (torch.from_numpy(each).to(states.device) for each in (members, lengths.cumsum() - lengths))
            return nn.functional.embedding_bag(bags, states, offsets, mode="mean")

        parts = [means(first, first + 1), means(last, last + 1), means(first, last + 1), means(lead_in, first)]
        cues = torch.from_numpy(_cues(tokens, spans)).to(states)
        alone = self.norm(nn.functional.gelu(self.words(self.dropout(torch.cat(parts, dim=1))) + self.cues(cues)))
        return self.dropout(alone + self.context(self.dropout(alone))[0])


def _cues(tokens: Tokens, spans: np.ndarray) -> np.ndarray:
    """[components, _CUES]: where each stands in its sentence, its paragraph and the text."""
    first = spans[:, 0]
    paragraph, sentence = tokens.paragraph[first], tokens.sentence[first]
    opens_paragraph, opens_sentence = (np.diff(unit, prepend=-1) > 0 for unit in (paragraph, sentence))
    sentences_from, sentences_to = (
        tokens.sentence[tokens.paragraph.searchsorted(paragraph + step) - step] for step in (0, 1)
    )
    return np.column_stack(
        [
            np.eye(PLACES)[tokens.place[first]].sum(1),
            opens_paragraph,
            np.append(opens_paragraph[1:], True),
            opens_sentence,
            np.append(opens_sentence[1:], True),
            sentence == sentences_from,
            sentence == sentences_to,
            (sentence - sentences_from) / (sentences_to - sentences_from + 1),
        ]
    )
