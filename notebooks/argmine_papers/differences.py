"""The plot of a `ScoreTable`: each row's difference from another, with its interval."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from argmine_papers.lab.style import BLUE, render, styled


@styled
def plot(panels: Mapping[str, pd.DataFrame], label: str) -> Figure:
    """Draw some lines of `ScoreTable.scores` under each title."""
    rows = list(dict.fromkeys(row for lines in panels.values() for row in lines.row))
    figure = Figure((2 + 2.7 * len(panels), 1 + 0.27 * len(rows)))
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, lines) in zip(all_axes, panels.items(), strict=True):
        places = lines.row.map(rows.index)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.hlines(places, lines.difference_low, lines.difference_high, BLUE)
        axes.plot(lines.difference, places, "o", color=BLUE)
        axes.set(title=title, xlabel=label, ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), rows)
    figure._repr_png_ = lambda: render(figure, "png")["png"]  # type: ignore[attr-defined]  # Jupyter, without pyplot
    return figure
