"""Weights that are stored in about five bits each."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import argmine
from argmine import corpora
from argmine_tool.parser import compact
from argmine_tool.parser.settings import TINY
from argmine_tool.parser.store import PARSERS


@given(seed=st.integers(0, 10**6), rounding=st.floats(0.001, 0.9))
def test_each_weight_comes_back_within_half_a_step_of_its_row(seed, rounding):
    random = np.random.default_rng(seed)
    matrix = (random.standard_t(2, (50, 200)) * 10 ** random.uniform(-6, 2, (50, 1))).astype("f4")
    matrix[0] = 0
    weights = {"large": matrix, "small": matrix[:3], "bias": matrix[1]}
    stored = compact.packed(weights, rounding)
    back = compact.unpacked(stored)
    assert back.keys() == weights.keys()
    assert (np.abs(back["large"] - matrix) <= 0.501 * stored["large:steps"]).all()
    assert all((back[name] == weights[name].astype("f2")).all() for name in ("small", "bias"))


def test_the_size_and_the_error_are_as_documented():
    matrix = np.random.default_rng(0).normal(size=(100, 768)).astype("f4")
    stored = compact.packed({"matrix": matrix}, 0.15)
    assert 4.5 < 8 * sum(each.nbytes for each in stored.values()) / matrix.size < 5
    assert (compact.unpacked(stored)["matrix"] - matrix).std() == pytest.approx(0.043, abs=0.003)


@pytest.mark.slow
def test_a_training_returns_the_parser_that_it_stored(tmp_path):
    sample, settings = corpora.load("sample")[:4], TINY | {"epochs": 3, "width": 64, "rounding": 0.5}
    trained = argmine.train(sample, tmp_path, [], say=lambda _: None, **settings)
    assert len(np.unique(PARSERS.load(tmp_path)[1]["heads.words.weight"][0])) < 20
    parses = [list(each.parse_all(sample, given_components=True)) for each in (trained, argmine.load(tmp_path))]
    assert parses[0] == parses[1]
