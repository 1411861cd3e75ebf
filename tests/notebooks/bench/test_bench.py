"""The benchmarks of the papers' methods: that they put the right times in a ratio, and refuse a wrong result."""

import mmap

import numpy as np
import pytest

from argmine.errors import ArgmineError
from argmine.kernel import FactoredSequenceKernel, SequenceKernelSVC
from argmine.pointer.engines import TorchEngine
from argmine.pointer.fast.cpu import CpuEngine
from argmine.text import Factors
from argmine_papers.bench import inputs, kernel, measuring, pointer, scale, tagging
from timing import charge, stopped_clock  # noqa: F401

pytestmark = pytest.mark.usefixtures("stopped_clock")


@pytest.mark.slow
def test_calls_take_turns_and_each_gets_its_median():
    order, costs = [], {"a": iter([5, 1, 2]), "b": iter([7, 90, 8])}

    def work(name):
        order.append(name)
        measuring.time.seconds += next(costs[name])
        return len(order)

    ours, theirs = measuring.in_turns(lambda: work("a"), lambda: work("b"))
    assert "".join(order) == "ababab" and (ours.result, theirs.result) == (5, 6)
    assert measuring.entry("work", ours, "baseline", theirs, "input")["speedup"] == 8 / 2


def test_peak_memory_is_what_the_call_added():
    # Mapped, because an ordinary array may reuse memory that an earlier test freed and that is still resident.
    pages = np.frombuffer(mmap.mmap(-1, 80_000_000))
    assert 75 < measuring.measure(lambda: pages.fill(1)).peak_mb < 100


@pytest.mark.parametrize("wrong", [1.2, np.nan])
def test_a_difference_past_the_tolerance_is_an_error(wrong):
    assert measuring.largest_difference([1, 0.95], [1, 1], 0.1) == pytest.approx(0.05)
    with pytest.raises(ArgmineError, match="differs"):
        measuring.largest_difference([1, wrong], [1, 1], 0.1)


def test_cells_count_each_pair_of_sequences_once():
    assert kernel.cells_of(["ab", "cde"]) == 2 * 2 + 2 * 3 + 3 * 3


def test_sentences_keep_all_the_words():
    assert inputs.split_sentences(["Title\n\nGo. Why? So\n", "No."]) == ["Title", "Go.", "Why?", "So", "No."]


@pytest.mark.slow
def test_the_kernel_is_set_against_numpy_and_must_agree_with_it(monkeypatch):
    monkeypatch.setattr(kernel, "find_spec", lambda name: None)
    monkeypatch.setattr(kernel, "compile_seconds", lambda functions: 0)
    charge(monkeypatch, FactoredSequenceKernel, "__call__", lambda self, X: {"numba": 2, "numpy": 50}[self.backend])
    with pytest.warns(UserWarning, match="strkernels is not installed"):
        (entry,) = kernel.entries(quick=True)
    assert entry["speedup"] == 25

    gram = FactoredSequenceKernel.__call__
    monkeypatch.setattr(FactoredSequenceKernel, "__call__", lambda self, X: gram(self, X) + (self.backend == "numba"))
    with pytest.warns(UserWarning, match="strkernels"), pytest.raises(ArgmineError, match="differs"):
        list(kernel.entries(quick=True))


@pytest.mark.slow
def test_the_pointers_engine_is_set_against_autograd_and_must_agree_with_it(monkeypatch):
    monkeypatch.setattr(pointer, "training_passages", lambda count, real: inputs.training_passages(20, real))
    charge(monkeypatch, CpuEngine, "step", lambda *_: 1)
    charge(monkeypatch, TorchEngine, "step", lambda *_: 4)
    (entry,) = pointer.entries(quick=True)
    assert (entry["seconds"], entry["speedup"]) == (1, 4)

    step = CpuEngine.step
    monkeypatch.setattr(CpuEngine, "step", lambda *arguments: 1.01 * step(*arguments))
    with pytest.raises(ArgmineError, match="differs"):
        list(pointer.entries(quick=True))


@pytest.mark.slow
def test_a_cost_that_grows_as_it_must_has_a_ratio_of_one(monkeypatch):
    charge(monkeypatch, FactoredSequenceKernel, "__call__", lambda self, X: kernel.cells_of(X))
    assert scale._gram(100)["speedup"] == pytest.approx(1)
    monkeypatch.setattr(SequenceKernelSVC, "fit", lambda self, X, y: self)
    charge(monkeypatch, SequenceKernelSVC, "fit", lambda self, X, y: len(X) ** 2)
    assert scale._nystroem(200, 5)["speedup"] == pytest.approx(0.1)


@pytest.mark.slow
def test_factors_are_timed_on_sentences_that_they_have_not_seen_and_must_be_right(monkeypatch):
    seen = []
    charge(monkeypatch, Factors, "transform", lambda self, X: seen.extend(X) or 2)
    (entry,) = tagging.entries(quick=True)
    assert entry["seconds"] == 2 and len(set(seen)) == len(seen) > 20

    monkeypatch.setattr(Factors, "transform", lambda self, X: [()] * len(X))
    with pytest.raises(ArgmineError, match="differs"):
        list(tagging.entries(quick=True))
