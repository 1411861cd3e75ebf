"""A table of several systems' scores on the same gold documents, with paired tests, as a frame, Markdown or LaTeX."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from argmine.document import Document, as_documents
from argmine.errors import InputError
from argmine.metrics.f1 import f1_scores
from argmine_papers.bootstrap import Resampling, Score, estimate, swap_test
from argmine_papers.escaping import for_terminal
from argmine_papers.lab.cells import cells
from argmine_papers.lab.tables import HEADINGS, counted, latex_text, markdown_text, number
from argmine_tool.evaluation.scores import counts_by_document, metric_key, paired
from argmine_tool.io.sources import read

Source = str | os.PathLike[str] | Document | Iterable[Document]

LEVEL = 0.05
_WITH_GIVEN_COMPONENTS = ("type_macro_f1", "link_macro_f1", "link_f1", "edge_f1")
_FROM_RAW_TEXT = ("span_f1", "component_f1", "edge_f1", "edge_f1_50")
_TITLES = {
    "relation_f1": "Relation F1, counting roots",
    "polarity_macro_f1": "Support or attack, macro F1",
}


def compare(
    gold: Source, systems: Mapping[str, Source | Sequence[Source]], *, unlabelled: bool = False
) -> "ScoreTable":
    """Score several systems on the same gold documents, and test each against the best.

    Parameters
    ----------
    gold : documents, path or str
        Documents, or anything that `argmine.read` reads, such as a folder or ``"cdcp:test"``.
    systems : mapping
        Each system's predictions in the same form, by the name of its row. A list of several, one for each seed, gives
        their mean and standard deviation.
    unlabelled : bool
        Score only spans and links, as `argmine.evaluate` does.

    Returns
    -------
    ScoreTable
        Its metrics are the keys of `argmine.evaluate`.

    Examples
    --------
    >>> import argmine
    >>> gold = argmine.corpora.load("sample")
    >>> unlinked = [doc.without(relation.id for relation in doc.relations) for doc in gold]
    >>> table = compare(gold, {"perfect": gold, "no links": unlinked})
    >>> table.to_frame().query("metric == 'edge_f1'")[["row", "ours"]].to_numpy().tolist()
    [['perfect', 1.0], ['no links', 0.0]]
    >>> print(table.to_latex(metrics=["edge_f1"]))  # doctest: +ELLIPSIS
    % Needs ...
    perfect & \\textbf{1.000} \\\\
    no links & .000$^\\dagger$ \\\\
    ...
    """
    if not isinstance(systems, Mapping) or not systems:
        raise InputError('name the systems to compare, as in compare(gold, {"mine": predicted, "theirs": "folder/"})')
    gold = _documents(gold)
    counts = {}
    for name, predictions in systems.items():
        try:
            runs = [paired(gold, _documents(run), unlabelled) for run in _runs(predictions)]
            counts[str(name)] = [counts_by_document(*run, unlabelled) for run in runs]
        except InputError as error:
            raise InputError(f"system {name!r}: {error}") from error
    table = ScoreTable.of(counts, _scores, ())
    given = table.scores.query("metric == 'span_f1'").ours.eq(1).all()
    shown = [metric for metric in (_WITH_GIVEN_COMPONENTS if given else _FROM_RAW_TEXT) if metric in table.metrics]
    return replace(table, shown=shown)


def _documents(source: Source) -> list[Document]:
    return read(source) if isinstance(source, str | os.PathLike) else as_documents(source)


def _runs(predictions: Source | Sequence[Source]) -> list[Source]:
    """One system's predictions as a list of runs."""
    if isinstance(predictions, str | os.PathLike) or not isinstance(predictions, Iterable):
        return [predictions]
    parts: list = list(predictions)
    return [parts] if not parts or any(isinstance(part, Document) for part in parts) else parts


def _scores(counts: pd.DataFrame) -> pd.DataFrame:
    """The scores at the top level of `evaluate`'s report, which leaves out those of single relation labels."""
    return f1_scores(counts.filter(regex="^(?!component/|relation/)")).rename(columns=metric_key)


