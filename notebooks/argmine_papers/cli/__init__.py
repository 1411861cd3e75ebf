"""The command line. A command is a module with `add_arguments` and `run`, and its docstring is its help.

Each imports the library inside `run`, so that `--help` answers at once.
"""

import io
import os
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from argmine import __version__
from argmine.errors import ArgmineError, Notice
from argmine_papers.cli import bench, data, reproduce, verify
from argmine_papers.escaping import report


def _argument_parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="argmine", description="Reproduce two papers on argument mining, and turn texts into argument graphs."
    )
    top.add_argument("--version", action="version", version=f"argmine {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    of_the_tool = import_module("argmine_tool.cli").COMMANDS if find_spec("argmine_tool") else ()
    for module in (reproduce, verify, data, bench, *of_the_tool):
        command = commands.add_parser(module.__name__.split(".")[-1], help=module.__doc__, description=module.__doc__)
        command.set_defaults(command=module.run)
        module.add_arguments(command)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, print its notes and errors without a traceback, and return the exit status."""
    options = _argument_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):  # under PYTHONUNBUFFERED, a short write would pass unnoticed
            sys.stdout = open(sys.stdout.fileno(), "w", 1, sys.stdout.encoding, closefd=False)  # noqa: SIM115
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may hold what the terminal cannot show
    with warnings.catch_warnings():
        warnings.simplefilter("always", Notice)
        warnings.showwarning = lambda message, *_, **__: report("note", message)
        try:
            try:
                return options.command(options) or 0
            finally:
                _flush_output()
        except BrokenPipeError:  # as after `| head`
            return 141
        except (ArgmineError, OSError) as error:
            report("error", error)
            return 1
        except KeyboardInterrupt:
            return 130


def _flush_output() -> None:
    """Write what is buffered, while a failure can still be reported."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail again
        raise
