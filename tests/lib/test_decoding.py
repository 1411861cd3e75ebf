import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from argmine.decoding import count_roots, has_cycle, spanning_forest
from oracles import best_forest_score, is_forest


@given(size=st.integers(1, 5), seed=st.integers(0, 10**6), single_root=st.booleans())
def test_the_spanning_forest_is_the_best_of_all(size, seed, single_root):
    scores = np.random.default_rng(seed).normal(size=(size, size)).round(1)  # rounded, so that there are ties
    heads = spanning_forest(scores, single_root=single_root)
    assert is_forest(heads) and (count_roots(heads) == 1 or not single_root)
    assert scores[range(size), heads].sum() == pytest.approx(best_forest_score(scores, single_root))


@given(st.integers(1, 9).flatmap(lambda size: st.lists(st.integers(0, size - 1), min_size=size, max_size=size)))
def test_cycles_are_found(heads):
    assert has_cycle(heads) != is_forest(heads)


def test_a_forbidden_link_is_never_chosen():
    scores = np.array([[0, 5, -np.inf], [6, 0, -np.inf], [-np.inf, -np.inf, -9]])
    assert spanning_forest(scores) == (0, 0, 2)
