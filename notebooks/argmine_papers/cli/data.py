"""List, download and add the corpora."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import argmine
from argmine.errors import ArgmineError
from argmine_papers.escaping import report


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's three actions."""
    data = command.add_subparsers(required=True, metavar="ACTION")
    data.add_parser("list", help="show which corpora are here").set_defaults(action=_list)
    fetch = data.add_parser("fetch", help="download corpora")
    fetch.add_argument("corpora", nargs="*", metavar="CORPUS", help="default: all that can be downloaded")
    fetch.set_defaults(action=_fetch)
    adding = data.add_parser("add", help="verify and keep a corpus that you downloaded")
    adding.add_argument("path", type=Path, metavar="ZIP_OR_FOLDER")
    adding.set_defaults(action=_add)


def run(options: Namespace) -> int | None:
    """Run the chosen action."""
    return options.action(options)


def _list(_: Namespace) -> None:
    for name, corpus in argmine.corpora.CORPORA.items():
        if argmine.corpora.is_present(name):
            state = f"here, {argmine.corpora.fetch(name)}"
        elif corpus.downloadable:
            state = "missing: downloads when needed"
        else:
            state = "missing: download it in a browser, then `argmine data add ZIP`"
        print(f"{name}: {state}\n  {corpus.title}; licence: {corpus.licence}\n  {corpus.url}")
        if corpus.splits:
            print(f"  splits, as {name}:SPLIT: {corpus.splits}")
    for name, title in argmine.corpora.BUNDLED.items():
        print(f"{name}: bundled\n  {title}; model-written and model-labelled; licence: MIT")


def _fetch(options: Namespace) -> int:
    status = 0
    for name in options.corpora or [name for name, corpus in argmine.corpora.CORPORA.items() if corpus.downloadable]:
        try:
            print(f"{name}: {argmine.corpora.fetch(name)}")
        except ArgmineError as error:  # the others come from other sites
            report("error", error)
            status = 1
    return status


def _add(options: Namespace) -> None:
    for name in argmine.corpora.add(options.path):
        print(f"{name}: verified, and kept as {argmine.corpora.fetch(name)}")
