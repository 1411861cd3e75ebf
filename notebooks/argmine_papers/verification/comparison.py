"""Whether a result that was computed again agrees with its record."""

from collections import defaultdict
from typing import Any, NamedTuple

import pandas as pd

from argmine.metrics.f1 import total_f1
from argmine_papers.runs.record import Record

# Columns that say how a result was computed, and not what it is.
_CIRCUMSTANCES = ["on", "device", "seconds", "scored_in", "weights_sha256"]
_ROUNDING = 1.5e-4  # a learning curve is stored to four decimals
# Rounding errors grow until they show in the loss: after some 70 epochs on the microtexts, and 6 on the essays. So the
# losses are compared in this share of the epochs, and in at least this many.
_EARLY_SHARE, _FEWEST_EARLY = 1 / 30, 3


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
    faults = [compare_beginning(recorded, computed, loss_tolerance).fault]
    if len(before) != len(after) and not recorded.run["settings"].get("patience"):
        faults.append(f"it has {len(after)} epochs, recorded as {len(before)}")
    scored = _scored(recorded, computed)
    if not scored:
        return Outcome("every value is the same", first_difference(recorded, computed))
    for old, new in scored:
        allowed = tolerance * (_items(scored[0][0]) / _items(old)) ** 0.5  # a smaller table than the first varies more
        if (gap := _gap(old, new)) > allowed:
            faults.append(f"an F1 differs by {gap:.3f}, and {allowed:.3f} is allowed")
    agreement = f"the same gold counts{' and early losses' * bool(shared)}, and F1 within {_gap(*scored[0]):.3f}"
    return Outcome(agreement, next(filter(None, faults), ""))


def compare_beginning(recorded: Record, computed: Record, loss_tolerance: float) -> Outcome:
    """Compare what the rest of a training cannot change: the gold counts, and the losses of the first epochs."""
    before, after = (list(_curve(each).get("loss", ())) for each in (recorded, computed))
    pairs = list(zip(before[: max(_FEWEST_EARLY, int(_EARLY_SHARE * len(before)))], after, strict=False))
    faults = [
        f"an early loss is {new:g}, recorded as {old:g}"
        for old, new in pairs
        if not abs(new - old) <= loss_tolerance * abs(old) + _ROUNDING
    ]
    if any(not _gold(old).equals(_gold(new)) for old, new in _scored(recorded, computed)):
        faults.append("the gold counts differ")
    return Outcome(
        f"the same gold counts, and the same losses in the first {len(pairs)} epoch(s)", next(iter(faults), "")
    )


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


def _scored(recorded: Record, computed: Record) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """The true positives, false positives and false negatives in each table of both, with 0 for what one lacks."""
    found = []
    for name in filter(computed.tables.__contains__, recorded.tables):
        old, new = (each[name].select_dtypes("integer") for each in (recorded, computed))
        if not old.empty:
            old, new = map(_tallied, old.align(new, fill_value=0))
            found += [(old, new)] if _items(old) > 0 else []
    return found


def _items(counts: pd.DataFrame) -> float:
    """How many gold items the commonest label of a table has."""
    return _gold(counts).sum().max()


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
