"""The factored sequence kernel of Rooney, Wang and Browne 2012, and a support vector machine over it.

`factored` states the paper's equations, `packing` turns sequences into integer arrays, and `backends` computes the
kernel from those. `svm` is the classifier, `nystroem` its approximation for large data, and `explain` takes its
decisions apart.
"""

from argmine.kernel.backends import explain_backends
from argmine.kernel.factored import FactoredSequenceKernel, matching_subsequences
from argmine.kernel.svm import SequenceKernelSVC

__all__ = ["FactoredSequenceKernel", "SequenceKernelSVC", "explain_backends", "matching_subsequences"]
