"""The benchmarks of the kernel on the CPU, timed from Python lists to the finished Gram matrix."""

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec

import numpy as np

from argmine._support.host import in_threads, thread_count
from argmine._support.simd import WIDTH, compiled, splat, store
from argmine.errors import notify
from argmine.kernel import FactoredSequenceKernel
from argmine.kernel.backends.numba import fill_band, finish_rows
from argmine_papers.bench.inputs import Tokens, distinct_sentences
from argmine_papers.bench.measuring import Entry, Measurement, compile_seconds, entry, largest_difference, measure


def operations_per_cell(order: int, factors: int) -> int:
    """Vector instructions: a comparison a factor (and an addition, unless a mask will do), the sums, the total."""
    return (1 if factors == 1 else 2 * factors) + 3 * (order - 1) + 1


class _InFloat64(FactoredSequenceKernel):
    longest_in_float32 = 0


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the comparisons with strkernels, if it is installed, and with our NumPy back end."""
    sentences, source = distinct_sentences(200 if quick else 3000, real=not quick)
    source += f", {thread_count()} thread(s)"
    if find_spec("strkernels"):
        yield from _against_strkernels(sentences, source, quick)
    else:
        notify("strkernels is not installed, so the comparison with it is left out; run `pip install strkernels`")
    few = sentences[: len(sentences) // 5]
    ours = _timed(FactoredSequenceKernel(backend="numba"), few, 7)
    theirs = _timed(FactoredSequenceKernel(backend="numpy"), few, 1)
    yield entry(
        "Gram matrix: the paper's three factors, order 2",
        ours,
        "our NumPy back end",
        theirs,
        f"the first {len(few)} of {source}",
        compile_seconds=compile_seconds([fill_band, finish_rows]),
        largest_difference=largest_difference(ours.result, theirs.result, 1e-4),
    )


def _against_strkernels(sentences: list[Tokens], source: str, quick: bool) -> Iterator[Entry]:
    from strkernels import SubsequenceStringKernel

    # strkernels reads bytes, so the one factor is the tag, which has few enough values.
    letters = {tag: chr(33 + n) for n, tag in enumerate({token[2]: None for each in sentences for token in each})}
    lists = [[(letters[token[2]],) for token in each] for each in sentences]
    peer = SubsequenceStringKernel(maxlen=3, ssk_lambda=0.5)
    theirs = _timed(lambda strings: peer(strings, strings), ["".join(letter for (letter,) in x) for x in lists], 1)
    # strkernels computes in float64. So do we in the second entry, which compares like with like.
    for precision, kind in {"float32": FactoredSequenceKernel, "float64": _InFloat64}.items():
        ours = _timed(kind(3, 0.5, (1,), backend="numba"), lists, 15)
        figures = {"largest_difference": largest_difference(ours.result, theirs.result, 1e-4)}
        if precision == "float32":
            ceiling = _multiply_adds_per_second(10**6 if quick else 5 * 10**7) / operations_per_cell(3, 1)
            figures |= {"cells_per_second": cells_of(lists) / ours.seconds, "ceiling_cells_per_second": ceiling}
        yield entry(f"Gram matrix: one factor, order 3, {precision}", ours, "strkernels", theirs, source, **figures)


def cells_of(sequences: Sequence[Sequence]) -> float:
    """Count the pairs of tokens in a Gram matrix, with each pair of sequences once and without padding."""
    lengths = np.array([len(each) for each in sequences], float)
    return (lengths.sum() ** 2 + (lengths**2).sum()) / 2


def _timed(gram: Callable[[Sequence], np.ndarray], sequences: Sequence, repeats: int) -> Measurement:
    gram(sequences[:20])
    return measure(lambda: gram(sequences), repeats)


def _multiply_adds_per_second(rounds: int) -> float:
    """What the vector units of all cores do in float32 when they do nothing else."""
    _multiply_adds(1, np.float32(0.5))
    tasks = [rounds] * thread_count()
    timed = measure(lambda: in_threads(lambda count: _multiply_adds(count, np.float32(0.5)), tasks), repeats=5)
    return 6 * WIDTH * sum(tasks) / timed.seconds


@compiled
def _multiply_adds(rounds: int, factor: np.float32) -> np.ndarray:
    a, b, c, d, e, f, k = splat(1), splat(2), splat(3), splat(4), splat(5), splat(6), splat(factor)
    for _ in range(rounds):
        a, b, c, d, e, f = a * k + k, b * k + k, c * k + k, d * k + k, e * k + k, f * k + k
    out = np.empty(WIDTH, np.float32)
    store(out, 0, a + b + c + d + e + f)
    return out
