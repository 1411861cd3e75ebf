"""The joint pointer network of Potash, Romanov and Rumshisky 2017."""

from argmine.pointer.estimator import JointPointer, Prediction
from argmine.pointer.settings import PRESETS, Settings

__all__ = ["PRESETS", "JointPointer", "Prediction", "Settings"]
