from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lxml import html

import argmine
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError, Notice, UnavailableError
from argmine_tool.analysis import Rules, count, groups_of, holders, paraphrases, recurring, recurring_claims
from argmine_tool.analysis.example import consultation
from argmine_tool.view import claims
from support import HOSTILE, missing


@pytest.fixture(scope="module")
def models():
    try:
        return paraphrases.load_models()
    except UnavailableError:
        missing("the models that compare claims, from the Hugging Face hub or its cache")


class WordModels:
    """Stands in for the models. All sentences are similar, and one entails another if it has all of its words.

    Sentences contradict one another if one has "up" and the other "down".
    """

    def __init__(self):
        self.asked = 0

    def embed(self, sentences):
        vectors = np.array([[9, *map(each.count, "abcdefghijklmnopqrstuvwxyz")] for each in sentences])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def infer(self, pairs):
        self.asked += len(pairs)
        words = [(set(first.split()), set(second.split())) for first, second in pairs]
        return ["contradiction" if {"up", "down"} <= a ^ b else "entailment" if a >= b else "neutral" for a, b in words]


@pytest.fixture
def word_models(monkeypatch):
    monkeypatch.setattr(recurring, "load_models", lambda: models)
    return (models := WordModels())


def members(documents, **options):
    return [each.documents for each in recurring_claims(documents, **options)]


def texts(*sources):
    return [marked_up(f"text-{number}", source) for number, source in enumerate(sources)]


@pytest.mark.slow
def test_a_claim_gathers_its_wordings_and_their_reasons(models):
    (claim,) = recurring_claims(
        texts(
            "[C Plant more trees], as [P+1 they give shade]. [P-1 They cost money], but [P-3 not much].",
            "[P+2 They give us shade], so [C more trees should be planted].",
            "[C We need buses].",
            "[C- Plant more trees], they say.",
            "[M Plant more trees]. [C+ Birds need them]. [M Plant more trees].",
        )
    )
    assert (claim.wording, claim.documents) == ("Plant more trees", [0, 1, 4])
    assert [each.documents for each in claim.reasons_for] == [[0, 1], [4]]
    assert [each.wording for each in claim.reasons_against] == ["They cost money"]


@pytest.mark.slow
def test_objectors_are_not_counted_among_the_supporters(models):
    wordings = [
        "the planning application should be approved",
        "The planning application should be approved",
        "Please approve the application",
        "the planning application should be denied",
        "The planning application should be denied",
        "Please refuse the application",
    ]
    documents = texts(*(f"[C {each}]" for each in wordings))
    assert members(documents) == [[0, 1], [3, 4]]
    assert members(documents, similarity=0.3) == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.slow
def test_paraphrases_are_joined_and_opposites_are_not(models):
    lines = Path(__file__).with_name("claim_pairs.txt").read_text("utf-8").partition("== test\n")[2].splitlines()
    triples = [[f"[C {each}]" for each in line.split(" | ")] for line in lines]
    pairs = [(triple[0], other) for triple in triples for other in triple[1:]]
    models.infer([(a[3:-1], b[3:-1]) for pair in pairs for a, b in (pair, pair[::-1])])  # in batches, for speed
    joined = [bool(members(texts(*pair))) for pair in pairs]
    assert (len(triples), sum(joined[::2]), sum(joined[1::2])) == (30, 26, 0)  # as docs/analysis.md reports


@pytest.mark.slow
def test_the_claims_that_are_joined_in_unseen_texts_take_the_same_side(real_corpora, models):
    documents = [each for each in argmine.corpora.load("microtexts-2") if each.metadata.get("stance") in ("pro", "con")]
    sides = [(each.metadata["topic_id"], each.metadata["stance"]) for each in documents]
    claims_alone = [each.without(part.id for part in each.components if part.type != "Claim") for each in documents]
    pairs = [pair for group in members(claims_alone) for pair in combinations(group, 2)]
    same = sum(sides[a] == sides[b] for a, b in pairs)
    possible = sum(a == b for a, b in combinations(sides, 2))
    assert (len(documents), same, len(pairs), possible) == (171, 137, 140, 234)  # as docs/analysis.md reports


def test_a_vague_claim_does_not_join_opposite_ones(word_models):
    sources = ["[C fees]", "[C fees up]", "[C fees down]", "[C fees down now]", "[C all fees up]"]
    assert members(texts(*sources)) == [[0, 1, 4], [2, 3]]


