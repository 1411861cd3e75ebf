"""Scores and timings as plain text."""

from collections.abc import Sequence
from typing import Any


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def _estimate(value: float | None, interval: Sequence[float] | None, sign: str = "") -> list[str]:
    if value is None or interval is None:
        return ["-", ""]
    return [f"{value:{sign}.3f}", f"{interval[0]:{sign}.3f} to {interval[1]:{sign}.3f}"]


def _name(key: str) -> str:
    return key.replace("_f1_50", ", 50% overlap").removesuffix("_f1").replace("_", " ")


def _system(report: dict[str, Any]) -> str:
    def counts(found: dict[str, Any]) -> list[str]:
        return [str(found.get(kind, "")) for kind in ("tp", "fp", "fn")]

    rows = [["", "F1", "95% interval", "right", "spurious", "missed"]]
    for key, interval in report["intervals"].items():
        rows.append([_name(key), *_estimate(report[key], interval), *counts(report["counts"].get(key, {}))])
    for view, labels in report["labels"].items():
        rows.append([""] * len(rows[0]))
        rows += [
            [f"{view} {label}", *_estimate(each["f1"], each["interval"]), *counts(each)]
            for label, each in labels.items()
        ]
    return _aligned(rows)


def evaluation(report: dict[str, Any]) -> str:
    parts = [f"{report['documents']:,} document(s)", _system(report)]
    if "other" in report:
        rows = [
            [_name(key), *_estimate(each["value"], each["interval"], "+"), f"{each['p']:.4f}"]
            for key, each in report["difference"].items()
        ]
        parts += ["The second system", _system(report["other"]), "The first less the second"]
        parts.append(_aligned([["", "F1", "95% interval", "p"], *rows]))
    return "\n\n".join(parts)


def benchmarks(entries: Sequence[dict[str, Any]]) -> str:
    def describe(entry: dict[str, Any]) -> str:
        lines = [
            f"{entry['name']}, on {entry['input']}",
            f"  {entry['speedup']:,.2f} times as fast as {entry['baseline']}: "
            f"{entry['seconds']:.3g} s against {entry['baseline_seconds']:.3g} s",
            f"  peak memory {entry['peak_mb']:,.0f} MB against {entry['baseline_peak_mb']:,.0f} MB",
        ]
        if "words_per_second" in entry:
            ratio = entry["seconds"] / entry["baseline_seconds"]
            lines.append(f"  {entry['words_per_second']:,.0f} words a second, in {ratio:.2f} times the baseline's time")
        if "compile_seconds" in entry:
            lines.append(f"  compiling, once for each machine, takes {entry['compile_seconds']:.1f} s more")
        if ceiling := entry.get("ceiling_cells_per_second"):
            rate = entry["cells_per_second"]
            lines.append(
                f"  {rate / 1e9:.1f} billion cells a second, {rate / ceiling:.0%} of what the vector units allow"
            )
        return "\n".join(lines)

    return "\n\n".join(map(describe, entries))
