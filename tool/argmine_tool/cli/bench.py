"""Time argmine against its baselines."""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from importlib import import_module
from typing import Any

from argmine._support.paths import home
from argmine.errors import notify
from argmine_tool.parser.benchmarks import SUITES

# The line for each figure that an entry may have.
_FIGURES = {
    "peak_mb": "peak memory {peak_mb:,.0f} MB against {baseline_peak_mb:,.0f} MB",
    "words_per_second": "{words_per_second:,.0f} words a second",
    "speedup_with_start": "{speedup_with_start:.2f} times as fast with the command's start counted",
    "component_f1": "component F1 {component_f1:.3f} against {baseline_component_f1:.3f}",
    "edge_f1": "edge F1 {edge_f1:.3f} against {baseline_edge_f1:.3f}",
    "compile_seconds": "compiling, once for each machine, takes {compile_seconds:.1f} s more",
    "largest_difference": "the results differ by at most {largest_difference:.2g}",
}


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("suite", nargs="?", choices=SUITES, help="default: kernel and pointer")
    command.add_argument("--quick", action="store_true", help="tiny generated inputs, to see that it runs")
    command.add_argument("--json", action="store_true")


def run(options: Namespace) -> None:
    """Run the suites and print their entries."""
    from argmine_papers.runs.record import processor

    if options.suite == "gpu":
        entries = _record("gpu", options.quick)
        try:
            entries += _record("parser-gpu", options.quick)
        except ModuleNotFoundError as error:
            notify(f"the suite parser-gpu is skipped, because the package {error.name} is not installed")
    else:
        suites = [options.suite] if options.suite else ["kernel", "pointer"]
        entries = [entry for suite in suites for entry in import_module(SUITES[suite]).entries(options.quick)]
    entries = [{key: value for key, value in entry.items() if not _is_missing(value)} for entry in entries]
    if options.json:
        print(json.dumps([entry | {"processor": processor()} for entry in entries], indent=2))
    else:
        hardware = " and ".join(filter(None, (entries[0].get("gpu"), processor())))
        print(f"On {hardware}", *map(_describe, entries), sep="\n\n")


def _record(suite: str, quick: bool) -> list[dict[str, Any]]:
    """The notebooks can time the other suites themselves, but a machine with a GPU often has no Jupyter."""
    from argmine_papers.bench.timing import timing_run
    from argmine_papers.runs.record import Store
    from argmine_papers.runs.runner import Runner

    timing, folder = timing_run(suite, SUITES, quick=quick), home() / "runs"
    record = Runner(Store(folder, since=datetime.now(UTC))).record(timing)
    print(f"Every result of {suite} agrees with the CPU's. The record is {folder / timing.key}.json", file=sys.stderr)
    return [row.to_dict() for _, row in record["entries"].iterrows()]


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _describe(entry: dict[str, Any]) -> str:
    lines = [", on ".join(filter(None, (entry["name"], entry["input"])))]
    if "baseline" not in entry:
        return f"{lines[0]}: {entry['seconds']:.3g} s"
    lines.append(
        f"{entry['speedup']:,.2f} times as fast as {entry['baseline']}: "
        f"{entry['seconds']:.3g} s against {entry['baseline_seconds']:.3g} s"
    )
    lines += [line.format(**entry) for key, line in _FIGURES.items() if key in entry]
    if ceiling := entry.get("ceiling_cells_per_second"):
        rate = entry["cells_per_second"]
        lines.append(f"{rate / 1e9:.1f} billion cells a second, {rate / ceiling:.0%} of the ceiling")
    return "\n  ".join(lines)
