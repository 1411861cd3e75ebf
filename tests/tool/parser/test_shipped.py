"""The parsers that come in the package are those that were scored, and do what their cards say."""

import re
import textwrap

import pandas as pd
import pytest

import argmine
from argmine import corpora
from argmine.errors import UnavailableError
from argmine.metrics.f1 import f1_scores, total_f1
from argmine_papers.examples import ESSAY
from argmine_papers.paths import shipped
from argmine_papers.potash.experiments import Potash
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.runner import Runner
from argmine_papers.runs.store import Store
from argmine_tool.evaluation.diagnosis import verdicts
from argmine_tool.evaluation.matching import count_table
from argmine_tool.parser.corpus import divided
from argmine_tool.parser.experiments import everyday
from argmine_tool.parser.experiments.benchmarks import run_of
from argmine_tool.parser.experiments.experiments import GIVEN, RAW_TEXT, Parsing
from argmine_tool.parser.experiments.models import MODELS, WEB, Models
from argmine_tool.parser.fitting import identity
from argmine_tool.parser.settings import SHIPPED, Settings
from argmine_tool.parser.store import PARSERS
from argmine_tool.view import conventions
from argmine_tool.view.terminal import tree
from support import ROOT, missing, notes

SENTENCE = "Smoking should be banned because it harms others."
NAMES = ["general", "open", "multilingual", "essays", "cdcp"]


@pytest.fixture(scope="module")
def record():
    return Store(shipped("results")).get(Parsing(Potash(None, PROFILES["standard"])).run("essays", "official"))


@pytest.fixture(scope="module")
def essays(shipped_parser):
    return argmine.load("essays")


def benchmark_record(name):
    return Models(Runner(Store(shipped("results"))), PROFILES["standard"]).record(name)


@pytest.mark.slow
def test_the_weights_are_those_of_the_records(record):
    weights = {path.parent.name: path.read_bytes() for path in SHIPPED.glob("*/weights.safetensors")}
    descriptions = {name: PARSERS.load(SHIPPED / name)[0] for name in weights}
    digests = {name: each.training.get("rounded_from", each.weights_sha256) for name, each in descriptions.items()}
    assert digests == {name: benchmark_record(name)["training"].weights_sha256.iloc[0] for name in NAMES}
    assert digests["essays"] == record["training"].weights_sha256.iloc[0]
    assert sum(map(len, weights.values())) < 19e6


def test_essays_gives_the_recorded_counts_again(essays, record, real_corpora):
    test = set(corpora.split("essays", "official")[1][:16])
    counts = count_table(*essays.compare([each for each in corpora.load("essays") if each.id in test]))
    # Another processor, or the float32 that some need, decides about 2% of these 250 components the other way.
    pd.testing.assert_series_equal(counts.sum(), record["test"].loc[counts.index, counts.columns].sum(), atol=8, rtol=0)


@pytest.mark.parametrize(("name", "test"), [("general", "microtexts"), ("multilingual", "microtexts-de")])
def test_the_others_give_their_recorded_links_again(name, test, real_corpora):
    try:
        gold, parser = corpora.load(test), argmine.load(name)
    except UnavailableError:
        missing(f"the encoder of {name}, from the Hugging Face hub or its cache")
    with notes() as told:
        parses = list(parser.parse_all(gold))
    assert told == []
    assert all(len(each.relations) == len(each.parents()) for each in parses)
    recorded = f1_scores(benchmark_record(name)["counts"]).at[test, "unlabelled"]
    assert argmine.evaluate(gold, parses, unlabelled=True)["edge_f1_50"] == pytest.approx(recorded, abs=0.025)


def test_cdcp_gives_its_recorded_edges_again_and_owes_nothing_to_another_corpus(shipped_parser, real_corpora):
    parser, gold = argmine.load("cdcp"), corpora.load("cdcp:test")
    facts = parser.description.training
    assert (facts["identity"], facts["started_from"]) == (identity(*divided("cdcp"), Settings(epochs=6)), None)
    parses = list(parser.parse_all(gold))
    assert any(len(each.relations) > len(each.parents()) for each in parses)
    recorded = f1_scores(benchmark_record("cdcp")["counts"]).at["cdcp:test", "edge"]
    assert argmine.evaluate(gold, parses)["edge_f1"] == pytest.approx(recorded, abs=0.025)


