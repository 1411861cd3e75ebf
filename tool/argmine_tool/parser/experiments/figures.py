"""The plots of the parser's mistakes and of its calibration."""

import pandas as pd
from matplotlib.figure import Figure

from argmine_papers.lab.style import BLUE, COLUMN, GREY, ORANGE, PAGE, SERIES, SKY, VERMILION, styled
from argmine_tool.evaluation.diagnosis import FATES


def _wide(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.pivot(index="row", columns="metric", values="ours").loc[cells.row.unique()]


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
