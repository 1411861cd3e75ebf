"""The tables and the plot of notebook 14, whose cells hold the experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from argmine.metrics.bootstrap import Score
from argmine_papers.lab.cells import cells
from argmine_papers.lab.lab import Lab
from argmine_papers.lab.style import BLUE, GREY, PAGE, VERMILION, styled
from argmine_papers.lab.tables import Grid, as_markdown
from argmine_papers.scorecard import Scorecard
from argmine_papers.verdicts import FAILS, GENERAL, HOLDS, INCONCLUSIVE, Claim, Evidence, Finding

_MARKS = {HOLDS: (BLUE, "o"), FAILS: (VERMILION, "X"), INCONCLUSIVE: (GREY, "s")}
_WIDEST = 0.125  # a larger effect is written at the edge of the plot, so that the small ones can be seen


@dataclass
class Answers:
    """Collects a notebook's findings, section by section."""

    lab: Lab
    margin: float
    findings: dict[str, Finding] = field(default_factory=dict)

    def scores(
        self, name: str, by_corpus: Mapping[str, Evidence], score: Score, metrics: Sequence[str], caption: str
    ) -> None:
        """Save and show a table of each system's scores on each corpus, with their spread over its runs."""
        rows = {
            f"{corpus}: {system}": score(pd.DataFrame([table.sum() for folds in counts for table in folds]).fillna(0))
            for corpus, evidence in by_corpus.items()
            for system, counts in evidence.counts.items()
        }
        self.lab.table(name, cells(rows, metrics=metrics), caption)

    def judge(self, paper: str, claims: Sequence[tuple[Claim, Evidence]]) -> None:
        """Show the verdict on each claim, and keep it for the summary."""
        found = [Finding.of(paper, claim, {GENERAL: evidence}, {}) for claim, evidence in claims]
        self.findings |= {each.name: each for each in found}
        self.lab.say(as_markdown(_grid(Scorecard(found, self.margin)), ""))

    def summarise(self, name: str, caption: str) -> None:
        """Save and show all the verdicts, as a plot and as a table."""
        card = Scorecard(list(self.findings.values()), self.margin)
        self.lab.figure(f"{name}_plot", _plot(card), caption)
        self.lab.table(name, card.cells(), caption, _grid(card))


def _grid(card: Scorecard) -> Grid:
    """The scorecard's table without the columns that say nothing here: the papers print none of these effects."""
    heading, *body = card.grid()
    kept = [at for at, title in enumerate(heading) if title != "Question" and any(line[at] for line in body)]
    return [[line[at] for at in kept] for line in (heading, *body)]


@styled
def _plot(card: Scorecard) -> Figure:
    figure, rows = Figure((PAGE, 0.25 * len(card.findings) + 1.1)), range(len(card.findings))
    axes = figure.subplots()
    least, most = np.clip([each.claim.region(card.margin) for each in card.findings], -_WIDEST, _WIDEST).T
    axes.barh(rows, most - least, 0.7, least, color="#E4F0F8", label="effects under which the statement is true")
    for row, each in enumerate(card.findings):
        verdict, (effect, low, high) = each.verdict(GENERAL, card.margin), each.answers[GENERAL].interval
        colour, marker = _MARKS[verdict]
        axes.plot([low, high], [row, row], color=colour)
        axes.plot(effect, row, marker, color=colour, markersize=5, label=verdict)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set(xlabel="Our effect, with its 95% interval", ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(rows, [each.name for each in card.findings], fontsize=8)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    entries = dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=len(entries))
    return figure
