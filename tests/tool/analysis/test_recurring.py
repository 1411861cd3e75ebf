from itertools import combinations

import pandas as pd
import pytest
from lxml import html

import argmine
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError
from argmine_tool.analysis import recurring_claims
from argmine_tool.analysis.example import consultation
from argmine_tool.view import claims
from support import HOSTILE


def texts(*sources):
    return [marked_up(f"text-{number}", source) for number, source in enumerate(sources)]


def test_a_claim_gathers_its_wordings_and_their_reasons():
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


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("should be kept", "should not be kept"),
        ("should be kept", "shouldn’t be kept"),
        ("should be kept", "shouldnt be kept"),
        ("should be raised", "should be cut"),
        ("is fair", "is unfair"),
        ("is a good idea", "is a bad idea"),
        ("should be £20", "should be £30"),
    ],
)
def test_opposite_claims_are_kept_apart(one, other):
    sources = [f"[C The yearly charge for residents' parking permits {each}]" for each in (one, other, one, other)]
    assert [each.documents for each in recurring_claims(texts(*sources))] == [[0, 2], [1, 3]]


def test_she_can_join_paraphrases():
    documents = texts("[C Ban phones] [P+1 they distract]", "[C Leave mobiles at home] [P+1 they distract]", "[C Go]")
    assert recurring_claims(documents) == []
    (claim,) = recurring_claims(documents, same=[["Ban phones ", " leave mobiles at home."]])
    assert (claim.wording, claim.documents, claim.reasons_for[0].documents) == ("Ban phones", [0, 1], [0, 1])
    with pytest.raises(InputError, match="'Ban cars'"):
        recurring_claims(documents, same=[["Ban phones", "Ban cars"]])


@pytest.mark.parametrize("sources", [[], ["Hello."], ["[C ?]", "[C No]"], ["[C Go]. [C Go]."]])
def test_nothing_recurs(sources):
    assert recurring_claims(texts(*sources)) == []


@pytest.mark.slow
def test_the_claims_that_are_joined_in_unseen_texts_take_the_same_side(real_corpora):
    documents = [each for each in argmine.corpora.load("microtexts-2") if each.metadata.get("stance") in ("pro", "con")]
    sides = [(each.metadata["topic_id"], each.metadata["stance"]) for each in documents]
    pairs = [pair for claim in recurring_claims(documents) for pair in combinations(claim.documents, 2)]
    same = sum(sides[a] == sides[b] for a, b in pairs)
    possible = sum(a == b for a, b in combinations(sides, 2))
    assert (len(documents), same, len(pairs), possible) == (171, 84, 87, 234)  # as docs/analysis.md reports


def test_each_link_of_the_page_leads_to_its_words_and_text_stays_text():
    documents = consultation() + texts(*[f"[C {HOSTILE}] [P+1 {HOSTILE}]"] * 2)
    groups = pd.Series([each.metadata.get("group", HOSTILE) for each in documents])
    page = html.fromstring(claims.page(recurring_claims(documents), documents, groups, HOSTILE))
    links = page.xpath("//article//a")
    for link in links:
        box = page.get_element_by_id(link.get("href")[1:])
        assert box[-1].text == link.getparent().getprevious().text_content()
        assert next(box.iterancestors("section")).find(".//h2").text_content() == link.text
    assert len(links) > 50 and len(page.xpath("//script")) == 1
