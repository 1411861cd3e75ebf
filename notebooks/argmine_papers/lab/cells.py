"""Cells: the long table that every figure and table is drawn from, with our values beside the paper's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import ParamSpec

import pandas as pd

from argmine_papers.runs.runner import collecting

COLUMNS = ["row", "metric", "ours", "sd", "runs", "paper"]
Arguments = ParamSpec("Arguments")


def cells(
    rows: Mapping[str, pd.DataFrame],
    published: Mapping[str, Mapping[str, float]] | None = None,
    metrics: Sequence[str] = (),
) -> pd.DataFrame:
    """Sum up repeated measurements, with a line for each row and metric.

    Parameters
    ----------
    rows : mapping of DataFrame
        Each has a column for each metric, and a line for each seed or fold that it was measured on.
    published : mapping, optional
        The paper's values, by row and metric. They never stand in for ours.
    metrics : sequence of str, optional
        Keep only these.

    Examples
    --------
    >>> cells({"Model": pd.DataFrame({"link": [0.5, 0.6, 0.7]})}, {"Model": {"link": 0.65}})
         row metric  ours   sd  runs  paper
    0  Model   link   0.6  0.1     3   0.65
    """
    lines = []
    for row, samples in rows.items():
        paper = (published or {}).get(row, {})
        ours = samples.astype(float)
        mean, sd, runs = ours.mean().to_dict(), ours.std().to_dict(), ours.count().to_dict()
        for metric in metrics or dict.fromkeys([*samples.columns, *paper]):
            if runs.get(metric) or metric in paper:
                lines.append((row, metric, mean.get(metric), sd.get(metric), runs.get(metric, 0), paper.get(metric)))
    return pd.DataFrame(lines, columns=COLUMNS).astype({"ours": float, "sd": float, "paper": float})


def once(values: Mapping[str, float] | pd.Series) -> pd.DataFrame:
    """A row of `cells` whose metrics were measured a single time."""
    return pd.DataFrame([dict(values)])


def carrying(table: pd.DataFrame, citations: Iterable[str]) -> pd.DataFrame:
    """Note in the column `records` which records some cells were made from. Selecting and joining lines keeps it."""
    return table.assign(records=[frozenset(citations)] * len(table))


def carries_runs(make: Callable[Arguments, pd.DataFrame]) -> Callable[Arguments, pd.DataFrame]:
    """Decorate a function that makes cells, so that they carry every record that it asked a runner for."""

    @wraps(make)
    def with_records(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> pd.DataFrame:
        with collecting() as citations:
            return carrying(make(*arguments, **keywords), citations)

    return with_records


def records_of(table: pd.DataFrame) -> list[str]:
    """The citations of the records that some cells carry."""
    return sorted(frozenset().union(*set(table["records"].dropna()))) if "records" in table else []
