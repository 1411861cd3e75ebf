"""From a stored parser to one that is ready to parse."""

import os
from pathlib import Path

from argmine._support.devices import choose_device
from argmine._support.training import Arrays, assign
from argmine.errors import InputError
from argmine_tool.parser import adapter, pretrained
from argmine_tool.parser.api import Parser, StrPath
from argmine_tool.parser.encoder import Encoder
from argmine_tool.parser.model import Network
from argmine_tool.parser.settings import DEFAULT_MODEL, SHIPPED
from argmine_tool.parser.store import PARSERS, Description, folder_of


def load(
    model: StrPath | None = None, *, encoder: StrPath | None = None, device: str = "auto", precision: str = "auto"
) -> Parser:
    """Load a shipped parser, or one that `train` made.

    Parameters
    ----------
    model : str or path, optional
        The folder of a trained parser, or the name of a shipped one: ``general``, which is the default,
        ``multilingual``, ``essays`` or ``cdcp``.
    encoder : path, optional
        A folder with a copy of the parser's encoder. Without it, the encoder is downloaded once.
    device : {"auto", "cpu", "cuda"}
    precision : {"auto", "int8", "bfloat16", "float32"}
        Of the encoder. ``auto`` is the fastest on the device, and ``float32`` the reference.

    Returns
    -------
    Parser
        The trained parser.
    """
    description, weights = PARSERS.load(folder_of(model or SHIPPED / DEFAULT_MODEL))
    return assemble(description, weights, encoder=encoder, device=device, precision=precision)


def assemble(
    description: Description, weights: Arrays, *, encoder: StrPath | None = None, device: str, precision: str = "auto"
) -> Parser:
    """Put learned weights on the encoder that they were trained with. The options are those of `load`."""
    target, name = choose_device(device), description.settings.encoder
    if encoder and not Path(encoder).expanduser().is_dir():
        raise InputError(f"{encoder}: no such folder; it should hold a copy of the encoder {name}")
    base = pretrained.fetch(os.fspath(encoder or name), description.encoder_revision)
    if base.fingerprint != description.encoder_fingerprint:
        raise InputError(f"{encoder or name} has other weights than the {name} that this parser was trained on")
    network = Network(
        Encoder(base.model, base.tokenizer, description.settings.rank), description.scheme, description.settings
    )
    assign(network.learned(), weights)
    adapter.merge(network.encoder.model)
    network.to(target).eval().encoder.set_precision(precision)
    return Parser(network, description)
