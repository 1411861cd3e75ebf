"""The scorecard: the verdicts on the claims, as cells, tables and a plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from argmine_papers.lab.cells import COLUMNS, carrying
from argmine_papers.lab.gallery import number_in_paper
from argmine_papers.lab.style import BLUE, GREEN, GREY, PURPLE, VERMILION, styled
from argmine_papers.lab.tables import Grid, Link, number
from argmine_papers.verdicts import FAILS, GENERAL, HOLDS, INCONCLUSIVE, NEGLIGIBLE, REPLICATES, SMALLER, Finding

_MARKS = {
    HOLDS: (BLUE, "o"),
    FAILS: (VERMILION, "X"),
    NEGLIGIBLE: (GREEN, "s"),
    SMALLER: (PURPLE, "D"),
    INCONCLUSIVE: (GREY, "o"),
}
_WIDEST = 0.11  # larger effects are written at the edge of the plot, so that the small ones can be seen
_PREFIXES = {REPLICATES: "", GENERAL: "general_"}  # of a question's metrics in the cells
_SHORT = {REPLICATES: "paper's split", GENERAL: "in general"}
_CODES = dict.fromkeys(_MARKS, 0) | {HOLDS: 1, FAILS: -1}


@dataclass(frozen=True)
class Scorecard:
    """Findings judged at one margin."""

    findings: Sequence[Finding]
    margin: float

    def cells(self) -> pd.DataFrame:
        """The metrics `effect`, `low`, `high` and `holds` say whether a claim replicates.

        With ``general_`` before them they say whether it holds in general. `holds` is 1, -1, or 0 for the other
        verdicts. `runs` is the number of seeds or repetitions.
        """
        tables = []
        for each in self.findings:
            for question, answer in each.answers.items():
                values = answer.interval._asdict() | {"holds": _CODES[each.verdict(question, self.margin)]}
                tables.append(_cells(each, question, values))
        return pd.concat(tables, ignore_index=True)

    def grid(self) -> Grid:
        """A line for each claim and question, with a link to the scores behind it where a figure shows them."""
        heading = ["Paper", "Claim", "Effect", "True if", "The paper's", "Tested", "Ours", "95% interval", "Verdict"]
        lines = [[*heading, "Scores"]]
        for each in self.findings:
            region = each.claim.region(self.margin)
            least, most = (_exactly(bound) if bound else "0" for bound in region)
            needed = f"{least} to {most}" if np.isfinite(region[1]) else f"above {least}"
            where = f"{each.paper}, {each.claim.place}" if each.claim.place else each.paper
            claim = [where, each.claim.words, each.claim.measure, needed, number(each.published, sign=True)]
            for question, ((effect, low, high), _) in each.answers.items():
                interval = "" if np.isnan(low) else f"{_end(low, region)}, {_end(high, region)}"
                answer = [_SHORT[question], number(effect, sign=True), interval, each.verdict(question, self.margin)]
                lines.append([*claim, *answer, _link(each.shown_in[question]) if question in each.shown_in else ""])
                claim = [""] * len(claim)
        return list(zip(*(column for column in zip(*lines, strict=True) if any(column[1:])), strict=True))

    def by_margin(self, margins: Sequence[float]) -> tuple[pd.DataFrame, Grid]:
        """The verdicts at other margins, as cells and as a table, for the claims where they depend on it."""
        tables, lines = [], [["Claim", "Question", *(f"Margin {number(margin)}" for margin in margins)]]
        for each in self.findings:
            if all(len({each.verdict(question, margin) for margin in margins}) == 1 for question in each.answers):
                continue
            for place, question in enumerate(each.answers):
                verdicts = {margin: each.verdict(question, margin) for margin in margins}
                lines.append(["" if place else each.name, question, *verdicts.values()])
                tables.append(_cells(each, question, {f"holds at {at:g}": _CODES[to] for at, to in verdicts.items()}))
        return pd.concat(tables or [pd.DataFrame(columns=COLUMNS)], ignore_index=True), lines

    @styled
    def plot(self) -> Figure:
        """For each question, each effect with its interval and verdict, beside the paper's effect and the margin."""
        questions, rows = list(self.findings[0].answers), range(len(self.findings))
        figure = Figure((3.6 + 3.3 * len(questions), 0.23 * len(rows) + 1.2))
        panels = figure.subplots(1, len(questions), squeeze=False)[0]
        least, most = np.clip([each.claim.region(self.margin) for each in self.findings], -_WIDEST, _WIDEST).T
        published = np.array([each.published for each in self.findings], float)
        for question, axes in zip(questions, panels, strict=True):
            axes.barh(rows, most - least, 0.7, least, color="#E4F0F8", label="where the claim is true")
            axes.vlines([-self.margin, self.margin], -1, len(rows), GREY, "dotted", label="the margin", linewidth=0.8)
            axes.axvline(0, color="black", linewidth=0.6)
            axes.plot(published, rows, "k|", markersize=10, markeredgewidth=1.8, label="the paper's effect", zorder=3)
            for row, each in enumerate(self.findings):
                self._draw_answer(axes, row, each, question)
            axes.set(title=question, xlim=(-_WIDEST, _WIDEST), ylim=(len(rows) - 0.4, -0.6), yticks=[])
            axes.set_xlabel("Our effect, with its 95% interval")
            axes.spines["left"].set_visible(False)
        for row, each in enumerate(self.findings):  # as texts, since ticks take several times as long to lay out
            panels[0].text(-1.04 * _WIDEST, row, each.name, ha="right", va="center")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower right", ncols=3)
        return figure

    def _draw_answer(self, axes: Axes, row: int, finding: Finding, question: str) -> None:
        answer, verdict = finding.answers[question], finding.verdict(question, self.margin)
        (effect, low, high), (colour, marker) = answer.interval, _MARKS[verdict]
        shown = float(np.clip(effect, -0.96 * _WIDEST, 0.96 * _WIDEST))
        axes.plot([low, high], [row, row], color=colour)
        axes.plot(shown, row, marker if shown == effect else "<>"[int(effect > 0)], color=colour, markersize=5)
        axes.text(1.04 * _WIDEST, row, verdict, va="center", color=colour, fontsize=8.5)
        beyond = {"ours": effect, "paper": finding.published or 0}
        if words := [f"{whose} {number(at, sign=True)}" for whose, at in beyond.items() if abs(at) > _WIDEST]:
            axes.text(-0.25 * _WIDEST, row, ", ".join(words), ha="right", va="center", fontsize=7.5)


