"""Find the argument graph of each text."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import argmine
from argmine.document import Document
from argmine.errors import InputError
from argmine_papers.escaping import report
from argmine_tool import columns
from argmine_tool.cli import chat
from argmine_tool.cli import options as shared
from argmine_tool.parser.settings import DEFAULT_MODEL, SHIPPED

if TYPE_CHECKING:
    from argmine_tool.io.resuming import Texts


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("paths", nargs="+", metavar="PATH", help=f"{shared.SOURCE}; - is standard input")
    shipped = ", ".join(sorted(each.name for each in SHIPPED.iterdir() if each.is_dir()))
    about = f"{shipped}, a folder from `argmine train`, or chat:NAME; default: {DEFAULT_MODEL}"
    command.add_argument("--model", metavar="NAME_OR_DIR", help=about)
    about = f"{shared.FORMATS}; default: a tree in a terminal, else json"
    command.add_argument("--to", metavar="FORMAT", help=about)
    shared.add_input_options(command)
    shared.add_output_options(command)
    about = "keep the spans that the input has, and predict their types and relations"
    command.add_argument("--given-components", action="store_true", help=about)
    command.add_argument("--encoder", type=Path, metavar="DIR", help="a copy of the encoder, in place of its download")
    shared.add_device_options(command)
    chat.add_arguments(command)


def run(options: Namespace) -> int:
    """Parse the good files, and return 1 if there was a bad one or a language model failed on a text."""
    from argmine_tool.io.resuming import Texts
    from argmine_tool.parser.tokens import check_length

    def check(document: Document) -> None:
        check_length(document)
        if options.given_components and document.text.strip() and not document.components:
            raise InputError(f"{document.id} has no components to be given; is its annotation file beside it?")

    reading = shared.input_options(options) | {"annotations": options.given_components, "check": check}
    as_tree = shared.wants_tree(options)
    options.chat, options.failed = chat.parser_of(options), 0
    with Texts(options.paths, options.out, distinct_ids=True, **reading) as texts:
        if options.requests:
            chat.write_requests(texts, options)
        elif options.out:
            _parse_into_files(texts, options)
        else:
            _parse_and_print(texts, options, as_tree)
    return 1 if texts.errors or options.failed else 0


def _parse_and_print(texts: "Texts", options: Namespace, as_tree: bool) -> None:
    from argmine_tool.io.writing import Output

    output = Output(None, None if as_tree else options.to, **shared.output_options(options))
    ids = [document.id for document in texts]  # a first pass, so that faults show before the slow work
    shared.report_errors(texts.errors)
    if ids or not texts.errors:
        output.choose_columns(texts.columns)
        output.check(ids)
        (shared.print_trees if as_tree else output.write)(_parsed(texts, len(ids), options))


def _parse_into_files(texts: "Texts", options: Namespace) -> None:
    from argmine_tool.io.resuming import ResumableOutput

    output = ResumableOutput(options.out, options.to, _model_digest(options), texts, **shared.output_options(options))
    ids = output.plan()
    shared.report_errors(early_errors := list(texts.errors))
    if early_errors and not ids:
        return
    output.check(ids)
    if earlier := len(ids) - len(output.pending):
        report("note", f"{earlier:,} of {len(ids):,} text(s) were parsed by an earlier run, and are kept")
    try:
        output.complete(_parsed(output.to_parse(), len(output.pending), options) if output.pending else iter(()))
    except (KeyboardInterrupt, OSError):
        report("note", "What is finished is kept, and the same command goes on from there")
        raise
    shared.report_errors(texts.errors[len(early_errors) :])
    columns.note_kept(output.choose_columns(texts.columns), options.out)
    if output.pending or not earlier:
        print(f"Wrote {len(ids) - options.failed:,} document(s) to {options.out}", file=sys.stderr)


def _parsed(texts: Iterable[Document], count: int, options: Namespace) -> Iterator[Document]:
    from tqdm import tqdm

    def on_error(error: InputError) -> None:
        options.failed += 1
        report("error", error)

    if options.chat:
        parses = options.chat.parse_all(texts, on_error=on_error)
    else:
        how = {"encoder": options.encoder, "device": options.device, "precision": options.precision}
        parses = argmine.load(options.model, **how).parse_all(texts, given_components=options.given_components)
    in_terminal = sys.stdout.isatty() and not options.out
    without_argument = []
    with tqdm(parses, total=count, unit="text", delay=1, disable=in_terminal or None) as documents:
        for document in documents:
            without_argument += [document.id] * (not document.components)
            yield document
    if without_argument and not shared.wants_tree(options):  # a tree says so itself
        names = ", ".join(without_argument[:5]) + ", ..." * (len(without_argument) > 5)
        report("note", f"No argument was found in {len(without_argument):,} of {count:,} text(s): {names}")


def _model_digest(options: Namespace) -> str:
    """Hash all that a parse depends on besides its text. The model's description has the digest of its weights."""
    from argmine_tool.io.progress import digest

    if options.chat:  # not its address or settings, which may have to change for the texts that failed
        return digest(options.model, options.chat.prompt.message, options.text_column, options.sheet)
    from argmine_tool.parser.store import PARSERS, folder_of

    file = folder_of(options.model or SHIPPED / DEFAULT_MODEL) / PARSERS.file
    description = file.read_text("utf-8", "replace") if file.is_file() else None  # else loading says what is wrong
    chosen = [options.precision, options.given_components, options.text_column, *filter(None, [options.sheet])]
    return digest(argmine.__version__, description, *chosen)