@dataclass(frozen=True, repr=False, eq=False)
class ScoreTable:
    """Several systems' scores on the same documents. Jupyter shows it as a table.

    A system is *significantly worse* than the best if the 95% interval of the difference lies below zero, and the
    permutation test gives p < .05. The interval resamples the documents, paired, and the seeds; the test keeps a
    handful of documents from giving a significant result. Neither is corrected for the number of comparisons.

    Attributes
    ----------
    scores : DataFrame
        A line for each system and metric. After the columns of `to_frame` come the score's 95% interval (`low`,
        `high`); its `difference` from the best system's, with `difference_low`, `difference_high` and `p`; and whether
        it is the `best` or significantly `worse`.
    documents : int
        How many were scored.
    shown : sequence of str
        The metrics that the table shows by default.
    """

    scores: pd.DataFrame
    documents: int
    shown: Sequence[str]

    @classmethod
    def of(cls, counts: Mapping[str, Sequence[pd.DataFrame]], score: Score, shown: Sequence[str]) -> "ScoreTable":
        """Score counts: for each system and each of its seeds, a table with a row for each document."""
        documents = next(iter(counts.values()))[0].index
        columns = list(dict.fromkeys(column for runs in counts.values() for run in runs for column in run))
        resampling, draws, by_run, means = Resampling(documents.tolist()), {}, {}, {}
        for name, runs in counts.items():
            runs = [run.reindex(documents, columns=columns, fill_value=0) for run in runs]
            draws[name] = resampling.scores([[run] for run in runs], score)
            by_run[name] = score(pd.DataFrame([run.sum() for run in runs])).dropna(axis=1)
            means[name] = sum(runs[1:], runs[0]) / len(runs)
        table = cells(by_run)
        best = table.loc[table.groupby("metric").ours.idxmax()].set_index("metric").row
        pairs = dict.fromkeys(zip(table.row, table.metric.map(best), strict=True))
        tests = {
            (name, leader): (estimate(draws[name] - draws[leader]), swap_test(means[name], means[leader], score))
            for name, leader in pairs
        }
        own = {name: estimate(each) for name, each in draws.items()}
        lines = []
        for name, metric in zip(table.row, table.metric, strict=True):
            gap, p_values = tests[name, best[metric]]
            lines.append([part[metric] for part in (own[name].low, own[name].high, *gap, p_values)])
        table[["low", "high", "difference", "difference_low", "difference_high", "p"]] = lines
        table["best"] = table.difference > -1e-12
        table["worse"] = (table.difference_high < 0) & (table.p < LEVEL)
        return cls(table, len(documents), shown)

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
        """The table for a paper: the best score of each column in bold, and a dagger on those significantly below it.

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
        heading, *body = (" & ".join(line) + r" \\" for line in grid)
        return "\n".join(
            [
                "% Needs the booktabs package.",
                r"\begin{table}",
                r"\centering",
                rf"\begin{{tabular}}{{{'l' * len(grid[0])}}}",
                *(r"\toprule", heading, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}",
                rf"\caption{{{self._caption(caption, intervals, latex_text, dagger)}}}",
                rf"\label{{{label}}}",
                r"\end{table}",
                "",
            ]
        )

    def __repr__(self) -> str:
        grid = self._grid((), True, lambda text: for_terminal(text).replace("\n", " "), "{}*", "†")
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]
        return "\n".join([*lines, "* the best; † significantly below it; in brackets, the 95% interval"])

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _grid(
        self, metrics: Sequence[str], intervals: bool, escape: Callable[[str], str], bold: str, dagger: str
    ) -> list[list[str]]:
        metrics = [metrics] if isinstance(metrics, str) else metrics or self.shown
        if unknown := [metric for metric in metrics if metric not in self.metrics]:
            raise InputError(f"no system has a score {unknown[0]!r}; there are {', '.join(self.metrics)}")
        texts = {}
        for line in self.scores.to_dict("records"):
            text = bold.format(number(line["ours"])) if line["best"] else number(line["ours"])
            text += dagger * line["worse"] + escape(f" ± {number(line['sd'])}") * (line["runs"] > 1)
            text += escape(f" ({number(line['low'])}, {number(line['high'])})") * intervals
            texts[line["row"], line["metric"]] = text
        body = [[escape(row), *(texts.get((row, each), "–") for each in metrics)] for row in self.scores.row.unique()]
        return [["System", *(escape(_title(metric)) for metric in metrics)], *body]

    def _caption(self, caption: str, intervals: bool, escape: Callable[[str], str], dagger: str) -> str:
        parts = [caption or f"Scores on {counted(self.documents, 'document')}."]
        if self.scores.runs.max() > 1:
            parts.append("A score with a spread is the mean ± standard deviation over seeds.")
        if intervals:
            parts.append("In brackets, the 95% bootstrap interval.")
        parts.append("The best score of each column is in bold.")
        test = "paired bootstrap and permutation tests over documents, at the 5% level"
        return f"{escape(' '.join(parts))} {dagger} {escape(f'marks a score significantly below it ({test}).')}"


def _title(metric: str) -> str:
    """A metric's heading: `edge_f1_50` -> `Edge F1, 50% overlap`."""
    if metric.endswith("_f1_50"):
        return f"{_title(metric.removesuffix('_50'))}, 50% overlap"
    words = _TITLES.get(metric) or HEADINGS.get(metric) or metric.replace("_", " ").capitalize()
    return re.sub(r"\bf1$", "F1", words)
