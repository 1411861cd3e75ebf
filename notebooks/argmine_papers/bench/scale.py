"""The benchmarks of how the kernel's cost grows. Each baseline is a tenth of the input, with its time scaled up."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from argmine.kernel import FactoredSequenceKernel, SequenceKernelSVC
from argmine_papers.bench.inputs import generated_sentences
from argmine_papers.bench.kernel import cells_of
from argmine_papers.bench.measuring import Measurement, entry, measure


def entries(quick: bool) -> Iterator[dict[str, Any]]:
    """Yield the entries for a large Gram matrix and for a large Nyström fit."""
    yield _gram(1000 if quick else 35_000)
    yield _nystroem(2000 if quick else 200_000, 50 if quick else 1000)


def _gram(count: int) -> dict[str, Any]:
    many, kernel = generated_sentences(count), FactoredSequenceKernel(backend="numba")
    few = many[: count // 10]
    kernel(few[:20])
    small, large = measure(lambda: kernel(few).nbytes, repeats=5), measure(lambda: kernel(many).nbytes)
    return entry(
        f"Gram matrix of {count:,} sentences",
        large,
        f"{len(few):,} sentences, scaled by cells",
        small._replace(seconds=small.seconds * cells_of(many) / cells_of(few)),
        f"{count:,} generated sentences",
        peak_over_matrix=large.peak_mb * 1e6 / large.result,
    )


def _nystroem(count: int, landmarks: int) -> dict[str, Any]:
    many, random = generated_sentences(count), np.random.default_rng(0)
    # Four classes that depend on the words, with one label in four drawn at random so that the fit is not too easy.
    signal = [np.bincount([token[0] % 4 for token in each]).argmax() for each in many]
    labels = np.where(random.random(count) < 0.25, random.integers(0, 4, count), signal)

    def fit(size: int) -> Measurement:
        return measure(lambda: SequenceKernelSVC(backend="numba", landmarks=landmarks).fit(many[:size], labels[:size]))

    fit(landmarks)
    small, large = fit(count // 10), fit(count)
    return entry(
        f"Nyström fit of {count:,} sentences, {landmarks:,} landmarks",
        large,
        f"{count // 10:,} sentences, times ten",
        small._replace(seconds=10 * small.seconds),
        f"{count:,} generated sentences",
    )
