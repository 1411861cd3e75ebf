import json
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import argmine
from argmine import Component, Document, Relation, corpora
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError, Notice
from argmine_tool.evaluation import diagnosis
from argmine_tool.evaluation.matching import Comparison, count_table, positions
from argmine_tool.evaluation.scores import RAW_TEXT, headline, in_words
from oracles import most_matches
from strategies import documents
from support import debate, notes

TOKEN_SPANS = st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4), st.sampled_from("AB")), max_size=5)


@given(gold=TOKEN_SPANS, predicted=TOKEN_SPANS)
def test_overlapping_spans_are_paired_as_well_as_can_be(gold, predicted):
    def document(spans):
        components = [
            Component(str(n), kind, "", ((2 * at, 2 * (at + size) - 1),)) for n, (at, size, kind) in enumerate(spans)
        ]
        return Document("d", "w " * 10, components)

    def half(a, b):
        return a[2] == b[2] and min(a[0] + a[1], b[0] + b[1]) - max(a[0], b[0]) > max(a[1], b[1]) / 2

    counts = Comparison(document(gold), document(predicted)).counts()
    assert counts["component tp"] == most_matches(gold, predicted, lambda a, b: a == b)
    assert counts["span tp"] == most_matches(gold, predicted, lambda a, b: a[:2] == b[:2])
    assert counts["component_50 tp"] == most_matches(gold, predicted, half)


@given(document=documents().filter(lambda each: each.components))
def test_a_document_matches_itself(document):
    counts = Comparison(document, document).counts()
    assert counts["relation tp"] and not any(count for key, count in counts.items() if not key.endswith(" tp"))


def test_relations_stances_and_the_papers_scores():
    source = "[M Go].\n[C{} It is late], as [P+2 it is dark] and [P{} owls call].\n[M Leave]."
    gold, predicted = marked_up("d", source.format("+", "+3")), marked_up("d", source.format("-", "+2"))
    report = argmine.evaluate([gold], [predicted])
    assert report["component_f1"] == report["type_macro_f1"] == 1
    assert report["counts"]["relation_f1"] == {"tp": 3, "fp": 2, "fn": 2}
    assert report["counts"]["edge_f1"] == report["counts"]["link_f1"] == {"tp": 1, "fp": 1, "fn": 1}
    assert report["counts"]["no_link_f1"] == {"tp": 3, "fp": 1, "fn": 1}  # of the six pairs within a paragraph
    assert report["labels"]["relation"]["against"] == {"f1": None, "interval": None, "tp": 0, "fp": 1, "fn": 0}
    assert "link_f1" not in argmine.evaluate([gold], [replace(gold, components=gold.components[:-1])])


def test_support_and_attack_are_scored_for_premises_and_claims_whatever_their_targets():
    gold = marked_up("d", "[M Go].\n[C- It is early], [P-2 it is dark], [P+2 we sing], [P+2 we eat], [C+ owls call].")
    guess = marked_up("d", "[C- Go].\n[C+ It is early], [P-4 it is dark], [C- we sing], [P+2 we eat], [M owls call].")
    counts = argmine.evaluate([gold], [guess])["counts"]
    assert counts["polarity_attack_f1"] == {"tp": 1, "fp": 1, "fn": 1}
    assert counts["polarity_support_f1"] == {"tp": 2, "fp": 1, "fn": 1}


def test_the_kinds_of_mistake():
    gold = marked_up("d", "[M Go home]. [C+ It is late now], [P+2 it is dark], [P+3 owls call], [P+2 we yawn]. Yes.")
    raw = marked_up("d", "[M Go home]. It [C+ is late now], [C+ it is dark], [P-3 owls call], we yawn. [C+ Yes].")
    sure = [replace(each, confidence=1.0) for each in raw.components]
    found = [Comparison(gold, replace(raw, components=sure, relations=[replace(raw.relations[0], confidence=0.5)]))]
    assert diagnosis.fates(found).T.to_dict("list") == {
        "Claim": [0, 0, 1, 0, 1], "MajorClaim": [1, 0, 0, 0, 0], "Premise": [1, 1, 0, 1, 0]
    }  # fmt: skip
    assert diagnosis.confusions(found).loc["Premise"].to_dict() == {"Claim": 1, "MajorClaim": 0, "Premise": 1}
    assert diagnosis.calibration(found).T.to_dict("list") == {"component 4": [5, 2, 5], "relation 2": [1, 0, 0.5]}


