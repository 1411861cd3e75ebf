from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from argmine.errors import InputError
from argmine.metrics.f1 import f1_scores
from argmine_papers.potash import claims as potash
from argmine_papers.potash.experiments import Potash
from argmine_papers.rooney import claims as rooney
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.scorecard import Scorecard
from argmine_papers.verdicts import GENERAL, REPLICATES, Answer, Claim, Evidence, Finding, Interval

OURS = [*rooney.OWN_QUESTIONS, potash.BEATS_PUBLISHED_ILP, potash.OTHER_CONVENTION, *potash.READING_QUESTIONS]
CLAIMS = {claim.words: claim for claim in rooney.CLAIMS + potash.ESSAY_CLAIMS + potash.MICROTEXT_CLAIMS + OURS}
JOINT = "Joint Model"
# For each claim, as the papers word it: the metric, the systems said to be ahead or level, and the other one.
AT_STAKE = {
    "Accuracy reaches 65%": ("overall", ["n = 2"], "the paper's"),
    "Longer subsequences help": ("overall", ["n = 3"], "n = 1"),
    "The decay hardly matters": ("overall", ["decay 1"], "decay 0.5"),
    "The tag factor hardly matters": ("overall", ["with it"], "without"),
    "Essays: the type score is reached": ("type_macro", [JOINT], "the paper's"),
    "Essays: the link score is reached": ("link_macro", [JOINT], "the paper's"),
    "Joint training is vital": ("link_macro", [JOINT], "Single-Task Model"),
    "The second recurrence helps links": ("link_macro", [JOINT], "Joint Model No Seq2Seq"),
    "The second recurrence helps types": ("type_macro", [JOINT], "Joint Model No Seq2Seq"),
    "The FC layer is crucial": ("link_macro", [JOINT], "Joint Model No FC Input"),
    "The model beats the ILP on links": ("link_macro", [JOINT], "ILP Joint Model"),
    "The model beats the ILP on types": ("type_macro", [JOINT], "ILP Joint Model"),
    "The model beats the ILP's printed link score": ("link_macro", [JOINT], "the paper's ILP Joint Model"),
    "The bag of words matters most for links": ("link_macro", ["No structural", "No Embeddings"], "No BOW"),
    "Structural features matter for types": ("type_macro", [JOINT], "No structural"),
    "Average pooling is worst": ("link_macro", ["Only Max Emb", "Only Min Emb"], "Only Avg Emb"),
    "Max pooling alone is on par": ("link_macro", [JOINT], "Only Max Emb"),
    "Short paragraphs are easier to link": ("link_macro", ["1-3"], "4-7"),
    "Microtexts: the link score is reached": ("link_macro", [JOINT], "the paper's"),
    "Microtexts: the model beats MP+p on links": ("link_macro", [JOINT], "MP+p"),
    "Folds over sentences flatter the kernel": ("overall", ["over sentences"], "grouped by text"),
    "On unseen texts the kernel beats TF-IDF in accuracy": ("overall", ["grouped by text"], "TF-IDF"),
    "On unseen texts the kernel beats TF-IDF in macro F1": ("macro_f1", ["grouped by text"], "TF-IDF"),
    "Microtexts: the link score is reached with the other convention": ("link_macro", [JOINT], "the paper's"),
} | {
    f"{words} for {task}s, on the development essays": (f"{task}_macro", [JOINT], other)
    for task in ("link", "type")
    for words, other in [
        ("The lead-in words help", "Without the lead-in words"),
        ("0.9 is better as the drop rate", "0.9 as the keep rate"),
    ]
}


def is_true(claim, scores):
    least, most = claim.region(0.02)
    return least < min(claim.differences(scores)) < most


def world(metric, values):
    return defaultdict(lambda: defaultdict(float), {name: {metric: value} for name, value in values.items()})


@pytest.mark.parametrize("words", AT_STAKE)
def test_the_direction_of_each_claim(words):
    claim, (metric, higher, lower) = CLAIMS[words], AT_STAKE[words]
    level = dict.fromkeys([*higher, lower], 0.5)
    ahead, barely = (level | dict.fromkeys(higher, 0.5 + gain) for gain in (0.1, 0.01))
    alike = "hardly" in words or "on par" in words
    assert is_true(claim, world(metric, ahead)) != alike
    assert is_true(claim, world(metric, level)) == (alike or "reach" in words)
    assert is_true(claim, world(metric, barely)) != ("vital" in words or "crucial" in words)
    for name in higher:
        assert not is_true(claim, world(metric, ahead | {name: 0.4}))


def test_conclusions_are_harder_if_fewer_of_them_are_found():
    (words,) = CLAIMS.keys() - AT_STAKE.keys()
    assert is_true(CLAIMS[words], {"n = 2": {"Premise": 0.8, "Conclusion": 0.2}})
    assert not is_true(CLAIMS[words], {"n = 2": {"Premise": 0.2, "Conclusion": 0.8}})


