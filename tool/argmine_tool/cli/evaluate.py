"""Score predicted documents against gold ones."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

import argmine
from argmine_papers.escaping import for_terminal
from argmine_tool.cli.options import SOURCE, add_input_options, input_options


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("gold", metavar="GOLD", help=SOURCE)
    command.add_argument("predicted", metavar="PREDICTED")
    command.add_argument("other", nargs="?", metavar="OTHER_PREDICTED", help="a second system, for a paired test")
    about = "score spans and links alone, as for a system with another corpus's labels"
    command.add_argument("--unlabelled", action="store_true", help=about)
    command.add_argument("--json", action="store_true", help="print the scores as JSON")
    add_input_options(command)


def run(options: Namespace) -> None:
    """Read both sides, score them and print the report."""
    paths = [path for path in (options.gold, options.predicted, options.other) if path]
    sides = [argmine.read(path, **input_options(options)) for path in paths]
    report = argmine.evaluate(*sides, unlabelled=options.unlabelled)
    print(json.dumps(report, indent=2) if options.json else _as_text(report))


def _as_text(report: dict[str, Any]) -> str:
    parts = [f"{report['documents']:,} document(s)", _system(report)]
    if "other" in report:
        rows = [
            [_name(key), *_estimate(each["value"], each["interval"], "+"), f"{each['p']:.4f}"]
            for key, each in report["difference"].items()
        ]
        parts += ["The second system", _system(report["other"]), "The first minus the second"]
        parts.append(_aligned([["", "F1", "95% interval", "p"], *rows]))
    return "\n\n".join(parts)


def _system(report: dict[str, Any]) -> str:
    def counts(found: dict[str, Any]) -> list[str]:
        return [str(found.get(kind, "")) for kind in ("tp", "fp", "fn")]

    rows = [["", "F1", "95% interval", "right", "spurious", "missed"]]
    for key, interval in report["intervals"].items():
        rows.append([_name(key), *_estimate(report[key], interval), *counts(report["counts"].get(key, {}))])
    for title, scores in (report["labels"] | {"Morio et al.:": report["morio"]}).items():
        rows += [[""] * len(rows[0])] if scores else []
        rows += [
            [f"{title} {name}", *_estimate(each["f1"], each["interval"]), *counts(each)]
            for name, each in scores.items()
        ]
    return _aligned(rows)


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """Align rows as a table. The first column may hold users' labels, so its control characters are escaped."""
    rows = [[for_terminal(row[0]).replace("\n", r"\n"), *row[1:]] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def _estimate(value: float | None, interval: Sequence[float] | None, sign: str = "") -> list[str]:
    if value is None or interval is None:
        return ["-", ""]
    return [f"{value:{sign}.3f}", f"{interval[0]:{sign}.3f} to {interval[1]:{sign}.3f}"]


def _name(key: str) -> str:
    from argmine_tool.evaluation.scores import SHOWN_AS  # here, so that `--help` need not load pandas

    metric, _, overlap = key.rpartition("_f1")
    return SHOWN_AS.get(metric, metric.replace("_", " ")) + (", 50% overlap" if overlap else "")
