"""One set of invariants, over every back end."""

import math
import random
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from argmine.errors import InputError, UnavailableError
from argmine.kernel import FactoredSequenceKernel, backends, explain_backends, matching_subsequences
from argmine.kernel.backends.cupy import CudaDevice, CupyBackend
from argmine.kernel.backends.recurrence import Recurrence
from argmine.kernel.packing import MAX_LENGTH
from cuda_on_host import HostDevice, nvrtc_report
from oracles import normalized_kernel, subsequence_kernel

# Limits so small that a few short sequences need many launches, and the path for long sequences.
CRAMPED = {"threads": 32, "rows": 7, "shared_bytes": 1000, "scratch_bytes": 6000}
GPU = [pytest.param(name, marks=pytest.mark.gpu) for name in ("cuda", "cuda, cramped")]
ON_HOST = [pytest.param(name, marks=pytest.mark.slow) for name in ("cuda on the host", "cuda on the host, cramped")]


@pytest.fixture(scope="module")
def on_host(tmp_path_factory):
    return HostDevice(tmp_path_factory.mktemp("cuda"))


@pytest.fixture(params=["numpy", "numba", *ON_HOST, *GPU])
def Kernel(request, monkeypatch):
    if request.param.startswith("cuda"):
        device = request.getfixturevalue("on_host") if "host" in request.param else CudaDevice()
        backend = CupyBackend(device, **CRAMPED if "cramped" in request.param else {})
        probe = backends._probe
        monkeypatch.setattr(backends, "_probe", lambda name: backend if name == "cupy" else probe(name))
    return partial(FactoredSequenceKernel, backend="cupy" if request.param.startswith("cuda") else request.param)


def random_sequences(count, longest, seed=0):
    draw = np.random.default_rng(seed).integers
    return [list(map(tuple, draw(0, 4, (size, 3)).tolist())) for size in draw(0, longest, count)]


def problems():
    """Settings with two lists of short sequences. They are drawn without Hypothesis, which a GPU's machine may lack."""
    draw = random.Random(0)
    for n, weights in [(1, (1, 1, 1)), (2, (2, 0.5, 1)), (3, (3,)), (3, (1, 0, 2)), (4, (1, 1))] * 8:
        order_weights = draw.sample([2, *draw.choices([0, 0.5, 2], k=n - 1)], n)
        settings = {"n": n, "weights": weights, "order_weights": draw.choice([None, order_weights])}
        settings |= {"decay": draw.choice([0.1, 0.5, 0.9, 1.0]), "form": draw.choice(["span", "gap"])}
        sequences = [[tuple(draw.choices(range(3), k=len(weights))) for _ in range(draw.randint(0, 6))] for _ in "abcd"]
        cut = draw.randint(1, 3)
        yield settings, sequences[:cut], sequences[cut:]


def test_equals_enumeration(Kernel):
    for settings, X, Y in problems():
        for normalize, oracle in ((False, subsequence_kernel), (True, normalized_kernel)):
            kernel, close = Kernel(normalize=normalize, **settings), partial(np.testing.assert_allclose, rtol=1e-4)
            close(kernel(X, Y), [[oracle(x, y, **settings) for y in Y] for x in X])
            close(kernel(X), [[oracle(x, y, **settings) for y in X] for x in X])
            close(kernel.diag(X), [oracle(x, x, **settings) for x in X])


@pytest.mark.parametrize(("decay", "expected"), [(1, [7, 16, 12]), (0.5, [1.75, 0.484375, 0.09375])])
def test_worked_example(Kernel, decay, expected):
    x = [("a", "a", "a"), ("b", "b", "1"), ("c", "c", "2")]
    y = [("a", "a", "a"), ("z", "z", "z"), ("b", "b", "3"), ("c", "c", "4")]
    found = [Kernel(3, decay, normalize=False, order_weights=order)([x], [y])[0, 0] for order in np.eye(3)]
    assert found == pytest.approx(expected, rel=1e-6)


