import io
import os
import sys
import textwrap
import zipfile
from types import SimpleNamespace

import docx
import pytest

import argmine
from argmine._support import files
from argmine.errors import InputError
from argmine.text.paragraphs import paragraphs
from argmine_tool.io.reading import Inputs
from argmine_tool.io.registry import READERS
from support import notes, save, zipped
from support import read_one as one

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

AML = """<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE ARG SYSTEM "argument.dtd">
<ARG><TEXT>Don’t\x0bgo. It rains. It is dry.</TEXT>
<AU><PROP identifier="A" missing="no"><PROPTEXT offset="0">Don’t\x0bgo</PROPTEXT><INSCHEME scheme="Sign"/></PROP>
<LA><AU><PROP identifier="B" missing="no"><PROPTEXT offset="3">It rains</PROPTEXT></PROP></AU>
<AU><PROP identifier="C" missing="yes"><PROPTEXT offset="-1">Rain is bad</PROPTEXT></PROP></AU></LA>
<REFUTATION><AU><PROP identifier="D" missing="no"><PROPTEXT offset="20">It is dry</PROPTEXT></PROP></AU></REFUTATION>
</AU></ARG>"""
ARGGRAPH = """<arggraph id="g" stance="pro"><edu id="e1">Go,</edu><edu id="e2">and soon.</edu>
<edu id="e3">It is far.</edu>
<edu id="e4">We have a car</edu><edu id="e5">and fuel.</edu><joint id="j"/>
<adu id="a1" type="pro"/><adu id="a2" type="opp"/><adu id="a3" type="pro"/><adu id="a4" type="pro"/>
<edge id="s1" src="e1" trg="j" type="seg"/><edge id="s2" src="e2" trg="j" type="seg"/>
<edge id="s0" src="j" trg="a1" type="seg"/><edge id="s3" src="e3" trg="a2" type="seg"/>
<edge id="s4" src="e4" trg="a3" type="seg"/><edge id="s5" src="e5" trg="a4" type="seg"/>
<edge id="c1" src="a2" trg="a1" type="reb"/><edge id="c2" src="a3" trg="c1" type="und"/>
<edge id="c3" src="a4" trg="c2" type="add"/></arggraph>"""
PARAGRAPHS = [
    "On bridges",
    "The old bridge is closed to lorries, and the new one has not been begun. Nobody can say when it will be, "
    "although the money was voted three years ago. Meanwhile the ferry takes what it can.",
    "I think we should wait no longer.",
    "Every week of delay sends another thousand lorries through the village. The school stands on that road. "
    "So does the surgery, and so do most of the houses.",
]


def edges(document):
    return [(each.source, each.target, each.type, each.group) for each in document.relations]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_aml(tmp_path, encoding):
    document = one(tmp_path, "a.aml", AML.encode(encoding))
    assert [(each.type, each.text, each.spans) for each in document.components] == [
        ("Conclusion", "Don’t go", ((0, 8),)),
        ("Premise", "It rains", ((10, 18),)),  # found although its offset is wrong
        ("Premise", "Rain is bad", ()),
        ("Premise", "It is dry", ((20, 29),)),
    ]
    assert document.components[0].attributes == {"scheme": "Sign"}
    assert edges(document) == [("B", "A", "support", "r1"), ("C", "A", "support", "r1"), ("D", "A", "attack", None)]


def test_arggraph(tmp_path):
    document = one(tmp_path, "g.xml", ARGGRAPH)
    assert [each.text for each in document.components] == ["Go, and soon.", "It is far.", "We have a car", "and fuel."]
    assert edges(document) == [
        ("a2", "a1", "rebut", None),
        ("a3", "c1", "undercut", "c2"),
        ("a4", "c1", "undercut", "c2"),
    ]
    assert (document.metadata, document.components[1].attributes) == ({"stance": "pro"}, {"role": "opp"})


