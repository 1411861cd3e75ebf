"""The encoder that a parser starts from: a model of the Hugging Face hub, a folder, or a tiny one built here."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase, digits, punctuation
from typing import Any

import torch
from huggingface_hub import constants as hub
from safetensors import SafetensorError

from argmine.corpora import bundled
from argmine.errors import InputError, UnavailableError
from argmine_tool.parser.settings import BLANK

WEIGHTS = "model.safetensors"
_FILES = "config.json model.safetensors tokenizer.json tokenizer_config.json"
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json")


@dataclass(frozen=True)
class Pretrained:
    """A transformer of BERT's kind, with its tokenizer."""

    model: Any
    tokenizer: Any
    revision: str | None = None  # the commit on the hub

    @property
    def fingerprint(self) -> str:
        """A digest that tells encoders apart however they were stored, since an adapter fits only its own."""
        corners = torch.cat([weight.detach().flatten()[:64].cpu() for weight in self.model.parameters()])
        return hashlib.sha256(corners.sort().values.numpy().tobytes()).hexdigest()[:16]


def fetch(name: str, revision: str | None = None) -> Pretrained:
    """Load the encoder of a folder or of a name on the hub. The hub is asked only for one that is not in its cache."""
    if name == BLANK:
        return _tiny_encoder()
    if (folder := Path(name).expanduser()).is_dir():
        try:
            return _load(str(folder))
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(
                f"{name} holds no encoder that can be used ({_first_line(error)}). "
                "The folder needs config.json, model.safetensors and the tokenizer's files."
            ) from error
    cached = _cached_revision(name, revision)
    try:
        loaded = _load(name, revision=cached or revision, local_files_only=bool(cached))
        return replace(loaded, revision=cached or _cached_revision(name, revision))
    except Exception as error:  # the hub's client lets the errors of its HTTP library through
        if cached:
            raise UnavailableError(
                f"The encoder {name} cannot be loaded ({_first_line(error)}). If its files are damaged, delete "
                f"{_snapshots(name).parent}, and it is downloaded again."
            ) from error
        command = f"hf download {name} {_FILES}{f' --revision {revision}' if revision else ''} --local-dir FOLDER"
        raise UnavailableError(
            f"The encoder {name} is not a folder here, and could not be downloaded ({_first_line(error)}). On a "
            f"machine that reaches the Hugging Face hub, run `{command}`. "
            "Bring that folder here, and give it as --encoder FOLDER, or in Python as encoder=FOLDER."
        ) from error


def folder_of(name: str, revision: str | None = None) -> Path | None:
    """Find the folder that `fetch` would read without a download, if there is one."""
    if name == BLANK:
        return None
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    cached = _cached_revision(name, revision)
    return _snapshots(name) / cached if cached else None


def _snapshots(name: str) -> Path:
    return Path(hub.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots")


def _cached_revision(name: str, revision: str | None) -> str | None:
    """The given commit, or without one the last downloaded, if the hub's cache has its weights and its tokenizer.

    The hub's client would look for the branch ``main``, which a download by commit does not record.
    """
    found = _snapshots(name).glob(f"{revision or '*'}/{WEIGHTS}*")
    weights = sorted(found, key=lambda path: path.lstat().st_mtime)
    # Another program may have downloaded the weights alone.
    whole = [path.parent for path in weights if any(path.with_name(each).exists() for each in _VOCABULARIES)]
    return whole[-1].name if whole else None


def _load(name: str, **where: Any) -> Pretrained:
    import transformers  # here, as it takes seconds and a parser whose encoder is cached does without it

    where |= {"trust_remote_code": False}
    with quiet():
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
        if not tokenizer.is_fast or None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.mask_token_id):
            raise ValueError("the parser needs an encoder of BERT's kind, whose tokenizer gives offsets")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("its tokenizer has no vocabulary")
        model = transformers.AutoModel.from_pretrained(name, use_safetensors=True, dtype=torch.float32, **where)
    model.pooler = None  # never used, and in many checkpoints not even trained
    return Pretrained(model.eval(), tokenizer)


def _tiny_encoder() -> Pretrained:
    """One layer that was never pretrained. It knows the words of the bundled sample, and spells out any other."""
    import transformers

    words = {word.strip(punctuation) for each in bundled.documents("sample") for word in each.text.lower().split()}
    letters = ascii_lowercase + digits
    pieces = sorted({*filter(None, words), *letters, *punctuation, *(f"##{letter}" for letter in letters)})
    vocabulary = {piece: number for number, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces])}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), hidden_size=48, num_hidden_layers=1, num_attention_heads=2, intermediate_size=96
    )
    model, random = transformers.BertModel(config, add_pooling_layer=False), torch.Generator().manual_seed(0)
    for weight in model.requires_grad_(False).parameters():
        if weight.ndim == 2:  # drawn as whole numbers, which are the same on every processor
            weight.copy_(torch.randint(-16, 17, weight.shape, generator=random) / 128)
    return Pretrained(model.eval(), transformers.BertTokenizer(vocabulary))


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


@contextmanager
def quiet() -> Iterator[None]:
    """Silence transformers, which warns of the language-model head that the parser does not load."""
    import transformers

    # It would also ask the hub, in the user's name, to convert a checkpoint that has only pickled weights.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    bar = transformers.logging.set_tqdm_hook(lambda make, args, options: make(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(bar)
