"""The commands that run a parser, and train one."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import argmine
from argmine.cli.commands import label_map, report_errors
from argmine.document import Document
from argmine.errors import InputError

TREE = "tree"


def parse(options: Namespace) -> int:
    from tqdm import tqdm

    from argmine.formats.texts import Texts
    from argmine.parser.tokens import check_length
    from argmine.report.export import format_for
    from argmine.report.streaming import Filer, Printer

    in_terminal = sys.stdout.isatty() and not options.out
    as_tree = (options.to or "").lower() == TREE or (in_terminal and not options.to)
    if as_tree and options.out:
        raise InputError("the tree is for reading: leave --out away, or choose another format")
    format, labels = format_for(options.out or Path(), None if as_tree else options.to), label_map(options.map)

    def check(document: Document) -> None:
        check_length(document)
        if options.given_components and document.text.strip() and not document.components:
            raise InputError(f"{document.id} has no components to be given; is its annotation file beside it?")

    texts = Texts(options.paths, check, annotated=options.given_components)
    report_errors(texts.errors)
    if texts.errors and not texts.ids:
        return 1
    writer: Filer | Printer = Printer(sys.stdout.buffer, format, labels)
    if options.out:
        writer = Filer(options.out, format, labels, options.overwrite, texts.inputs)
    writer.check(texts.ids)

    parser = argmine.load(options.model, encoder=options.encoder, device=options.device)
    parsed = parser.parse_all(texts, given_components=options.given_components)
    with tqdm(parsed, total=len(texts.ids), unit="text", delay=1, disable=in_terminal or None) as documents:
        (_print_trees if as_tree else writer.write)(documents)
    if options.out:
        print(f"Wrote {len(texts.ids):,} document(s) to {options.out}", file=sys.stderr)
    return 1 if texts.errors else 0


def _print_trees(documents: Iterable[Document]) -> None:
    from argmine.report.tree import tree

    for number, document in enumerate(documents):
        print("\n" * bool(number) + tree(document, min(shutil.get_terminal_size((100, 24)).columns, 120)), flush=True)


def train(options: Namespace) -> None:
    from tqdm import tqdm

    from argmine.parser.settings import from_text

    named = {name: getattr(options, name) for name in ("encoder", "epochs", "seed")}
    settings = from_text(dict(options.p) | {name: value for name, value in named.items() if value is not None})
    argmine.train(options.corpus, options.out, options.dev, device=options.device, say=tqdm.write, **settings)
    print(f"The parser is in {options.out}. Use it with: argmine parse PATH --model {options.out}")
