"""A trained parser's encoder on a CPU, as the plain forward pass of BERT, which needs no import of transformers.

In integers, the tokens of many windows lie end to end, so the linear layers take them all at once, with no padding.
Attention stays within each window. Integer sums are exact, and every other step treats each token or window by itself.
In float32 the shape of a product changes the last bits of its sums, so each window is a batch of its own. One thread
computes a whole batch. So a text's states are the same to the last bit, whatever is encoded with it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple, Self

import tokenizers
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu, layer_norm, linear, scaled_dot_product_attention

from argmine.document import Document
from argmine_tool.parser.encoder import FIRST_POSITION, Encoded, Encoder
from argmine_tool.parser.precision import Int8Linear, has_fast_bfloat16
from argmine_tool.parser.threads import Task, when_done
from argmine_tool.parser.tokens import Tokenizer, Tokens, tokenize
from argmine_tool.parser.windows import Windows, unpadded_batches

_CHARACTERS_AT_ONCE = 8_000
_BATCH_TOKENS = {"int8": 512, "float32": 0}
_LONG_WINDOW = 96  # tokens, from which attention gains by bfloat16

Tensors = dict[str, Tensor]


class Contents(NamedTuple):
    """All that a `FrozenEncoder` is made from, but for the word embeddings, which training does not change."""

    tensors: Tensors
    facts: dict[str, Any]  # as JSON can hold them

    @classmethod
    def of(cls, encoder: Encoder) -> Self | None:
        """Take the contents of an encoder whose adapter is merged; None if this forward pass cannot compute it."""
        model, config, tokenizer = encoder.model, encoder.model.config, encoder.tokenizer
        is_bert = config.model_type in FIRST_POSITION and config.hidden_act == "gelu" and not config.is_decoder
        if not is_bert or encoder.precision not in _BATCH_TOKENS or encoder.place.is_cuda:
            return None
        positions = model.embeddings.position_embeddings.weight[FIRST_POSITION[config.model_type] :]
        tensors = {"place": encoder.place, "positions": positions + model.embeddings.token_type_embeddings.weight[0]}
        parts = {"norm": model.embeddings.LayerNorm.state_dict()}
        for number, layer in enumerate(model.encoder.layer):
            attention = layer.attention.self
            parts |= {
                f"{number}.query_key_value": _joined([attention.query, attention.key, attention.value]),
                f"{number}.attended": layer.attention.output.dense.state_dict(),
                f"{number}.attended_norm": layer.attention.output.LayerNorm.state_dict(),
                f"{number}.widen": layer.intermediate.dense.state_dict(),
                f"{number}.narrow": layer.output.dense.state_dict(),
                f"{number}.narrow_norm": layer.output.LayerNorm.state_dict(),
            }
        tensors |= {f"{name}.{key}": tensor for name, part in parts.items() for key, tensor in part.items()}
        facts = {
            "precision": encoder.precision,
            "layers": config.num_hidden_layers,
            "heads": config.num_attention_heads,
            "epsilon": config.layer_norm_eps,
            "limit": encoder.limit,
            "tokenizer": [tokenizer.backend_tokenizer.to_str(), tokenizer.cls_token_id, tokenizer.sep_token_id],
        }
        return cls({name: tensor.detach() for name, tensor in tensors.items()}, facts)

    def part(self, name: str) -> Tensors:
        """Return the tensors of one linear layer or normalisation."""
        prefix = f"{name}."
        return {key.removeprefix(prefix): tensor for key, tensor in self.tensors.items() if key.startswith(prefix)}

    def linear(self, name: str) -> Callable[[Tensor], Tensor]:
        """Return one linear layer."""
        part = self.part(name)
        return Int8Linear(**part) if self.facts["precision"] == "int8" else partial(linear, **part)

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        """Return one layer normalisation."""
        part = self.part(name)
        return partial(layer_norm, normalized_shape=part["weight"].shape, eps=self.facts["epsilon"], **part)


def _joined(layers: Sequence[nn.Module]) -> Tensors:
    """The tensors of one linear layer that gives the outputs of several, which all have the same inputs."""
    parts = [layer.state_dict() for layer in layers]
    by_output = parts[0].keys() & {"weight", "levels", "steps", "bias"}
    return parts[0] | {name: torch.cat([part[name] for part in parts]) for name in by_output}


class _Layer:
    """One layer of BERT: self-attention and a feed-forward network, each added to its input and normalised."""

    def __init__(self, contents: Contents, number: int) -> None:
        self.heads = contents.facts["heads"]
        self.in_bfloat16 = contents.facts["precision"] == "int8" and has_fast_bfloat16()
        self.query_key_value, self.attended, self.widen, self.narrow = (
            contents.linear(f"{number}.{name}") for name in ("query_key_value", "attended", "widen", "narrow")
        )
        self.attended_norm = contents.norm(f"{number}.attended_norm")
        self.narrow_norm = contents.norm(f"{number}.narrow_norm")

    def __call__(self, states: Tensor, runs: Sequence[tuple[int, int]]) -> Tensor:
        """From [tokens, width] to the same. `runs` has the count and length of each run of equally long windows."""
        projected = self.query_key_value(states).split([count * length for count, length in runs])
        attended = [self._attend(each.view(*run, 3, self.heads, -1)) for each, run in zip(projected, runs, strict=True)]
        states = self.attended_norm(self.attended(torch.cat(attended)).add_(states))
        return self.narrow_norm(self.narrow(gelu(self.widen(states))).add_(states))

    def _attend(self, projected: Tensor) -> Tensor:
        """From queries, keys and values [windows, positions, 3, heads, head width] to [tokens, width]."""
        projected = projected.permute(2, 0, 3, 1, 4)  # [3, windows, heads, positions, head width]
        if projected.shape[3] < _LONG_WINDOW or not self.in_bfloat16:
            query, key, value = projected
            attended = scaled_dot_product_attention(query, key, value)  # [windows, heads, positions, head width]
        else:
            # On a CPU, fused attention gains nothing from bfloat16, and two plain products take half of its time.
            projected[0] *= projected.shape[4] ** -0.5
            windows = projected.to(torch.bfloat16, memory_format=torch.contiguous_format).unbind(1)
            attended = torch.stack([(query @ key.mT).softmax(2) @ value for query, key, value in windows]).float()
        return attended.transpose(1, 2).flatten(2).flatten(0, 1)


def _keep_freed_memory() -> None:
    """Stop glibc from returning each layer's memory to the system, and spending a third of the time to get it back.

    It keeps twice as much as the largest block that was ever freed, among those under 32 MB; see mallopt(3).
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


