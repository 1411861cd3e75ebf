import json

import pytest

import argmine
from argmine.errors import InputError
from support import notes, read_one, save

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

RECORDS = [{"ID": 7, "Text": "Go.", "age": 30}, {"age": 9}, {"ID": None, "Text": "Stay &amp; see.", "age": None}]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", "\n".join(map(json.dumps, RECORDS))), ("a.json", json.dumps(RECORDS, indent=1))],
    ids=["lines", "array"],
)
def test_records_give_the_documents_of_their_table(tmp_path, name, content):
    save(tmp_path, {name: content, "a.csv": "ID,Text,age\n7,Go.,30\n,,9\n,Stay &amp; see.,"})
    with notes() as told:
        found = argmine.read(tmp_path / name)
    assert told[0].endswith("rows without a text (1)")
    assert [(each.id, each.text) for each in found] == [("7", "Go."), ("a-3", "Stay & see.")]
    assert found == argmine.read(tmp_path / "a.csv")


def test_nested_fields_and_lists(tmp_path):
    record = {"post": {"body": "Go.", "open": True}, "tags": ["bus", "rail"]}
    document = read_one(tmp_path, "a.jsonl", json.dumps(record), text_column="post.body")
    assert (document.text, document.metadata) == ("Go.", {"post.open": "true", "tags": "bus; rail"})


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"body": "Go."}', "--text-column.*body"), ('{"text": ["Go", "."]}', "holds a list"), ('["Go."]', "neither")],
)
def test_json_without_texts_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_one(tmp_path, "a.json", content)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>Go.</p>\n<p class='a'>It is <b>late</b>&nbsp;now.</p>", "Go.\n\nIt is late\xa0now."),
        ("Go.<BR />3 < 5 &lt; 7\nNow.", "Go.\n3 < 5 < 7\nNow."),
        ("<ul><li>10<sup>6</sup></li><li>Go <s>not</s></li></ul>", "10⁶\n\nGo"),
        ("Dear <name>,<br>if a<b and c>d", "Dear <name>,\nif a<b and c>d"),
        ("It&#x2019;s  R&D; see ?a=1&copy=2", "It’s  R&D; see ?a=1&copy=2"),
        ("See ?a=1&copy=2<br>Go.", "See ?a=1&copy=2\nGo."),
        ("Type <b> for bold, or <script>go()</script>", "Type <b> for bold, or <script>go()</script>"),
    ],
)
def test_html_in_a_cell_is_decoded_and_all_else_stays(tmp_path, cell, text):
    assert read_one(tmp_path, "a.jsonl", json.dumps({"text": cell})).text == text
