"""Compute recorded runs again, and compare them with their records."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from argmine._support.paths import replacing
from argmine.errors import InputError


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    about = "a notebook, as in 02 or rooney, or a figure or table, as in potash2017/table2; default: all"
    command.add_argument("names", nargs="*", metavar="NAME", help=about)
    command.add_argument("--minutes", type=float, default=10, help="how long it may take; default: 10")
    about = "declare that changed code gives the same results; real runs are computed to see that it does"
    command.add_argument("--accept", action="store_true", help=about)
    default = "argmine-output/verification.md"
    command.add_argument("--report", type=Path, default=default, metavar="FILE", help=f"default: {default}")


def run(options: Namespace) -> int:
    """Print and save the report. The status is 1 if something differs, and 3 if the check is incomplete."""
    from argmine_papers.verification.accept import accept
    from argmine_papers.verification.report import report, verdict
    from argmine_papers.verification.verify import verify

    say = partial(print, file=sys.stderr, flush=True)
    if options.accept:
        accept(options.names, say)
        return 0
    if not 0 < options.minutes <= 10**6:
        raise InputError(f"--minutes {options.minutes:g}, but it must be above 0 and at most a million")
    with replacing(options.report) as scratch:
        scratch.touch()  # a folder that cannot be written must cost no time
        found = verify(options.names, options.minutes, say)
        print(text := report(found))
        scratch.write_text(text, "utf-8")
    say(f"{verdict(found)} The report is {options.report}")
    return 1 if found.differs else 0 if found.complete else 3
