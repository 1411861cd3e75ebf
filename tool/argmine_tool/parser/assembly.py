"""Putting a parser together from its learned weights and its pretrained encoder."""

import os
from pathlib import Path

import torch

from argmine._support.devices import choose_device
from argmine._support.training import Arrays, assign
from argmine.errors import InputError
from argmine_tool.parser import adapter, cache, pretrained
from argmine_tool.parser.api import Parser, StrPath
from argmine_tool.parser.encoder import Encoder
from argmine_tool.parser.frozen import Contents, FrozenEncoder
from argmine_tool.parser.model import Network
from argmine_tool.parser.store import Description
from argmine_tool.parser.threads import one_thread


@one_thread()  # so that the weights are rounded alike, however many cores there are
def assemble(
    description: Description,
    weights: Arrays,
    *,
    encoder: StrPath | None = None,
    device: str,
    precision: str = "auto",
    use_cache: bool = False,
) -> Parser:
    """Put learned weights on the encoder that they were trained with.

    With `use_cache`, an encoder for the CPU is read from the `cache`, or kept there. The rest is as for `argmine.load`.
    """
    target, name = choose_device(device), description.settings.encoder
    if encoder and not Path(encoder).expanduser().is_dir():
        raise InputError(f"{encoder}: no such folder; it should hold a copy of the encoder {name}")
    source = os.fspath(encoder or name)

    def cache_entry() -> cache.Entry | None:
        folder = pretrained.folder_of(source, description.encoder_revision)
        if use_cache and target.type == "cpu" and folder:
            return cache.Entry(folder, description.encoder_fingerprint, weights, precision)
        return None

    ready: Encoder | None = entry.read() if (entry := cache_entry()) else None
    if ready is None:
        ready = _merged(source, description, weights, target, precision)
        if contents := Contents.of(ready):
            if entry := cache_entry():  # asked again, since the encoder may have just been downloaded
                entry.write(contents)
            ready = FrozenEncoder(contents, ready.model.get_input_embeddings().weight.detach())
    network = Network(ready, description.scheme, description.settings)
    assign({name: each for name, each in network.learned().items() if not name.startswith("encoder.")}, weights)
    return Parser(network.to(target).eval(), description)


def _merged(source: str, description: Description, weights: Arrays, device: torch.device, precision: str) -> Encoder:
    """The pretrained encoder, with the parser's adapter added into its weights."""
    base = pretrained.fetch(source, description.encoder_revision)
    if base.fingerprint != description.encoder_fingerprint:
        needed = description.settings.encoder
        raise InputError(f"{source} has other weights than the {needed} that this parser was trained on")
    encoder = Encoder(base.model, base.tokenizer, description.settings.rank)
    assign({name: each for name, each in encoder.named_parameters("encoder") if each.requires_grad}, weights)
    adapter.merge(encoder.model)
    encoder.to(device).set_precision(precision)
    return encoder
