"""The plots of the parser's learning and of its mistakes."""

import pandas as pd
from matplotlib.figure import Figure

from argmine_papers.lab.style import BLUE, COLUMN, GREY, ORANGE, PAGE, SERIES, SKY, VERMILION, styled
from argmine_papers.lab.tables import HEADINGS
from argmine_tool.evaluation.diagnosis import FATES


def _wide(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.pivot(index="row", columns="metric", values="ours").loc[cells.row.unique()]


@styled
def learning_curve(cells: pd.DataFrame, kept: int) -> Figure:
    """The development scores by epoch, with the epoch that was kept."""
    figure = Figure((PAGE, 2.8))
    panels = figure.subplots(1, 2, sharey=True)
    table = _wide(cells).rename(columns=int).sort_index(axis=1)
    for (metric, scores), (colour, marker) in zip(table.iterrows(), SERIES, strict=False):
        panels[int(metric.endswith("macro"))].plot(scores, marker=marker, color=colour, label=HEADINGS[metric])
    for axes, title in zip(panels, ("From raw text", "With given components"), strict=True):
        axes.axvline(kept, color=GREY, linestyle=":", label="epoch kept")
        axes.set(title=title, xlabel="Epoch")
        axes.locator_params(axis="x", integer=True)
        axes.grid(axis="y")
    panels[0].set_ylabel("F1 on the development essays")
    entries = {label: line for axes in panels for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    entries["epoch kept"] = entries.pop("epoch kept")
    figure.legend(list(entries.values()), list(entries), loc="outside right center")
    return figure


@styled
def fates(cells: pd.DataFrame) -> Figure:
    """A bar is a type's gold components; the spurious ones stand beyond its end."""
    table = _wide(cells)[list(FATES)]
    shares = table.div(table.drop(columns="spurious").sum(axis=1), axis=0)
    figure = Figure((PAGE, 0.45 * len(table) + 1.0))
    axes = figure.subplots()
    for fate, colour in zip(FATES, (BLUE, SKY, ORANGE, VERMILION, "#DDDDDD"), strict=True):
        bars = axes.barh(
            table.index, shares[fate], 0.7, shares.cumsum(axis=1)[fate] - shares[fate], color=colour, label=fate
        )
        counts = table[fate].map("{:.0f}".format).where(shares[fate] > 0.02, "").tolist()
        axes.bar_label(
            bars, counts, label_type="center", color="white" if colour in (BLUE, VERMILION) else "black", size=8
        )
    axes.invert_yaxis()
    axes.set(xlabel="Share of the gold components")
    axes.xaxis.set_major_formatter("{x:.0%}")
    figure.legend(loc="outside upper center", ncols=len(FATES))
    return figure


@styled
def calibration(cells: pd.DataFrame) -> Figure:
    """The share of predictions that are right, against their mean confidence."""
    figure = Figure((COLUMN * 0.75, COLUMN * 0.7))
    table = _wide(cells).reindex(columns=["confidence", "right"])  # a parser that finds nothing has no cells
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="confidence = share right")
    for part, (colour, marker) in zip(("component", "relation"), SERIES, strict=False):
        own = table.filter(like=part, axis=0)
        axes.plot(own.confidence, own.right, marker=marker, color=colour, label=f"{part}s")
    axes.set(xlabel="Mean confidence", ylabel="Share right", xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.legend(loc="upper left")
    return figure


@styled
def few_documents(cells: pd.DataFrame) -> Figure:
    """The scores against the number of training documents. A row is named like ``20 comments, from scratch``."""
    figure = Figure((PAGE, 2.6))
    table = _wide(cells)
    named = table.index.str.extract(r"(?P<size>\d+) \w+, (?P<start>.+)").astype({"size": int})
    table.index = pd.MultiIndex.from_frame(named)
    for axes, metric in zip(figure.subplots(1, 2), ("component", "edge"), strict=True):
        for start, (colour, marker) in zip(named.start.unique(), SERIES, strict=False):
            axes.plot(table[metric].xs(start, level="start"), marker=marker, color=colour, label=start)
        axes.set(xscale="log", xlabel="Comments to learn from", ylabel=HEADINGS[metric], ylim=(0, None))
        axes.set_xticks(sizes := named["size"].unique(), labels=map(str, sizes))
        axes.minorticks_off()
        axes.grid(axis="y")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
