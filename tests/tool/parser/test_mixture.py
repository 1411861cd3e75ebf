"""Several corpora in the essays' labels, and the recipes that train on them."""

import re
import shutil
from dataclasses import asdict, replace
from itertools import chain
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import argmine
from argmine import Component, Document, Relation, corpora
from argmine.corpora.bundled import marked_up
from argmine.document import squeezed
from argmine.metrics.f1 import by_document, tally
from argmine.text.paragraphs import paragraphs
from argmine_papers.runs.runner import Runner
from argmine_papers.runs.store import Store
from argmine_tool.parser.experiments import benchmarks, blanks, changes, everyday, mixture, models, recipes
from argmine_tool.parser.experiments.recipe_training import Recipe, divided, parts, trained
from argmine_tool.parser.settings import TINY, Settings
from argmine_tool.parser.store import PARSERS
from strategies import documents
from support import component

SAMPLE = corpora.load("sample")


def graph(document):
    texts = {each.id: each.text for each in document.components}
    return {(texts[each.source], each.type, texts[each.target]) for each in document.relations}


def test_another_scheme_gets_the_essays_labels_and_their_boundaries():
    text = "Ban it. It harms us, because smoke spreads. But it pays taxes. So many agree!"
    words = ["Ban it.", "It harms us,", "because smoke spreads.", "But it pays taxes.", "So many agree!"]
    parts = [component(text, name, "value", each) for name, each in zip("abcde", words, strict=True)]
    edges = [("ba", "reason"), ("ca", "reason"), ("cb", "evidence"), ("da", "Partial-Attack")]
    found = mixture.in_essay_labels(Document("d", text, parts, [Relation(ends, *ends, to) for ends, to in edges]))
    assert graph(found) == {
        ("It harms us", "supports", "Ban it"),
        ("smoke spreads", "supports", "It harms us"),
        ("it pays taxes", "attacks", "Ban it"),
    }
    claims = {each.text: each.attributes for each in found.components if each.type == "Claim"}
    assert claims == {"Ban it": {"Stance": "For"}, "So many agree": {"Stance": "For"}}


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [("support", "support", "supports"), ("support", "attack", "attacks"), ("attack", "attack", "supports")],
)
def test_a_link_to_an_implicit_proposition_goes_on_to_its_target(first, second, together):
    parts = [component("Go. Late.", "a", "C", "Go"), component("Go. Late.", "b", "P", "Late"), Component("x", "P", "")]
    document = Document("d", "Go. Late.", parts, [Relation("1", "b", "x", first), Relation("2", "x", "a", second)])
    assert graph(mixture.in_essay_labels(document)) == {("Late", together, "Go")}


def test_an_excerpt_is_one_tree_with_a_claim_at_its_root():
    whole = marked_up("d", "[C Go]. [P+1 It is late], as [P+2 the sun has set]. Well. [C Eat].")
    found = {each.text: each for each in mixture.excerpts(whole)}
    late = "It is late, as the sun has set."
    assert set(found) == {"Go.", f"Go. {late}", f"Go. {late} Well.", late, f"{late} Well.", "Well. Eat.", "Eat."}
    assert [each.type for each in found[late].components] == ["Claim", "Premise"]
    assert graph(found[late]) == {("the sun has set", "supports", "It is late")}


def test_each_pass_shows_every_text_and_the_layouts_vary():
    texts = {squeezed(each.text): each for each in SAMPLE}
    shown = list(mixture.varied(SAMPLE, 4, Random(0)))
    whole = [each for each in shown if squeezed(each.text) in texts]
    assert len(whole) == 4 * len(SAMPLE) < len(shown)
    assert all(each.components == texts[squeezed(each.text)].components for each in whole)
    assert 30 < sum(len(paragraphs(each.text)) == 1 for each in whole) < 80
    joined = list(map(mixture.without_breaks, SAMPLE))
    assert any(len(paragraphs(each.text)) > 1 for each in mixture.varied(joined, 1, Random(0)))
    assert all(each.text[part.start : part.end] == part.text for each in shown for part in each.components)


@given(documents())
def test_any_graph_comes_out_in_the_essays_labels(document):
    found = mixture.in_essay_labels(document)
    sources = [each.source for each in found.relations]
    assert len(sources) == len(set(sources)) and {each.type for each in found.relations} <= {"supports", "attacks"}
    assert all(each.type == "Premise" for each in found.components if each.id in sources)
    assert len(found.components) == len(document.explicit)


def test_a_few_documents_are_among_those_of_every_larger_draw():
    data = {"sample": parts("sample")}
    few, more = ({*chain(*divided(Recipe({"sample": 1}, documents=size), data))} for size in (6, 12))
    assert (len(few), len(more)) == (6, 12) and few < more < set(data["sample"][0])


def test_another_seed_is_another_training_from_the_same_start():
    seeds = [recipes.ABSTRCT.with_seed(seed) for seed in range(3)]
    assert [Settings(**each.settings).seed for each in seeds] == [0, 1, 2] and seeds[0] == recipes.ABSTRCT
    assert len({each.folder for each in seeds}) == 3 and all(each.start == recipes.FIVE_CORPORA for each in seeds)


def test_the_attacks_score_pools_partial_attacks_and_leaves_stances_out():
    counts = tally("relation/attack", 1, 2, 4) + tally("relation/partial-attack", 2, 3, 3)
    counts += tally("relation/against", 5, 6, 7)
    assert models._f1(pd.Series(counts))["attack"] == 2 * 3 / (5 + 7)


