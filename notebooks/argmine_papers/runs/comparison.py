"""Whether a result that was computed again agrees with its record."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from argmine.metrics.f1 import total_f1
from argmine_papers.runs.record import Record

# Columns that say how a result was computed, and not what it is.
_CIRCUMSTANCES = ["on", "device", "seconds", "scored_in", "weights_sha256"]
_ROUNDING = 1.5e-4  # a learning curve is stored to four decimals
_FIRST_EPOCHS, _FIRST_LOSSES = 3, 1e-3  # rounding errors need longer than this to grow beyond that


class Outcome(NamedTuple):
    """How a recomputed run compares with its record."""

    exact: bool  # whether all counts had to be equal, and not only the scores close
    largest: float  # the largest difference of a count or, if not exact, of an F1
    fault: str  # empty if the two agree


def compare(recorded: Record, computed: Record, tolerance: float) -> Outcome:
    """Compare two records of one run. `tolerance` is its method's.

    A deterministic method must give every count again, and so must a training whose learning curve equals the recorded
    one. Any other run may have drifted through rounding, or through a GPU's dropout masks. It must still have the
    record's gold counts, begin with its losses if both were trained on a CPU, and have each macro F1 within
    `tolerance`.
    """
    before, after = _losses(recorded), _losses(computed)
    retraced = len(before) == len(after) > 0 and np.abs(before - after).max() <= _ROUNDING
    if not tolerance or retraced:
        gaps = [(old - new).abs().max(axis=None) for old, new in _counts(recorded, computed)]
        return Outcome(True, max(gaps, default=0), first_difference(recorded, computed, _ROUNDING))
    gaps, faults = [0.0], []
    if recorded.tables.keys() != computed.tables.keys():
        faults.append("it has other tables")
    if _on_cpu(recorded) and _on_cpu(computed):
        pairs = zip(before[:_FIRST_EPOCHS], after, strict=False)
        faults += [f"an early loss is {b:g}, recorded as {a:g}" for a, b in pairs if abs(a - b) > _FIRST_LOSSES]
    tallied = ((_tallied(old), _tallied(new)) for old, new in _counts(recorded, computed))
    scored = [pair for pair in tallied if pair[0].columns.str.endswith(" tp").any()]
    if any(not _gold(old).equals(_gold(new)) for old, new in scored):
        faults.append("the gold counts differ")
    for old, new in scored[:1]:  # the main table; the others count parts of it, whose scores vary more
        differences = (total_f1(old) - total_f1(new)).abs()
        macros = differences.filter(like="_macro")
        gaps.append(macros.max() if len(macros) else differences.mean())
    if max(gaps) > tolerance:
        faults.append(f"an F1 differs by {max(gaps):.3f}, and {tolerance:g} is allowed")
    return Outcome(False, max(gaps), next(iter(faults), ""))


def first_difference(recorded: Record, computed: Record, tolerance: float) -> str:
    """Describe the first cell that differs, or return "". Numbers may differ by `tolerance`, or that share of them."""
    if names := recorded.tables.keys() ^ computed.tables.keys():
        return f"only one of the two has the table {min(names)!r}"
    for name in recorded.tables:
        old, new = (each[name].drop(columns=_CIRCUMSTANCES, errors="ignore") for each in (recorded, computed))
        if odd := {*old.index.symmetric_difference(new.index), *old.columns.symmetric_difference(new.columns)}:
            return f"only one of the two has {min(odd)!r} in the table {name!r}"
        for column in old:
            a, b = old[column], new[column].loc[old.index]
            same = (a == b) | (a.isna() & b.isna())
            if a.dtype.kind == b.dtype.kind == "f":
                same |= (a - b).abs() <= tolerance * a.abs().clip(lower=1)
            for row in same.index[~same]:
                return f"{column!r} of row {row!r} in the table {name!r} is {b[row]}, recorded as {a[row]}"
    return ""


def _counts(recorded: Record, computed: Record) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """The whole numbers of each table that both have, with 0 for what only one of them counts."""
    for name in filter(computed.tables.__contains__, recorded.tables):
        old, new = (each[name].select_dtypes("integer") for each in (recorded, computed))
        if not old.empty:
            yield old.align(new, fill_value=0)


def _tallied(counts: pd.DataFrame) -> pd.DataFrame:
    """Turn confusion counts, in columns named ``gold>predicted``, into each label's tp, fp and fn."""
    if not counts.columns.str.contains(">").all():
        return counts
    tallies: dict[str, Any] = defaultdict(int)
    for column in counts:
        gold, predicted = column.split(">")
        for name in [f"{gold} tp"] if gold == predicted else [f"{gold} fn", f"{predicted} fp"]:
            tallies[name] += counts[column]
    return pd.DataFrame(tallies)


def _gold(counts: pd.DataFrame) -> pd.DataFrame:
    metrics = [column.removesuffix(" tp") for column in counts if column.endswith(" tp")]
    return pd.DataFrame({metric: counts[f"{metric} tp"] + counts[f"{metric} fn"] for metric in metrics}, dtype=float)


def _losses(record: Record) -> np.ndarray:
    return record["curve"]["loss"].to_numpy() if "curve" in record.tables else np.zeros(0)


def _on_cpu(record: Record) -> bool:
    """Whether the pointer model's CPU engines trained it. Only they draw the same dropout masks everywhere."""
    return "training" in record.tables and list(record["training"].get("on", ())) == ["cpu"]
