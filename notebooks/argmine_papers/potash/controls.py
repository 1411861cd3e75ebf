"""Controls for the paper's claims about its input layer: each side at its own best drop rate, and other activations."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import pandas as pd

from argmine_papers.lab.cells import carries_runs, cells
from argmine_papers.potash.experiments import Potash, scores_of

Variants = dict[str, dict[str, Any]]  # by a row's name, the arguments for `Potash.essays` and its like

JOINT, NO_FC = "Joint Model", "Joint Model No FC Input"
DROP_RATES = (0.3, 0.6, 0.9)
ACTIVATIONS: Variants = {f"{JOINT}, {name}": {"activation": name} for name in ("relu", "elu")}


def tuned(study: Potash, system: str) -> dict[str, Any]:
    """The system at the drop rate that gives it the best link macro F1 within the training essays."""
    candidates = _at_each_drop_rate(system)
    found = _on_inner_folds(study, candidates)
    return candidates[max(found, key=lambda name: found[name].link_macro.mean())]


@carries_runs
def table(study: Potash) -> pd.DataFrame:
    """Both systems at each drop rate, and the other activations. Only 0.9 and the chosen rate are tested."""
    rates = _at_each_drop_rate(JOINT) | _at_each_drop_rate(NO_FC)
    chosen = [tuned(study, system) for system in (JOINT, NO_FC)]
    tested = {name: each for name, each in rates.items() if each in chosen or each["dropout"] == 0.9} | ACTIVATIONS
    folds = study.fold_counts({name: study.essay_folds(**each) for name, each in tested.items()})
    parts = {
        "inner folds": _on_inner_folds(study, rates),
        "official split": study.scores({name: study.essays(**each) for name, each in tested.items()}),
        "five folds": {name: scores_of(counts) for name, counts in folds.items()},
    }
    rows: dict[str, dict[str, pd.Series]] = {name: {} for name in rates | tested}
    for task, (part, found) in product(("Link", "Type"), parts.items()):
        for name, each in found.items():
            rows[name][f"{task}, {part}"] = each[f"{task.lower()}_macro"]
    named = {name + ", chosen" * (rates.get(name) in chosen): pd.DataFrame(each) for name, each in rows.items()}
    return cells(named).sort_values("metric", key=lambda names: names.str.startswith("Type"), kind="stable")


def _at_each_drop_rate(system: str) -> Variants:
    return {f"{system}, dropout {rate}": {"system": system, "dropout": rate} for rate in DROP_RATES}


def _on_inner_folds(study: Potash, variants: Mapping[str, Mapping[str, Any]]) -> dict[str, pd.DataFrame]:
    return study.scores({name: study.inner_essay_folds(**changes)[:2] for name, changes in variants.items()})
