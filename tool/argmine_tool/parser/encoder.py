"""The encoder: a pretrained transformer with an adapter, which turns texts into a vector for each token."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import embedding

from argmine.document import Document
from argmine_tool.parser import adapter
from argmine_tool.parser.precision import CALIBRATION_TEXT, choose_precision, has_fast_bfloat16, lower_precision
from argmine_tool.parser.threads import one_thread
from argmine_tool.parser.tokens import PLACES, Tokens, tokenize
from argmine_tool.parser.windows import Windows, window_batches

_LONGEST_WINDOW = 512
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}  # of the kinds of encoder whose windows can be packed
# All of torch's ways to compute attention but cuDNN's, which compiles again for each new length.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

Encoded = tuple[Document, Tokens, Tensor]
Result = TypeVar("Result")


class Encoder(nn.Module):
    """A frozen transformer with a low-rank adapter, which gives a vector for every token of texts of any length."""

    def __init__(self, transformer: Any, tokenizer: Any, rank: int) -> None:
        super().__init__()
        self.model, self.tokenizer = transformer, tokenizer
        self.precision, self.in_bfloat16 = "float32", False
        adapter.attach(self.model, rank)
        self.width: int = self.model.config.hidden_size
        # RoBERTa reserves two positions, and the two ends of a window take another two.
        self.limit = min(_LONGEST_WINDOW, self.model.config.max_position_embeddings - 2) - 2
        # A window cannot see where in the text it stands, so each token is told its paragraph's place.
        self.place = nn.Parameter(torch.zeros(PLACES, self.model.get_input_embeddings().embedding_dim))

    def train(self, mode: bool = True) -> Self:
        """Keep dropout off in training too: it is slow in attention, and masking tokens regularises instead."""
        return super().train(False)

    def set_precision(self, name: str) -> None:
        """Convert the frozen weights, once they are on their device. The names are those of `argmine.load`."""
        training = any(weight.requires_grad for weight in self.model.parameters())  # until the adapter is merged
        self.precision = choose_precision(name, self.place.device, self.width, training=training)
        sample = [tokenize(CALIBRATION_TEXT, self.tokenizer)]
        lower_precision(self.model, self.precision, lambda: self.encode(sample), training=training)
        self.in_bfloat16 = self.precision == "bfloat16"
        if self.precision == "int8" and training and has_fast_bfloat16():
            self.in_bfloat16 = True  # for attention and the adapter, which then take most of the time
            self.model.set_attn_implementation("eager")  # on a CPU, fused attention gains nothing from bfloat16

    def encode(self, texts: Sequence[Tokens]) -> Sequence[Tensor]:
        """Return the states [tokens, width] of each text."""
        lengths = [len(tokens) for tokens in texts]
        batches = window_batches(texts, self.tokenizer, self.limit, self.place.device, packed=self.packs)
        return self(batches, sum(lengths)).split(lengths)

    @torch.no_grad()
    def encode_documents(self, documents: Iterable[Document]) -> Iterator[Encoded]:
        """Yield each document, lazily and in order, with its tokens and their states [tokens, width]."""
        # One text at a time: the shape of a batch changes the last bit of a sum, and so might change a parse.
        for document in documents:
            tokens = tokenize(document.text, self.tokenizer)
            yield document, tokens, self.encode([tokens])[0]

    def map_documents(
        self, work: Callable[[Document, Tokens, Tensor], Result], documents: Iterable[Document]
    ) -> Iterator[Result]:
        """Apply `work` to each result of `encode_documents`, on one thread, while the other threads encode."""
        for encoded in self.encode_documents(documents):
            with one_thread():
                result = work(*encoded)
            yield result

    @property
    def packs(self) -> bool:
        """Whether several windows may share a row. Only a training does that, so that a parse depends on one text."""
        return torch.is_grad_enabled() and self.model.config.model_type in FIRST_POSITION

    def _layout(self, batch: Windows) -> dict[str, Tensor]:
        """Tell the transformer which tokens may attend to which, and in a packed row their positions."""
        if not self.packs:
            return {"attention_mask": batch.attended}
        window = (batch.positions == 0).cumsum(1)  # [windows, positions]: each padding token is a window of its own
        apart = window[:, None, :, None] != window[:, None, None, :]  # [windows, 1, positions, positions]
        positions = batch.positions + FIRST_POSITION[self.model.config.model_type]  # [windows, positions]
        mask = torch.where(apart, -torch.inf, 0.0).to(torch.bfloat16 if self.in_bfloat16 else torch.float32)
        return {"attention_mask": mask, "position_ids": positions}

    def forward(self, batches: Iterable[Windows], tokens: int) -> Tensor:
        """From the windows of some texts to the states [tokens, width] of all their tokens."""
        states = self.place.new_empty(tokens, self.width)  # [tokens, width]
        for batch in batches:
            words = self.model.get_input_embeddings()(batch.ids)  # [windows, positions, width]
            places = embedding(batch.places, self.place).sum(2)  # [windows, positions, width]
            with torch.autocast(states.device.type, torch.bfloat16, enabled=self.in_bfloat16), sdpa_kernel(_ATTENTION):
                outputs = self.model(inputs_embeds=words + places, **self._layout(batch)).last_hidden_state
            states[batch.tokens[batch.kept]] = outputs[batch.kept].float()  # [kept, width]
        return states
