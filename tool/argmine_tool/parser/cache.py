"""The cache of frozen encoders, which spares each later `load` the import of transformers and the rounding.

An entry is one safetensors file in ``$ARGMINE_HOME/encoders``, named by a digest of everything that went into it. The
word embeddings are not copied: they are read from the pretrained encoder's own file. An entry may be deleted at any
time, and one that cannot be read or written costs only time.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from itertools import accumulate
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from argmine import __version__
from argmine._support.paths import home, replacing
from argmine._support.training import Arrays
from argmine_tool.parser.frozen import Contents, FrozenEncoder
from argmine_tool.parser.precision import weight_bits
from argmine_tool.parser.pretrained import WEIGHTS

_MOST_BYTES = 2**30  # an encoder of the base size takes 90 MB in int8, and 340 MB in float32


class Entry:
    """The place in the cache for one parser's encoder.

    Parameters
    ----------
    pretrained : Path
        The folder of the pretrained encoder.
    fingerprint : str
        What the parser says that encoder's weights must be.
    weights : dict of array
        The parser's learned weights.
    precision : str
        As the user asked for it. What ``auto`` and ``int8`` stand for on this processor is part of the entry's name.
    """

    def __init__(self, pretrained: Path, fingerprint: str, weights: Arrays, precision: str) -> None:
        self.pretrained, digest = pretrained, hashlib.sha256(f"{fingerprint} {precision} {weight_bits()}".encode())
        for ingredient in _ingredients(pretrained, weights):
            digest.update(ingredient)
        self.path = home() / "encoders" / f"{digest.hexdigest()[:32]}.safetensors"

    def read(self) -> FrozenEncoder | None:
        """Return the encoder, or None if the cache does not have it whole."""
        try:
            with safe_open(self.path, "pt") as file:
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
                contents = Contents(tensors, json.loads(file.metadata()["facts"]))
            words = self._word_embeddings()
        except (OSError, SafetensorError, ValueError):
            return None
        with suppress(OSError):
            os.utime(self.path)
        return FrozenEncoder(contents, words)

    def write(self, contents: Contents) -> None:
        """Store an encoder, if the folder can be written, and delete the least recently used beyond the limit."""
        with suppress(OSError, SafetensorError, ValueError):
            self._word_embeddings()  # fails if they cannot be read, and an entry is useless without them
            with replacing(self.path) as scratch:
                save_file(contents.tensors, scratch, {"facts": json.dumps(contents.facts)})
                with scratch.open("r+b") as file:
                    os.fsync(file.fileno())  # or a power cut could leave zeros under the final name
            # With the scratch files of writers that were killed. Those of a writer at work are among the newest.
            files = sorted(self.path.parent.iterdir(), key=os.path.getmtime, reverse=True)
            for old, total in zip(files, accumulate(map(os.path.getsize, files)), strict=True):
                if total > _MOST_BYTES and old != self.path:
                    old.unlink()

    def _word_embeddings(self) -> torch.Tensor:
        """Map the word embeddings into memory, so that only the rows that are used are ever read."""
        with safe_open(self.pretrained / WEIGHTS, "pt") as file:
            (name,) = (name for name in file.keys() if name.endswith("embeddings.word_embeddings.weight"))  # noqa: SIM118
            return file.get_tensor(name)


def _ingredients(pretrained: Path, weights: Arrays) -> Iterator[bytes]:
    """The encoder's files as the system describes them, the adapter, and the code that makes an entry."""
    for path in filter(Path.is_file, sorted(pretrained.iterdir())):
        status = path.stat()
        yield f"{path.name} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
    for name in sorted(name for name in weights if name.startswith("encoder.")):
        yield name.encode() + weights[name].tobytes()
    yield from map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))
    yield " ".join([__version__, *map(metadata.version, ("torch", "transformers", "tokenizers"))]).encode()
