"""Sentences and clauses as notebook 14 classifies them."""

from dataclasses import replace

import pytest

import argmine
from argmine import Document
from argmine.text.annotation import MODEL
from argmine_papers.rooney.methods import text_groups
from argmine_papers.rooney.units import labelled_units
from support import component, missing

SAMPLE = argmine.corpora.load("sample")


def test_sentences_have_the_labels_and_tokens_of_the_papers_experiments():
    units, sentences = labelled_units(SAMPLE, "blank"), argmine.text.sentences(SAMPLE, model="blank")
    assert list(zip(units.text, units.tokens, units.label, strict=True)) == [
        (each.document, each.tokens, each.label) for each in sentences
    ]


def test_a_repeated_text_counts_once():
    copies = [SAMPLE[0], SAMPLE[1], replace(SAMPLE[0], id="copy", text=SAMPLE[0].text.upper() + " !")]
    assert text_groups(copies) == ["sample01", "sample02", "sample01"]
    assert set(labelled_units(copies, "blank").text) == {"sample01", "sample02"}


def test_a_clause_keeps_three_words_and_its_words_are_counted_by_role():
    text = "Note: we should go home; the shop is shut, I hear; sadly."
    parts = [
        component(text, "T1", "Conclusion", "we should go home"),
        component(text, "T2", "Premise", "the shop is shut"),
    ]
    units = labelled_units([Document("note", text, parts)], "blank", "clause")
    assert units[["label", "words", "Premise", "Conclusion", "None"]].to_numpy().tolist() == [
        ["Conclusion", 5, 0, 4, 1],
        ["Premise", 7, 4, 0, 3],
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "clauses",
    [
        ["the road should close", "because many children cross it ."],
        ["although the plan is costly ,", "the town needs a bridge ."],
        ["the bus is cheap ,", "but the train is much faster ."],
        ["the man who sold the car left the town and moved abroad ."],
    ],
)
def test_the_parser_finds_the_clauses(clauses):
    if not pytest.importorskip("spacy").util.is_package(MODEL):
        missing(MODEL)
    text = " ".join(clauses).replace(" ,", ",").replace(" .", ".").capitalize()
    units = labelled_units([Document("note", text, [component(text, "T1", "Claim", text)])], MODEL, "clause")
    assert [" ".join(word for word, _, _ in tokens) for tokens in units.tokens] == clauses
