from collections import Counter
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, LinearSVC

from argmine._support.host import row_blocks
from argmine.errors import InputError, UnavailableError
from argmine.kernel import FactoredSequenceKernel, SequenceKernelSVC, matching_subsequences, nystroem, svm
from argmine.kernel.explain import subsequence_shares


def order_task(count, marks=("xy", "yx"), seed=0):
    """Sequences whose class shows only in the order of their marks."""
    random = np.random.default_rng(seed)
    labels = [marks[index % len(marks)] for index in range(count)]
    noise = partial(random.choice, list("abc"))
    return [[token for mark in each for token in (mark, *noise(random.integers(2)))] for each in labels], labels


def test_pipeline_grid_search_and_cross_validation():
    X, y = order_task(60)
    tokenise = FunctionTransformer(lambda texts: [[(letter,) for letter in text] for text in texts])
    pipeline = make_pipeline(tokenise, SequenceKernelSVC(weights=(1,), C=10))
    search = GridSearchCV(pipeline, {"sequencekernelsvc__n": [1, 2]}, cv=3).fit(X, y)
    assert search.best_params_ == {"sequencekernelsvc__n": 2}
    assert cross_val_score(search.best_estimator_, X, y, cv=3).min() == 1


@pytest.mark.parametrize("marks", [("xy", "yx"), ("xyz", "zyx", "yxz")])
def test_blocks_against_support_vectors_equal_the_full_matrix(marks, monkeypatch):
    (X, y), (new, _) = order_task(90, marks), order_task(40, marks, seed=1)
    kernel = FactoredSequenceKernel(weights=(1,))
    plain = SVC(C=10, kernel="precomputed").fit(kernel(X), y)
    monkeypatch.setattr(svm, "row_blocks", partial(row_blocks, cells=1000))
    model = SequenceKernelSVC(weights=(1,), C=10).fit(X, y)
    assert len(model.support_sequences_) < len(X)
    np.testing.assert_allclose(model.decision_function(new), plain.decision_function(kernel(new, X)), atol=1e-6)
    assert list(model.predict(new)) == list(plain.predict(kernel(new, X)))


@pytest.mark.parametrize("marks", [("xy", "yx"), ("xyz", "zyx", "yxz")])
def test_nystroem_learns_from_few_landmarks(marks):
    model = SequenceKernelSVC(weights=(1,), C=10, landmarks=40).fit(*order_task(300, marks))
    assert len(model.support_sequences_) == 40
    assert model.score(*order_task(100, marks, seed=1)) > 0.97


def test_the_linear_solver_finds_liblinears_solution(monkeypatch):
    """Rounded over a wide enough margin, the hinge is the squared hinge."""
    random = np.random.default_rng(0)
    features = random.normal(0.5, 1, (300, 6))
    signs = np.sign(features @ random.normal(size=6) + random.normal(size=300))
    monkeypatch.setattr(nystroem, "_SMOOTHING", 50)
    costs = random.uniform(0.5, 2, 300)
    weights, intercept = nystroem._linear_svm(features.astype("f4"), signs[:, None], costs)
    expected = LinearSVC(C=1 / 100, intercept_scaling=1000, tol=1e-10).fit(features, signs, costs)
    np.testing.assert_allclose([*weights[:, 0], *intercept], [*expected.coef_[0], *expected.intercept_], atol=2e-3)


def test_an_exact_fit_that_cannot_fit_names_the_way_out():
    with pytest.raises(UnavailableError, match=r"Nyström.*landmarks"):
        SequenceKernelSVC().fit([[(1, 1, 1)]] * 2_000_000, np.arange(2_000_000) % 2)


def test_predicting_before_fitting():
    with pytest.raises(NotFittedError):
        SequenceKernelSVC().predict([[(1, 1, 1)]])


@pytest.mark.parametrize("texts", [["we must act", "it rains"], [b"we", b"it"], np.array(["we", "it"]), [["we"], "it"]])
def test_plain_strings_do_not_become_a_character_kernel(texts):
    with pytest.raises(InputError, match="plain string"):
        SequenceKernelSVC(weights=(1,)).fit(texts, [0, 1])
    with pytest.raises(InputError, match="plain string"):
        SequenceKernelSVC(weights=(1,)).fit(*order_task(6)).predict(texts)


@pytest.mark.parametrize("landmarks", [None, 10])
def test_a_failed_refit_leaves_the_model_as_it_was(landmarks):
    X, y = order_task(30)
    model = SequenceKernelSVC(weights=(1,), landmarks=landmarks).fit(X, y)
    scores, labels = model.decision_function(X), model.predict(X)
    for bad in ((X, ["one class"] * 30), ([[("two", "factors")]] * 3, [0, 1, 2])):
        with pytest.raises(InputError):
            model.set_params(n=1).fit(*bad)
        np.testing.assert_array_equal(model.decision_function(X), scores)
        np.testing.assert_array_equal(model.predict(X), labels)


def test_a_grid_search_reaches_the_kernel_object():
    kernel = FactoredSequenceKernel(n=1, weights=[1])
    search = GridSearchCV(SVC(kernel=kernel, C=10), {"kernel__n": [1, 2]}, cv=3).fit(*order_task(60))
    assert (search.best_params_, search.best_score_, kernel.n) == ({"kernel__n": 2}, 1, 1)
    for bad in ({"decay": 2}, {"lambda": 1}):
        with pytest.raises(InputError, match=next(iter(bad))):
            kernel.set_params(n=3, **bad)
    assert kernel.n == 1


