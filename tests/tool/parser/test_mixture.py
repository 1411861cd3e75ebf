"""Several corpora in the essays' labels, and the recipes that train on them."""

import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given

from argmine import Component, Document, Relation, corpora
from argmine.corpora.bundled import marked_up
from argmine.document import squeezed
from argmine.text.paragraphs import paragraphs
from argmine_tool.parser.experiments import mixture, recipes
from argmine_tool.parser.experiments.recipe_training import Recipe, divided, parts, trained
from argmine_tool.parser.settings import TINY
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


def test_open_owes_nothing_to_a_corpus_that_bars_commercial_use():
    used = {corpus for stage in recipes.OPEN.lineage() for corpus in stage.passes} - set(corpora.BUNDLED)
    assert used and not any(re.search("-NC|research only|none stated", corpora.find(each).licence) for each in used)


def test_a_mixture_keeps_the_texts_that_argue_nothing_and_lets_no_written_one_choose():
    training, development = divided(Recipe({"untidy": 2, "sample": 1}))
    assert sum(not each.components for each in training) == 2 * sum(not each.components for each in parts("untidy")[0])
    assert development == corpora.load("sample:dev")


@pytest.mark.slow
def test_a_recipe_trains_its_starts_first_and_a_mean_has_their_mean_weights():
    first = Recipe({"sample": 1}, TINY | {"epochs": 1})
    second = replace(first, start=first)
    mean = trained(replace(first, start=second, mean_of=2))
    (_, ours), (start, earlier), (description, later) = map(PARSERS.load, (mean, first.folder, second.folder))
    assert description.training["started_from"] == start.weights_sha256
    assert not np.allclose(earlier["heads.words.weight"], later["heads.words.weight"], atol=1e-3)
    for name in ours:
        np.testing.assert_allclose(ours[name], (earlier[name] + later[name]) / 2, rtol=2e-3, atol=1e-6)
