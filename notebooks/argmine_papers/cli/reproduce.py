"""Run the notebooks, which draw every figure and table."""

import sys
from argparse import ArgumentParser, Namespace


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    about = "a notebook, as in 02 or rooney, or a figure or table, as in potash2017/table2; default: all"
    command.add_argument("names", nargs="*", metavar="NAME", help=about)
    command.add_argument("--plan", action="store_true", help="only say what would be computed, and in about how long")
    command.add_argument("--profile", help="standard (the default), sample or paper")
    command.add_argument("--fresh", action="store_true", default=None, help="compute every run again")
    command.add_argument("--out", metavar="DIR", help="where figures/ and notebooks/ go")
    command.add_argument("--jobs", metavar="N", help="how many runs to compute at once, one core each")
    command.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
    command.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")


def run(options: Namespace) -> None:
    """Execute the chosen notebooks, and say where the figures are."""
    from argmine_papers.lab.plan import plan
    from argmine_papers.lab.reproduce import reproduce

    named = {name: getattr(options, name) for name in ("profile", "fresh", "out", "jobs", "scheduler")}
    given = dict(options.p) | {name: value for name, value in named.items() if value is not None}
    if options.plan:
        print(plan(options.names, given))
        return
    try:
        print(f"Figures and tables: {reproduce(options.names, given) / 'README.md'}")
    except KeyboardInterrupt:
        again = "the command again without --fresh" if options.fresh else "the same command again"
        print(f"\rInterrupted. The finished runs are kept; to go on, run {again}.", file=sys.stderr)
        raise
