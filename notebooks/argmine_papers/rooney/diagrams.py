"""The pictures that explain the kernel: its table as it fills up, and a small SVM over it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from argmine_papers.lab.style import GREY, PAGE, SERIES, VERMILION, styled


@styled
def filling(single: np.ndarray, double: np.ndarray, x: Sequence[str], y: Sequence[str]) -> Figure:
    """The table E_2 at up to three moments, each under the cells of E_1 that its newest cell sums over.

    Parameters
    ----------
    single, double : ndarray of shape (len(x), len(y))
        E_1 and E_2.
    x, y : sequence of str
        The words of the two sentences.
    """
    matches = np.argwhere(double) if double.any() else np.array([double.shape]) - 1
    moments = matches[np.unique(np.linspace(0, len(matches) - 1, 3).round().astype(int))]
    figure = Figure((PAGE + 1, 1.1 + 0.75 * len(x)))
    panels = figure.subplots(2, len(moments), sharex=True, sharey=True, squeeze=False)
    for (upper, lower), (i, j) in zip(panels.T, moments, strict=True):
        done = np.arange(double.size).reshape(double.shape) <= i * len(y) + j
        _table(upper, single)
        _table(lower, np.where(done, double, np.nan))
        upper.add_patch(Rectangle((-0.5, -0.5), j, i, fill=False, edgecolor=VERMILION, linewidth=2, clip_on=False))
        lower.add_patch(
            Rectangle((j - 0.5, i - 0.5), 1, 1, fill=False, edgecolor=VERMILION, linewidth=2, clip_on=False)
        )
        upper.set_title(f"At ({x[i]}, {y[j]})")
        lower.set_xticks(range(len(y)), y)
    for axes, name in zip(panels[:, 0], ("$E_1$: single tokens", "$E_2$: pairs, so far"), strict=True):
        axes.set_yticks(range(len(x)), x)
        axes.set_ylabel(name, parse_math=True)
    return figure


def _table(axes: Axes, values: np.ndarray) -> None:
    """Cells that are NaN, because they are not computed yet, stay grey."""
    axes.set_facecolor("#E0E0E0")
    axes.imshow(values, cmap="Blues", vmin=0, vmax=2 * np.nanmax(values) or 1, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            axes.text(column, row, f"{value:.2g}", ha="center", va="center", color="black" if value else GREY)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


@styled
def svm(gram: np.ndarray, labels: np.ndarray, decisions: np.ndarray, held_out_labels: np.ndarray) -> Figure:
    """The Gram matrix of the training sentences, sorted by label, and the held-out sentences' decision values."""
    figure = Figure((PAGE, 3.0))
    left, right = figure.subplots(1, 2, width_ratios=[1, 1.15])
    order, (names, counts) = np.argsort(labels, kind="stable"), np.unique(labels, return_counts=True)
    figure.colorbar(left.imshow(gram[np.ix_(order, order)], cmap="Blues", vmin=0, vmax=1), shrink=0.8)
    left.set_xticks(counts.cumsum() - counts / 2, names)
    left.set_yticks(counts.cumsum() - counts / 2, names, rotation=90, va="center")
    left.tick_params(length=0)
    for line in (left.axhline, left.axvline):
        line(counts[0] - 0.5, color="black", linewidth=0.6)
    left.set_title("Gram matrix of the training sentences")
    for row, (name, (colour, marker)) in enumerate(zip(names, SERIES, strict=False)):
        own = decisions[held_out_labels == name]
        right.plot(own, row + np.linspace(-0.25, 0.25, len(own)), marker, color=colour)
    right.axvline(0, color="black", linewidth=1)
    right.set_yticks(range(len(names)), names)
    right.set(title="Held-out sentences, by their gold label", xlabel=f"f(x): {names[0]} below 0, {names[1]} above")
    right.set_ylim(len(names) - 0.5, -0.5)
    return figure
