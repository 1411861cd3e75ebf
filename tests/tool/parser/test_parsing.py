import io
import json
import re
import sys
import textwrap
from dataclasses import replace

import pytest
from hypothesis import given

import argmine
from argmine import Component, Document, corpora
from argmine.errors import InputError
from argmine_tool.io.registry import WRITERS
from argmine_tool.parser.api import Parser
from argmine_tool.parser.tokens import tokenize
from strategies import documents
from support import debate, save

SAMPLE = corpora.load("sample")
ESSAY = SAMPLE[0].text


@pytest.fixture(scope="module")
def parser(tiny_model):
    return argmine.load(tiny_model)


@pytest.fixture
def parse(run, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(save(tmp_path, {"in/a.txt": ESSAY, "in/deep/b.md": SAMPLE[1].text}))
    return lambda *arguments: run("parse", *arguments, "--model", tiny_model)


def shape(document):
    """A graph without its offsets."""
    assert all(document.text[slice(*each.spans[0])] == each.text for each in document.components)
    return [
        replace(each, text=" ".join(each.text.split()), spans=()) for each in document.components
    ], document.relations


@pytest.mark.parametrize("text", ["", " \r\n\t\n"])
def test_no_text_gives_no_graph(parser, text):
    assert parser.parse(text) == Document("text-1", text)


@given(documents())
def test_any_document_parses_and_keeps_its_text(parser, document):
    parsed, given = parser.parse(document), parser.parse(document, given_components=True)
    assert (parsed.id, parsed.text, parsed.metadata) == (document.id, document.text, document.metadata)
    assert all(each.text == each.text.strip() != "" for each in shape(parsed)[0])
    assert {(each.id, each.spans) for each in given.components} == {
        (each.id, each.spans) for each in document.components
    }


def test_given_components_give_away_nothing_but_their_spans(parser):
    gold = SAMPLE[0]
    bare = replace(gold, components=[Component(c.id, "?", c.text, c.spans) for c in gold.components], relations=())
    assert parser.parse(bare, given_components=True) == parser.parse(gold, given_components=True)


def test_a_paragraph_of_many_windows_is_parsed_to_its_end(parser):
    text = " ".join(each.text.replace("\n", ". ") for each in SAMPLE) * 3
    parsed = parser.parse(text)
    assert {each.start * 10 // len(text) for each in parsed.components} == set(range(10))


def test_texts_are_taken_a_batch_at_a_time(parser):
    texts = iter([ESSAY] * 100_000)
    assert shape(next(parser.parse_all(texts)))[0] and len(list(texts)) > 99_000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda parser: parser.parse("a" * 1_000_001), "limit for one text"),
        (lambda parser: parser.parse(b"bytes"), "neither a text nor a Document"),
        (lambda parser: parser.parse("text", given_components=True), "needs a Document"),
        (lambda parser: list(parser.parse_all("text")), "for one, use parse"),
    ],
)
def test_wrong_calls(parser, call, message):
    with pytest.raises(InputError, match=message):
        call(parser)


@pytest.mark.parametrize(
    ("width", "newline", "gap", "encoding"),
    [(72, "\n", 2, "utf-8"), (50, "\r\n", 2, "utf-8-sig"), (999, "\r", 1, "utf-16"), (999, "\r\n", 3, "cp1252")],
)
def test_a_file_as_it_was_saved_parses_as_the_clean_text_with_its_own_offsets(
    parse, parser, tmp_path, width, newline, gap, encoding
):
    clean = ESSAY.replace("town", "café")
    saved = (newline * gap).join(newline.join(textwrap.wrap(line, width)) for line in clean.split("\n")) + newline
    save(tmp_path, {"ESSAY.TXT": saved.encode(encoding)})
    assert parse("ESSAY.TXT", "--out", "out.json")[0] == 0
    (parsed,) = argmine.read("out.json")
    assert parsed.text == saved and parsed.relations and shape(parsed) == shape(parser.parse(clean))


