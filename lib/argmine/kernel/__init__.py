"""The factored sequence kernel of Rooney, Wang and Browne 2012, and a support vector machine over it."""

from argmine.kernel.backends import explain_backends
from argmine.kernel.factored import FactoredSequenceKernel
from argmine.kernel.matches import matching_subsequences
from argmine.kernel.svm import SequenceKernelSVC

__all__ = ["FactoredSequenceKernel", "SequenceKernelSVC", "explain_backends", "matching_subsequences"]