class FrozenEncoder(Encoder):
    """An `Encoder` that cannot be trained. It uses as many threads as torch is set to, each for a batch of its own."""

    def __init__(self, contents: Contents, words: Tensor) -> None:
        nn.Module.__init__(self)
        vocabulary, *special_ids = contents.facts["tokenizer"]
        self.tokenizer = Tokenizer(tokenizers.Tokenizer.from_str(vocabulary), *special_ids)
        self.precision = contents.facts["precision"]
        self.width, self.limit = words.shape[1], contents.facts["limit"]
        self.words, self.positions, self.norm = words, contents.tensors["positions"], contents.norm("norm")
        self.place = nn.Parameter(contents.tensors["place"], requires_grad=False)
        self.layers = [_Layer(contents, number) for number in range(contents.facts["layers"])]

    def encode(self, texts: Sequence[Tokens]) -> Sequence[Tensor]:
        """Return the states [tokens, width] of each text."""
        (states,) = when_done([self._job(texts)])
        return states

    def encode_documents(self, documents: Iterable[Document]) -> Iterator[Encoded]:
        """Yield each document, lazily and in order, with its tokens and their states [tokens, width]."""

        def job(group: Sequence[Document]) -> tuple[Iterable[Encoded], Sequence[Task]]:
            texts = [tokenize(document.text, self.tokenizer) for document in group]
            states, tasks = self._job(texts)
            return zip(group, texts, states, strict=True), tasks

        for encoded in when_done(map(job, _in_groups(documents))):
            yield from encoded

    def _job(self, texts: Sequence[Tokens]) -> tuple[Sequence[Tensor], Sequence[Task]]:
        """Return empty states for each text, and for each batch a call that fills in its part of them."""
        lengths = [len(tokens) for tokens in texts]
        _keep_freed_memory()
        states = torch.empty(sum(lengths), self.width)
        batches = unpadded_batches(texts, self.tokenizer, self.limit, _BATCH_TOKENS[self.precision])
        return states.split(lengths), [partial(self._encode_batch, batch, states) for batch in batches]

    @torch.no_grad()
    def _encode_batch(self, batch: Sequence[Windows], states: Tensor) -> None:
        runs = [(len(list(run)), length) for length, run in groupby(len(window.ids) for window in batch)]
        row = Windows(*map(torch.cat, zip(*batch, strict=True)))
        words = embedding(row.ids, self.words).float() + embedding(row.places, self.place).sum(1)  # [tokens, width]
        outputs = self.norm(words + embedding(row.positions, self.positions))
        for layer in self.layers:
            outputs = layer(outputs, runs)
        states[row.tokens[row.kept]] = outputs[row.kept]


def _in_groups(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group the documents that are encoded together. If reading one fails, those before it come out first."""
    group, size = [], 0
    try:
        for document in documents:
            group.append(document)
            size += len(document.text) + 1
            if size >= _CHARACTERS_AT_ONCE:
                yield group
                group, size = [], 0
    except Exception:
        if group:
            yield group
        raise
    if group:
        yield group
