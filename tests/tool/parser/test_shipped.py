"""The parsers that come in the package are those that were scored, and do what their cards say."""

import re
import textwrap

import pandas as pd
import pytest

import argmine
from argmine import corpora
from argmine.errors import UnavailableError
from argmine.metrics.f1 import by_document
from argmine_papers.examples import ESSAY
from argmine_papers.paths import shipped
from argmine_papers.runs.record import Record
from argmine_tool.parser.corpus import divided
from argmine_tool.parser.experiments import scoring
from argmine_tool.parser.experiments.tables import SCORED_ON, TESTS
from argmine_tool.parser.fitting import identity
from argmine_tool.parser.settings import SHIPPED, Settings
from argmine_tool.parser.store import PARSERS
from argmine_tool.view import conventions
from argmine_tool.view.terminal import tree
from support import ROOT, missing

SENTENCE = "Smoking should be banned because it harms others."
MINUTES = """\
Minutes of the parish meeting, 4 March. The meeting opened at 7.30 pm in the village hall. Present were Mrs Allen \
(chair), Mr Brook, Dr Chan, Ms Davies and the clerk. Apologies were received from Mr Evans. The minutes of the \
February meeting were read and signed.

The clerk reported that the balance at 28 February stood at 14,210 pounds. Three payments were made during the \
month: grass cutting, hall hire and the annual insurance premium. The audit will take place on 12 May. The precept \
is due in April.

Two planning applications had been received. The first concerns a rear extension at 14 Mill Lane. The second \
concerns the felling of an ash tree at the Old Rectory. Both may be inspected at the district office until 20 \
March.

The footpath warden walked all eleven paths in February. The stile on path 6 has been replaced by a gate. The \
bridge on path 9 was inspected by the county engineer on 17 February. New waymarkers were fixed on paths 2 and 3.

The spring litter pick is on Saturday 22 March, starting from the car park at 10 am. Gloves and bags are provided. \
The fete committee meets on 2 April. The next parish meeting is on 1 April at 7.30 pm."""


@pytest.fixture(scope="module")
def essays(shipped_parser):
    return argmine.load("essays")


def record_file(name, test):
    (path,) = shipped("results").glob(f"{scoring.run_of(name, TESTS[test]).key}.*json")
    return path


def test_the_records_are_those_of_the_shipped_weights_and_thresholds():
    assert SCORED_ON.keys() == {path.parent.name for path in SHIPPED.glob("*/parser.json")}
    expected = {record_file(name, test) for name, tests in SCORED_ON.items() for test in tests}
    assert expected == set((shipped("results") / scoring.METHOD.name).glob("*.json"))
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/weights.safetensors")) < 19e6


@pytest.mark.parametrize(
    ("name", "test", "texts"),
    [
        ("general", "Web", 30),
        ("open", "Web", 30),
        ("multilingual", "German microtexts", 30),
        ("essays", "Essays", 10),
        ("cdcp", "CDCP", 30),
    ],
)
def test_each_parser_gives_its_recorded_counts_again(name, test, texts, real_corpora):
    try:
        parser, gold = argmine.load(name), corpora.load(TESTS[test])
    except UnavailableError:
        missing(f"the encoder of {name}, from the Hugging Face hub or its cache")
    raw, given = parser.compare(gold[:: len(gold) // texts][:texts])
    counts = by_document((a.gold.id, scoring.at_half_overlap(a, b)) for a, b in zip(raw, given, strict=True))
    counts = counts.filter(regex="^(links|given|rightly|wrongly)")
    recorded = Record.read(record_file(name, test))["half overlap"].loc[counts.index, counts.columns]
    # On another processor a text may get another main claim, and with it other links.
    pd.testing.assert_series_equal(counts.sum(), recorded.sum(), atol=3, rtol=0.15)
    several_targets = any(len(each.predicted.relations) > len(each.predicted.parents()) for each in raw + given)
    assert several_targets == (name == "cdcp")


def test_cdcp_owes_nothing_to_another_corpus(real_corpora):
    facts = PARSERS.load(SHIPPED / "cdcp")[0].training
    assert (facts["identity"], facts["started_from"]) == (identity(*divided("cdcp"), Settings(epochs=6)), None)


@pytest.mark.parametrize("name", ["general", "open"])
def test_a_text_that_argues_nothing_has_no_components(name, shipped_parser):
    plain = [
        "What time does the pharmacy close on Sundays?",
        "Preheat the oven. Rub the butter into the flour, add the sugar, and bake for twenty minutes.",
        "The committee met on Tuesday and approved the minutes. Its next meeting is in May.",
    ]
    *empty, argued = argmine.load(name).parse_all([*plain, SENTENCE])
    assert argued.relations and not any(each.components for each in empty)


@pytest.mark.parametrize("name", ["general", "open"])
def test_an_answer_that_says_nothing_is_no_claim_and_a_short_demand_is(name, shipped_parser):
    nothing, demands = ["N/A", "Nothing to add", "Not applicable", "Yes"], ["Keep the library open."]
    parses = argmine.load(name).parse_all(nothing + demands)
    assert [each.text for each in parses if each.components] == demands


@pytest.mark.parametrize("name", ["general", "open"])
def test_an_argument_after_plain_paragraphs_is_found(name, shipped_parser):
    argument = "We urge the committee to keep the library open, because it is the only free place to study."
    parsed = argmine.load(name).parse(f"{MINUTES}\n\n{argument}")
    assert parsed.components and all(each.text in argument for each in parsed.components)
    if name == "general":  # for `open` the whole text lies at the gate's threshold, and read whole it gives no link
        assert len(parsed.relations) == 1
    assert not argmine.load(name).parse(MINUTES).components


def test_the_views_doubt_the_links_that_the_records_count_as_doubtful():
    assert conventions.DOUBTFUL == scoring.DOUBTFUL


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
