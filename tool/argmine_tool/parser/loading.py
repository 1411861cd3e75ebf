"""From a model's name or folder to a parser that is ready to parse."""

from typing import Any, overload

from argmine.errors import InputError
from argmine_tool.chat import PREFIX
from argmine_tool.chat.api import ChatParser
from argmine_tool.parser.api import Parser, StrPath
from argmine_tool.parser.assembly import assemble
from argmine_tool.parser.settings import DEFAULT_MODEL, SHIPPED
from argmine_tool.parser.store import PARSERS, folder_of


@overload
def load(
    model: StrPath | None = ..., *, encoder: StrPath | None = ..., device: str = ..., precision: str = ...
) -> Parser: ...
@overload
def load(model: StrPath | None = ..., **options: Any) -> Parser | ChatParser: ...
def load(
    model: StrPath | None = None,
    *,
    encoder: StrPath | None = None,
    device: str = "auto",
    precision: str = "auto",
    **chat: Any,
) -> Parser | ChatParser:
    """Load a shipped parser, one that `train` made, or a language model.

    Parameters
    ----------
    model : str or path, optional
        The folder of a trained parser, or the name of a shipped one: ``general``, which is the default,
        ``open``, ``multilingual``, ``essays`` or ``cdcp``. ``chat:NAME`` is a language model.
    encoder : path, optional
        A folder with a copy of the parser's encoder. Without it, the encoder is downloaded once.
    device : {"auto", "cpu", "cuda"}
    precision : {"auto", "int8", "bfloat16", "float32"}
        Of the encoder. ``auto`` is the fastest on the device, and ``float32`` the reference.
    **chat
        For a language model: `endpoint`, `examples` and the other parameters of `ChatParser`.

    Returns
    -------
    Parser or ChatParser
    """
    if isinstance(model, str) and model.startswith(PREFIX):
        return ChatParser(model, **chat)
    if given := [name for name, value in chat.items() if value]:
        raise InputError(f"only a language model, which is named as {PREFIX}NAME, takes {given[0]}")
    description, weights = PARSERS.load(folder_of(model or SHIPPED / DEFAULT_MODEL))
    return assemble(description, weights, encoder=encoder, device=device, precision=precision, use_cache=True)
