"""Run the notebooks, which draw every figure and table."""

import sys
from argparse import ArgumentParser, Namespace


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="part of a name, such as 02 or rooney; default 01 to 09"
    )
    command.add_argument("--profile", help="standard (the default), sample or paper")
    command.add_argument("--fresh", action="store_true", default=None, help="compute every run again")
    command.add_argument("--out", metavar="DIR", help="where figures/ and notebooks/ go")
    command.add_argument("--jobs", metavar="N", help="how many runs to compute at once, one core each")
    command.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
    command.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")


def run(options: Namespace) -> None:
    """Execute the chosen notebooks, and say where the figures are."""
    from argmine_papers.lab.reproduce import reproduce

    named = {name: getattr(options, name) for name in ("profile", "fresh", "out", "jobs", "scheduler")}
    given = dict(options.p) | {name: value for name, value in named.items() if value is not None}
    try:
        print(f"Figures and tables: {reproduce(options.notebooks, given) / 'README.md'}")
    except KeyboardInterrupt:
        again = "the command again without --fresh" if options.fresh else "the same command again"
        print(f"\rInterrupted. The finished runs are kept; to go on, run {again}.", file=sys.stderr)
        raise