@pytest.mark.slow
def test_a_run_trains_its_start_first_and_counts_as_evaluate_does(tmp_path, monkeypatch):
    monkeypatch.setenv("ARGMINE_HOME", str(tmp_path))
    start = Recipe({"sample": 1}, TINY)
    recipe = replace(start, start=start)
    assert Recipe.from_dict(asdict(recipe)) == recipe
    counts = Runner(Store(tmp_path)).record(benchmarks.run_of(recipe, ["sample:test"]))["counts"].loc["sample:test"]
    parser, gold = argmine.load(recipe.folder), corpora.load("sample:test")
    assert parser.description.training["started_from"] == argmine.load(start.folder).description.weights_sha256
    shutil.rmtree(start.folder)
    assert trained(recipe, {}).description == parser.description  # with no data, so it cannot have trained
    parses = list(parser.parse_all(gold))
    for ours, theirs, unlabelled in (("edge", "edge_f1", False), ("unlabelled", "edge_f1_50", True)):
        expected = argmine.evaluate(gold, parses, unlabelled=unlabelled)["counts"][theirs]
        assert {kind: counts[f"{ours} {kind}"] for kind in expected} == expected and expected["tp"]


def test_sure_links_are_right_at_half_overlap_whatever_their_label():
    gold = marked_up("d", "[C Go]. [P+1 It is very late]. [P+1 We are tired].")
    guess = marked_up("d", "[C Go]. It [P-1 is very late]. [P+2 We are tired].")
    relations = [replace(each, confidence=sure) for each, sure in zip(guess.relations, (0.7, 0.9), strict=True)]
    counts = benchmarks._link_counts([gold], [replace(guess, relations=relations)])
    found = [(counts[f"from {least} shown"], counts[f"from {least} right"]) for least in benchmarks.SURE]
    assert found == [(2, 1), (2, 1), (1, 0)]


def test_a_mixture_keeps_the_texts_that_argue_nothing_and_lets_no_written_one_choose():
    data = {name: parts(name) for name in ("untidy", "sample")}
    training, development = divided(Recipe({"untidy": 2, "sample": 1}), data)
    assert sum(not each.components for each in training) == 2 * sum(not each.components for each in data["untidy"][0])
    assert development == corpora.load("sample:dev")


def test_open_owes_nothing_to_a_corpus_that_bars_commercial_use():
    used = {corpus for stage in recipes.OPEN.lineage() for corpus in stage.passes} - set(corpora.BUNDLED)
    assert used and not any(re.search("-NC|research only|none stated", corpora.find(each).licence) for each in used)


def test_everyday_counts():
    gold = marked_up("a", "[C Go home now]. [P+1 It is very late]. [P-1 We are having fun]. [P-3 We are tired].")
    guess = marked_up("a", "[C Go home] now. [C It is very late]. [P+1 We are having fun]. [P-3 We are tired].")
    plain, silent = marked_up("b", "It is nine."), replace(gold, id="c", components=(), relations=())
    golds = [gold, plain, replace(gold, id="c")]
    table = everyday.counts(golds, [guess, plain, silent], golds)
    found = {name: table.filter(regex=f"^{name} ").loc["a"].tolist() for name in ("links", "claims", "attacks")}
    assert found == {"links": [1, 0, 2], "claims": [0, 1, 1], "attacks": [1, 0, 1]}  # missed, spurious, right
    scores = everyday.with_intervals({"parser": table})["parser"].iloc[0]
    assert (scores.rightly_empty, scores.wrongly_empty, scores.given, scores.links) == (1, 0.5, 1, 0.5)
    assert scores["links low"] < scores.links < scores["links high"]


def test_a_perfect_parse_of_cdcp_misses_the_components_that_end_in_a_blank(real_corpora):
    gold = corpora.load("cdcp:test")
    with_blanks = blanks.with_final_blanks(gold)
    blank = sum(part.text[-1].isspace() for each in with_blanks for part in each.components)
    counts = pd.DataFrame(map(blanks.counts, with_blanks, gold)).sum()
    assert (counts["component tp"], counts["component fn"], counts["component fp"]) == (973 - blank, blank, blank)
    assert 50 < blank < 70 and counts["edge fn"] > 0


@pytest.mark.slow
def test_a_mean_has_the_mean_weights_of_its_last_stages():
    first = Recipe({"sample": 1}, TINY | {"epochs": 1})
    second = replace(first, start=first)
    third = replace(first, start=second)
    mean = third.averaged(2)
    assert Recipe.from_dict(asdict(mean)) == mean and mean.folder != replace(first, start=third).folder
    parser = trained(mean, {"sample": parts("sample")})
    ours, earlier, later = (PARSERS.load(each.folder)[1] for each in (mean, second, third))
    assert not np.allclose(earlier["heads.words.weight"], later["heads.words.weight"], atol=1e-3)
    for name in ours:
        np.testing.assert_allclose(ours[name], (earlier[name] + later[name]) / 2, rtol=2e-3, atol=1e-6)
    assert trained(mean, {}).description == parser.description


def test_the_change_between_two_parsers_is_that_of_their_scores():
    gold = marked_up("a", "[C Go home]. [P+1 It is very late]. [P-1 We are having fun].")
    wrong = marked_up("a", "[C Go home]. It [P+1 is very late]. [P+1 We are having fun].")

    def counts(parse, confidence):
        sure = {
            part: [replace(each, confidence=confidence) for each in getattr(parse, part)]
            for part in ("components", "relations")
        }
        return by_document([("a", changes.tally(gold, gold, replace(parse, **sure)))])

    found = changes.differences(counts(wrong, 0.9), counts(gold, 0.7)).iloc[0]
    expected = {"links": 0, "component": 1 / 3, "edge": 1, "attack": 1}
    expected |= {"component_error": 0.3 - (0.9 - 2 / 3), "relation_error": 0.3 - 0.9}
    assert found[list(expected)].to_dict() == pytest.approx(expected)
