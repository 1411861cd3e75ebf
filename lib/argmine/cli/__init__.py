"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from argmine.cli.arguments import parser
from argmine.errors import ArgmineError, Notice


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may hold what the terminal cannot show
    with warnings.catch_warnings():
        warnings.simplefilter("always", Notice)
        warnings.showwarning = lambda message, *_, **__: print(f"note: {message}", file=sys.stderr)
        try:
            return options.command(options) or 0
        except BrokenPipeError:  # as after `| head`; the last flush must not fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except (ArgmineError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
