"""Other corpora in the essays' labels, and those that `open` was trained on."""

import re

import pytest
from hypothesis import given

from argmine import Component, Document, Relation, corpora
from argmine_tool.parser.experiments import relabelling
from argmine_tool.parser.settings import SHIPPED
from strategies import documents
from support import component


def graph(document):
    texts = {each.id: each.text for each in document.components}
    return {(texts[each.source], each.type, texts[each.target]) for each in document.relations}


def test_another_scheme_gets_the_essays_labels_and_their_boundaries():
    text = "Ban it. It harms us, because smoke spreads. But it pays taxes. So many agree!"
    words = ["Ban it.", "It harms us,", "because smoke spreads.", "But it pays taxes.", "So many agree!"]
    parts = [component(text, name, "value", each) for name, each in zip("abcde", words, strict=True)]
    edges = [("ba", "reason"), ("ca", "reason"), ("cb", "evidence"), ("da", "Partial-Attack")]
    found = relabelling.in_essay_labels(Document("d", text, parts, [Relation(ends, *ends, to) for ends, to in edges]))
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
    assert graph(relabelling.in_essay_labels(document)) == {("Late", together, "Go")}


@given(documents())
def test_any_graph_comes_out_in_the_essays_labels(document):
    found = relabelling.in_essay_labels(document)
    sources = [each.source for each in found.relations]
    assert len(sources) == len(set(sources)) and {each.type for each in found.relations} <= {"supports", "attacks"}
    assert all(each.type == "Premise" for each in found.components if each.id in sources)
    assert len(found.components) == len(document.explicit)


def test_open_owes_nothing_to_a_corpus_that_bars_commercial_use():
    stages = (SHIPPED / "open/README.md").read_text("utf-8").partition("## Training stages")[2]
    used = set(re.findall(r"`([\w-]+)` \d", stages)) - set(corpora.BUNDLED)
    assert used and not any(re.search("-NC|research only|none stated", corpora.find(each).licence) for each in used)