def test_empty_and_one_token_sequences(Kernel):
    X = [[], [(1, 2, 3)], [(1, 9, 9)], []]
    np.testing.assert_allclose(Kernel()(X), [[0, 0, 0, 0], [0, 1, 1 / 3, 0], [0, 1 / 3, 1, 0], [0, 0, 0, 0]], 1e-6)
    assert Kernel()([[]]).tolist() == [[0]]
    assert (Kernel()([]).shape, Kernel()(X, []).shape, Kernel().diag([]).shape) == ((0, 0), (4, 0), (0,))


@pytest.mark.slow
def test_many_tiles_with_duplicates_in_any_order(Kernel):
    X = random_sequences(110, 22)
    X += X[:20]
    reference = FactoredSequenceKernel(2, 0.7, backend="numpy")
    expected = np.vstack([reference([x], X) for x in X])
    gram = Kernel(2, 0.7)(X)
    np.testing.assert_allclose(gram, expected, rtol=1e-4)
    np.testing.assert_array_equal(gram, gram.T)
    np.testing.assert_allclose(Kernel(2, 0.7)(X[60:], X[:90]), expected[60:, :90], rtol=1e-4)


@pytest.mark.parametrize(("length", "n"), [(700, 3), (300, 12)], ids=["long", "overflows single precision"])
def test_long_sequences_against_the_closed_form(Kernel, length, n):
    """When all tokens are alike, every subsequence matches every other of its order."""

    def exact(a, b):
        return sum(math.comb(a, order) * math.comb(b, order) for order in range(1, n + 1))

    X = [["a"] * length, ["a"] * 200]
    raw = np.array([[float(exact(len(x), len(y))) for y in X] for x in X])
    np.testing.assert_allclose(Kernel(n, 1, (1,), normalize=False)(X), raw, rtol=1e-6)
    np.testing.assert_allclose(Kernel(n, 1, (1,))(X[:1], X[1:]), raw[0, 1] / np.sqrt(raw[0, 0] * raw[1, 1]), rtol=1e-6)


@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize(
    "where", [pytest.param("host", marks=pytest.mark.slow), pytest.param("cuda", marks=pytest.mark.gpu)]
)
def test_a_matrix_too_large_for_the_gpu_is_done_in_bands(request, monkeypatch, where, on_device):
    device = request.getfixturevalue("on_host") if where == "host" else CudaDevice()
    X = random_sequences(40, 12)
    X += X[:10]
    expected = FactoredSequenceKernel(backend="numpy")(X)
    monkeypatch.setattr(backends, "_probe", lambda name: CupyBackend(device))
    monkeypatch.setattr(device, "free_bytes", iter([expected.nbytes] * on_device + [5000, 0]).__next__)
    found = FactoredSequenceKernel()(X, on_device=on_device)
    assert isinstance(found, device.arrays.ndarray if on_device else np.ndarray)
    np.testing.assert_allclose(found.tolist(), expected, rtol=1e-5)
    with pytest.raises(UnavailableError, match="does not fit on the GPU"):
        FactoredSequenceKernel()(X, on_device=True)


def test_the_numpy_back_end_over_several_tiles():
    X = random_sequences(400, 9)
    np.testing.assert_allclose(*(FactoredSequenceKernel(backend=name)(X) for name in ("numpy", "numba")), rtol=1e-5)


def test_a_value_past_double_precision_is_an_error():
    with pytest.raises(InputError, match="overflows"):
        FactoredSequenceKernel(3, 1, (1e200,), normalize=False, backend="numpy")([list("abc")])


def test_the_listed_matches_add_up():
    for settings, (x, *_), (y, *_) in problems():
        terms = matching_subsequences(FactoredSequenceKernel(**settings), x, y)
        assert sum(each.value for each in terms) == pytest.approx(subsequence_kernel(x, y, **settings))