def test_the_commonest_wording_heads_a_group_and_then_the_shortest(word_models):
    sources = ["[C more buses now]", "[C more buses]", "[C go by bike]", "[C Go by  bike!]", "[C go by bike]", "[C go]"]
    found = recurring_claims(texts(*sources))
    assert [(each.wording, len(each.uses)) for each in found] == [("go by bike", 4), ("more buses", 2)]
    assert holders(found, pd.Index(list("abcdef")))["more buses"].tolist() == [True, True] + [False] * 4


def test_each_claim_is_checked_against_a_few_others_only(word_models):
    assert members(texts(*(f"[C claim {number}]" for number in range(200)))) == []
    assert 200 < word_models.asked <= 200 * 12


def test_the_user_can_join_and_split_groups(word_models):
    documents = texts("[C go] [P+1 late]", "[C go now]", "[C go home]", "[C leave] [P+1 late]", "[C leave now]")
    assert members(documents) == [[0, 1, 2], [3, 4]]
    (claim,) = recurring_claims(documents, same=[["Leave ", " go home."]])
    assert (claim.wording, len(claim.documents), claim.reasons_for[0].documents) == ("Leave", 5, [0, 3])
    assert members(documents, split=[["go home"]]) == [[0, 1], [3, 4]]
    assert members(documents, split=[["go home"]], same=[["go home", "leave"]]) == [[2, 3, 4], [0, 1]]
    assert [each.wording for each in recurring_claims(documents, split=[["go", "leave"]])] == ["go", "go now"]
    with pytest.raises(InputError, match="'Ban cars'"):
        recurring_claims(documents, split=[["Ban cars"]])


def test_only_equal_wordings_are_joined_without_the_models(monkeypatch):
    def unavailable():
        raise UnavailableError("no hub")

    monkeypatch.setattr(recurring, "load_models", unavailable)
    with pytest.warns(Notice, match="only equal wordings"):
        assert members(texts("[C Pay £20]", "[C pay  £20.]", "[C Pay $20]", "[C Please pay £20]")) == [[0, 1]]


def test_only_equal_wordings_are_joined_in_another_language(word_models):
    reason = "weil die Stadt dringend neue Wohnungen für junge Familien braucht und das Gelände seit Jahren leer steht"
    sources = [f"[C Baut Häuser], {reason}.", "[C Baut Häuser]", "[C Baut Häuser nicht]"]
    with pytest.warns(Notice, match="3 text.* English"):
        assert members(texts(*sources)) == [[0, 1]]


def test_a_document_with_an_unknown_label_makes_no_claim(word_models):
    documents = texts("[C go]", "[C go] [P-1 late]")
    documents[1] = replace(documents[1], relations=[replace(documents[1].relations[0], type="doubts")])
    assert members(documents) == [] and members(documents, rules=Rules({"doubts": "attack"})) == [[0, 1]]


@pytest.mark.parametrize("sources", [[], ["Hello."], ["[C ?]", "[C No]"], ["[C Go]. [C Go]."]])
def test_nothing_recurs(word_models, sources):
    assert recurring_claims(texts(*sources)) == []


def test_the_page_shows_no_column_but_that_of_the_groups():
    documents = [replace(each, metadata={"name": "Ada", "group": "walkers"}) for each in texts("[C Go]", "[C Go]")]
    found, counts = recurring_claims(documents, similarity=1), count(documents)
    by_group, by_default = (claims.page(found, documents, groups_of(counts, by)) for by in ("Group", ""))
    assert "group: <b><bdi>walkers" in by_group and "Ada" not in by_group + by_default and "walkers" not in by_default


def test_each_link_of_the_page_leads_to_its_words_and_text_stays_text():
    documents = consultation() + texts(*[f"[C {HOSTILE}] [P+1 {HOSTILE}]"] * 2)
    groups = pd.Series([each.metadata.get("group", HOSTILE) for each in documents])
    page = html.fromstring(claims.page(recurring_claims(documents, similarity=1), documents, groups, HOSTILE))
    links = page.xpath("//article//a")
    for link in links:
        box = page.get_element_by_id(link.get("href")[1:])
        assert box[-1].text == link.getparent().getprevious().text_content()
        assert next(box.iterancestors("section")).find(".//h2").text_content() == link.text
    assert len(links) > 20 and len(page.xpath("//script")) == 1