@pytest.mark.parametrize("name", ["general", "open"])
def test_the_everyday_parsers_give_their_recorded_counts_on_web_again(name, shipped_parser, real_corpora):
    gold = corpora.load("web:test")[::3]
    parses = list(argmine.load(name).parse_all(gold))
    counts = everyday.counts(gold, parses, gold).filter(regex="^(links|claims|rightly|wrongly)")
    recorded = Store(shipped("results")).get(run_of(MODELS[name][0], [WEB]))[WEB].loc[counts.index, counts.columns]
    # On another processor a text may get another main claim, and with it other links.
    pd.testing.assert_series_equal(counts.sum(), recorded.sum(), atol=3, rtol=0.25)


@pytest.mark.parametrize("name", ["general", "open"])
def test_a_text_that_argues_nothing_has_no_components(name, shipped_parser):
    plain = [
        "What time does the pharmacy close on Sundays?",
        "Preheat the oven. Rub the butter into the flour, add the sugar, and bake for twenty minutes.",
        "The committee met on Tuesday and approved the minutes. Its next meeting is in May.",
    ]
    *empty, argued = argmine.load(name).parse_all([*plain, SENTENCE])
    assert argued.relations and not any(each.components for each in empty)


def test_the_views_doubt_the_links_that_the_records_count_as_doubtful():
    assert conventions.DOUBTFUL == everyday.DOUBTFUL


@pytest.mark.parametrize("name", ["general", "open"])
def test_the_everyday_parsers_have_the_labels_of_essays(name):
    ours, theirs = PARSERS.load(SHIPPED / name)[0].scheme, PARSERS.load(SHIPPED / "essays")[0].scheme
    assert (ours.types, ours.links, ours.attributes) == (theirs.types, theirs.links, theirs.attributes)
    assert not ours.several_targets


def test_the_default_finds_the_argument_in_one_sentence(shipped_parser):
    parsed = shipped_parser.parse(SENTENCE)
    found = [(each.type, each.text) for each in parsed.components]
    assert found == [("Claim", "Smoking should be banned"), ("Premise", "it harms others")]
    assert [(each.source, each.type, each.target) for each in parsed.relations] == [("T2", "supports", "T1")]


def test_the_record_has_the_whole_training_time(record):
    assert record.origin["seconds"] >= record["training"].seconds.iloc[0]


def test_the_card_shows_the_recorded_scores(record):
    scores = total_f1(record["test"])[["edge", "relation/attack", *RAW_TEXT[1:4], *GIVEN, "polarity_attack"]].tolist()
    for part in ("component", "relation"):
        bins = record["calibration"].filter(like=part, axis=0)
        scores.append((bins.right - bins.confidence).abs().sum() / bins["count"].sum())
    card = (SHIPPED / "essays/README.md").read_text("utf-8")
    assert re.findall(r"\*\*(\.\d+)\*\*", card) == [f"{score:.3f}"[1:] for score in scores]
    assert f"`{record['training'].scored_in.iloc[0]}`" in card


def test_its_curves_are_those_of_the_development_essays(essays, real_corpora):
    found = verdicts(essays.compare(corpora.load("essays:dev"))[0]).groupby("part").mean()
    assert found.confidence.tolist() == pytest.approx(found.right.tolist(), abs=0.03)


def test_the_manual_shows_real_parses(shipped_parser, essays):
    def without_confidences(text):
        return re.sub(r" \d+%|[\s│]+", "", text)

    for page, parser, text in (("README.md", shipped_parser, SENTENCE), ("docs/parsing.md", essays, ESSAY)):
        written = without_confidences((ROOT / page).read_text("utf-8").replace("\n>", "\n"))
        assert without_confidences(text) in written
        assert without_confidences(tree(parser.parse(text)).partition("\n")[2]) in written


def test_wrapping_changes_nothing_but_the_offsets(shipped_parser):
    wrapped = "\r\n\r\n".join("\r\n".join(textwrap.wrap(line, 60)) for line in ESSAY.splitlines())
    assert tree(shipped_parser.parse(wrapped)) == tree(shipped_parser.parse(ESSAY))
