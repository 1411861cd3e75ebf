"""The equations of Potash, Romanov and Rumshisky 2017, in plain torch.

An LSTM encodes a passage's components, and a second one decodes them. At component i the decoder points to the
component j that i links to, or to i itself for a root. A classifier gives each component its type.

This file is what trains and predicts. To change it, edit it, or pass a subclass as ``JointPointer(network=...)``.

Shapes: B passages of at most T components, N components in all, F features, H = twice the encoder's size.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import elu, nll_loss
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence

from argmine.pointer.batches import Batch
from argmine.pointer.settings import Settings

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"sigmoid": torch.sigmoid, "relu": torch.relu, "elu": elu}


class Network(nn.Module):
    """The joint model and its variants.

    A subclass may override any method. If its `forward` returns a third tensor [N, T, labels], that scores the labels
    of each candidate link. `loss` is then given it too, and the gold is ``batch.labels``.

    Parameters
    ----------
    settings : Settings
        The sizes, the drop rates and the variant.
    features : int
        The length of a component's representation.
    types : int
        The number of component types.

    Examples
    --------
    >>> class Forgetful(Network):
    ...     def hidden_states(self, features, batch):
    ...         e, d = super().hidden_states(features, batch)
    ...         return e, torch.zeros_like(d)
    >>> Forgetful(Settings(), features=3000, types=3).classifier
    Linear(in_features=512, out_features=3, bias=True)
    """

    def __init__(self, settings: Settings, features: int, types: int) -> None:
        super().__init__()
        self.settings = settings
        inputs = settings.input_size if settings.input_layer else features
        hidden = 2 * settings.encoder_size
        self.encoder_input = nn.Linear(features, inputs) if settings.input_layer else None
        self.encoder = nn.LSTM(inputs, settings.encoder_size, bidirectional=True)
        if settings.seq2seq:
            self.decoder_input = nn.Linear(features, inputs) if settings.input_layer else None
            self.decoder = nn.LSTM(inputs, hidden)
        self.w1 = nn.Linear(hidden, hidden, bias=False)
        self.w2 = nn.Linear(hidden, hidden, bias=False)
        self.v = nn.Linear(hidden, 1, bias=False)
        self.classifier = nn.Linear(hidden, types)
        self.drop_features = nn.Dropout(settings.feature_dropout)
        self.drop_encoder_input = nn.Dropout(settings.dropout)
        self.drop_decoder_input = nn.Dropout(settings.dropout)
        self.drop_encoder_output = nn.Dropout(settings.output_dropout)
        self.drop_decoder_output = nn.Dropout(settings.output_dropout)
        self.initialise(np.random.default_rng(torch.initial_seed()))

    @torch.no_grad()
    def initialise(self, random: np.random.Generator) -> None:
        """Draw the weights from torch's usual distribution, but with NumPy, so that torch's version plays no part."""
        for layer in self.children():
            if isinstance(layer, nn.Linear | nn.LSTM):
                bound = (layer.in_features if isinstance(layer, nn.Linear) else layer.hidden_size) ** -0.5
                for weight in layer.parameters():
                    weight.copy_(torch.from_numpy(random.uniform(-bound, bound, tuple(weight.shape))))

    def forward(self, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """From the components' features [N, F] to their link scores u [N, T] and type scores z [N, types]."""
        e, d = self.hidden_states(features, batch)  # [N, H] each
        w1_e, _ = pad_packed_sequence(_packed(self.w1(e), batch), batch_first=True)  # [B, T, H]

        # Equation 3: u_ij = v . tanh(W1 e_j + W2 d_i)
        u = self.v(torch.tanh(w1_e[batch.passage] + self.w2(d)[:, None])).squeeze(2)  # [N, T]
        # Equation 6: z_i = W_cls e_i + b_cls
        z = self.classifier(e)  # [N, types]
        return u.masked_fill(torch.as_tensor(~batch.candidates, device=u.device), -torch.inf), z

    def hidden_states(self, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the encoder's states e and the decoder's states d. Without a decoder, d is e."""
        features = self.drop_features(features)  # [N, F]
        inputs = self.drop_encoder_input(self.represent(self.encoder_input, features))  # [N, inputs]
        encoded, (hidden, cell) = self.encoder(_packed(inputs, batch))  # the final states: [2, B, H / 2] each
        e = self.drop_encoder_output(encoded.data)  # [N, H]
        if not self.settings.seq2seq:
            return e, e
        inputs = self.drop_decoder_input(self.represent(self.decoder_input, features))  # [N, inputs]
        initial = torch.cat(hidden.unbind(), 1)[None], torch.cat(cell.unbind(), 1)[None]  # [1, B, H] each
        decoded, _ = self.decoder(_packed(inputs, batch), initial)
        return e, self.drop_decoder_output(decoded.data)  # [N, H] each

    def represent(self, layer: nn.Linear | None, features: Tensor) -> Tensor:
        """Return an LSTM's input. Without an input layer, that is the features themselves."""
        # Equation 5: A_i = sigmoid(W_rep R_i + b_rep)
        return features if layer is None else ACTIVATIONS[self.settings.activation](layer(features))

    @staticmethod
    def log_probabilities(u: Tensor, z: Tensor) -> tuple[Tensor, Tensor]:
        """Turn scores into each component's distribution over link targets, and over types."""
        # Equation 4: p(i links to j) = softmax(u_i)_j
        links = u.log_softmax(1)  # [N, T]
        # Equation 7: p(i has type c) = softmax(z_i)_c
        types = z.log_softmax(1)  # [N, types]
        return links, types

    def loss(self, u: Tensor, z: Tensor, batch: Batch) -> Tensor:
        """Return the joint loss, as a mean over components."""
        links, types = self.log_probabilities(u, z)
        link_loss = nll_loss(links, torch.as_tensor(batch.heads, device=u.device))
        type_loss = nll_loss(types, torch.as_tensor(batch.types, device=z.device))
        # Equation 8
        return self.settings.alpha * link_loss + (1 - self.settings.alpha) * type_loss


def _packed(rows: Tensor, batch: Batch) -> PackedSequence:
    return PackedSequence(rows, torch.from_numpy(batch.sizes))