@given(
    st.lists(st.lists(st.tuples(*[st.integers(0, 2)] * 3), max_size=5), min_size=2, max_size=4),
    st.sampled_from(["span", "gap"]),
    st.booleans(),
)
def test_the_shares_equal_enumeration(sequences, form, normalize):
    x, others = sequences[0], [*sequences[1:], sequences[1]]
    settings = {"n": 3, "decay": 0.7, "weights": (1, 0, 2), "form": form, "order_weights": (1, 0.5, 2)}
    raw, coefficients = FactoredSequenceKernel(**settings, normalize=False), np.sin(1 + np.arange(len(others)))
    expected = Counter()
    for other, coefficient in zip(others, coefficients, strict=True):
        for match in matching_subsequences(raw, x, other):
            expected[match.x] += coefficient * match.value / (raw.diag([x, other]).prod() ** 0.5 if normalize else 1)
    found = subsequence_shares(FactoredSequenceKernel(**settings, normalize=normalize), x, others, coefficients)
    assert found == pytest.approx(dict(expected), rel=1e-4)


@pytest.mark.parametrize("landmarks", [None, 30])
@pytest.mark.parametrize("marks", [("xy", "yx"), ("xyz", "zyx", "yxz")])
def test_an_explanation_adds_up_to_the_decision(marks, landmarks):
    model = SequenceKernelSVC(weights=(1,), decay=0.8, C=10, landmarks=landmarks).fit(*order_task(60, marks))
    for sequence in order_task(6, marks, seed=1)[0]:
        table = model.explain(sequence, top=None)
        pair = [model.classes_.tolist().index(table.attrs[name]) for name in ("label", "against")]
        assert table.attrs["label"] == model.predict([sequence])[0]
        if len(marks) == 2:
            decision = abs(model.decision_function([sequence])[0])
        elif landmarks:
            decision = np.subtract(*model.decision_function([sequence])[0, pair])
        else:
            model.svc_.decision_function_shape = "ovo"  # the pairs 0-1, 0-2 and 1-2
            decision = model.decision_function([sequence])[0, sum(pair) - 1] * (1 if pair[0] < pair[1] else -1)
            model.svc_.decision_function_shape = "ovr"
        assert table.share.sum() + table.attrs["intercept"] == pytest.approx(decision, abs=1e-4)


def test_an_explanation_names_the_order_that_decides():
    model = SequenceKernelSVC(weights=(1,), C=10).fit(*order_task(60))
    assert model.explain(list("yqx"), top=1).drop(columns="share").values.tolist() == [["y … x", (0, 2), "yx"]]
    assert model.explain([]).empty
    with pytest.raises(InputError, match="too many to list"):
        model.explain(["x"] * 1000)


def test_the_defaults_are_the_papers():
    defaults = SequenceKernelSVC().get_params()
    assert FactoredSequenceKernel().get_params().items() <= defaults.items()
    assert (defaults["n"], defaults["decay"], defaults["weights"], defaults["C"]) == (2, 1, (1, 1, 1), 1)


def test_with_every_sequence_a_landmark_the_margin_is_one_and_class_weights_move_it():
    X, y = [["a"], ["b"]], ["A", "B"]
    hard = SequenceKernelSVC(weights=(1,), C=1e4, landmarks=2).fit(X, y)
    assert hard.decision_function(X) == pytest.approx([-1, 1], abs=0.01)
    for favoured in y:
        model = SequenceKernelSVC(weights=(1,), landmarks=2, class_weight={favoured: 20}).fit(X, y)
        assert model.predict([["neither"]]) == [favoured]


def test_one_landmark_is_allowed_and_no_cost_is_not():
    assert len(SequenceKernelSVC(weights=(1,), landmarks=1).fit(*order_task(6)).support_sequences_) == 1
    with pytest.raises(InputError):
        SequenceKernelSVC(weights=(1,), C=0, landmarks=2).fit(*order_task(6))


def test_a_decision_is_explained_against_the_runner_up():
    model = SequenceKernelSVC(weights=(1,), C=10).fit([["a"], ["b"], ["c"]], ["A", "B", "C"])
    table = model.explain(["a", "a", "c"])
    assert (table.attrs["label"], table.attrs["against"]) == ("A", "C")
    assert list(zip(table.subsequence, table.favours, strict=True)) == [("a", "A"), ("a", "A"), ("c", "C")]


def test_the_products_of_nystroem_features_are_the_kernel(monkeypatch):
    (X, y), seen, solve = order_task(12), [], nystroem._linear_svm
    monkeypatch.setattr(nystroem, "_linear_svm", lambda rows, *more: seen.append(rows.copy()) or solve(rows, *more))
    model = SequenceKernelSVC(weights=(1,), landmarks=12).fit(X, y)
    np.testing.assert_allclose(seen[0] @ seen[0].T, model.kernel_(X), atol=1e-4)


def test_a_subsequence_is_spelled_by_its_words_with_a_mark_for_each_gap():
    sequence = [(word, "lemma", "tag") for word in "abcd"]
    assert svm._spelled(sequence, (0, 1, 3)) == "a b … d"
