import math
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from argmine.errors import InputError
from argmine.metrics.f1 import f1_scores
from argmine_papers.bootstrap import Resampling
from argmine_papers.potash import claims as potash
from argmine_papers.potash.experiments import Potash
from argmine_papers.rooney import claims as rooney
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.scorecard import Scorecard
from argmine_papers.verdicts import (
    GENERAL,
    REPLICATES,
    Answer,
    Claim,
    Evidence,
    Finding,
    Interval,
    pairs,
    percentile_interval,
    with_seed_error,
)

PAPERS = rooney.CLAIMS + potash.ESSAY_CLAIMS + potash.MICROTEXT_CLAIMS
OURS = [rooney.LEAK, *rooney.TUNED_QUESTIONS, potash.BEATS_PUBLISHED_ILP]
CLAIMS = {claim.words: claim for claim in PAPERS + OURS}
JOINT, NO_FC, LINK, TYPE = "Joint Model", "Joint Model No FC Input", ["link_macro"], ["type_macro"]
STAB, DECAYS = ["Base Classifier", "ILP Joint Model"], [f"decay 0.{tenths}" for tenths in range(1, 10)]
LINKS, TYPES = [*LINK, "link", "no_link"], [*TYPE, "type_major_claim", "type_claim", "type_premise"]
# Whether words are true when the first systems gain −.1, −.01, +.01 and +.1 over the second.
BETTER, VITAL, SLIGHT, ALIKE, NO_WORSE = (0, 0, 1, 1), (0, 0, 0, 1), (0, 0, 1, 0), (0, 1, 1, 0), (0, 1, 1, 1)
# For each claim, as the papers word it: that pattern, the metrics, the first systems and the second.
AT_STAKE = {
    "Accuracy reaches 65%": (NO_WORSE, ["overall"], ["n = 2"], ["the paper's"]),
    "A decay below 1 brings no benefit": (NO_WORSE, ["overall"], ["decay 1"], DECAYS),
    "A decay below 1 costs little": (NO_WORSE, ["overall"], DECAYS, ["decay 1"]),
    "Longer subsequences help only slightly": (SLIGHT, ["overall"], ["n = 3"], ["n = 1"]),
    "The tag is inconsequential": (ALIKE, ["overall"], ["with the tag"], ["without"]),
    "The tag helps slightly": (SLIGHT, ["overall"], ["with the tag"], ["without"]),
    "Essays: the type score is reached": (NO_WORSE, TYPE, [JOINT], ["the paper's"]),
    "Essays: the link score is reached": (NO_WORSE, LINK, [JOINT], ["the paper's"]),
    "Essays: the best on all 7 metrics": (BETTER, LINKS + TYPES, [JOINT], STAB),
    "The model beats the ILP on links": (BETTER, LINK, [JOINT], ["ILP Joint Model"]),
    "The model beats the ILP on types": (BETTER, TYPE, [JOINT], ["ILP Joint Model"]),
    "Joint training is vital": (VITAL, LINK, [JOINT], ["Single-Task Model"]),
    "The decoder helps links": (BETTER, LINK, [JOINT], ["Joint Model No Seq2Seq"]),
    "The decoder helps types": (BETTER, TYPE, [JOINT], ["Joint Model No Seq2Seq"]),
    "The FC layer is crucial, at dropout 0.9": (VITAL, LINK, [JOINT], [NO_FC]),
    "The FC layer is crucial, dropout tuned": (VITAL, LINK, [f"{JOINT}, tuned"], [f"{NO_FC}, tuned"]),
    "Sigmoid beats relu and elu": (BETTER, LINK, [JOINT], [f"{JOINT}, relu", f"{JOINT}, elu"]),
    "The bag of words helps links most": (BETTER, LINK, ["No structural", "No Embeddings"], ["No BOW"]),
    "Structure helps links least": (BETTER, LINK, ["No structural"], ["No BOW", "No Embeddings"]),
    "Bag of words and structure help types": (BETTER, TYPE, [JOINT], ["No BOW", "No structural"]),
    "Embeddings help types least": (BETTER, TYPE, ["No Embeddings"], ["No BOW", "No structural"]),
    "Average pooling is worst": (BETTER, LINK, ["Only Max Emb", "Only Min Emb"], ["Only Avg Emb"]),
    "Max pooling alone is on par": (ALIKE, LINK, [JOINT], ["Only Max Emb"]),
    "The shortest paragraphs are linked best": (BETTER, LINK, ["1-3"], ["4-7", "8-11"]),
    "Microtexts: the link score is reached": (NO_WORSE, LINK, [JOINT], ["the paper's"]),
    "Microtexts: it beats MP+p on links": (BETTER, LINK, [JOINT], ["MP+p"]),
    "Microtexts: the best on all 3 link metrics": (BETTER, LINKS, [JOINT], ["Simple", "Best EG", "MP+p", *STAB]),
    "The model beats the ILP's printed link score": (BETTER, LINK, [JOINT], ["the paper's ILP Joint Model"]),
    "Folds over sentences flatter the kernel": (BETTER, ["overall"], ["over sentences"], ["grouped by text"]),
} | {
    f"Tuned, on unseen texts: {words} in {name}": (BETTER, [metric], [first], [second])
    for metric, name in [("overall", "accuracy"), ("macro_f1", "macro F1")]
    for words, first, second in [
        ("the kernel beats TF-IDF", "Kernel, n = 2", "TF-IDF"),
        ("n = 3 beats n = 1", "Kernel, n = 3", "Kernel, n = 1"),
    ]
}


def is_true(claim, scores):
    least, most = claim.region(0.02)
    return least < min(claim.differences(scores)) < most