def test_piped_output_is_json_lines_and_a_terminal_gets_a_tree(parse, monkeypatch, caplog):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"")))
    status, out, errors = parse("in", "-")
    assert (status, errors, caplog.text) == (0, "note: No argument was found in 1 of 3 text(s): stdin\n", "")
    assert [(line["id"], bool(line["components"])) for line in map(json.loads, out.splitlines())] == [
        ("a", True), ("deep/b", True), ("stdin", False)
    ]  # fmt: skip
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert parse("in/a.txt")[1].startswith("a\nMajorClaim ")


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_gives_the_files_that_convert_gives(parse, run, tmp_path, format):
    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}

    assert parse("in", "--out", "all.jsonl")[0] == parse("in", "--to", format, "--out", "direct")[0] == 0
    assert run("convert", "all.jsonl", "--to", format, "--out", "converted")[0] == 0
    assert contents(tmp_path / "direct") == contents(tmp_path / "converted") != {}


def test_a_bad_file_does_not_stop_the_others(parse, tmp_path):
    save(tmp_path, {"in/binary.txt": b"\0\1", "in/long.txt": "word " * 300_000})
    status, out, errors = parse("in", "nowhere")
    assert status == 1 and len(out.splitlines()) == 2
    assert all(cause in errors for cause in ("NUL characters", "long has 1,500,000 characters", "no such file"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "--to", "brat", "--out", "in", "--overwrite"], "one of the inputs"),
        (["in", "--out", "old"], "exists, so nothing was written"),
        (["two.csv", "--out", "new"], "would both be written"),
        (["in", "--out", "one.svg"], "holds one document"),
        (["in", "--to", "svg"], "name a folder"),
        (["in", "--to", "tree", "--out", "new"], "only printed"),
        (["in", "--to", "pdf"], "no format 'pdf'"),
        (["in", "--given-components"], "no components to be given"),
    ],
)
def test_what_cannot_be_written_is_refused_before_the_model_loads(parse, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setattr(argmine, "load", None, raising=False)
    before = sorted(save(tmp_path, {"old/deep/b.json": "mine", "two.csv": "id,text\na,Go.\nA,Stay."}).rglob("*"))
    status, out, errors = parse(*arguments)
    assert (status, out) == (1, "") and message in errors and sorted(tmp_path.rglob("*")) == before


def test_what_is_parsed_survives_an_interruption(parse, tmp_path, monkeypatch):
    def first_only(self, texts, **_):
        yield next(iter(texts))
        raise KeyboardInterrupt

    monkeypatch.setattr(Parser, "parse_all", first_only)
    assert parse("in", "--out", "out")[0] == 130 and argmine.read(tmp_path / "out")[0].text == ESSAY


def test_an_edited_text_wins_over_the_annotations_beside_it(parse, tmp_path):
    argmine.write(replace(debate(), id="a"), tmp_path / "in")
    assert json.loads(parse("in")[1].splitlines()[0])["text"] == ESSAY


def test_parsing_a_gold_folder_can_be_scored_against_it(parse, run, tmp_path):
    argmine.write(SAMPLE, "gold", "brat")
    assert parse("gold", "--given-components", "--out", "given")[0] == 0
    scores = json.loads(run("evaluate", "gold", "given", "--json")[1])
    assert scores["span_f1"] == 1 and scores["polarity_macro_f1"] > 0.8


@pytest.mark.parametrize(
    "markup",
    [
        "[{}](https://example.org/a_(b).html?c=1)",
        '[ {} ](a.html "Why. Not")',
        "![{}](<my file.png>)",
        "[{}][source]",
    ],
)
def test_a_markdown_link_reads_as_its_words_and_no_component_ends_inside_it(tiny_model, markup):
    parser, plain = argmine.load(tiny_model), argmine.corpora.load("sample")[0].text
    expected = tokenize(plain, parser.tokenizer)
    for words in list(re.finditer(r"(?<= )\w+ \w+ \w+(?= )|\w+(?=\.)", plain))[::3]:
        link = markup.format(words[0])
        text, inside = plain[: words.start()] + link + plain[words.end() :], range(1, len(link))
        tokens = tokenize(text, parser.tokenizer)
        assert tokens.ids.tolist() == expected.ids.tolist()
        bounds = [*tokens.starts[tokens.may_begin], *tokens.ends[tokens.may_end]]
        assert {words.start(), words.start() + len(link)} <= set(bounds)
        bounds += [at for each in parser.parse(text).components for at in each.spans[0]]
        assert not any(at - words.start() in inside for at in bounds)
