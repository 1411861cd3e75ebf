"""Rooney et al.'s Figures 2 to 4, and the plots of their audit."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from argmine.text.sentences import LABELS
from argmine_papers.lab.style import GREY, PAGE, SERIES, styled

AXES = {"decay": "Decay λ", "n": "Longest subsequence n", "weights": "Weights: word-lemma-tag"}


def _series(axes: Axes, cells: pd.DataFrame, parameter: str, shift: float, **style: object) -> None:
    """Mean and spread over folds. Series are set a little apart so that their bars do not hide one another."""
    ordered = parameter != "weights"
    x = cells.row.astype(float).to_numpy() if ordered else np.arange(len(cells))
    order = np.argsort(x)
    step = np.diff(x[order]).min() if len(x) > 1 else 1
    line = {"linestyle": "-" if ordered else "none", "elinewidth": 0.8, "capsize": 1.5}
    axes.errorbar(x[order] + shift * step, cells.ours.iloc[order], cells.sd.iloc[order], **line, **style)  # type: ignore[arg-type]
    axes.set_xticks(x, list(cells.row))
    axes.set_xlim(x.min() - 0.45 * step, x.max() + 0.45 * step)
    axes.set_xlabel(AXES[parameter])
    axes.grid(axis="y", visible=True)


@styled
def accuracy(cells: pd.DataFrame, parameter: str) -> Figure:
    """Figure 2, 3 or 4, against a parameter of the kernel: the overall accuracy on its own scale, and each label's."""
    figure = Figure((PAGE + 1, 3.2))
    overall, by_label = figure.subplots(1, 2)
    _series(overall, cells[cells.metric == "overall"], parameter, 0, color="black", marker="o", label="Ours")
    for value in cells.paper.dropna():
        overall.axhline(value, color=GREY, linestyle="--", linewidth=1, label=f"The paper's {value:.0%}", zorder=0)
    overall.set(title="All sentences", ylabel="Accuracy (mean ± sd over folds)")
    overall.legend(loc="upper left")
    overall.margins(y=0.3)
    for place, (label, (colour, marker)) in enumerate(zip(LABELS, SERIES, strict=False)):
        style = {"color": colour, "marker": marker, "label": "None (not argumentative)" if label == "None" else label}
        _series(by_label, cells[cells.metric == label], parameter, (place - 1.5) * 0.05, **style)
    by_label.set(title="By gold label", ylim=(0, 1), ylabel="Recall (mean ± sd over folds)")
    by_label.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


@styled
def leak(sweeps: Mapping[str, Mapping[str, pd.DataFrame]]) -> Figure:
    """Overall accuracy in each of the three figures, under each protocol."""
    figure = Figure((PAGE, 2.9))
    panels = figure.subplots(1, len(sweeps), sharey=True, width_ratios=[2, 1, 1.1])
    for axes, (parameter, protocols) in zip(panels, sweeps.items(), strict=True):
        for place, (name, cells) in enumerate(protocols.items()):
            style = {"color": SERIES[place][0], "marker": SERIES[place][1], "label": name.capitalize()}
            _series(axes, cells[cells.metric == "overall"], parameter, (place - 0.5) * 0.1, **style)
            for value in cells.paper.dropna():
                axes.axhline(value, color=GREY, linestyle="--", linewidth=1, label=f"The paper's {value:.0%}", zorder=0)
    panels[0].set_ylabel("Accuracy (mean ± sd over folds)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@styled
def confusion(cells: pd.DataFrame) -> Figure:
    """The confusion matrix under each protocol."""
    figure = Figure((PAGE, 3.2))
    names = [label.replace("eC", "e+\nC") for label in LABELS]
    for axes, (protocol, group) in zip(
        figure.subplots(1, 2, sharey=True), cells.groupby("row", sort=False), strict=True
    ):
        counts = group.ours.to_numpy().reshape(len(LABELS), len(LABELS))
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.55 else "black"
            axes.text(column, row, f"{counts[row, column]:,.0f}\n{share:.0%}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(names)), names, fontsize=8)
        axes.set_yticks(range(len(names)), names, fontsize=8)
        axes.set(title=str(protocol).capitalize(), xlabel="Predicted")
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    figure.axes[0].set_ylabel("Gold (shares are of the row)")
    return figure