@pytest.mark.parametrize("words", AT_STAKE)
def test_the_direction_and_size_of_each_claim(words):
    claim, (pattern, metrics, first, second) = CLAIMS[words], AT_STAKE[words]

    def world(gain):
        return {name: dict.fromkeys(metrics, 0.5 + gain * (name in first)) for name in first + second}

    assert tuple(is_true(claim, world(gain)) for gain in (-0.1, -0.01, 0.01, 0.1)) == pattern
    for name, metric in product(first + second, metrics):  # one comparison that goes the other way refutes it
        scores = world(0.1 if pattern[-1] else 0.01)
        scores[name][metric] = 0 if name in first else 1
        assert not is_true(claim, scores)


def test_conclusions_are_harder_if_fewer_of_them_are_found():
    (words,) = CLAIMS.keys() - AT_STAKE.keys()
    assert is_true(CLAIMS[words], {"n = 2": {"Premise": 0.8, "Conclusion": 0.2}})
    assert not is_true(CLAIMS[words], {"n = 2": {"Premise": 0.2, "Conclusion": 0.8}})


def test_the_papers_own_numbers_bear_its_claims_out():
    with_numbers = [claim for claim in potash.ESSAY_CLAIMS if claim.place != "footnote 1"]
    assert all(is_true(claim, potash.PUBLISHED_ESSAYS) for claim in with_numbers)
    assert all(is_true(claim, potash.PUBLISHED_MICROTEXTS) for claim in potash.MICROTEXT_CLAIMS)


@pytest.mark.parametrize(
    ("meaning", "low", "high", "published", "verdict"),
    [
        ("better", 0.001, 0.05, None, "holds"),
        ("better", 0.001, 0.01, 0.04, "holds"),
        ("better", -0.01, 0.05, None, "inconclusive"),
        ("better", -0.01, 0.05, 0.04, "inconclusive"),
        ("better", -0.01, 0.03, 0.04, "smaller than published"),
        ("better", -0.007, 0.007, 0.04, "negligible"),
        ("better", -0.03, 0.007, None, "inconclusive"),
        ("better", -0.05, -0.01, 0.04, "does not hold"),
        ("much better", 0.001, 0.015, 0.06, "does not hold"),
        ("much better", 0.01, 0.03, 0.06, "smaller than published"),
        ("slightly better", 0.005, 0.015, None, "holds"),
        ("slightly better", -0.005, 0.015, None, "negligible"),
        ("slightly better", 0.05, 0.06, None, "does not hold"),
        ("slightly better", -0.019, -0.01, None, "does not hold"),
        ("alike", -0.01, 0.01, None, "holds"),
        ("alike", -0.03, 0.0, 0.001, "inconclusive"),
        ("alike", 0.03, 0.05, None, "does not hold"),
        ("no worse", -0.01, 0.0, None, "holds"),
        ("better", math.nan, math.nan, 0.04, "inconclusive"),
    ],
)
def test_the_rule_of_the_scorecard(meaning, low, high, published, verdict):
    assert Claim("", meaning, "", []).verdict(Interval(0, low, high), 0.02, published) == verdict


def counts(right):
    """Documents with ten links each, of which so many are found and the others misplaced."""
    wrong = 10 - np.array(right)
    return pd.DataFrame({"link tp": right, "link fp": wrong, "link fn": wrong}, [f"d{n}" for n in range(len(right))])


def beats(*first):
    return Claim("", "better", "", pairs(first, ["b"], "link"))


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
    assert card.cells().set_index("metric").ours[["holds", "general_holds"]].tolist() == [1, 0]


def test_the_seeds_error_is_that_of_a_mean_over_the_runs_and_leaves_the_data_alone():
    by_seed, fixed = pd.DataFrame({"x": [0.70, 0.71, 0.76]}), pd.DataFrame({"x": [0.5] * 20001})
    draws = with_seed_error(fixed, by_seed, 5, np.random.default_rng(0)).x
    assert draws[0] == 0.5 and draws.std() == pytest.approx(by_seed.x.std() / math.sqrt(5), rel=0.03)
    assert with_seed_error(fixed, by_seed[:1], 5, np.random.default_rng(0)).equals(fixed)


def test_equal_systems_differ_in_about_one_interval_of_twenty_only_if_the_seed_is_counted():
    """As on the essays: one run in each of five folds, and five other seeds. A seed shifts all of a run's documents."""
    random, found = np.random.default_rng(0), Counter()
    weights = Resampling(range(200), 200).weights / 200

    def runs():
        return random.normal(0, 0.15, (5, 1)) + random.normal(0, 1, (5, 40))

    for _ in range(300):
        alone = [pd.DataFrame({"x": weights @ runs().ravel()}) for _system in "ab"]
        both = [with_seed_error(each, pd.DataFrame({"x": runs().mean(axis=1)}), 5, random) for each in alone]
        for name, (first, second) in {"documents alone": alone, "with the seed": both}.items():
            _, low, high = percentile_interval((first.x - second.x).to_numpy())
            found[name] += (low > 0 or high < 0) / 300
    assert 0.005 < found["with the seed"] < 0.06 and found["documents alone"] > 0.12, found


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
    finding = Finding("", Claim("", "much better", "", []), {GENERAL: Answer(Interval(0, low, high), 5)})
    line = dict(zip(*Scorecard([finding], margin).grid(), strict=True))
    assert [line["True if"], line["95% interval"], line["Verdict"]] == shown


@pytest.mark.parametrize("ask", [lambda study: potash.findings(study, 100), potash.own_findings])
def test_a_part_of_a_repetition_gives_no_interval(ask):
    with pytest.raises(InputError, match="folds=7, but an interval needs whole repetitions"):
        ask(Potash(None, PROFILES["standard"], folds=7))
