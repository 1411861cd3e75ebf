"""Benchmark entries as a table and as a plot."""

import textwrap
from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.figure import Figure

from argmine_papers.bench.measuring import further_figures as figures_of_entry
from argmine_papers.lab.cells import carrying, cells, once
from argmine_papers.lab.style import BLUE, PAGE, VERMILION, styled
from argmine_papers.lab.tables import Grid
from argmine_papers.runs.record import Record


def entries_of(records: Sequence[Record]) -> pd.DataFrame:
    """The entries of some timings, each with its kind of processor and the commit that was timed."""
    tables = [each["entries"].assign(processor=_kind(each), commit=each.origin["commit"] or "") for each in records]
    return pd.concat(tables, ignore_index=True)


def hardware(records: Sequence[Record]) -> str:
    """For a caption: the machines of some timings."""
    return " and ".join(sorted({f"{each.origin['hardware']} ({_kind(each)})" for each in records}))


def _kind(record: Record) -> str:
    return record.run["settings"].get("processor", "AVX512").replace("512", "-512")


def as_cells(records: Sequence[Record]) -> pd.DataFrame:
    """Turn the entries' numbers into cells, with a row for each comparison."""
    entries = entries_of(records)
    numbers = entries.select_dtypes("number").drop(columns="largest_difference", errors="ignore")
    names = entries["name"] + " against " + entries["baseline"] + ", " + entries["processor"]
    rows = {name: once(row) for name, (_, row) in zip(names, numbers.iterrows(), strict=True)}
    return carrying(cells(rows), (each.citation for each in records))


def grid(entries: pd.DataFrame, memory: bool = True) -> Grid:
    """Lay out a row for each entry. `memory` adds the kind of processor, its peak memory and the time to compile."""
    rows = [["Work", "Input", "Baseline", "argmine (s)", "Baseline (s)", "Ratio", "Commit"]]
    rows[0] += ["Processor", "argmine (peak MB)", "Baseline (peak MB)", "Compiling (s)"]
    for entry in entries.to_dict("records"):
        seconds = [f"{entry[key]:.3g}" for key in ("seconds", "baseline_seconds")]
        peaks = [f"{entry[key]:,.0f}" if pd.notna(entry[key]) else "" for key in ("peak_mb", "baseline_peak_mb")]
        compiling = f"{entry['compile_seconds']:.1f}" if pd.notna(entry.get("compile_seconds")) else ""
        work, ratio = [entry["name"], entry["input"], entry["baseline"]], _times(entry["speedup"])
        rows.append([*work, *seconds, ratio, entry["commit"][:7], entry["processor"], *peaks, compiling])
    return rows if memory else [row[:7] for row in rows]


def further_figures(entries: pd.DataFrame) -> Iterator[str]:
    """A line for each entry that has figures which the table does not show."""
    for _, entry in entries.drop(
        columns=["peak_mb", "compile_seconds", "largest_difference"], errors="ignore"
    ).iterrows():
        if figures := figures_of_entry(entry.dropna().to_dict()):
            yield f"{entry['name']}, on {entry.get('gpu', entry['processor'])}: {'; '.join(figures)}."


def _times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:,.0f}×"


@styled
def plot(entries: pd.DataFrame) -> Figure:
    """Draw each comparison's ratio on a logarithmic axis, with a mark for each kind of processor."""
    against = entries.baseline.map(lambda baseline: textwrap.shorten(f"against {baseline}", 60))
    rows, names = pd.factorize(entries["name"] + "\n" + against)
    figure = Figure((PAGE, 0.42 * len(names) + 0.8))
    axes = figure.subplots()
    for (kind, own), colour, shift in zip(entries.groupby("processor"), (BLUE, VERMILION), (-0.2, 0.2), strict=False):
        heights = rows[own.index] + shift
        axes.hlines(heights, 1, own.speedup, color=colour, linewidth=2)
        axes.plot(own.speedup, heights, "o", color=colour, markersize=5, label=kind)
        for height, ratio in zip(heights, own.speedup, strict=True):
            axes.annotate(
                _times(ratio), (max(ratio, 1), height), (8, 0), textcoords="offset points", va="center", size=8
            )
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.legend(loc="lower right")
    axes.axvline(1, color="black", linewidth=0.6)
    axes.set(xscale="log", xlabel="Times as fast as the baseline", ylim=(len(names) - 0.5, -0.5))
    axes.set_xlim(min(0.7, entries.speedup.min() / 1.3), 2.5 * max(entries.speedup.max(), 1))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    return figure
