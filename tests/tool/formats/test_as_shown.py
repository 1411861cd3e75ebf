"""Small, model-written files whose text differs from what a naive reader gives. `expected.json` has what is right."""

import json
from pathlib import Path

import pytest

import argmine
from argmine.text.paragraphs import paragraphs
from argmine_tool.parser.language import languages

CASES = Path(__file__).parent / "cases/as-shown"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_text_is_what_the_file_shows(run, name):
    expected = EXPECTED[name]
    status, output, errors = run("convert", CASES / name, "--to", "json", *expected.get("args", ()))
    assert status == ("error" in expected) and expected.get("error", "") in errors
    documents = list(map(json.loads, output.splitlines()))
    texts = [each["text"] for each in documents]
    if "metadata" in expected:
        assert all(
            value in each["metadata"].values() for value, each in zip(expected["metadata"], documents, strict=True)
        )
    if "texts" in expected:
        assert list(map(str.split, texts)) == list(map(str.split, expected["texts"]))
    if "paragraphs" in expected:
        assert len(paragraphs(texts[0])) == expected["paragraphs"]
    words = " ".join(" ".join(texts).split())
    assert all(" ".join(each.split()) in words for each in expected.get("has", ()))
    assert not any(each in words for each in expected.get("lacks", ()))


def test_struck_out_words_are_left_out_with_a_note(run):
    _, output, errors = run("convert", CASES / "struck-through.docx", "--to", "json")
    assert json.loads(output)["text"] == "Cars should be banned." and "struck-out text (1)" in errors


def test_the_feature_named_label_is_the_type():
    (document,) = argmine.read(CASES / "two-features.tsv")
    assert [(each.type, each.attributes) for each in document.components] == [
        ("Claim", {}),
        ("Premise", {"EvidenceType": "anecdote"}),
    ]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ((CASES / "hindi.txt").read_text("utf-8"), "Hindi"),
        ("শহরের কেন্দ্রে গাড়ি নিষিদ্ধ করা উচিত, কারণ তারা বায়ু দূষিত করে।", "Bengali"),
        ("பள்ளிகள் தாமதமாக தொடங்க வேண்டும், ஏனெனில் மாணவர்களுக்கு தூக்கம் தேவை.", "Tamil"),
        ("学校应该晚点上课，因为学生需要更多的睡眠。", "Chinese"),
        ("Ja, finde ich.\nNein, warum denn?\nWeil es zu teuer ist.\nDas stimmt doch nicht.", "German"),
    ],
)
def test_languages(text, language):
    assert languages(text) == [language]
