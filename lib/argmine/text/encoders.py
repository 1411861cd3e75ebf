"""Learned representations of components, in place of word vectors: a frozen transformer's states, or a function's."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from argmine.document import Span
from argmine.errors import InputError, UnavailableError

_LONGEST_WINDOW = 512  # tokens


class Transformer:
    """A model of the hub, as ``NAME`` or ``NAME@COMMIT``, or in a folder. Only the layers up to `layer` are loaded."""

    def __init__(self, name: str, layer: int | None) -> None:
        import transformers

        path, _, revision = name.partition("@")
        where: dict[str, Any] = {"revision": revision or None, "trust_remote_code": False}
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # it would list the weights of the layers above as unexpected
        try:
            config = transformers.AutoConfig.from_pretrained(path, **where)
            depth, commit = config.num_hidden_layers, config._commit_hash
            self.layer = config.num_hidden_layers = round(depth * 2 / 3) if layer is None else layer
            if not 1 <= self.layer <= depth:
                raise InputError(f"layer={layer}, but the layers of {path} run from 1 to {depth}")
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(path, **where)
            where |= {"config": config, "use_safetensors": True, "dtype": "float32"}
            self.model = transformers.AutoModel.from_pretrained(path, **where).requires_grad_(False)
        except OSError as error:
            raise UnavailableError(f"The encoder {name} is neither a folder nor to be had from the hub") from error
        finally:
            transformers.logging.set_verbosity(verbosity)
        self.name = f"{path}@{commit}" if commit else path  # so that a saved model finds the same weights again

    def states(self, text: str, selections: Sequence[Sequence[Span]]) -> list[np.ndarray]:
        """Read a text, in consecutive windows if it is long, and return the token states in each selection of spans."""
        length = min(self.tokenizer.model_max_length, _LONGEST_WINDOW)
        options = {"return_overflowing_tokens": True, "return_offsets_mapping": True, "return_tensors": "pt"}
        windows = self.tokenizer(text, truncation=True, max_length=length, padding=True, **options)
        output = self.model(input_ids=windows["input_ids"], attention_mask=windows["attention_mask"])
        states = output.last_hidden_state.flatten(0, 1).numpy()
        starts, ends = windows["offset_mapping"].flatten(0, 1).numpy().T  # a special token ends at 0
        return [states[np.any([(starts < b) & (a < ends) for a, b in spans], axis=0)] for spans in selections]


def embedded(embed: Callable[[list[str]], Any], texts: list[str]) -> np.ndarray:
    """Call a user's function, and check that it gives a vector for each text."""
    vectors = np.asarray(embed(texts), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise InputError(f"an encoder must give a row of finite numbers for each of {len(texts):,} texts")
    return vectors
