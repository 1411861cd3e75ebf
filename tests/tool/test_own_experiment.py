"""Notebook 13, and what it needs around its experiment."""

import subprocess
import sys
from dataclasses import replace

import nbformat
import pandas as pd
import pytest

import argmine
from argmine import Component, Document, Relation
from argmine.text.annotation import BLANK, MODEL
from argmine_tool import own_experiment
from support import ROOT, component, debate, notes

SAMPLE = argmine.corpora.load("sample")
TOPICS = ["Die Brücke", "Die Schule", "Die Bücherei", "Die Straße", "Die Halle", "Die Kirche"]


def german(topic):
    parts = [f"{topic} sollte saniert werden", "sie ist alt und sehr baufällig", "das kostet die Stadt viel Geld"]
    text = f"Wir haben lange darüber gesprochen. {parts[0]}, denn {parts[1]}.\n\nAber {parts[2]}."
    kinds = ["These", "Grund", "Grund"]
    components = [component(text, f"T{at + 1}", kinds[at], parts[at]) for at in range(3)]
    relations = [Relation("R1", "T2", "T1", "pro"), Relation("R2", "T3", "T1", "contra")]
    return Document(f"text{TOPICS.index(topic)}", text, components, relations)


GERMAN = list(map(german, TOPICS))


def test_only_english_gets_the_english_tagger():
    with notes() as said:
        assert own_experiment.choose_tagger(SAMPLE) == MODEL and not said
        assert own_experiment.choose_tagger(GERMAN + SAMPLE[:6]) == BLANK
    assert "6 of 12 texts are not in English, but mostly in German" in said[0]


def test_links_between_paragraphs_make_the_document_the_passage():
    assert [own_experiment.choose_scope(each) for each in (SAMPLE, GERMAN)] == ["paragraph", "document"]


def test_what_cannot_be_expressed_is_counted():
    more = [Relation("R5", "T6", "T1", "support"), Relation("R6", "T2", "T5", "support")]
    document = debate()
    document = replace(
        document,
        components=[*document.components, Component("T6", "Premise", "Danger is bad")],
        relations=[*document.relations, *more],
    )
    _, *lines = own_experiment.inexpressible([document, GERMAN[0]], BLANK, "paragraph")
    assert [(what, number) for _, what, number, _ in lines] == [
        ("implicit propositions", "1 of 9"),
        ("links from or to them", "1 of 8"),
        ("the labels of links", "7 of 7"),
        ("links that are further links of a component that has one", "1 of 7"),
        ("links that leave their paragraph", "1 of 7"),
        ("undercuts and linked premises", "2 of 7"),
        ("links", "7 of 7"),
        ("components that share a sentence", "4 of 8"),
    ]


@pytest.mark.slow
def test_the_notebook_runs_on_a_german_brat_folder(tmp_path):
    argmine.write([*GERMAN, Document("blank", "Noch nicht annotiert.")], tmp_path / "korpus", "brat")
    parameters = {"corpus": "korpus", "epochs": "1", "folds": "2", "out": "result"}
    command = [sys.executable, "-m", "papermill", ROOT / "notebooks/13-your-experiment.ipynb", "out.ipynb"]
    command += [part for pair in parameters.items() for part in ("-p", *pair)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cells = nbformat.read(tmp_path / "out.ipynb", as_version=4).cells
    said = "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", ()))
    assert "1 of 7 documents are left out" in said and "tagged by blank. A passage is a document" in said
    links = pd.read_csv(tmp_path / "result/figures/own/links.csv").query("metric == 'link'").set_index("row").ours
    assert links["Link to first"] == 1 and {"Joint Model", "Mine"} < set(links.index)
    assert links["Link to previous"] == 0.5 and "ILP Joint Model" not in links  # which needs the type Claim
    assert set(argmine.collect(tmp_path).name) == {"own/links", "own/sentences"}
