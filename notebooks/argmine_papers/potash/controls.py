"""The choices that we make on the training essays, and the comparisons in which both sides get the same tuning."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from argmine_papers.potash.experiments import Potash

JOINT, NO_FC = "Joint Model", "Joint Model No FC Input"
READINGS: dict[str, dict[str, Any]] = {
    "Lead-in words, 0.9 as the drop rate": {},
    "Without the lead-in words": {"lead_in": False},
    "0.9 as the keep rate": {"dropout": 0.1, "output_dropout": 0.1},
}
DROP_RATES = (0.3, 0.6, 0.9)

Variants = Mapping[str, Mapping[str, Any]]  # by a row's name, the arguments for `Potash.essays` and its like
ACTIVATIONS: Variants = {name: {"activation": name} for name in ("relu", "elu")}


def on_inner_folds(study: Potash, variants: Variants) -> dict[str, pd.DataFrame]:
    """Each variant's scores in the cross-validation within the training essays."""
    return study.scores({name: study.inner_essay_folds(**changes) for name, changes in variants.items()})


def at_each_drop_rate(system: str) -> Variants:
    """The candidates from which a system's drop rate is chosen."""
    return {f"{system}, dropout {rate}": {"system": system, "dropout": rate} for rate in DROP_RATES}


def tuned(study: Potash, system: str) -> Mapping[str, Any]:
    """The system at the drop rate that gives it the best link macro F1 within the training essays."""
    candidates = at_each_drop_rate(system)
    found = on_inner_folds(study, candidates)
    return candidates[max(found, key=lambda name: found[name].link_macro.mean())]