def test_letter_case_does_not_decide_a_score():
    gold = corpora.load("sample")[1]
    components = [replace(each, type=each.type.lower()) for each in gold.components]
    predicted = replace(
        gold, components=components, relations=[replace(r, type=r.type.upper()) for r in gold.relations]
    )
    report = argmine.evaluate([gold], [predicted])
    assert report["component_f1"] == report["relation_f1"] == report["type_macro_f1"] == 1


def test_an_undercut_is_not_an_attack_on_the_claim():
    gold = debate()
    predicted = replace(gold, relations=[replace(r, target="T1") for r in gold.relations])
    assert argmine.evaluate([gold], [predicted])["counts"]["edge_f1"] == {"tp": 3, "fp": 1, "fn": 1}


def test_two_systems():
    gold = corpora.load("sample")
    worse = [replace(each, relations=each.relations[1:]) for each in gold]
    report = argmine.evaluate(gold, gold[::-1], worse)
    relation, component = (report["difference"][name] for name in ("relation_f1", "component_f1"))
    assert relation["value"] == pytest.approx(1 - report["other"]["relation_f1"])
    assert 0 < relation["interval"][0] < relation["value"] < relation["interval"][1] and relation["p"] < 0.001
    assert (component["value"], component["p"]) == (0, 1)
    json.dumps(report, allow_nan=False)


def test_documents_that_do_not_pair_up():
    a, b, c = corpora.load("sample")[:3]
    for gold, predicted, message in [
        ([a, b], [a], r"pair up: 1 have no prediction \(sample02\)$"),
        ([a], [a, c], r"pair up: 1 have no gold document \(sample03\)$"),
        ([a], [replace(b, id=a.id)], r"pair up: 1 have different texts on the two sides \(sample01\)$"),
        ([a, a], [a, a], "two gold documents"),
        ([Document("d", "Go")], [Document("d", "Go")], "no component"),
        ("gold.jsonl", [a], "argmine.read"),
    ]:
        with pytest.raises(InputError, match=message):
            argmine.evaluate(gold, predicted)


def test_edges_lead_and_a_task_with_one_gold_class_has_no_score():
    gold = marked_up("d", "[C Go]. [P+1 It is late]. [C Stay]. [C Sing]. [C Eat].")
    unlinked = replace(gold, relations=())
    report = argmine.evaluate([gold], [unlinked])
    assert next(key for key in report if key.endswith("_f1")) == "edge_f1"
    assert (report["edge_f1"], report["relation_f1"], report["polarity_macro_f1"]) == (0, 0.8, None)
    found = [Comparison(gold, unlinked)]
    words = in_words(headline(count_table(found, found)))
    assert words.startswith("F1 from raw text: annotated edges 0.000") and "relations counting roots 0.800" in words
    assert "polarity" not in words

    claims = marked_up("d", "[C Go]. [C Stay].")
    report = argmine.evaluate([claims], [claims])
    assert report["link_macro_f1"] is report["type_macro_f1"] is report["edge_f1"] is None


def test_copies_of_a_text_are_not_paired_by_chance():
    one, two = marked_up("a", "[C Go], [P+1 it is late]."), marked_up("b", "[C Go, it is] late.")
    with pytest.raises(InputError, match=r"repeat a text .*\(a, b\)"):
        argmine.evaluate([one, two], [replace(two, id="x"), replace(one, id="y")])
    assert argmine.evaluate([one, two], [two, replace(one, id="y")])["span_f1"] == 1
    assert (
        argmine.evaluate([one, two, replace(one, id="c")], [two, replace(one, id="x"), replace(one, id="y")])["span_f1"]
        == 1
    )
    assert counts_of([one, replace(one, id="b")], [replace(one, id="x"), replace(two, id="y")], "span_f1") == (2, 1, 2)
    same_parse = [replace(one, id=name) for name in "xy"]
    assert argmine.evaluate([one, two], same_parse)["counts"]["span_f1"] == {"tp": 2, "fp": 2, "fn": 1}


