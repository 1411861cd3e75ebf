"""Train a parser on an annotated corpus; run it again to resume."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import argmine
from argmine_papers.escaping import for_terminal
from argmine_tool.cli.options import SOURCE, add_device_options, add_input_options, input_options


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("corpus", nargs="+", metavar="CORPUS_OR_PATH", help=SOURCE)
    command.add_argument("--out", required=True, type=Path, metavar="DIR", help="where the parser goes")
    about = "go on from a trained parser, such as general, with its labels or new ones"
    command.add_argument("--from", dest="start", metavar="NAME_OR_DIR", help=about)
    command.add_argument("--dev", metavar="PATH", help="development documents; default: a tenth of the corpus")
    command.add_argument("--encoder", metavar="NAME_OR_DIR", help="from the Hugging Face hub; default: roberta-base")
    command.add_argument("--epochs", metavar="N", help="default: 4 to 40, by the size of the corpus")
    command.add_argument("--seed", metavar="N")
    command.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="another setting")
    add_input_options(command)
    add_device_options(command)


def run(options: Namespace) -> None:
    """Train, and say how to use the result."""
    from tqdm import tqdm

    from argmine_tool.parser.settings import from_text

    named = {name: getattr(options, name) for name in ("encoder", "epochs", "seed")}
    settings = from_text(dict(options.p) | {name: value for name, value in named.items() if value is not None})

    def say(lines: str) -> None:
        tqdm.write("\n".join(map(for_terminal, lines.split("\n"))))  # they hold the corpus's labels

    how = {"reading": input_options(options), "device": options.device, "precision": options.precision, "say": say}
    argmine.train(options.corpus, options.out, options.dev, start=options.start, **how, **settings)
    print(f"The parser is in {options.out}. Use it with: argmine parse PATH --model {options.out}")
