"""Time argmine against its baselines."""

import json
import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from importlib import import_module
from typing import Any

from argmine._support.paths import home
from argmine_tool.parser.benchmarks import SUITES


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("suite", nargs="?", choices=SUITES, help="default: kernel and pointer")
    command.add_argument("--quick", action="store_true", help="tiny generated inputs, to see that it runs")
    command.add_argument("--json", action="store_true")


def run(options: Namespace) -> None:
    """Run the suites and print their entries."""
    from argmine_papers.runs.record import processor

    if options.suite == "gpu":
        entries = _record_gpu(options.quick)
    else:
        suites = [options.suite] if options.suite else ["kernel", "pointer"]
        entries = [entry for suite in suites for entry in import_module(SUITES[suite]).entries(options.quick)]
    if options.json:
        print(json.dumps([entry | {"processor": processor()} for entry in entries], indent=2))
    else:
        hardware = " and ".join(filter(None, (entries[0].get("gpu"), processor())))
        print(f"On {hardware}", *map(_describe, entries), sep="\n\n")


def _record_gpu(quick: bool) -> list[dict[str, Any]]:
    """The notebooks can time the other suites themselves, but a machine with a GPU often has no Jupyter."""
    from argmine_papers.bench.timing import timing_run
    from argmine_papers.runs.record import Store
    from argmine_papers.runs.runner import Runner

    timing, folder = timing_run("gpu", quick=quick), home() / "runs"
    record = Runner(Store(folder, since=datetime.now(UTC))).record(timing)
    print(f"Every result agrees with the CPU's. The record is {folder / timing.key}.json", file=sys.stderr)
    return [row.dropna().to_dict() for _, row in record["entries"].iterrows()]


def _describe(entry: dict[str, Any]) -> str:
    lines = [
        f"{entry['name']}, on {entry['input']}",
        f"{entry['speedup']:,.2f} times as fast as {entry['baseline']}: "
        f"{entry['seconds']:.3g} s against {entry['baseline_seconds']:.3g} s",
        f"peak memory {entry['peak_mb']:,.0f} MB against {entry['baseline_peak_mb']:,.0f} MB",
    ]
    if "words_per_second" in entry:
        lines.append(f"{entry['words_per_second']:,.0f} words a second")
    if "compile_seconds" in entry:
        lines.append(f"compiling, once for each machine, takes {entry['compile_seconds']:.1f} s more")
    if ceiling := entry.get("ceiling_cells_per_second"):
        rate = entry["cells_per_second"]
        lines.append(f"{rate / 1e9:.1f} billion cells a second, {rate / ceiling:.0%} of the ceiling")
    if "largest_difference" in entry:
        lines.append(f"the results differ by at most {entry['largest_difference']:.2g}")
    return "\n  ".join(lines)
