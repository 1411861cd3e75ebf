"""The options of `argmine parse` that concern a language model."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from argmine.errors import InputError
from argmine_tool.chat import PREFIX
from argmine_tool.cli.options import report_errors

if TYPE_CHECKING:
    from argmine_tool.chat.api import ChatParser
    from argmine_tool.io.resuming import Texts


def add_arguments(command: ArgumentParser) -> None:
    """Declare the options."""
    add = command.add_argument_group(f"with a language model, --model {PREFIX}NAME").add_argument
    add("--endpoint", metavar="URL", help="an OpenAI-compatible server, to which the texts are sent")
    add("--examples", action="append", metavar="PATH", help="annotated documents or a corpus, for the model to follow")
    add("--requests", type=Path, metavar="FILE", help="write the requests as a batch, and parse nothing")
    add("--responses", type=Path, metavar="FILE", help="parse from a batch's results")
    add("-p", dest="settings", nargs=2, action="append", metavar=("NAME", "VALUE"), help="a field of each request")
    add("--jobs", type=int, metavar="N", help="requests side by side; default: 4")
    add("--timeout", type=float, metavar="SECONDS", help="for one reply; default: 600")


def parser_of(options: Namespace) -> "ChatParser | None":
    """The language model that the options name, if they name one."""
    names = ("endpoint", "examples", "responses", "settings", "jobs", "timeout")
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    if not (options.model or "").startswith(PREFIX):
        if given or options.requests:
            raise InputError(f"some of these options are for a language model; name one with --model {PREFIX}NAME")
        return None
    if not (options.requests or options.responses or options.endpoint):
        raise InputError(f"{options.model} needs --endpoint, such as http://localhost:11434/v1, or --requests")
    if options.given_components:
        raise InputError(f"{options.model} finds the components itself, and cannot be given any")
    from argmine_tool.chat.api import ChatParser

    given["settings"] = {name: _json_or_text(value) for name, value in options.settings or ()}
    return ChatParser(options.model, **given)


def write_requests(texts: "Texts", options: Namespace) -> None:
    """Write the batch file, but never over an input."""
    path = options.requests
    inputs = [*texts.on_disk, *map(Path, options.examples or ()), options.responses or Path()]
    if path.exists() and (not options.overwrite or any(each.exists() and path.samefile(each) for each in inputs)):
        raise InputError(f"{path} exists; pass --overwrite to replace it, unless it is one of the inputs")
    print(f"Wrote {options.chat.write_requests(texts, path):,} request(s) to {path}", file=sys.stderr)
    report_errors(texts.errors)


def _json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value
