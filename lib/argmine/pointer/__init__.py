"""The joint pointer network of Potash, Romanov and Rumshisky 2017.

`network` has the paper's equations, `settings` its hyperparameters and variants, and `batches` its features.
`estimator` trains it by autograd (`engines`) or, where that gives the same step, by an engine in `fast`.
"""

from argmine.pointer.estimator import JointPointer
from argmine.pointer.network import Network
from argmine.pointer.prediction import Prediction
from argmine.pointer.settings import PRESETS, Settings

__all__ = ["PRESETS", "JointPointer", "Network", "Prediction", "Settings"]