def test_tokens_may_be_lists_or_arrays():
    X = random_sequences(5, 6)
    for convert in (np.array, lambda x: list(map(list, x))):
        np.testing.assert_array_equal(FactoredSequenceKernel()(list(map(convert, X))), FactoredSequenceKernel()(X))


@pytest.mark.parametrize(
    "settings",
    [
        {"n": 0},
        {"n": 1.5},
        {"decay": 0},
        {"decay": 2},
        {"weights": (0, 0)},
        {"weights": (-1, 2)},
        {"form": "x"},
        {"backend": "x"},
        {"order_weights": (1,)},
        {"weights": (math.nan,)},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        FactoredSequenceKernel(**settings)


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="one value for each weight"):
        FactoredSequenceKernel()([["the", "cat"]])  # three letters are not three factors
    with pytest.raises(InputError, match="over the limit"):
        FactoredSequenceKernel(weights=(1,))([["a"] * (MAX_LENGTH + 1)])


def test_a_back_end_that_cannot_run(monkeypatch):
    probe = backends._probe
    monkeypatch.setattr(backends, "_probe", lambda name: "no driver" if name == "cupy" else probe(name))
    with pytest.raises(UnavailableError, match=r"no driver.*the `gpu` extra"):
        FactoredSequenceKernel(backend="cupy")
    assert FactoredSequenceKernel().backend_name == "numba"
    assert re.search(r"auto picks numba.*cupy: no driver", explain_backends(), re.DOTALL)


def test_when_numbas_internals_change_numpy_takes_over(monkeypatch):
    def fail(*_):
        raise AttributeError("module 'numba.core.cgutils' has no attribute 'for_range'")

    monkeypatch.setattr("argmine.kernel.backends.numba.fill_band", fail)
    probe = backends._probe.__wrapped__
    monkeypatch.setattr(backends, "_probe", lambda name: "no driver" if name == "cupy" else probe(name))
    assert FactoredSequenceKernel(weights=(1,), normalize=False)([["a", "b"]]) == 3
    assert re.search(r"auto picks numpy.*for_range", explain_backends(), re.DOTALL)


@pytest.mark.slow
def test_without_numba_or_cupy_numpy_takes_over():
    code = """import sys; sys.modules["numba"] = sys.modules["cupy"] = None
from argmine.kernel import FactoredSequenceKernel
kernel = FactoredSequenceKernel(weights=(1,), normalize=False); print(kernel.backend_name, kernel([["a", "b"]]))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "numpy [[3.]]\n"


@pytest.mark.slow
@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize(("order", "factors"), [(1, 3), (2, 3), (3, 1), (3, 3), (6, 3)])
def test_nvrtc_compiles_every_entry_without_spills(order, factors, precision):
    report = nvrtc_report(CupyBackend(None).options(Recurrence(1, (1,) * factors, (1,) * order, precision)))
    assert re.findall(r"(\d+) bytes stack frame, (\d+) bytes spill stores", report) == [("0", "0")] * 3, report


def test_a_light_order_is_not_lost_to_single_precision(Kernel):
    x, y = [("a",), ("b",)], [("a",), ("b",), ("c",)]
    settings = {"n": 3, "decay": 1, "weights": (1,), "order_weights": (1e-60, 0, 1)}
    assert Kernel(normalize=False, **settings)([x], [y])[0, 0] == pytest.approx(2e-60, rel=1e-6, abs=0)


def test_an_overflow_in_one_cell_is_an_error_though_the_others_are_finite():
    with pytest.raises(InputError, match="overflows"):
        FactoredSequenceKernel(2, 1, (1e153,), normalize=False, backend="numpy")([["a"] * 200, ["b"]])


def test_a_sequence_of_the_greatest_length_is_accepted():
    assert FactoredSequenceKernel(1, 1, (1,), normalize=False)([["a"] * MAX_LENGTH], [["a"]]) == MAX_LENGTH
