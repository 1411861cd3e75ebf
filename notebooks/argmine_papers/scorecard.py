"""The scorecard: the verdicts on the claims, as cells, tables and a plot."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from argmine_papers.lab.cells import COLUMNS
from argmine_papers.lab.gallery import number_in_paper
from argmine_papers.lab.style import BLUE, GREY, PAGE, VERMILION, styled
from argmine_papers.lab.tables import Grid, Link, number
from argmine_papers.verdicts import FAILS, GENERAL, HOLDS, INCONCLUSIVE, QUESTIONS, REPLICATES, Finding

_MARKS = {HOLDS: (BLUE, "o"), FAILS: (VERMILION, "X"), INCONCLUSIVE: (GREY, "s")}
_WIDEST = 0.125  # larger effects are written at the edge of the plot, so that the small ones can be seen
_PREFIXES = {REPLICATES: "", GENERAL: "general_"}  # of a question's metrics in the cells
_SHORT = {REPLICATES: "paper's split", GENERAL: "in general"}
_CODES = {HOLDS: 1, INCONCLUSIVE: 0, FAILS: -1}


@dataclass(frozen=True)
class Scorecard:
    """Findings judged at one margin."""

    findings: Sequence[Finding]
    margin: float

    def cells(self) -> pd.DataFrame:
        """The metrics `effect`, `low`, `high` and `holds` say whether a claim replicates.

        With ``general_`` before them they say whether it holds in general. `holds` is 1, -1, or 0 if inconclusive.
        `runs` is the number of seeds or repetitions.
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
            needed = f"{least} to {most}" if each.claim.meaning == "alike" else f"above {least}"
            claim = [each.paper, each.claim.words, each.claim.measure, needed, number(each.published, sign=True)]
            for question, ((effect, low, high), _) in each.answers.items():
                interval = "" if np.isnan(low) else f"{_end(low, region)}, {_end(high, region)}"
                answer = [_SHORT[question], number(effect, sign=True), interval, each.verdict(question, self.margin)]
                lines.append([*claim, *answer, _link(each.shown_in[question]) if question in each.shown_in else ""])
                claim = [""] * len(claim)
        return lines if any(each.shown_in for each in self.findings) else [line[:-1] for line in lines]

    def summary(self) -> Grid:
        """The claims, by their pair of verdicts."""

        def rank(finding: Finding) -> list[int]:
            return [-_CODES[finding.verdict(question, self.margin)] for question in QUESTIONS]

        groups: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(lambda: {"Rooney": [], "Potash": []})
        for each in sorted(self.findings, key=rank):
            verdicts = tuple(each.verdict(question, self.margin) for question in QUESTIONS)
            groups[verdicts][each.paper].append(f"{each.claim.words}.")
        heading = ["On the paper's split", "In general", "Rooney et al. 2012", "Potash et al. 2017"]
        return [heading, *([*verdicts, *map(" ".join, claims.values())] for verdicts, claims in groups.items())]

    def by_margin(self, margins: Sequence[float]) -> tuple[pd.DataFrame, Grid]:
        """The verdicts at other margins, as cells and as a table, for the claims whose wording needs a margin."""
        tables, lines = [], [["Claim", "Question", *(f"Margin {number(margin)}" for margin in margins)]]
        for each in (each for each in self.findings if each.claim.meaning != "better"):
            for place, question in enumerate(each.answers):
                verdicts = {margin: each.verdict(question, margin) for margin in margins}
                lines.append(["" if place else each.name, question, *verdicts.values()])
                tables.append(_cells(each, question, {f"holds at {at:g}": _CODES[to] for at, to in verdicts.items()}))
        return pd.concat(tables, ignore_index=True), lines

    @styled
    def plot(self) -> Figure:
        """For each question, each effect with its interval, over the region in which its claim is true."""
        figure, rows = Figure((PAGE + 1.2, 0.25 * len(self.findings) + 1.3)), range(len(self.findings))
        panels = figure.subplots(1, 2, sharey=True)
        least, most = np.clip([each.claim.region(self.margin) for each in self.findings], -_WIDEST, _WIDEST).T
        published = np.array([each.published for each in self.findings], float)
        for question, axes in zip(QUESTIONS, panels, strict=True):
            axes.barh(rows, most - least, 0.7, least, color="#E4F0F8", label="effects under which the claim is true")
            for row, each in enumerate(self.findings):
                self._draw_answer(axes, row, each, question)
            axes.axvline(0, color="black", linewidth=0.6)
            axes.set(title=question, xlim=(-_WIDEST, _WIDEST), xlabel="Our effect, with its 95% interval")
            axes.tick_params(axis="y", length=0)
            axes.spines["left"].set_visible(False)
        panels[0].plot(published, rows, "k|", markersize=10, markeredgewidth=1.5, label="the paper's effect")
        panels[0].set_yticks(rows, [each.name for each in self.findings], fontsize=8)
        panels[0].set_ylim(len(rows) - 0.4, -0.6)
        entries = {name: mark for axes in panels for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)}
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=len(entries))
        return figure

    def _draw_answer(self, axes: Axes, row: int, finding: Finding, question: str) -> None:
        answer, verdict = finding.answers[question], finding.verdict(question, self.margin)
        (effect, low, high), (colour, marker) = answer.interval, _MARKS[verdict]
        shown = float(np.clip(effect, -0.96 * _WIDEST, 0.96 * _WIDEST))
        if shown == effect:
            axes.plot([low, high], [row, row], color=colour)
        else:
            words, side = f"  {number(effect, sign=True)}  ", "right" if effect > 0 else "left"
            axes.text(shown, row, words, ha=side, va="center", color=colour, fontsize=8)
        axes.plot(shown, row, marker, color=colour, markersize=5, label=verdict)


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
    return pd.DataFrame(lines, columns=COLUMNS).astype({"ours": float, "sd": float, "paper": float})
