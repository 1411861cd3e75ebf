"""The manual's table of language models, and the script and counts that it comes from."""

import runpy

import pandas as pd
import pytest

import argmine
from support import ROOT, debate


@pytest.fixture
def measure():
    return runpy.run_path(ROOT / "results/chat/measure.py")


def test_the_manuals_table_follows_from_the_counts(measure):
    assert f"\n\n{measure['table']()}\n\n" in (ROOT / "docs/language-models.md").read_text("utf-8")


def test_the_counts_are_of_the_samples_and_their_gold_links(measure, real_corpora):
    counts = pd.read_csv(measure["COUNTS"], dtype={"document": str})
    for corpus in ("microtexts", "cdcp:test", "essays:test"):
        gold = [(each.id, len(each.links(stances=True))) for each in measure["sample"](corpus)]
        for _, rows in counts[counts.corpus == corpus].groupby("system"):
            assert list(zip(rows.document, rows["edge_50 tp"] + rows["edge_50 fn"], strict=True)) == gold[: len(rows)]


def test_a_text_without_a_parse_has_missed_all_its_links(measure, tmp_path):
    count = measure["count"]
    count.__globals__.update(COUNTS=tmp_path / "counts.csv", sample=lambda _: [debate("a"), debate("b")])
    argmine.write(debate("a").without(["T5"]), tmp_path / "parses.jsonl")
    count("mine", "debates", tmp_path / "parses.jsonl", None)
    assert (tmp_path / "counts.csv").read_text().split("\n")[1:3] == [
        "mine,debates,a,True,3,0,1",
        "mine,debates,b,False,0,0,4",
    ]
