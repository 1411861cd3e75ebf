"""Equations 3 to 8 in plain torch. It predicts, it trains on a GPU, and it is the oracle for the fast CPU step."""

from collections.abc import Mapping
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence

from argmine.pointer.batches import Batch
from argmine.pointer.settings import Settings


class Network(nn.Module):
    """Shapes: B passages of at most T components, N components in all, H = twice the encoder's size."""

    def __init__(self, settings: Settings, features: int, types: int, seed: int = 0) -> None:
        super().__init__()
        self.settings = settings
        inputs = settings.input_size if settings.input_layer else features
        hidden = 2 * settings.encoder_size
        if settings.input_layer:
            self.encoder_input = nn.Linear(features, inputs)
        self.encoder = nn.LSTM(inputs, settings.encoder_size, bidirectional=True)
        if settings.seq2seq and settings.input_layer:
            self.decoder_input = nn.Linear(features, inputs)
        if settings.seq2seq:
            self.decoder = nn.LSTM(inputs, hidden)
        self.w1 = nn.Linear(hidden, hidden, bias=False)
        self.w2 = nn.Linear(hidden, hidden, bias=False)
        self.v = nn.Linear(hidden, 1, bias=False)
        self.classifier = nn.Linear(hidden, types)

        # torch's own distributions, drawn from a private generator so that threads cannot disturb one another.
        random = np.random.default_rng(seed)
        for layer in self.children():
            bound = (layer.hidden_size if isinstance(layer, nn.LSTM) else cast(nn.Linear, layer).in_features) ** -0.5
            for parameter in layer.parameters():
                parameter.data.copy_(torch.from_numpy(random.uniform(-bound, bound, tuple(parameter.shape))))

    def forward(
        self, features: Tensor, batch: Batch, masks: Mapping[str, np.ndarray] | None = None
    ) -> tuple[Tensor, Tensor]:
        """Link scores (N, T) and type scores (N, types). Given `masks` stand in for the random ones of dropout."""
        settings = self.settings

        def drop(name: str, values: Tensor, rate: float) -> Tensor:
            if masks and name in masks:
                return values * torch.from_numpy(masks[name]).to(values)
            return dropout(values, rate, self.training)

        def packed(values: Tensor) -> PackedSequence:
            return PackedSequence(values, torch.from_numpy(batch.sizes))

        def read(side: str) -> PackedSequence:
            inputs = (
                torch.sigmoid(getattr(self, f"{side}_input")(features)) if settings.input_layer else features
            )  # (5)
            return packed(drop(f"{side}_input", inputs, settings.dropout))

        features = drop("features", features, settings.feature_dropout)
        encoded, final = self.encoder(read("encoder"))
        e = d = drop("encoder_output", encoded.data, settings.output_dropout)  # (N, H)
        if settings.seq2seq:
            decoded, _ = self.decoder(read("decoder"), tuple(torch.cat(tuple(state), 1)[None] for state in final))
            d = drop("decoder_output", decoded.data, settings.output_dropout)  # (N, H)

        targets, _ = pad_packed_sequence(packed(self.w1(e)), batch_first=True)  # (B, T, H)
        links = self.v(torch.tanh(targets[batch.passage] + self.w2(d)[:, None])).squeeze(2)  # (3): (N, T)
        padding = np.arange(batch.lengths[0]) >= batch.lengths[batch.passage, None]
        return links.masked_fill(torch.from_numpy(padding).to(links.device), -torch.inf), self.classifier(e)  # (6)

    def loss(self, links: Tensor, types: Tensor, batch: Batch) -> Tensor:
        """Equation 8, over the softmaxes of Equations 4 and 7, for the mean component."""
        link_loss = cross_entropy(links, torch.from_numpy(batch.heads).to(links.device))
        type_loss = cross_entropy(types, torch.from_numpy(batch.types).to(types.device))
        return self.settings.alpha * link_loss + (1 - self.settings.alpha) * type_loss
