"""Several systems' scores on the same documents, with paired tests: as a frame, Markdown, LaTeX or a plot."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from argmine.errors import InputError
from argmine_papers.bootstrap import Replicates, Resampling, Score, estimate, swap_test
from argmine_papers.escaping import for_terminal
from argmine_papers.lab.cells import cells
from argmine_papers.lab.tables import HEADINGS, counted, latex_text, markdown_text, number, tabular

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEVEL = 0.05
_TITLES = {
    "relation_f1": "Relation F1, counting roots",
    "polarity_macro_f1": "Support or attack, macro F1",
    "PremiseConclusion": "PremiseConclusion",
}


@dataclass(frozen=True, repr=False, eq=False)
class ScoreTable:
    """Several systems' scores on the same documents. Jupyter shows it as a table.

    Each score is compared with that of the row `against`, or else with the best. It is *significantly worse* if the 95%
    interval of the difference lies below zero, and the permutation test gives p < .05. The interval resamples the
    documents, paired, and the seeds; the test keeps a handful of documents from giving a significant result. Neither is
    corrected for the number of comparisons.

    Attributes
    ----------
    scores : DataFrame
        A line for each system and metric. After the columns of `to_frame` come the score's 95% interval (`low`,
        `high`); its `difference`, with `difference_low`, `difference_high` and `p`; and whether it is the `best`, or
        significantly `worse`.
    documents : int
        How many were scored.
    shown : sequence of str
        The metrics that the table shows by default.
    against : str
        The row that the differences are taken from. If it is empty, they are taken from each metric's best.
    notes : sequence of str
        Sentences for the caption, such as that a system only repeats a trivial rule.
    counts : mapping
        For each system, each of its seeds or repetitions, and each fold: the counts by document that were scored.
    """

    scores: pd.DataFrame
    documents: int
    shown: Sequence[str]
    against: str
    counts: Mapping[str, Replicates]
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        counts: Mapping[str, Replicates],
        score: Score,
        shown: Sequence[str],
        against: str = "",
        published: Mapping[str, Mapping[str, float]] | None = None,
    ) -> "ScoreTable":
        """Score counts. A system's score is the mean over its seeds or repetitions, and over their folds."""
        everything = pd.concat(table for replicates in counts.values() for folds in replicates for table in folds)
        documents = everything.index.unique()
        resampling, draws, by_run, means = Resampling(documents.tolist()), {}, {}, {}
        for name, replicates in counts.items():
            filled = [
                [each.reindex(columns=everything.columns, fill_value=0) for each in folds] for folds in replicates
            ]
            tables = [each for folds in filled for each in folds]
            draws[name] = resampling.scores(filled, score)
            found = score(pd.DataFrame([each.sum() for each in tables]))
            by_run[name] = found.loc[:, draws[name].iloc[0].notna()]  # without a score that one of the seeds lacks
            means[name] = pd.concat(tables).groupby(level=0).mean().reindex(documents, fill_value=0)
        table = cells(by_run, published).dropna(subset="ours", ignore_index=True)
        best = table.loc[table.groupby("metric").ours.idxmax()].set_index("metric")
        others = [against or best.row[metric] for metric in table.metric]
        tests = {
            (name, other): (estimate(draws[name] - draws[other]), swap_test(means[name], means[other], score))
            for name, other in dict.fromkeys(zip(table.row, others, strict=True))
        }
        own = {name: estimate(each) for name, each in draws.items()}
        lines = []
        for name, other, metric in zip(table.row, others, table.metric, strict=True):
            gap, p_values = tests[name, other]
            lines.append([part[metric] for part in (own[name].low, own[name].high, *gap, p_values)])
        table[["low", "high", "difference", "difference_low", "difference_high", "p"]] = lines
        table["best"] = table.ours > table.metric.map(best.ours) - 1e-12
        table["worse"] = (table.difference_high < 0) & (table.p < LEVEL)
        return cls(table, len(documents), [metric for metric in shown if metric in best.index], against, counts)

    @property
    def metrics(self) -> list[str]:
        """Every metric for which some system has a score."""
        return self.scores.metric.unique().tolist()

    def to_frame(self) -> pd.DataFrame:
        """Every score, in the columns of ``figures/*.csv``: `row`, `metric`, `ours`, `sd`, `runs` and `paper`."""
        return self.scores.loc[:, :"paper"].copy()  # type: ignore[misc]

    def to_markdown(self, *, metrics: Sequence[str] = (), caption: str = "", intervals: bool = True) -> str:
        """The table as Markdown, with the parameters of `to_latex`."""
        heading, *body = self._grid(metrics, intervals, markdown_text, "**{}**", "†")
        rule = [":--"] * len(heading)
        lines = ["| " + " | ".join(line) + " |" for line in (heading, rule, *body)]
        return "\n".join([self._caption(caption, intervals, markdown_text, "†"), "", *lines, ""])

    def to_latex(
        self, *, metrics: Sequence[str] = (), caption: str = "", label: str = "tab:comparison", intervals: bool = False
    ) -> str:
        """The table for a paper: the best score of each column in bold, and a dagger on the significantly worse.

        Parameters
        ----------
        metrics : sequence of str, optional
            The columns, from among `metrics`. By default those of `shown`.
        caption : str, optional
            Plain text, which is escaped. A sentence that explains the marks follows it.
        label : str
            For ``\\ref``.
        intervals : bool
            Put each score's 95% interval beside it.

        Returns
        -------
        str
            A ``table`` environment, which needs the booktabs package.
        """
        if not re.fullmatch(r"[\w:./+-]+", label, re.ASCII):
            raise InputError(f"label={label!r}, but a LaTeX label may hold only letters, digits and _ : . / + -")
        dagger = r"$^\dagger$"
        grid = self._grid(metrics, intervals, latex_text, r"\textbf{{{}}}", dagger)
        return "\n".join(
            [
                "% Needs the booktabs package.",
                r"\begin{table}",
                r"\centering",
                *tabular(grid, "l" * len(grid[0])),
                rf"\caption{{{self._caption(caption, intervals, latex_text, dagger)}}}",
                rf"\label{{{label}}}",
                r"\end{table}",
                "",
            ]
        )

    def plot(self, metrics: Sequence[str] = ()) -> "Figure":
        """Draw each row's difference with its 95% interval, in a panel for each metric."""
        from argmine_papers.differences import plot  # here, since matplotlib takes a while to import

        panels = {_title(metric): self.scores[self.scores.metric == metric] for metric in self._chosen(metrics)}
        return plot(panels, f"Minus {self.against or 'the best'}")

    def __repr__(self) -> str:
        def plain(text: str) -> str:
            return for_terminal(text).replace("\n", " ")

        grid = self._grid((), not self.against, plain, "{}*", "†")
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]
        legend = f"* the best; † significantly below {self.against or 'it'}; in brackets, the 95% interval"
        return "\n".join([*lines, *map(plain, [legend, *self.notes])])

    def _repr_markdown_(self) -> str:
        return self.to_markdown(intervals=not self.against)

    def _chosen(self, metrics: Sequence[str]) -> Sequence[str]:
        metrics = [metrics] if isinstance(metrics, str) else metrics or self.shown
        if unknown := [metric for metric in metrics if metric not in self.metrics]:
            raise InputError(f"no system has a score {unknown[0]!r}; there are {', '.join(self.metrics)}")
        return metrics

    def _grid(
        self, metrics: Sequence[str], intervals: bool, escape: Callable[[str], str], bold: str, dagger: str
    ) -> list[list[str]]:
        def ours(line: Any) -> str:
            text = bold.format(number(line.ours)) if line.best else number(line.ours)
            text += dagger * line.worse + escape(f" ± {number(line.sd)}") * (line.runs > 1)
            return text + escape(f" ({number(line.low)}, {number(line.high)})") * intervals

        def difference(line: Any) -> str:
            ends = (line.difference, line.difference_low, line.difference_high)
            text = "{} ({}, {})".format(*(number(each, sign=True) for each in ends))
            return "" if line.row == self.against or pd.isna(line.difference) else escape(text)

        rows = self.scores.row.unique()
        columns = [["System", *map(escape, rows)]]
        for metric in self._chosen(metrics):
            lines = list(self.scores[self.scores.metric == metric].itertuples())
            parts = [(_title(metric), ours), ("The paper's", lambda line: number(line.paper))]
            for heading, written in parts + [(f"Minus {self.against}", difference)] * bool(self.against):
                texts = {line.row: written(line) for line in lines}
                if any(texts.values()):
                    columns.append([escape(heading), *(texts.get(row) or "–" for row in rows)])
        return [list(line) for line in zip(*columns, strict=True)]

    def _caption(self, caption: str, intervals: bool, escape: Callable[[str], str], dagger: str) -> str:
        parts = [caption or f"Scores on {counted(self.documents, 'document')}.", *self.notes]
        if self.scores.runs.max() > 1:
            over = "folds" if any(len(folds) > 1 for each in self.counts.values() for folds in each) else "seeds"
            parts.append(f"A score with a spread is the mean ± standard deviation over {over}.")
        if intervals or self.against:
            parts.append("In brackets, the 95% bootstrap interval.")
        parts.append("The best score of each column is in bold.")
        test = "paired bootstrap and permutation tests over documents, at the 5% level"
        marks = f"marks a score significantly below {f'that of {self.against}' if self.against else 'it'} ({test})."
        return f"{escape(' '.join(parts))} {dagger} {escape(marks)}"


def _title(metric: str) -> str:
    """A metric's heading: `edge_f1_50` -> `Edge F1, 50% overlap`."""
    if metric.endswith("_f1_50"):
        return f"{_title(metric.removesuffix('_50'))}, 50% overlap"
    words = _TITLES.get(metric) or HEADINGS.get(metric) or metric.replace("_", " ").capitalize()
    return re.sub(r"\bf1$", "F1", words)
