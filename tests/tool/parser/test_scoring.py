"""The runs that score a stored parser and that train one on a fold."""

import shutil
from dataclasses import replace

import pytest

import argmine
from argmine import corpora
from argmine.corpora.bundled import marked_up
from argmine.metrics.f1 import by_document
from argmine_papers.runs.computing import compute
from argmine_papers.runs.run import Run
from argmine_tool.evaluation.matching import Comparison
from argmine_tool.parser.experiments import microtexts, scoring, tables
from argmine_tool.parser.settings import TINY
from argmine_tool.parser.store import PARSERS


def test_a_run_counts_as_evaluate_does(tiny_model):
    record, gold = compute(scoring.run_of(str(tiny_model), "sample:test")), corpora.load("sample:test")
    parses = list(argmine.load(tiny_model).parse_all(gold))
    for table, ours, theirs in (("test", "edge", "edge_f1"), ("half overlap", "links", "edge_f1_50")):
        expected = argmine.evaluate(gold, parses, unlabelled=ours == "links")["counts"][theirs]
        assert {kind: record[table][f"{ours} {kind}"].sum() for kind in expected} == expected and expected["tp"]


def test_other_weights_or_another_threshold_make_another_run(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "parser")
    description, weights = PARSERS.load(folder)
    keys = {scoring.run_of(str(folder), "sample:test").key}
    for changed in (
        (replace(description, gate_threshold=1.0), weights),
        (description, {name: -each for name, each in weights.items()}),
    ):
        PARSERS.save(folder, *changed)
        keys.add(scoring.run_of(str(folder), "sample:test").key)
    assert len(keys) == 3


def test_counts_at_half_overlap():
    gold = marked_up("a", "[C Go home now]. [P+1 It is very late]. [P-1 We are having fun]. [P-3 We are tired].")
    guess = marked_up("a", "[C Go home] now. [C It is very late]. [P+1 We are having fun]. [P-3 We are tired].")
    plain, silent = marked_up("b", "It is nine."), replace(gold, components=(), relations=())
    pairs = {"a": (gold, guess), "b": (plain, plain), "c": (gold, silent)}
    table = by_document(
        (name, scoring.at_half_overlap(Comparison(ours, theirs), Comparison(ours, ours)))
        for name, (ours, theirs) in pairs.items()
    )
    found = {name: table.filter(regex=f"^{name} ").loc["a"].tolist() for name in ("links", "claims", "attacks")}
    assert found == {"links": [1, 0, 2], "claims": [0, 1, 1], "attacks": [1, 0, 1]}  # missed, spurious, right
    scores = tables.half_overlap_scores(table.sum().to_frame().T).iloc[0]
    assert (scores.rightly_empty, scores.wrongly_empty, scores.given, scores.links) == (1, 0.5, 1, 0.5)


def test_a_perfect_parse_of_cdcp_misses_the_components_that_end_in_a_blank(real_corpora):
    gold, blank_ends = scoring.METHOD.prepare([], "cdcp:test")
    blank = sum(part.end in ends for each, ends in zip(gold, blank_ends, strict=True) for part in each.components)
    counts = by_document(enumerate(map(scoring.with_blanks, map(Comparison, gold, gold), blank_ends))).sum()
    assert (counts["component tp"], counts["component fn"], counts["component fp"]) == (973 - blank, blank, blank)
    assert 50 < blank < 70 and counts["edge fn"] > 0


@pytest.mark.slow
def test_the_first_steps_of_a_training_have_the_loss_of_its_first_epoch():
    run = Run(microtexts.METHOD, "sample", "fold-0", settings=TINY | {"epochs": 2})
    whole, first = (compute(each)["curve"].loss.tolist() for each in (run, run.method.first_steps(run)))
    assert len(whole) == 2 and first == pytest.approx(whole[:1], abs=1e-4)
