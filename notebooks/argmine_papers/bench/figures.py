"""Benchmark entries as a table and as a plot."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from argmine_papers.lab.cells import cells, once
from argmine_papers.lab.style import BLUE, PAGE, styled
from argmine_papers.lab.tables import Grid


def as_cells(entries: pd.DataFrame) -> pd.DataFrame:
    """Turn the entries' numbers into cells, with a row for each comparison."""
    numbers = entries.select_dtypes("number").drop(columns="largest_difference", errors="ignore")
    names = entries["name"] + " against " + entries["baseline"]
    return cells({name: once(row) for name, (_, row) in zip(names, numbers.iterrows(), strict=True)})


def grid(entries: pd.DataFrame, memory: bool = True) -> Grid:
    """Lay out a row for each entry. `memory` adds the host's peak memory and the time to compile."""
    rows = [["Work", "Input", "Baseline", "argmine (s)", "Baseline (s)", "Ratio"]]
    rows[0] += ["argmine (peak MB)", "Baseline (peak MB)", "Compiling (s)"]
    for entry in entries.to_dict("records"):
        seconds = [f"{entry[key]:.3g}" for key in ("seconds", "baseline_seconds")]
        peaks = [f"{entry[key]:,.0f}" if pd.notna(entry[key]) else "" for key in ("peak_mb", "baseline_peak_mb")]
        compiling = f"{entry['compile_seconds']:.1f}" if pd.notna(entry.get("compile_seconds")) else ""
        rows.append(
            [entry["name"], entry["input"], entry["baseline"], *seconds, _times(entry["speedup"]), *peaks, compiling]
        )
    return rows if memory else [row[:6] for row in rows]


def interface_cells(entries: pd.DataFrame) -> pd.DataFrame:
    """Turn the timings of the interfaces, which have no baseline, into cells."""
    return cells({f"{each.name}, on {each.input}": once({"seconds": each.seconds}) for each in entries.itertuples()})


def interface_grid(entries: pd.DataFrame) -> Grid:
    """Lay out a row for each interface, with its inputs side by side."""
    rows = [["Interface", "Input", "Seconds", "Larger input", "Seconds"]]
    for name, timed in entries.groupby("name", sort=False):
        pairs = [cell for each in timed.itertuples() for cell in (each.input, _seconds(each.seconds))]
        rows.append([cell.replace("`", "") for cell in (str(name), *pairs, "", "")[:5]])
    return rows


def _seconds(seconds: float) -> str:
    return f"{seconds:#.2g}" if seconds < 9.95 else f"{seconds:,.0f}"


def _times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:,.0f}×"


@styled
def plot(entries: pd.DataFrame) -> Figure:
    """Draw each entry's ratio on a logarithmic axis."""
    figure = Figure((PAGE, 0.42 * len(entries) + 0.6))
    axes, rows = figure.subplots(), range(len(entries))
    axes.hlines(rows, 1, entries.speedup, color=BLUE, linewidth=2)
    axes.plot(entries.speedup, rows, "o", color=BLUE, markersize=7)
    for row, ratio in enumerate(entries.speedup):
        axes.annotate(_times(ratio), (max(ratio, 1), row), (8, 0), textcoords="offset points", va="center")
    names = [f"{entry.name}\n" + textwrap.shorten(f"against {entry.baseline}", 60) for entry in entries.itertuples()]
    axes.set_yticks(rows, names, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.6)
    axes.set(xscale="log", xlabel="Times as fast as the baseline", ylim=(len(entries) - 0.5, -0.5))
    axes.set_xlim(min(0.7, entries.speedup.min() / 1.3), 2.5 * max(entries.speedup.max(), 1))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    return figure