def test_no_entity_or_dtd_is_read(tmp_path):
    secret = save(tmp_path, {"secret": "hush", "x.dtd": '<!ENTITY x "hush">'}) / "secret"
    inside = f'<!DOCTYPE ARG [<!ENTITY x SYSTEM "{secret.as_uri()}">]><ARG><TEXT>&x;</TEXT></ARG>'
    outside = f'<!DOCTYPE ARG SYSTEM "{(tmp_path / "x.dtd").as_uri()}"><ARG><TEXT>&x;</TEXT></ARG>'
    for content in (inside, outside):
        with pytest.raises(InputError, match="entit"):
            one(tmp_path, "a.aml", content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.aml", "<ARG>" + "<AU>" * 300 + "</AU>" * 300 + "</ARG>", "too deep"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.xml", "<html/>", "neither aml nor arggraph"),
        ("a.json", "{}", "neither"),
        ("a.json", '{"nodes": [], "edges": [{"fromID": 1, "toID": 2}]}', "does not exist"),
        ("a.json", '{"nodes": [{"nodeID": 1, "type": "CA."}], "edges": []}', "the type 'CA.'"),
        ("a.csv", "id,text\n", "no row under"),
        ("a.json", '{"AIF": 3}', "AIF needs nodes"),
        ("a.json", '{"format": "argmine-document", "version": 2}', "upgrade argmine"),
        (
            "a.json",
            '{"format": "argmine-document", "version": 1, "id": "a", "text": 5}',
            "text: Input should be a valid string",
        ),
        ("a.json", '{"format": "argmine-document", "version": 1, "id": "a", "text": "\\ud800"}', "not valid JSON"),
        ("a.conll", "1\tGo\tX-Claim", "line 1: expected"),
        ("a.conll", "1\tGo\tB-Premise:-1:Support", "relative"),
        ("a.txt", b"\x01\x02\0\x03" * 9, "NUL"),
        ("a.docx", "not a zip", "not a zip"),
        ("a.odt", "", "not read"),
        ("a.pdf", "%PDF", "damaged"),
        ("a.html", "<script>fill()</script>", "no text of its own"),
        ("a.tsv", 'id\ttext\tscore\n1\t"Go\n2\tStay\n3\t27"', "run over other rows"),
        ("a.json", '{"nodes": [{}], "edges": [], "analysis": {}}', "OVA2"),
        ("a.csv", "id,essay\n1,Go", "named 'text'.*--text-column.*id,essay"),
        ("a.csv", "id,text\n1,Go, and soon", "line 2: the row has more cells"),
        ("a.csv", 'id,text\n1,"Go\n2,Stay', "not closed"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        one(tmp_path, name, content)


def test_a_zip_as_a_mac_makes_it(tmp_path):
    members = {"Thèse 1/été.TXT": "Go now", "Thèse 1/été.ANN": "T1\tClaim 0 2\tGo", "Thèse 1/sub/b.txt": "Stay"}
    clutter = {"__MACOSX/Thèse 1/._été.ANN": b"\0", "Thèse 1/.DS_Store": b"\0", "Thèse 1/README.txt": "Hello"}
    found = argmine.read(zipped(tmp_path / "my files.ZIP", members | clutter))
    assert [(each.id, len(each.components)) for each in found] == [("sub/b", 0), ("été", 1)]
    assert argmine.read(save(tmp_path / "unpacked", members | clutter)) == found
    assert argmine.read(tmp_path / "unpacked/Thèse 1/été.TXT") == found[1:]


def test_whatever_is_passed_over_is_named(tmp_path):
    skipped = [
        "README",
        "split.csv",
        "data/licence.txt",
        "data/guide.pdf",
        "data/x.odt",
        "data/.draft.txt",
        "data/g.txt",
    ]
    used = {"data/a.txt": "Go", "data/a.ann": "", "data/g.xml": ARGGRAPH, "data/.DS_Store": "", "data/visual.conf": ""}
    folder = save(tmp_path / "in", dict.fromkeys(skipped, "") | used)
    (folder / "linked").symlink_to(save(tmp_path / "elsewhere", {"b.txt": "Stay"}))
    (folder / "broken.txt").symlink_to(tmp_path / "nowhere")
    with notes() as told:
        assert [each.id for each in argmine.read(folder)] == ["a", "g"]
    named = [path for note in told for path in note.split("): ")[1].split(", ")]
    assert sorted(named) == sorted(str(folder / name) for name in [*skipped, "linked", "broken.txt"])


def test_files_of_one_stem_get_distinct_ids(tmp_path):
    found = argmine.read(save(tmp_path, {"a.txt": "Go", "a.md": "Stay", "b.txt": "Wait"}))
    assert [each.id for each in found] == ["a.md", "a.txt", "b"]


def test_every_zip_is_closed(tmp_path, monkeypatch):
    docx.Document().save(word := io.BytesIO())
    inner = zipped(io.BytesIO(), {"a.docx": word.getvalue(), "bad.json": "{"}).getvalue()
    outer, opened = zipped(tmp_path / "a.zip", {"inner.zip": inner}), []

    class Watched(zipfile.ZipFile):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            opened.append(self)

    monkeypatch.setattr(zipfile, "ZipFile", Watched)
    for action in (argmine.read, argmine.corpora.add):
        with pytest.raises(InputError):
            action(outer)
    assert len(opened) == 5 and not any(archive.fp for archive in opened)


def test_a_folder_is_listed_once_however_many_of_its_files_are_named(tmp_path, monkeypatch):
    paths = list(save(tmp_path, {f"{number}.txt": "Go" for number in range(20)}).iterdir())
    scan, listed = os.scandir, []
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scan(folder))
    with Inputs(paths) as inputs:
        assert len(list(inputs)) == 20
    assert len(listed) == 1


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("学校应该晚点上课，因为学生需要睡眠。", "gbk"),
        ("Школа должна начинаться позже.", "cp1251"),
        ("Go now", "utf-16-le"),
    ],
)
def test_an_encoding_is_detected_and_named_unless_it_is_unicode(tmp_path, text, encoding):
    with notes() as told:
        assert one(tmp_path, "a.txt", text.encode(encoding)).text == text
    assert len(told) == (encoding != "utf-16-le")