def _exactly(bound: float) -> str:
    """A bound of a claim's region, with all its decimals."""
    return number(bound, sign=True, decimals=next((n for n in range(3, 9) if round(bound, n) == bound), 9))


def _end(value: float, region: tuple[float, float]) -> str:
    """An end of an interval, with as many decimals as show on which side of each of the region's bounds it lies."""
    sides = np.sign(np.subtract(value, region))
    enough = (n for n in range(3, 9) if (np.sign(np.subtract(round(float(value), n), region)) == sides).all())
    return number(value, sign=True, decimals=next(enough, 3))


def _link(path: str) -> Link:
    name, _, kind = path.partition(".")
    return Link(number_in_paper(name) or {"md": "table", "png": "plot", "runs": "records"}[kind], path)


def _cells(finding: Finding, question: str, values: dict[str, float]) -> pd.DataFrame:
    """The cells of one answer. The paper's effect stands beside ours on the paper's split."""
    paper = {"effect": finding.published} if question == REPLICATES else {}
    runs = finding.answers[question].repetitions
    lines = [
        (finding.name, _PREFIXES[question] + key, ours, None, runs, paper.get(key)) for key, ours in values.items()
    ]
    table = pd.DataFrame(lines, columns=COLUMNS).astype({"ours": float, "sd": float, "paper": float})
    return carrying(table, finding.records)
