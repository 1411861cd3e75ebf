"""Any measure of documents by any of their columns, with 95% confidence intervals."""

import numpy as np
import pandas as pd
from scipy import stats

from argmine.errors import InputError

NO_GROUP = "(none)"

_PREFIX = "metadata."


def groups_of(counts: pd.DataFrame, column: str = "") -> pd.Series:
    """Each document's group.

    Parameters
    ----------
    counts : DataFrame
        From `count`.
    column : str
        A column of `counts`, in any case and with or without ``metadata.``. By default `state`, since any column of
        the user's table might identify people. Values that differ only in case, spacing or how their accents are
        encoded are one group.
    """
    if not (wanted := column.strip().casefold()):
        return _groups(counts["state"])
    metadata_columns = [name for name in counts.columns if name.startswith(_PREFIX)]
    for name in (*metadata_columns, *counts.columns):
        if name.casefold() in (wanted, _PREFIX + wanted):
            return _groups(counts[name])
    names = ", ".join(name.removeprefix(_PREFIX) for name in (*metadata_columns, "state"))
    raise InputError(f"the documents have no column {column!r}; they have {names}")


def _groups(column: pd.Series) -> pd.Series:
    values = column.astype("string").fillna("").str.normalize("NFC")
    values = values.map(lambda value: " ".join(value.split()) or NO_GROUP)
    spellings = {value.casefold(): value for value in values.value_counts().index[::-1]}  # the commonest wins
    return values.map(str.casefold).map(spellings).rename(str(column.name).removeprefix(_PREFIX))


def by_group(measures: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """The mean of each numeric or true-or-false column in each group, taking each document as one observation.

    Returns
    -------
    DataFrame
        By `measure` and `group`: the number of `documents` in which the measure is not missing, its `total` and `mean`,
        and the mean's interval from `low` to `high`. That is Wilson's for a share of documents (`is_share`), and
        Student's for a count. A count that does not vary within a group gives no interval.

    Examples
    --------
    >>> answers = pd.DataFrame({"objects": [True, False, False, False], "group": ["a", "a", "b", "b"]})
    >>> with_intervals(by_group(answers, answers.group)).loc["objects"].tolist()
    ['50% (9–91), 1 of 2', '0% (0–66), 0 of 2']
    """
    rows = [
        (measure, group, *_estimate(values.dropna(), pd.api.types.is_bool_dtype(column)))
        for measure, column in measures.select_dtypes(["number", "bool"]).items()
        for group, values in column.groupby(groups)
    ]
    columns = ["measure", "group", "documents", "total", "mean", "low", "high", "is_share"]
    return pd.DataFrame(rows, columns=columns).set_index(["measure", "group"])


def _estimate(values: pd.Series, is_share: bool) -> tuple[int, float, float, float, float, bool]:
    numbers, size = values.to_numpy(float), len(values)
    mean, low, high = numbers.mean() if size else np.nan, np.nan, np.nan
    if is_share and size:
        low, high = stats.binomtest(int(numbers.sum()), size).proportion_ci(method="wilson")
    elif len(set(numbers)) > 1:
        low, high = stats.t.interval(0.95, size - 1, mean, numbers.std(ddof=1) / np.sqrt(size))
        low = max(low, 0) if numbers.min() >= 0 else low
    return size, numbers.sum(), mean, low, high, is_share


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """A table from `by_group` for reading: a row for each measure, a column for each group, and words in the cells."""

    def words(row: pd.Series) -> str:
        if not row["documents"]:
            return ""
        if row["is_share"]:
            interval = f"{100 * row['low']:.0f}–{100 * row['high']:.0f}"
            return f"{row['mean']:.0%} ({interval}), {row['total']:.0f} of {row['documents']}"
        return f"{row['mean']:.2f}" + ("" if np.isnan(row["low"]) else f" ({row['low']:.2f}–{row['high']:.2f})")

    cells = pd.Series([words(row) for _, row in table.iterrows()], table.index, dtype="string")
    return cells.unstack().reindex(table.index.unique("measure"))
