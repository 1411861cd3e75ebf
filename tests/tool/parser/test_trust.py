"""What a parser tells of how far it can be trusted: its confidences and its languages."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

import argmine
from argmine import Document, Relation, corpora
from argmine.corpora.bundled import marked_up
from argmine.errors import Notice
from argmine_tool.evaluation.diagnosis import verdicts
from argmine_tool.evaluation.matching import Comparison
from argmine_tool.parser import language
from argmine_tool.parser.api import add_graph
from argmine_tool.parser.calibration import calibrated, fit_curves
from argmine_tool.parser.decode import Graph
from argmine_tool.parser.labels import Edge, LinkLabel
from argmine_tool.parser.language import languages
from argmine_tool.parser.settings import TINY, Settings
from argmine_tool.parser.store import PARSERS
from strategies import documents
from support import ROOT, notes, save

SAMPLE = corpora.load("sample")
GERMAN = "Rauchen sollte verboten werden, weil es anderen schadet."


def test_a_relation_is_no_surer_than_its_two_spans(tiny_model):
    scheme, gold = PARSERS.load(tiny_model)[0].scheme, marked_up("d", "[C Go]. [P+1 It is late].")
    found = [replace(each, confidence=span) for each, span in zip(gold.components, (0.5, 0.8), strict=True)]
    graph = Graph([0, 2], [[0, 0]], [1.0, 1.0], {Edge(1, 0, LinkLabel("supports")): 0.9})
    assert add_graph(Document("d", gold.text), found, graph, scheme).relations[0].confidence == 0.36


def test_a_relation_between_wrong_spans_is_wrong():
    gold, guess = marked_up("d", "[C Go]. [P+1 It is late]."), marked_up("d", "[C Go]. It [P+1 is late].")
    assert verdicts([Comparison(gold, guess)]).right.tolist() == [True, False, False]
    assert verdicts([Comparison(gold, gold)]).right.all()


def test_a_curve_recovers_the_true_chances():
    gold, random = marked_up("d", "[C Go]. [P+1 It is late]."), np.random.default_rng(0)

    def parse(odds, label):
        relation = Relation("R1", "T2", "T1", label, confidence=round(odds / (1 + odds), 3))
        return replace(gold, relations=[relation])

    odds = np.exp(random.uniform(-4, 6, 1500))
    chances = np.sqrt(odds) / (2 + np.sqrt(odds))
    parses = list(map(parse, odds, np.where(random.random(len(odds)) < chances, "supports", "attacks")))
    curves = fit_curves([Comparison(gold, each) for each in parses], [])
    assert list(curves) == ["relation"]  # no component is wrong
    shown = [calibrated(each, curves, given_components=False).relations[0].confidence for each in parses]
    assert shown == pytest.approx(chances, abs=0.04)
    assert calibrated(parses[0], curves, given_components=True) == parses[0]


@pytest.mark.slow
def test_a_training_calibrates_on_its_development_documents(tmp_path):
    argmine.train(SAMPLE[:14], tmp_path, SAMPLE[14:], say=lambda _: None, **TINY | {"epochs": 12})
    parser = argmine.load(tmp_path)
    after = verdicts(parser.compare(SAMPLE[14:])[0]).query("part == 'component'")
    parser.description = replace(parser.description, calibration={})
    before = verdicts(parser.compare(SAMPLE[14:])[0]).query("part == 'component'")
    assert after.right.equals(before.right) and abs(before.confidence.mean() - before.right.mean()) > 0.05
    assert after.confidence.mean() == pytest.approx(after.right.mean(), abs=0.005)


def test_a_text_in_another_language_gets_a_note(run, tiny_model, tmp_path):
    save(tmp_path, {"de.txt": GERMAN, "en.txt": SAMPLE[0].text, "half.txt": f"{SAMPLE[0].text[:150]}\n{GERMAN * 2}"})
    status, _, errors = run("parse", tmp_path, "--model", tiny_model)
    assert status == 0 and "de seems to be in German, but this parser knows only English" in errors
    assert [line.split()[1] for line in errors.splitlines()] == ["de", "half"]
    with pytest.warns(Notice, match="German"):
        argmine.load(tiny_model).parse(GERMAN)
    with notes() as told:
        list(argmine.load(tiny_model).parse_all([GERMAN] * 9))
    assert len(told) == 6 and told[-1].startswith("9 texts in all")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great bagels, boiled not steamed, line moves fast.", ["English"]),  # Danish by its trigrams
        ("Ten day silent retreat - some thoughts now I can talk again", ["English"]),  # Catalan
        ("Email: Kim Lee <kim...@example.net> Groups: alt.animals.cat, alt.animals.pandas", []),
        ("Vi mener at biblioteket skal holdes åbent, fordi det er det eneste sted at læse.", ["Danish"]),
        ("Cette question est importante pour la commission et les parents de notre commune.", ["French"]),
    ],
)
def test_short_english_texts_are_not_taken_for_another_language(text, expected):
    assert languages(text) == expected


@given(document=documents())
def test_any_text_can_be_asked_for_its_languages(document):
    assert len(languages(f"\0\ud800\uffff\x85{document.text}")) <= 3


def test_the_corpora_are_told_apart(real_corpora):
    for name, expected in {"microtexts-de": "German", "microtexts": "English", "essays": "English"}.items():
        assert {each for document in corpora.load(name) for each in languages(document.text)} == {expected}


def test_training_the_english_encoder_on_another_language_gets_a_note():
    with pytest.warns(Notice, match="texts in German, .*--from multilingual"):
        assert language.training_languages([Document("", GERMAN), SAMPLE[0]], Settings.encoder) == ["English", "German"]


def test_a_parser_of_version_1_on_the_english_encoder_knows_english(tmp_path):
    shutil.copytree(ROOT / "tests/stored/parser-1", tmp_path, dirs_exist_ok=True)
    stored = json.loads((tmp_path / "parser.json").read_text())
    stored["settings"]["encoder"] = "FacebookAI/roberta-base"
    assert PARSERS.load(save(tmp_path, {"parser.json": json.dumps(stored)}))[0].languages == ["English"]


def test_essays_may_have_curves_of_their_own():
    def comparisons(claim, right):
        gold = marked_up("d", f"[{claim} Go]. [P+1 It is late].")
        for confidence, times in ((0.6, right), (0.9, right + 10)):
            for label in ["supports"] * times + ["attacks"] * (50 - times):
                yield Comparison(
                    gold, replace(gold, relations=[Relation("R1", "T2", "T1", label, confidence=confidence)])
                )

    essays, others = list(comparisons("M", 10)), list(comparisons("C", 30))
    for apart, expected in ((True, [0.2, 0.6]), (False, [0.4, 0.4])):
        curves = fit_curves(essays + others, [], essays_apart=apart)
        parses = (calibrated(each[0].predicted, curves, given_components=False) for each in (essays, others))
        assert [each.relations[0].confidence for each in parses] == pytest.approx(expected, abs=0.01)
