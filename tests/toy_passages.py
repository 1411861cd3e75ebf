"""Passages that a pointer model learns in seconds."""

import numpy as np

from argmine.text import Passage


def toy_passages(count, seed=0):
    """One component says "so": it is the claim, and all others point to it."""
    random = np.random.default_rng(seed)
    found = []
    for number in range(count):
        size = int(random.integers(1, 7))
        root = int(random.integers(size))
        words = tuple(("so" if at == root else "since", *map(str, random.integers(0, 90, 3))) for at in range(size))
        types = tuple("Claim" if at == root else "Premise" for at in range(size))
        pooled, structure = (
            random.normal(0, 0.1, (size, 3, 13)).astype("f4"),
            random.integers(0, 2, (size, 4)).astype("f4"),
        )
        labels = tuple("" if at == root else "attacks" if structure[at, 0] else "supports" for at in range(size))
        found.append(
            Passage(str(number), tuple(map(str, range(size))), words, pooled, structure, types, (root,) * size, labels)
        )
    return found