def test_the_papers_own_numbers_bear_its_claims_out():
    assert all(is_true(claim, potash.PUBLISHED_ESSAYS) for claim in potash.ESSAY_CLAIMS)
    assert all(is_true(claim, potash.PUBLISHED_MICROTEXTS) for claim in potash.MICROTEXT_CLAIMS)


@pytest.mark.parametrize(
    ("meaning", "low", "high", "verdict"),
    [
        ("better", 0.001, 0.05, "holds"),
        ("better", -0.01, 0.05, "inconclusive"),
        ("better", -0.05, -0.01, "does not hold"),
        ("much better", 0.001, 0.015, "does not hold"),
        ("alike", -0.01, 0.01, "holds"),
        ("alike", 0.01, 0.03, "inconclusive"),
        ("alike", 0.03, 0.05, "does not hold"),
        ("reached", -0.01, 0.0, "holds"),
    ],
)
def test_the_rule_of_the_scorecard(meaning, low, high, verdict):
    assert Claim("", meaning, "", [], ("", "")).verdict(Interval(0, low, high), 0.02) == verdict


def counts(right):
    """Documents with ten links each, of which so many are found and the others misplaced."""
    wrong = 10 - np.array(right)
    return pd.DataFrame({"link tp": right, "link fp": wrong, "link fn": wrong}, [f"d{n}" for n in range(len(right))])


def beats(*first):
    return Claim("", "better", "", [(name, "link") for name in first], ("b", "link"))


def seeds(*right):
    return [[counts([n])] for n in right]


def test_the_interval_over_seeds_is_that_of_the_paired_t_test():
    a, b = [7, 9, 6, 8, 8], [6, 6, 6, 7, 5]
    answer = beats("a").answer(Evidence.over_seeds({"a": seeds(*a), "b": seeds(*b)}, f1_scores, {}))
    expected = ttest_rel(np.divide(a, 10), np.divide(b, 10)).confidence_interval()
    assert answer == (pytest.approx((0.16, *expected)), 5)


def test_a_repetition_is_the_mean_of_its_folds_and_one_alone_decides_nothing():
    folds = [[counts([10]), counts([4, 4, 4])]]
    interval = beats("a").answer(Evidence.over_seeds({"a": folds}, f1_scores, {"b": {"link": 0.1}})).interval
    assert interval.effect == pytest.approx(0.6) and beats("a").verdict(interval, 0.02) == "inconclusive"


def card_of(systems, published=()):
    evidence = {
        REPLICATES: Evidence.over_seeds(systems, f1_scores, dict(published)),
        GENERAL: Evidence.over_documents(systems, f1_scores, dict(published), 500),
    }
    return Scorecard([Finding.of("Potash", beats("a"), evidence, {})], 0.02)


def test_a_gain_on_one_document_replicates_but_does_not_show_that_it_holds_in_general():
    lucky = [[counts([n, 5, 5, 5])] for n in (9, 10, 9, 10, 9)]
    card = card_of({"a": lucky, "b": [[counts([5, 5, 5, 5])]]})
    assert card.summary()[1:] == [["holds", "inconclusive", "", "."]]
    assert card.cells().set_index("metric").ours[["holds", "general_holds"]].tolist() == [1, 0]


def test_two_systems_beat_a_third_only_if_each_does():
    systems = {"steady": seeds(6, 6, 6), "erratic": seeds(4, 7, 10), "b": seeds(5)}
    interval = beats("steady", "erratic").answer(Evidence.over_seeds(systems, f1_scores, {})).interval
    assert interval.effect == pytest.approx(0.1) and interval.low < 0


@pytest.mark.parametrize(
    ("low", "high", "margin", "shown"),
    [
        (0.011, 0.0203, 0.02, ["above +.020", "+.011, +.0203", "inconclusive"]),
        (0.011, 0.01998, 0.02, ["above +.020", "+.011, +.01998", "does not hold"]),
        (0.0127, 0.0304, 0.0125, ["above +.0125", "+.013, +.030", "holds"]),
    ],
)
def test_a_verdict_follows_from_the_numbers_as_they_are_printed(low, high, margin, shown):
    finding = Finding("", Claim("", "much better", "", [], ("", "")), {GENERAL: Answer(Interval(0, low, high), 5)})
    line = dict(zip(*Scorecard([finding], margin).grid(), strict=True))
    assert [line["True if"], line["95% interval"], line["Verdict"]] == shown


@pytest.mark.parametrize("ask", [potash.findings, potash.own_findings])
def test_a_part_of_a_repetition_gives_no_interval(ask):
    with pytest.raises(InputError, match="folds=7, but an interval needs whole repetitions"):
        ask(Potash(None, PROFILES["standard"], folds=7), 100)
