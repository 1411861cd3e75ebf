"""The training step of `Network`, derived by hand for one CPU core.

A batch has about 55 components and the network 7 million weights, so a step is bound by memory, not arithmetic.
Three things make it cheaper than autograd's: no gradient of a weight is ever stored, the zeros of the bag of words
and of 90% dropout are skipped, and nothing is padded.
"""

from argmine.pointer.cpu.engine import CpuEngine

__all__ = ["CpuEngine"]