@given(gold=documents(), data=st.data())
def test_edges_and_undercuts_match_as_their_whole_chains_do(gold, data):
    gold = replace(gold, relations=[replace(each, type="attack") for each in gold.relations])
    components = st.sampled_from([each.id for each in gold.components] or [None])
    moved = [replace(r, source=data.draw(st.just(r.source) | components)) for r in gold.relations]
    predicted = replace(gold, relations=moved)

    def chains(document):
        relations, places = {each.id: each for each in document.relations}, positions(document)

        def chain(name):
            return [places[name]] if name in places else chain(relations[name].source) + chain(relations[name].target)

        return list(map(chain, relations))

    expected = most_matches(chains(gold), chains(predicted), lambda a, b: a == b)
    assert Comparison(gold, predicted).counts()["edge tp"] == expected


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_chain_of_undercuts_is_not_spelled_out_for_each_of_its_links():
    relations = [Relation(f"R{n}", "T2", f"R{n - 1}" if n else "T1", "attack") for n in range(2000)]
    chain = replace(debate(), relations=relations)
    assert peak_memory(Comparison(chain, chain).counts) < 2000 * 2000


def test_the_scores_of_morio_et_al():
    gold = marked_up("d", "[M Go]. [C+ It is late], [P+2 owls call], [P-2 we sing], [P+2 we yawn]. [C- It rains].")
    guess = marked_up("d", "[M Go]. [C- It is late], [P+2 owls call], [P+2 we sing], we [P+2 yawn]. [C- It rains].")
    scores = {name: each["f1"] for name, each in argmine.evaluate([gold], [guess])["morio"].items()}
    assert scores == pytest.approx(
        {
            "Span": 5 / 6,
            "Component F1": 4 / 6,
            "Component Macro": (1 + 0 + 2 / 3 + 2 / 3) / 4,  # major claim, for, against, premise
            "Link": 2 / 3,
            "Relation F1": 1 / 3,
            "Relation Macro": (2 / 5 + 0) / 2,
        }
    )


def test_unlabelled_scores_take_stances_and_undercuts_as_links():
    essay = marked_up("d", "[M Go]. [C- It is early]. [P-2 Owls call].")
    components = [replace(each, type="unit", attributes={}) for each in essay.components]
    gold = Document("d", essay.text, components, [Relation("a", "T2", "T1", "reb"), Relation("b", "T3", "a", "und")])
    with pytest.warns(Notice, match="--unlabelled"):
        assert argmine.evaluate([gold], [essay])["edge_f1"] == 0
    report = argmine.evaluate([gold], [essay], [replace(essay, relations=())], unlabelled=True)
    assert report["edge_f1"] == report["link_f1"] == 1 and report["other"]["edge_f1_50"] == pytest.approx(2 / 3)
    assert not [key for key in report if key.startswith(("component", "relation", "type", "polarity"))]
    assert report["morio"] == {}


def test_for_morio_et_al_a_linked_premise_points_to_the_common_target_and_an_undercut_to_the_source():
    ends = [("T2", "T1", "attack"), ("T3", "T2", "attack"), ("T4", "T1", "support"), ("T5", "T1", "support")]
    converted = replace(debate(), relations=[Relation(f"R{n}", *each) for n, each in enumerate(ends)])
    scores = argmine.evaluate([debate()], [converted])["morio"]
    assert scores["Link"]["f1"] == scores["Relation F1"]["f1"] == 1


def counts_of(gold, predicted, metric):
    return tuple(argmine.evaluate(gold, predicted)["counts"][metric].values())


TWO_PARAGRAPHS = "[C Go], [P+1 it is late].\n[C Sing], [P+{} owls call], [P+3 we yawn]."


def test_a_predicted_link_across_paragraphs_is_one_more_candidate_pair():
    gold, crossing = (marked_up("d", TWO_PARAGRAPHS.format(target)) for target in (3, 1))
    # Of the 2 + 6 pairs within paragraphs, 5 are no link. The ninth pair is a no-link that was missed.
    assert counts_of([gold], [crossing], "no_link_f1") == (5, 1, 1)


def test_one_gold_link_across_paragraphs_makes_all_pairs_of_every_document_candidates():
    gold = [marked_up(f"d{target}", TWO_PARAGRAPHS.format(target)) for target in (3, 1)]
    assert counts_of(gold, gold, "no_link_f1") == (2 * (5 * 4 - 3), 0, 0)


