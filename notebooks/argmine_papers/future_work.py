"""The tables and the plot of notebook 14, whose cells hold the experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Answers:
    """Shows and saves the notebook's scores and verdicts."""

    lab: Lab
    margin: float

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

    def judge(self, paper: str, claims: Sequence[tuple[Claim, Evidence]], shown_in: str) -> list[Finding]:
        """Show the verdict on each claim. `shown_in` is the table of the scores compared, as a path from figures/."""
        found = [Finding.of(paper, claim, {GENERAL: evidence}, {}, [shown_in]) for claim, evidence in claims]
        self.lab.say(as_markdown(_grid(Scorecard(found, self.margin), "Paper", "Scores"), caption=""))
        return found

    def summarise(self, name: str, findings: Sequence[Finding]) -> None:
        """Save and show all the verdicts, as a plot and as a table."""
        card = Scorecard(findings, self.margin)
        caption = (
            "Open questions, plotted: each statement's effect. An interval that reaches the edge goes on beyond it."
        )
        self.lab.figure(f"{name}_plot", _plot(card), caption)
        self.lab.table(name, card.cells(), "Open questions: the answers to what the papers left open.", _grid(card))


def _grid(card: Scorecard, *unwanted: str) -> Grid:
    """The scorecard's table, for claims that are tested in one way and whose effects no paper prints."""
    lines = card.grid()
    kept = [at for at, title in enumerate(lines[0]) if title not in ("Tested", "The paper's", *unwanted)]
    return [[line[at] for at in kept] for line in lines]


@styled
def _plot(card: Scorecard) -> Figure:
    figure, rows = Figure((PAGE, 0.25 * len(card.findings) + 1.1)), range(len(card.findings))
    axes = figure.subplots()
    effects = [each.answers[GENERAL].interval.effect for each in card.findings]
    limits = min(0, *effects) - 0.07, max(0, *effects) + 0.07  # one wide interval must not squeeze all the others
    least, most = np.clip([each.claim.region(card.margin) for each in card.findings], *limits).T
    axes.barh(rows, most - least, 0.7, least, color="#E4F0F8", label="effects under which the statement is true")
    for row, each in enumerate(card.findings):
        verdict, (effect, low, high) = each.verdict(GENERAL, card.margin), each.answers[GENERAL].interval
        colour, marker = _MARKS[verdict]
        axes.plot([low, high], [row, row], color=colour)
        axes.plot(effect, row, marker, color=colour, markersize=5, label=verdict)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set(xlabel="Our effect, with its 95% interval", xlim=limits, ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(rows, [each.name for each in card.findings], fontsize=8)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    entries = dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=len(entries))
    return figure
