"""Figures 2 and 3 of Potash et al., which are the network unrolled over one passage, and the plots of our audit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from argmine_papers.lab.style import BLUE, GREY, PAGE, SERIES, VERMILION, Canvas, styled
from argmine_papers.lab.tables import HEADINGS, counted

_ENCODER, _DECODER, _LAYER, _INPUT, _TYPE = "#C5E3F6", "#F9DFA6", "#E8E8E8", "white", "#D9F0E6"
_STEP, _WIDTH, _HEIGHT, _MARGIN = 54, 36, 22, 84


@styled
def network(names: Sequence[str], heads: Sequence[int], types: Sequence[str] | None = None) -> Figure:
    """The pointer network alone or, given the types, the joint model with its input layers and type classifier."""
    canvas, count, joint = Canvas(), len(heads), types is not None
    encoder = [_MARGIN + _WIDTH / 2 + _STEP * step for step in range(count)]
    decoder = [x + _STEP * count + 14 for x in encoder]
    level: float = 13 * count + (94 if joint else 36)  # of the LSTMs, under the pointers and the types
    rows: dict[str, float] = {"Input layer,\nEquation 5": level + 42} if joint else {}
    rows["Components"] = level + (84 if joint else 42)

    def up(x: float, lower: float, upper: float) -> None:
        canvas.arrow([(x, lower - _HEIGHT / 2), (x, upper + _HEIGHT / 2)])

    for xs, fill, letter, title in ((encoder, _ENCODER, "e", "Encoder"), (decoder, _DECODER, "d", "Decoder")):
        for step, x in enumerate(xs, 1):
            canvas.box(x, level, _WIDTH, _HEIGHT, fill, f"${letter}_{{{step}}}$")
            canvas.box(x, rows["Components"], _WIDTH, _HEIGHT, _INPUT, names[step - 1])
            up(x, level + 42, level)
            if joint:
                canvas.box(x, level + 42, _WIDTH, _HEIGHT, _LAYER, r"$\sigma$")
                up(x, level + 84, level + 42)
        name = f"{title}: {'bidirectional' if letter == 'e' else 'forward'} LSTM"
        canvas.text((xs[0] + xs[-1]) / 2, rows["Components"] + 25, name, ha="center")
    for start, end in zip(encoder + decoder, encoder[1:] + decoder, strict=False):
        start, end, apart = start + _WIDTH / 2, end - _WIDTH / 2, 4 if end in encoder else 0
        canvas.arrow([(start, level - apart), (end, level - apart)])
        if apart:  # the encoder's backward pass
            canvas.arrow([(end, level + apart), (start, level + apart)])

    for step, head in enumerate(heads):
        # Pointers to one component arrive side by side, the earliest on the right so that none crosses another.
        siblings = [other for other, each in enumerate(heads) if each == head]
        x = (
            encoder[head]
            + (13 if joint else 3 * (len(siblings) - 1))
            - min(6, 18 / len(siblings)) * siblings.index(step)
        )
        y, edge = level - 22 - 13 * (step + 1), level - _HEIGHT / 2
        canvas.arrow([(decoder[step], edge), (decoder[step], y), (x, y), (x, edge)], BLUE, linewidth=1.2)
        words = f"{names[step]} is a root" if head == step else f"{names[step]} → {names[head]}"
        canvas.text(decoder[step] - 3, y - 5.5, words, ha="right", color=BLUE, fontsize=7)
    for x, label in zip(encoder, types or (), strict=False):
        canvas.box(x - 8, 14, _STEP - 4, _HEIGHT, _TYPE)
        canvas.text(x - 8, 14, label, ha="center", fontsize=7.5)
        canvas.box(x - 8, 48, 20, _HEIGHT - 6, _LAYER, "$z$")
        canvas.arrow([(x - 8, level - _HEIGHT / 2), (x - 8, 56)], GREY)
        canvas.arrow([(x - 8, 40), (x - 8, 14 + _HEIGHT / 2)], GREY)
    rows |= {"Recurrence": level, "Pointers,\nEquations 3, 4": level - 22 - 6.5 * count}
    for name, y in (rows | ({"Types,\nEquations 6, 7": 30} if joint else {})).items():
        canvas.text(0, y, name, color=GREY, fontsize=8)
    return canvas.finish(decoder[-1] + _WIDTH, rows["Components"] + 34)


@styled
def attention(names: Sequence[str], link_scores: np.ndarray, gold: Sequence[int]) -> Figure:
    """Equation 4 for one passage, with the gold link of each component framed."""
    figure = Figure((3.6, 3.0))
    axes, chances = figure.subplots(), np.exp(link_scores)
    axes.imshow(chances, cmap="Blues", vmin=0, vmax=1)
    for (row, column), chance in np.ndenumerate(chances):
        axes.text(column, row, f"{chance:.2f}", ha="center", va="center", color="white" if chance > 0.55 else "black")
    for row, head in enumerate(gold):
        axes.plot(
            head + np.array([-1, 1, 1, -1, -1]) * 0.46, row + np.array([-1, -1, 1, 1, -1]) * 0.46, color=SERIES[1][0]
        )
    axes.set_xticks(range(len(gold)), names)
    axes.set_yticks(range(len(gold)), names)
    axes.set(xlabel="Target j (the gold one is framed)", ylabel="Component i")
    axes.spines[:].set_visible(False)
    return figure


@styled
def schedules(cells: pd.DataFrame) -> Figure:
    """The learning curves of the paper's schedule, and over them those of ours, on a logarithmic axis."""
    figure = Figure((PAGE, 4.2))
    panels = figure.subplots(2, 2, sharex="col", sharey="row", height_ratios=[1.5, 1])
    for corpus, (above, below) in zip(("Essays", "Microtexts"), panels.T, strict=True):
        for axes, quantity in ((above, "validation_link"), (below, "loss")):
            for name, colour, dashes in (("the paper's schedule", BLUE, "-"), ("our schedule", VERMILION, "--")):
                curve = cells[cells.row == f"{corpus}, {name}: {quantity}"]
                axes.plot(curve.metric.astype(int), curve.ours, dashes, color=colour, label=name.capitalize())
            axes.grid(axis="y")
        above.set_title(f"{corpus}: {counted(curve.runs.max(), 'run')}")
        below.set(xlabel="Epoch", xscale="log")
        below.xaxis.set_major_formatter("{x:,.0f}")
        below.minorticks_off()
    panels[0, 0].set_ylabel("Validation link accuracy")
    panels[1, 0].set_ylabel("Training loss")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled
def alpha(cells: pd.DataFrame) -> Figure:
    """The type and link scores against the weight of the link loss."""
    figure = Figure((PAGE, 2.7))
    for axes, metric in zip(figure.subplots(1, 2, sharex=True), ("type_macro", "link_macro"), strict=True):
        points = cells[cells.metric == metric].astype({"row": float}).sort_values("row")
        label = "Ours (mean ± sd over seeds)"
        axes.errorbar(points.row, points.ours, points.sd, color=SERIES[0][0], marker="o", capsize=2, label=label)
        axes.plot(points.row, points.paper, "x", color="black", markersize=7, label="The paper's")
        axes.set(xlabel="α, the weight of the link loss", ylabel=HEADINGS[metric])
        axes.margins(y=0.2)
        axes.grid(axis="y")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