def test_implicit_propositions_match_by_wording_and_share_a_paragraph():
    def with_implicit(*wordings):
        plain = marked_up("d", "[C Go], [P+1 it is late].")
        implicit = [Component(f"I{number}", "Premise", each) for number, each in enumerate(wordings)]
        return [replace(plain, components=[*plain.components, *implicit])]

    gold = with_implicit("Late is bad", "Owls bite")
    assert counts_of(gold, with_implicit("late  is BAD", "Owls sing"), "span_f1") == (3, 1, 1)
    assert counts_of(gold, gold, "no_link_f1") == (3, 0, 0)


def test_a_loop_is_no_link_and_components_with_equal_spans_are_paired_one_to_one():
    plain = marked_up("d", "[C Go], [P+1 it is late].")
    copy, loop = replace(plain.components[0], id="T3", type="Premise"), Relation("R9", "T1", "T1", "supports")
    gold = [replace(plain, components=[*plain.components, copy], relations=[*plain.relations, loop])]
    assert counts_of(gold, gold, "link_f1") == (1, 0, 0) and counts_of(gold, gold, "type_premise_f1") == (2, 0, 0)


def test_a_label_counts_in_documents_where_only_one_side_has_it():
    gold = [marked_up("a", "[C Go], [P-1 we sing]."), marked_up("b", "[C Stay], [P+1 we eat].")]
    guess = [marked_up("a", "[C Go], [P+1 we sing]."), marked_up("b", "[C Stay], [P+1 we eat].")]
    report = argmine.evaluate(gold, guess)
    assert report["labels"]["relation"]["attack"]["fn"] == 1
    assert report["morio"]["Relation Macro"]["f1"] == pytest.approx((0 + 2 / 3) / 2)


def test_a_predicted_class_gives_no_score_to_gold_of_one_class():
    gold, guess = marked_up("d", "[C Go], [P+1 it is late]."), marked_up("d", "[C Go], [P-1 it is late].")
    assert argmine.evaluate([gold], [guess])["polarity_macro_f1"] is None


def test_the_case_of_a_stance_does_not_decide_a_score():
    gold = marked_up("d", "[C+ Go].")
    shouted = replace(gold, components=[replace(gold.components[0], type="CLAIM", attributes={"Stance": "FOR"})])
    report = argmine.evaluate([gold], [shouted])
    assert report["relation_f1"] == report["morio"]["Component F1"]["f1"] == 1


def test_a_type_with_a_slash_in_its_name_is_scored_like_any_other():
    plain = marked_up("d", "[C Go], [P+1 it is late].")
    gold = [replace(plain, components=[replace(plain.components[0], type="Fact/Value"), plain.components[1]])]
    report = argmine.evaluate(gold, gold, gold)
    assert report["type_fact/value_f1"] == 1 and report["difference"]["type_fact/value_f1"]["value"] == 0


def test_right_at_half_overlap():
    found = Comparison(*(marked_up("d", each) for each in ("[C Go], [P+1 it is late].", "[C Go], it [P+1 is late].")))
    assert (found.right(), found.right(at_half=True)) == ({"T1"}, {"T1", "T2", "R1"})


def test_a_document_without_components_is_scored_and_an_empty_system_gets_no_note():
    gold = [marked_up("a", "[C Go]."), Document("b", "Hello.")]
    with notes() as found:
        assert counts_of(gold, gold, "span_f1") == (1, 0, 0)
        assert counts_of(gold, [Document("a", "Go."), gold[1]], "span_f1") == (0, 0, 1)
    assert not found


def test_two_systems_are_tested_on_the_scores_that_both_have():
    gold = [marked_up(f"d{number}", "[C Go], [P+1 it is late].") for number in range(8)]
    other = [marked_up(each.id, "[M Go], it [P+1 is late].") for each in gold]
    difference = argmine.evaluate(gold, other, gold)["difference"]
    assert set(difference) == {f"{name}_f1{half}" for name in RAW_TEXT for half in ("", "_50")}
    assert difference["component_f1"]["value"] == -1 and difference["component_f1"]["p"] < 0.02
