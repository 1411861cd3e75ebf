"""A parser's weights in less space: each matrix is rounded to a few levels, which are then compressed.

A matrix ``NAME`` is stored as ``NAME:steps``, the distance between the levels of each row, and ``NAME:levels``, its
8-bit integers as zlib compresses them. All other weights are stored as 16-bit floats.
"""

import zlib

import numpy as np

from argmine._support.training import Arrays

_SMALLEST = 10_000  # weights in a matrix that is rounded. The output layers have fewer
_LEVELS, _STEPS = ":levels", ":steps"


def packed(weights: Arrays, rounding: float) -> Arrays:
    """Round each large matrix to multiples of `rounding` times its rows' root mean square, unless that is 0.

    At 0.15 a weight takes just under 5 bits, and the error is about 4% of a typical weight.
    """
    stored = {}
    for name, weight in weights.items():
        if rounding and weight.ndim == 2 and weight.size >= _SMALLEST:
            typical = np.sqrt(np.square(weight).mean(1, keepdims=True))  # [rows, 1]
            steps = np.maximum(rounding * typical, np.abs(weight).max(1, keepdims=True) / 127).clip(min=1e-12)
            levels = np.round(weight / steps).astype(np.int8)
            compressor = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)  # weights have no repeats to look for
            stored[name + _LEVELS] = np.frombuffer(compressor.compress(levels.tobytes()) + compressor.flush(), np.uint8)
            stored[name + _STEPS] = steps.astype(np.float32)
        else:
            stored[name] = weight.astype(np.float16)
    return stored


def unpacked(stored: Arrays) -> Arrays:
    """Return the weights that `packed` stands for, as floats under their own names."""
    weights = {name: each for name, each in stored.items() if not name.endswith((_LEVELS, _STEPS))}
    for name in (each.removesuffix(_STEPS) for each in stored if each.endswith(_STEPS)):
        steps, levels = stored[name + _STEPS], np.frombuffer(zlib.decompress(stored[name + _LEVELS].data), np.int8)
        weights[name] = steps * levels.reshape(len(steps), -1)
    return weights
