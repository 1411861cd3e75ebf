"""Small, model-written files that argmine 0.2.0 got wrong, each with its right value."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import argmine
from argmine.text.paragraphs import paragraphs
from support import notes

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")
CASES = Path(__file__).parent / "cases"


def read(name):
    (document,) = argmine.read(CASES / name)
    return document


@pytest.mark.parametrize(
    ("name", "spans"),
    [
        ("xaif-reworded-highlight", [((6, 29),), ((34, 57),)]),
        ("aif-locution-anchors", [((5, 28),), ((33, 56),)]),
        ("aif-number-changed", [(), ((28, 43),)]),
        ("ova-nodes/en.json", [((0, 21),), ((31, 57),)]),
        ("ova-nodes/ova2.json", [((0, 1),)]),
        ("aml-no-identifier", [((0, 5),)]),
        ("brat-overlapping-fragments", [((6, 29),)]),
        ("brat-zero-width", [((6, 29),), ((34, 57),)]),
        ("brat-no-quote", [((0, 9),)]),
        ("tsv3-read-as-table", [((10, 21),)]),
    ],
)
def test_spans(name, spans):
    assert [each.spans for each in read(name).components] == spans


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("conll-token-with-space", ["Cars cost 10 000 in New York ."]),
        ("tsv-quote", ['"Ban cars, they said', "Cars pollute.", 'My screen is 27"', "Bikes are good."]),
        ("csv-total-row", ["Cars should go because they stink."]),
        ("tsv3-read-as-table", ["This text argues well."]),
        ("encodings/ru.txt", ["Школа должна начинаться позже."]),
        ("encodings/declared.aml", ["Żółć łąka"]),
    ],
)
def test_texts(name, texts):
    assert [each.text for each in argmine.read(CASES / name)] == texts


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("aif-direct-edge", "edges that join two propositions with no scheme node between them (1)"),
        ("aif-scheme-chain", "scheme nodes that lead from no proposition, or to none (2)"),
        ("brat-zero-width", "empty spans, such as T3 (1)"),
        ("csv-total-row", "rows without a text (1)"),
        ("encodings/rows.csv", "not valid UTF-8, read as Windows-1252"),
    ],
)
def test_notes(name, phrase):
    with notes() as told:
        argmine.read(CASES / name)
    assert phrase in told[0]


def test_labels_and_relations():
    reworded = read("xaif-reworded-highlight").components[0]
    assert reworded.attributes == {"proposition": "The town needs more bike lanes"}
    assert [each.type for each in read("aif-rephrase-premise").components] == ["Claim", "Claim"]
    labelled = read("aml-labels").components
    assert [each.attributes for each in labelled] == [{"nodelabel": "doubtful"}, {"supportlabel": "weak"}]
    assert [(each.source, each.target) for each in read("brat-role-order").relations] == [("T2", "T1")] * 2
    eger = read("conll-eger-four-part-label")
    assert (eger.components[0].type, eger.components[0].attributes) == ("Claim", {"Stance": "For"})
    assert eger.relations == (argmine.Relation("R1", "T1", "T2", "Support"),)


def test_a_paragraph_separator_is_as_good_as_a_blank_line():
    first, second = (each.text for each in argmine.read(CASES / "parse-u2029-paragraphs"))
    assert [first[a:b] for a, b in paragraphs(first)] == [second[a:b] for a, b in paragraphs(second)]


def test_a_span_over_a_line_break_is_cut_for_brat_and_comes_back_whole(tmp_path):
    argmine.write(document := read("brat-writer-newline"), tmp_path, "brat")
    assert (tmp_path / "a.ann").read_text() == "T1\tClaim 0 12;13 23\twe need more bike lanes\n"
    assert argmine.read(tmp_path) == [document]


@pytest.mark.parametrize("kind", ["brat", "xaif", "aif"])
def test_windows_line_ends_come_back(tmp_path, kind):
    argmine.write(document := read("crlf-roundtrip"), tmp_path, kind)
    (back,) = argmine.read(tmp_path)
    assert back.text == document.text
    assert [each.spans for each in back.components] == [each.spans for each in document.components]


def test_a_repeated_sentence_moves_in_aif_with_a_note_and_stays_in_xaif(tmp_path):
    with notes() as told:
        argmine.write(read("aif-repeat"), tmp_path / "aif", "aif")
    assert "spans, which move or are lost (1)" in told[0]
    argmine.write(read("aif-repeat"), tmp_path / "xaif", "xaif")
    assert argmine.read(tmp_path / "xaif")[0].components[0].spans == ((42, 68),)


@pytest.mark.parametrize("kind", ["json", "brat", "aif", "xaif", "conll"])
def test_a_document_may_have_the_name_of_paperwork(tmp_path, kind):
    documents = argmine.read(CASES / "readme-id")
    argmine.write([*documents, replace(documents[0], id="README")], tmp_path, kind)
    assert [each.id for each in argmine.read(tmp_path)] == ["README", "license", "tax"]


def test_files_of_one_name_in_two_folders(run):
    output = run("convert", CASES / "id-collide/2023", CASES / "id-collide/2024", "--to", "json")[1]
    assert [json.loads(line)["id"] for line in output.splitlines()] == ["2023/e1", "2024/e1"]
