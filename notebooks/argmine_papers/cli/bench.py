"""Time argmine against its baselines."""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from typing import Any

from argmine._support.paths import home
from argmine.errors import notify
from argmine_papers.bench import all_suites


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("suite", nargs="?", choices=all_suites(), help="default: kernel and pointer")
    command.add_argument("--quick", action="store_true", help="tiny generated inputs, to see that it runs")
    command.add_argument("--json", action="store_true")


def run(options: Namespace) -> None:
    """Run the suites and print their entries."""
    from argmine_papers.runs.record import processor

    suites = [options.suite] if options.suite else ["kernel", "pointer"]
    entries = [each for suite in suites for each in _record(suite, options.quick)]
    if options.suite == "gpu" and "parser-gpu" in all_suites():
        try:
            entries += _record("parser-gpu", options.quick)
        except ModuleNotFoundError as error:
            notify(f"the suite parser-gpu is skipped, because the package {error.name} is not installed")
    entries = [{key: value for key, value in entry.items() if not _is_missing(value)} for entry in entries]
    if options.json:
        print(json.dumps([entry | {"processor": processor()} for entry in entries], indent=2))
    else:
        hardware = " and ".join(filter(None, (entries[0].get("gpu"), processor())))
        print(f"On {hardware}", *map(_describe, entries), sep="\n\n")


def _record(suite: str, quick: bool) -> list[dict[str, Any]]:
    """Time a suite, and keep its record where notebook 08 finds it."""
    from argmine_papers.bench.timing import timing_run
    from argmine_papers.runs.runner import Runner
    from argmine_papers.runs.store import Store

    timing, folder = timing_run(suite, quick=quick), home() / "runs"
    record = Runner(Store(folder, since=datetime.now(UTC))).record(timing)
    print(f"The record is {folder / record.file}", file=sys.stderr)
    return [row.to_dict() for _, row in record["entries"].iterrows()]


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _describe(entry: dict[str, Any]) -> str:
    from argmine_papers.bench.measuring import further_figures

    ratio = "{speedup:,.2f} times as fast as {baseline}: {seconds:.3g} s against {baseline_seconds:.3g} s"
    lines = ["{name}, on {input}".format(**entry), ratio.format(**entry)]
    return "\n  ".join(lines + further_figures(entry))