def test_the_chardet_of_colab_is_asked_only_for_what_is_not_utf8(tmp_path, monkeypatch):
    old = SimpleNamespace(__version__="5.2.0", detect=lambda data, should_rename_legacy: {"encoding": "Windows-1252"})
    monkeypatch.setitem(sys.modules, "chardet", old)
    assert [one(tmp_path, "a.txt", "Café".encode(each)).text for each in ("utf-8", "cp1252")] == ["Café"] * 2


def test_the_encoding_can_be_given(tmp_path):
    with notes() as told:
        assert one(tmp_path, "a.txt", "Grüße".encode("cp850"), encoding="cp850").text == "Grüße"
    assert not told
    with pytest.raises(InputError, match="line 2: it is not utf-8 text"):
        one(tmp_path, "a.txt", b"Go\n\xa35", encoding="utf-8")
    with pytest.raises(InputError, match="no encoding 'base64'"):
        one(tmp_path, "a.txt", "Go", encoding="base64")


def test_plain_texts_above_annotated_ones_are_documents_too(tmp_path):
    save(tmp_path, {"new.txt": "Stay", "done/a.txt": "Go", "done/a.ann": ""})
    assert [each.id for each in argmine.read(tmp_path)] == ["done/a", "new"]


def test_every_bad_file_is_named_and_none_stops_the_rest(tmp_path):
    save(tmp_path, {"a.json": "{", "b.txt": "Go", "c.xml": "<"})
    with pytest.raises(InputError, match=r"(?s)a\.json.*c\.xml"):
        argmine.read(tmp_path)
    errors = []
    assert [each.id for each in argmine.read(tmp_path, on_error=errors.append)] == ["b"]
    assert len(errors) == 2


