"""Whether a result that was computed again agrees with its record."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from argmine.metrics.f1 import total_f1
from argmine_papers.runs.record import Record

# Columns that say how a result was computed, and not what it is.
_CIRCUMSTANCES = ["on", "device", "seconds", "scored_in", "weights_sha256"]
_ROUNDING = 1.5e-4  # a learning curve is stored to four decimals
_FIRST_EPOCHS = 3  # rounding errors need longer than this to show in the loss


class Outcome(NamedTuple):
    """How a recomputed run compares with its record: in what it agrees, or else its first fault."""

    agreement: str
    fault: str


def compare(recorded: Record, computed: Record, tolerance: float, loss_tolerance: float) -> Outcome:
    """Compare two records of one run, with its method's tolerances.

    A deterministic method must give every table again. So must a training whose learning curve equals the recorded one
    as far as both go. Any other run may have drifted through rounding. It must still have the record's tables, gold
    counts and first losses, as many epochs unless it stops early, and each macro F1 within `tolerance`.
    """
    before, after = _curve(recorded), _curve(computed)
    shared = min(len(before), len(after))
    retraced = shared and (before[:shared] - after[:shared]).abs().max(axis=None) <= _ROUNDING
    if not tolerance or retraced or recorded.tables.keys() != computed.tables.keys():
        return Outcome("every count is the same", first_difference(recorded, computed))
    faults = [compare_beginning(recorded, computed, loss_tolerance).fault] if shared else []
    if len(before) != len(after) and not recorded.run["settings"].get("patience"):
        faults.append(f"it has {len(after)} epochs, recorded as {len(before)}")
    tallied = ((_tallied(old), _tallied(new)) for old, new in _counts(recorded, computed))
    scored = [(old, new) for old, new in tallied if not _gold(old).empty]
    if any(not _gold(old).equals(_gold(new)) for old, new in scored):
        faults.append("the gold counts differ")
    gaps = [_gap(old, new) for old, new in scored]
    sizes = [_gold(old).sum().max() for old, _ in scored]
    for gap, size in zip(gaps, sizes, strict=True):
        allowed = tolerance * (sizes[0] / max(size, 1)) ** 0.5  # a table of fewer items than the first varies more
        faults += [f"an F1 differs by {gap:.3f}, and {allowed:.3f} is allowed"] * bool(gap > allowed)
    if not scored:
        faults.append(first_difference(recorded, computed))
    agreement = f"the same gold counts{' and first losses' * bool(shared)}, and F1 within {max(gaps[:1] or [0]):.3f}"
    return Outcome(agreement, next(filter(None, faults), ""))


def compare_beginning(recorded: Record, computed: Record, loss_tolerance: float) -> Outcome:
    """Compare the losses of the first epochs of two trainings."""
    pairs = list(zip(recorded["curve"]["loss"][:_FIRST_EPOCHS], computed["curve"]["loss"], strict=False))
    faults = (
        f"an early loss is {new:g}, recorded as {old:g}"
        for old, new in pairs
        if not abs(new - old) <= loss_tolerance * abs(old) + _ROUNDING
    )
    return Outcome(f"the same losses in the first {len(pairs)} epoch(s)", next(faults, ""))


def first_difference(recorded: Record, computed: Record) -> str:
    """Describe the first cell that differs by more than the rounding in a record, or return ""."""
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
                same |= (a - b).abs() <= _ROUNDING * a.abs().clip(lower=1)
            for row in same.index[~same]:
                return f"{column!r} of row {row!r} in the table {name!r} is {b[row]}, recorded as {a[row]}"
    return ""


def _gap(old: pd.DataFrame, new: pd.DataFrame) -> float:
    """The largest difference of a macro F1 or, where there is none, the mean difference of the labels' F1."""
    differences = (total_f1(old) - total_f1(new)).abs()
    macros = differences.filter(like="_macro")
    return macros.max() if len(macros) else differences.mean()


def _counts(recorded: Record, computed: Record) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """The whole numbers of each table, with 0 for what only one of them counts."""
    for name in recorded.tables:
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


def _curve(record: Record) -> pd.DataFrame:
    return record["curve"].drop(columns=_CIRCUMSTANCES, errors="ignore") if "curve" in record.tables else pd.DataFrame()
