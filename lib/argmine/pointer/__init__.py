"""The joint pointer network of Potash, Romanov and Rumshisky 2017.

`network` has the paper's equations, `settings` its hyperparameters and variants, and `batches` its features.
`estimator` trains it by autograd (`engines`) or, where that gives the same step, by an engine in `fast`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from argmine.pointer.settings import PRESETS, Settings

if TYPE_CHECKING:
    from argmine.pointer.estimator import JointPointer
    from argmine.pointer.network import Network
    from argmine.pointer.prediction import Prediction

__all__ = ["PRESETS", "JointPointer", "Network", "Prediction", "Settings"]


def __getattr__(name: str) -> Any:
    """Import the estimator on first use, so that the settings load without torch."""
    if name in __all__:
        return getattr(import_module("argmine.pointer.estimator"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