def test_limits(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as sparse:
        sparse.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        argmine.read(tmp_path / "huge.txt")

    with zipfile.ZipFile(tmp_path / "big.zip", "w") as archive:
        archive.writestr("a.txt", "Go")
        archive.getinfo("a.txt").file_size = files.MAX_UNPACKED_BYTES + 1
    with pytest.raises(InputError, match="unpacks to over"):
        argmine.read(tmp_path / "big.zip")

    nested = {"a.txt": "Go"}
    for _ in range(files.MAX_ZIP_DEPTH):
        nested = {"inner.zip": zipped(io.BytesIO(), nested).getvalue()}
    with pytest.raises(InputError, match="nested"):
        argmine.read(zipped(tmp_path / "deep.zip", nested))


@pytest.mark.parametrize(
    "content",
    [
        'id,text\na,"Go, now; café"\nb,Stay\n',
        'ID;Text\r\na;"Go, now; café"\r\n;\r\n\r\nb;Stay\r\n'.encode("cp1252"),
        "Our essays\t\n\t\nid\tTEXT\na\tGo, now; café\nb\tStay".encode("utf-16"),
        'sep=;\n id ; text ;\na; "Go, now; café";\nb;Stay;\n'.encode("utf-8-sig"),
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, content):
    found = argmine.read(save(tmp_path, {"a.csv": content}))
    assert found == [argmine.Document("a", "Go, now; café"), argmine.Document("b", "Stay")]


def test_a_csv_of_one_column_keeps_its_commas(tmp_path):
    assert [each.text for each in argmine.read(save(tmp_path, {"a.csv": "text\nGo, now\nStay"}))] == ["Go, now", "Stay"]


def test_a_spreadsheets_quoted_tsv_keeps_its_line_breaks(tmp_path):
    found = argmine.read(save(tmp_path, {"a.tsv": 'id\ttext\r\n1\t"Go\r\nnow"\r\n2\t"Say ""no"""\r\n'}))
    assert [each.text for each in found] == ["Go\r\nnow", 'Say "no"']


def test_the_text_column_can_be_named_and_what_is_left_out_is_counted(tmp_path):
    with notes() as told:
        found = one(tmp_path, "a.csv", "Survey\n,Answer,text\n0,Go,no\n1,,no", text_column="answer")
    assert found == argmine.Document("a-1", "Go", metadata={"text": "no"})
    assert [note.partition("left out ")[2] for note in told] == [
        "lines above the header (1)",
        "cells of columns without a name (2)",
        "rows without a text (1)",
    ]


def test_a_web_page(tmp_path):
    page = """<html><head><title>Site</title><style>p {}</style><body><nav><a>Home</a></nav><h1>Roads</h1>
    <p>Shut <b>the</b>
    road.<!-- no --><p>It is loud &amp; fast.<br>Very.<ul><li>One<li>Two</ul><p hidden>Ad</p>End"""
    assert (
        one(tmp_path, "a.html", page).text
        == "Roads\n\nShut the road.\n\nIt is loud & fast.\nVery.\n\nOne\n\nTwo\n\nEnd"
    )


def test_an_implicit_segment_is_not_in_the_text(tmp_path):
    document = one(tmp_path, "g.xml", ARGGRAPH.replace('id="e3"', 'id="e3" implicit="true"'))
    assert document.text == "Go, and soon. We have a car and fuel."
    assert [(each.text, each.spans) for each in document.components[1:3]] == [
        ("It is far.", ()),
        ("We have a car", ((14, 27),)),
    ]


def test_conll_counts_what_it_leaves_out(tmp_path):
    with notes() as told:
        document = one(tmp_path, "a.conll", "# hi\n1\tGo\tVB\tB-Claim:9:Support\n2\tnow\tI-Claim:For\n")
    assert [each.text for each in document.components] == ["Go now"]
    assert [note.partition("left out ")[2].split()[0] for note in told] == ["comment", "cells", "labels", "links"]


def test_docx(tmp_path):
    word = docx.Document()
    word.add_heading("Roads")
    word.add_paragraph("")
    word.add_paragraph("Shut ").add_run("the road.").bold = True
    word.add_table(1, 1).cell(0, 0).text = "It is\tloud."
    word.save(tmp_path / "a.docx")
    assert argmine.read(tmp_path / "a.docx")[0].text == "Roads\nShut the road.\nIt is\tloud."


@pytest.mark.parametrize("width", [40, 60, 72, 79, 100])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\x85", "\u2028"])
def test_hard_wrapped_text_stays_as_saved_and_has_its_paragraphs(tmp_path, width, line_end):
    saved = ("\n\n".join(textwrap.fill(each, width) for each in PARAGRAPHS) + "\n").replace("\n", line_end)
    assert one(tmp_path, "a.txt", saved).text == one(tmp_path, "a.txt", saved, annotations=False).text == saved
    assert [" ".join(saved[start:end].split()) for start, end in paragraphs(saved)] == PARAGRAPHS


@pytest.mark.parametrize("separator", ["\v", "\f", "\x1e", "\x85", "\u2028", "\u2029"])
def test_every_separator_can_end_a_paragraph(separator):
    text = separator.join(PARAGRAPHS)
    assert [text[start:end] for start, end in paragraphs(text)] == PARAGRAPHS


@pytest.mark.parametrize("suffix", READERS)
def test_the_formats_of_one_extension_can_be_told_apart(suffix):
    assert len({each.load for each in READERS[suffix]}) == 1
    assert all(each.recognise for each in READERS[suffix][:-1])
