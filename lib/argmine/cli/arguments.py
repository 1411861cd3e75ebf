"""The commands and their options."""

from argparse import ArgumentParser
from pathlib import Path

from argmine import __version__
from argmine.cli import commands, parsing
from argmine.experiments.benchmarks import SUITES

_FORMATS = "json, brat, aif, xaif, conll, csv, html or svg"


def _add_output_options(command: ArgumentParser) -> None:
    command.add_argument("--out", type=Path, metavar="DIR", help="a folder, or one file; default: standard output")
    command.add_argument("--overwrite", action="store_true", help="replace existing outputs, but never an input")
    about = "for AIF: what a relation label is, one of support, attack, rephrase, omit"
    command.add_argument("--map", action="append", default=[], metavar="LABEL=KIND", help=about)


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="argmine", description="Turn texts into argument graphs, and reproduce two papers on argument mining."
    )
    top.add_argument("--version", action="version", version=f"argmine {__version__}")
    group = top.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, about: str) -> ArgumentParser:
        command = group.add_parser(name, help=about, description=about)
        command.set_defaults(command=getattr(commands, name, None) or getattr(parsing, name, None))
        return command

    parse = add("parse", "find the argument graph of each text")
    about = "a file, folder or zip; - is standard input"
    parse.add_argument("paths", nargs="+", type=Path, metavar="PATH", help=about)
    about = "a folder from `argmine train`; default: the shipped parser of English essays"
    parse.add_argument("--model", type=Path, metavar="DIR", help=about)
    about = f"tree, {_FORMATS}; default: a tree in a terminal, else json"
    parse.add_argument("--to", metavar="FORMAT", help=about)
    _add_output_options(parse)
    about = "keep the spans that the input has, and predict their types and relations"
    parse.add_argument("--given-components", action="store_true", help=about)
    parse.add_argument("--encoder", type=Path, metavar="DIR", help="a copy of the encoder, in place of its download")

    train = add("train", "train a parser on an annotated corpus; run it again to resume")
    train.add_argument("corpus", metavar="CORPUS_OR_PATH", help="a file, folder or zip, or a name from `data list`")
    train.add_argument("--out", required=True, type=Path, metavar="DIR", help="where the parser goes")
    train.add_argument("--dev", metavar="PATH", help="development documents; default: a tenth of the corpus")
    train.add_argument("--encoder", metavar="NAME_OR_DIR", help="from the Hugging Face hub; default: roberta-base")
    train.add_argument("--epochs", metavar="N", help="default: 4 to 40, by the size of the corpus")
    train.add_argument("--seed", metavar="N")
    train.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="another setting")
    for command in (parse, train):
        command.add_argument("--device", default="auto", help="auto (a GPU if there is one), cpu or cuda")

    reproduce = add("reproduce", "run the notebooks, which draw every figure and table")
    reproduce.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="part of a name, such as 02 or rooney; default 01 to 09"
    )
    reproduce.add_argument("--profile", help="standard (the default), sample or paper")
    reproduce.add_argument("--fresh", action="store_true", default=None, help="compute every run again")
    reproduce.add_argument("--out", metavar="DIR", help="where figures/ and notebooks/ go")
    reproduce.add_argument("--jobs", metavar="N", help="how many runs to compute at once, one core each")
    reproduce.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
    reproduce.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )

    data = add("data", "list, download and add the papers' corpora").add_subparsers(required=True, metavar="ACTION")
    data.add_parser("list", help="show which corpora are here").set_defaults(command=commands.data_list)
    fetch = data.add_parser("fetch", help="download corpora")
    fetch.add_argument("corpora", nargs="*", metavar="CORPUS", help="default: all that can be downloaded")
    fetch.set_defaults(command=commands.data_fetch)
    adding = data.add_parser("add", help="verify and keep a corpus that you downloaded")
    adding.add_argument("path", type=Path, metavar="ZIP_OR_FOLDER")
    adding.set_defaults(command=commands.data_add)

    convert = add("convert", "convert files, folders or zips to another format")
    convert.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    convert.add_argument("--to", required=True, metavar="FORMAT", help=_FORMATS)
    _add_output_options(convert)

    evaluate = add("evaluate", "score predicted documents against gold ones")
    evaluate.add_argument("gold", type=Path, metavar="GOLD")
    evaluate.add_argument("predicted", type=Path, metavar="PREDICTED")
    evaluate.add_argument(
        "other", nargs="?", type=Path, metavar="OTHER_PREDICTED", help="a second system, for a paired test"
    )
    evaluate.add_argument("--json", action="store_true")

    bench = add("bench", "time argmine against its baselines")
    bench.add_argument("suite", nargs="?", choices=SUITES, help="default: kernel and pointer")
    bench.add_argument("--quick", action="store_true", help="tiny generated inputs, to see that it runs")
    bench.add_argument("--json", action="store_true")
    return top
