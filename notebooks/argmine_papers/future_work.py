"""The tables and verdicts of notebook 14, whose cells hold the experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from argmine.metrics.f1 import f1_scores
from argmine_papers.bootstrap import Score
from argmine_papers.lab.cells import carrying, cells
from argmine_papers.lab.lab import Lab
from argmine_papers.lab.tables import Grid, as_markdown
from argmine_papers.potash.published import TABLE_1
from argmine_papers.score_table import ScoreTable
from argmine_papers.scorecard import Scorecard
from argmine_papers.verdicts import GENERAL, Claim, Evidence, Finding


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
        records = (record for evidence in by_corpus.values() for record in evidence.records)
        self.lab.table(name, carrying(cells(rows, metrics=metrics), records), caption)

    def benchmarked(self, name: str, table: ScoreTable, caption: str, draws: int) -> Evidence:
        """Save and show a table from `argmine.benchmark`, and return its counts as evidence for claims."""
        evidence = Evidence.over_documents(table.counts, f1_scores, {}, draws)
        options: dict[str, Any] = {"caption": self.lab.captioned(name, caption), "intervals": False}
        found = carrying(table.to_frame(), evidence.records)
        self.lab.typeset(name, found, table.to_markdown(**options), table.to_latex(label=f"tab:{name}", **options))
        return evidence

    def judge(self, paper: str, claims: Sequence[tuple[Claim, Evidence]], shown_in: str) -> list[Finding]:
        """Show the verdict on each claim. `shown_in` is the table of the scores compared, as a path from figures/."""
        found = [Finding.of(paper, claim, {GENERAL: evidence}, TABLE_1, [shown_in]) for claim, evidence in claims]
        self.lab.say(as_markdown(_grid(Scorecard(found, self.margin), "Paper", "Scores"), caption=""))
        return found

    def summarise(self, name: str, findings: Sequence[Finding]) -> None:
        """Save and show all the verdicts, as a plot and as a table."""
        card = Scorecard(findings, self.margin)
        caption = "Open questions, plotted. The paper's effects are on the essays. Intervals may go beyond the edge."
        self.lab.figure(f"{name}_plot", card.plot(), caption, card.cells())
        self.lab.table(name, card.cells(), "Open questions: the answers to what the papers left open.", _grid(card))


def _grid(card: Scorecard, *unwanted: str) -> Grid:
    """The scorecard's table, for claims that are all tested in one way."""
    columns = (column for column in zip(*card.grid(), strict=True) if column[0] not in ("Tested", *unwanted))
    return list(zip(*columns, strict=True))
