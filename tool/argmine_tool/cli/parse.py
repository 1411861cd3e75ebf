"""Find the argument graph of each text."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

import argmine
from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.cli import options as shared

TREE = "tree"


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("paths", nargs="+", metavar="PATH", help=f"{shared.SOURCE}; - is standard input")
    about = "general (the default), multilingual, essays, cdcp, or a folder from `argmine train`"
    command.add_argument("--model", metavar="NAME_OR_DIR", help=about)
    about = f"tree, or a format {shared.FORMATS}; default: a tree in a terminal, else json"
    command.add_argument("--to", metavar="FORMAT", help=about)
    shared.add_input_options(command)
    shared.add_output_options(command)
    about = "keep the spans that the input has, and predict their types and relations"
    command.add_argument("--given-components", action="store_true", help=about)
    command.add_argument("--encoder", type=Path, metavar="DIR", help="a copy of the encoder, in place of its download")
    shared.add_device_options(command)


def run(options: Namespace) -> int:
    """Parse the good files, and return 1 if there was a bad one."""
    from tqdm import tqdm

    from argmine_tool.io.sources import Sources
    from argmine_tool.io.writing import Output
    from argmine_tool.parser.tokens import check_length

    in_terminal = sys.stdout.isatty() and not options.out
    as_tree = (options.to or "").lower() == TREE or (in_terminal and not options.to)
    if as_tree and options.out:
        raise InputError("the tree is for reading: leave --out away, or choose another format")
    format, labels = None if as_tree else options.to, shared.label_map(options.map)

    def check(document: Document) -> None:
        check_length(document)
        if options.given_components and document.text.strip() and not document.components:
            raise InputError(f"{document.id} has no components to be given; is its annotation file beside it?")

    with Sources(
        options.paths,
        annotations=options.given_components,
        distinct_ids=True,
        check=check,
        **shared.input_options(options),
    ) as texts:
        output = Output(options.out, format, overwrite=options.overwrite, labels=labels, inputs=texts.on_disk)
        ids = [document.id for document in texts]  # a first pass, so that faults show before the slow work
        shared.report_errors(texts.errors)
        if texts.errors and not ids:
            return 1
        output.check(ids)
        if output.folder:
            output.folder.mkdir(parents=True, exist_ok=True)

        parser = argmine.load(
            options.model, encoder=options.encoder, device=options.device, precision=options.precision
        )
        parsed = parser.parse_all(texts, given_components=options.given_components)
        with tqdm(parsed, total=len(ids), unit="text", delay=1, disable=in_terminal or None) as documents:
            (_print_trees if as_tree else output.write)(documents)
    if options.out:
        print(f"Wrote {len(ids):,} document(s) to {options.out}", file=sys.stderr)
    return 1 if texts.errors else 0


def _print_trees(documents: Iterable[Document]) -> None:
    from argmine_tool.view.terminal import tree

    for number, document in enumerate(documents):
        if number:
            print()
        print(tree(document, min(shutil.get_terminal_size((100, 24)).columns, 120)), flush=True)
