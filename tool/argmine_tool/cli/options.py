"""The options that several commands share, and how they print errors."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from argmine.document import Document
from argmine.errors import InputError
from argmine_papers.escaping import report

SOURCE = "a file, folder or zip, or a corpus from `data list`, as in cdcp or cdcp:test"
FORMATS = "tree, or a format such as json, brat, aif, xaif, conll, csv, html or svg"


def add_input_options(command: ArgumentParser) -> None:
    """Add the options of every command that reads files; `input_options` collects their values."""
    command.add_argument("--encoding", metavar="NAME", help="of the input files, such as cp1251; default: detected")
    about = "the column of a table, or the field of JSON records, that holds the texts; default: text"
    command.add_argument("--text-column", default="text", metavar="NAME", help=about)
    command.add_argument("--sheet", metavar="NAME", help="of a workbook; default: the one with the text column")


def input_options(options: Namespace) -> dict[str, Any]:
    """Return the values of the input options, as keywords for `argmine.read`."""
    return {"encoding": options.encoding, "text_column": options.text_column, "sheet": options.sheet}


def add_output_options(command: ArgumentParser) -> None:
    """Add the options of every command that writes documents."""
    command.add_argument("--out", type=Path, metavar="DIR", help="a folder, or one file; default: standard output")
    command.add_argument("--overwrite", action="store_true", help="replace existing outputs, but never an input")
    about = "for AIF: what a relation label is, one of support, attack, rephrase, omit"
    command.add_argument("--map", action="append", default=[], metavar="LABEL=KIND", help=about)
    about = "for html: the columns of your table that the page shows, as in group,date; default: none"
    command.add_argument("--show", default="", metavar="COLUMNS", help=about)


def output_options(options: Namespace) -> dict[str, Any]:
    """Return the values of the output options other than ``--out``, as keywords for `argmine.write`."""
    if malformed := [each for each in options.map if "=" not in each]:
        raise InputError(f"--map {malformed[0]}: write it as LABEL=KIND, such as Evidence=support")
    labels = dict(each.rsplit("=", 1) for each in options.map)
    return {"overwrite": options.overwrite, "labels": labels, "show": options.show}


def add_device_options(command: ArgumentParser) -> None:
    """Add the options of every command that runs an encoder."""
    command.add_argument("--device", default="auto", help="auto (a GPU if there is one), cpu or cuda")
    about = "auto (the fastest here), int8, bfloat16, or float32 (the reference)"
    command.add_argument("--precision", default="auto", help=about)


def wants_tree(options: Namespace) -> bool:
    """Tell whether the documents are to be printed as trees, which is the default in a terminal."""
    if (options.to or "").lower() == "tree" and options.out:
        raise InputError("a tree is only printed: leave --out away, or choose another format")
    return options.to.lower() == "tree" if options.to else sys.stdout.isatty() and not options.out


def print_trees(documents: Iterable[Document]) -> None:
    """Print each document as an indented tree."""
    from argmine_tool.view.terminal import tree

    for number, document in enumerate(documents):
        if number:
            print()
        print(tree(document, min(shutil.get_terminal_size((100, 24)).columns, 120)), flush=True)


def report_errors(errors: list[InputError]) -> None:
    """Print each error on standard error."""
    for error in errors:
        report("error", error)
