import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from argmine.metrics.f1 import by_document, f1_scores, tally_labels, tally_links, tally_types, total_f1
from argmine_papers.bootstrap import Resampling, estimate, swap_test
from oracles import pair_labels


@pytest.mark.parametrize("seed", range(20))
def test_f1_equals_scikit_learns(seed):
    random = np.random.default_rng(seed)
    gold, guess = ([random.integers(0, size, size).tolist() for size in (1, 3, 6, 7)] for _ in range(2))
    types, guessed = (random.choice(["MajorClaim", "Claim", "Premise"], 8).tolist() for _ in range(2))
    links = [("a", tally_links(*pair)) for pair in zip(gold, guess, strict=True)]
    scores = total_f1(by_document([*links, ("b", tally_types(types, guessed))]))
    pairs = ([label for heads in side for label in pair_labels(heads)] for side in (gold, guess))
    assert scores.link_macro == pytest.approx(f1_score(*pairs, average="macro"))
    assert scores.type_macro == pytest.approx(f1_score(types, guessed, average="macro", labels=sorted(set(types))))


def test_counts_are_summed_by_document():
    table = by_document([("b", tally_labels("xy", "xx")), ("a", tally_labels("y", "y")), ("b", tally_labels("x", "y"))])
    assert list(table) == ["x fn", "x fp", "x tp", "y fn", "y fp", "y tp"]
    assert table.T.to_dict("list") == {"b": [1, 1, 1, 1, 1, 0], "a": [0, 0, 0, 0, 0, 1]}
    assert "type_major_claim tp" in tally_types(["MajorClaim"], ["Claim"])


def means(totals):
    return (totals.value / totals.n).to_frame("mean")


def test_the_interval_is_as_wide_as_theory_says_and_repetitions_do_not_narrow_it():
    table = pd.DataFrame({"value": np.random.default_rng(0).normal(size=200), "n": 1})
    for repetitions in (1, 10):
        found = estimate(Resampling(table.index).scores([[table[:100], table[100:]]] * repetitions, means))
        assert found.value["mean"] == pytest.approx(table.value.mean())
        assert (found.high - found.low)["mean"] == pytest.approx(2 * 1.96 * table.value.sem(), rel=0.08)


def test_the_interval_is_that_of_the_draws_without_the_data():
    found = estimate(pd.DataFrame({"x": [-5000, *range(1001)]}))
    assert [each.x for each in found] == pytest.approx([-5000, 25, 975])


@pytest.mark.parametrize("levels", [(0.0, 1.0, 5.0), (0.0, 1.0)])
def test_seeds_that_disagree_widen_the_interval(levels):
    seeds = [[pd.DataFrame({"value": [level] * 20, "n": 1})] for level in levels]
    draws = Resampling(range(20)).scores(seeds, means)["mean"]
    assert draws[0] == pytest.approx(np.mean(levels)) and len(draws) == 2001
    assert draws[1:].std() == pytest.approx(pd.Series(levels).sem(), rel=0.05)


def test_a_fold_is_scored_on_its_own_documents_alone():
    table = pd.DataFrame({"value": [1.0, 3.0, 8.0], "n": 1}, list("abc"))
    assert Resampling(list("abc"), 10).scores([[table[:2], table[2:]]], means)["mean"][0] == (2 + 8) / 2
    with pytest.raises(KeyError, match="'c' is not among"):
        Resampling(list("ab"), 10).scores([[table]], means)


def test_the_swap_test_is_the_sign_test_where_that_applies():
    first, second = (pd.DataFrame({"x tp": [right] * 4, "x fp": 1 - right, "x fn": 1 - right}) for right in (1, 0))
    assert swap_test(first, second, f1_scores).x == pytest.approx(2 / 2**4, abs=0.02)
    assert swap_test(first, first, f1_scores).x == 1
    assert np.isnan(swap_test(0 * first, 0 * first, f1_scores).x)


def test_the_swap_test_counts_the_data_among_its_draws():
    first, second = (pd.DataFrame({"x tp": [right] * 60, "x fp": 1 - right, "x fn": 1 - right}) for right in (1, 0))
    assert swap_test(first, second, f1_scores, draws=99).x == 1 / 100


def test_every_draw_is_random_and_each_metric_is_tested_on_its_own_data():
    assert not (Resampling(range(50), 3).weights[1:] == 1).all(axis=1).any()
    first, second = (pd.DataFrame({"x tp": [a, 0], "x fp": 0, "x fn": 0}) for a in (1, 0))
    assert np.isnan(swap_test(first, second, f1_scores).x)


def test_resampling_takes_a_byte_for_each_document_and_draw():
    table = pd.DataFrame({"x tp": [1] * 2000, "x fp": 1, "x fn": 0})
    tracemalloc.start()
    try:
        Resampling(table.index).scores([[table]], f1_scores)
        swap_test(table, table, f1_scores)
        assert tracemalloc.get_traced_memory()[1] < 2 * 2000 * 2000
    finally:
        tracemalloc.stop()
