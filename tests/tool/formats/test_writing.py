import csv
import re
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pandas
import pytest
from hypothesis import given, settings

import argmine
from argmine import Component, Document, corpora
from argmine.document import polarity, squeezed
from argmine.errors import InputError, Notice
from argmine_tool.io.writing import Output
from strategies import documents
from support import HOSTILE, aif_counts, debate, hostile, notes, save, zipped

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")


def relabelled(label):
    document = debate()
    return replace(document, relations=[replace(document.relations[0], type=label), *document.relations[1:]])


def shape(document):
    """A graph without its ids."""
    words = {each.id: each.text for each in document.components} | {each.id: each.source for each in document.relations}
    return sorted((words[r.source], words.get(words[r.target], words[r.target]), r.type) for r in document.relations)


@pytest.mark.slow
@given(document=documents())
def test_json_round_trip(tmp_path, document):
    for name, count in (("one.json", 1), ("array.json", 2), ("lines.jsonl", 2), ("none.jsonl", 0)):
        argmine.write([document] * count, tmp_path / name, overwrite=True)
        assert argmine.read(tmp_path / name) == [document] * count


def test_json_whose_text_was_edited(tmp_path):
    (path,) = argmine.write(debate(), tmp_path)
    path.write_text(path.read_text().replace("Close the road. It", "Shut the road!! It"))
    with pytest.raises(InputError, match="T1 is not what stands at its spans"):
        argmine.read(path)


@given(document=documents())
def test_any_document_can_be_drawn_and_tabulated(tmp_path, document):
    for kind in ("csv", "svg", "html"):
        assert all(path.stat().st_size for path in argmine.write(document, tmp_path / kind, kind, overwrite=True))


def survivors(document, back, kind):
    """Pair each component that came back with its original, knowing nothing of the writer's ids."""
    if kind == "brat":
        return [(old, new) for old in document.components for new in back.components if old.id == new.id]
    if kind != "conll":
        return list(zip(document.components, back.components, strict=True))

    def extent(text, component):
        return len(squeezed(text[: component.start])), len(squeezed(text[: component.end]))

    originals = [each for each in document.explicit if each.text.strip()]
    return [
        (next(old for old in originals if extent(document.text, old) == extent(back.text, new)), new)
        for new in back.components
    ]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["brat", "aif", "xaif", "conll"])
@settings(max_examples=100)
@given(document=documents())
def test_a_round_trip_gives_the_document_back_or_the_note_counts_what_changed(tmp_path, kind, document):
    labels = {each.type: "support" for each in document.relations}
    try:
        with notes() as told:
            argmine.write(document, tmp_path, kind, overwrite=True, labels=labels)
    except InputError as error:
        assert "NUL" in str(error) and "\\x00" in repr(document)
        return
    (back,) = argmine.read(tmp_path)
    counts = Counter({what: int(n) for what, n in re.findall(r"(?:them:|;) ([^(;]+) \((\d+)\)", "".join(told))})
    if not counts:
        assert replace(back, metadata=document.metadata) == document
    if counts["byte-order marks that begin a text"]:
        return
    pairs = survivors(document, back, kind)
    lost = counts["implicit propositions"] + counts["components that overlap or are blank"]
    assert lost == len(document.components) - len(back.components)
    assert counts["relations"] == len(document.relations) - len(back.relations)
    assert counts["texts, whose spacing changes"] == (document.text != back.text)
    assert squeezed(document.text) == squeezed(back.text)
    assert counts["metadata entries"] == len(document.metadata.items() - back.metadata.items())
    assert counts["component types"] == sum(old.type != new.type for old, new in pairs)
    if document.text == back.text:
        assert counts["spans, which move or are lost"] == sum(old.spans != new.spans for old, new in pairs)
    if kind == "brat":
        edges = [(old, new) for old in document.relations for new in back.relations if old.id == new.id]
        assert all((old.source, old.target) == (new.source, new.target) for old, new in edges)
        assert counts["relation labels"] == sum(old.type != new.type for old, new in edges)
        pairs += edges
    if kind == "brat" or not document.relations:
        assert counts["ids"] == sum(old.id != new.id for old, new in pairs)
        assert counts["attributes"] == sum(len(old.attributes.items() - new.attributes.items()) for old, new in pairs)
        assert counts["notes"] == sum((Counter(old.notes) - Counter(new.notes)).total() for old, new in pairs)
        assert counts["confidences"] == sum(old.confidence is not None for old, _ in pairs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "Open the road"}, "not what stands at its spans"),
        ({"attributes": {"weight": 3}}, "weight: Input should be a valid string"),
        ({"confidence": float("nan")}, "not a finite number"),
        ({"confidence": Fraction(1, 2)}, "not a plain string or number"),
        ({"notes": "unsure"}, "tuple of strings"),
        ({"type": "\ud800"}, ""),
    ],
)
@pytest.mark.parametrize("kind", ["json", "brat", "xaif", "conll"])
def test_write_refuses_what_read_would(tmp_path, kind, change, message):
    first, *others = debate().components
    bad = replace(debate("bad"), components=[replace(first, **change), *others])
    with pytest.raises(InputError, match=f"'bad' cannot be written.*{message}"):
        argmine.write([debate(), bad], tmp_path, kind)
    assert not list(tmp_path.iterdir())


def test_a_file_too_large_to_be_read_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr("argmine_tool.io.writing.MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match="name a folder"):
        argmine.write(debate(), tmp_path / "a.jsonl")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.jsonl", "out.json", "out.html", "folder/debate.json"])
def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_work(tmp_path, name):
    def slowly():
        save(tmp_path, {name: "mine"})
        yield debate()

    output = Output(tmp_path / name.split("/")[0])
    output.check(["debate"])
    with pytest.raises(InputError, match="appeared meanwhile") as error:
        output.write(slowly())
    assert (tmp_path / name).read_text() == "mine"
    assert "Close the road" in Path(str(error.value).rpartition("ours is ")[2]).read_text()


@pytest.mark.parametrize("kind", ["aif", "xaif"])
def test_aif_keeps_spans_attacks_undercuts_and_linked_premises(tmp_path, kind):
    argmine.write(debate(), tmp_path, kind)
    (found,) = argmine.read(tmp_path)
    assert (found.text, [c.spans for c in found.components]) == (debate().text, [c.spans for c in debate().components])
    assert shape(found) == shape(debate())
    assert sum(r.target in {each.id for each in found.relations} for r in found.relations) == 1
    assert [count for group, count in Counter(r.group for r in found.relations).items() if group] == [2]


@pytest.mark.parametrize("kind", ["aif", "xaif"])
def test_our_aif_has_a_node_for_each_component_and_inference(tmp_path, kind):
    for document in [debate(), *corpora.load("sample")]:
        path, *_ = argmine.write(document, tmp_path, kind)
        steps = {each.group or each.id: polarity(each.type) for each in document.relations}  # linked premises are one
        schemes = [{"support": "RA", "attack": "CA"}[step] for step in steps.values()]
        edges = len(document.relations) + len(steps)
        assert aif_counts(path) == Counter(schemes, I=len(document.components), edges=edges)


@pytest.mark.parametrize("kind", ["aif", "xaif"])
def test_a_label_of_unknown_polarity_must_be_mapped(tmp_path, kind):
    with pytest.raises(InputError, match="--map 'not-support=support'"):
        argmine.write([debate("first"), relabelled("not-support")], tmp_path, kind)
    assert not list(tmp_path.iterdir())
    for meaning, attacks in (("attack", 2), ("omit", 0)):  # the undercut goes with the edge that it attacks
        argmine.write(relabelled("not-support"), tmp_path / meaning, kind, labels={"not-support": meaning})
        assert Counter(r.type for r in argmine.read(tmp_path / meaning)[0].relations) == Counter(
            support=2, attack=attacks
        )


def test_conll_round_trip_scores_perfectly(tmp_path):
    sample = corpora.load("sample")
    argmine.write(sample, tmp_path / "all.conll")
    report = argmine.evaluate(sample, argmine.read(tmp_path / "all.conll"))
    assert report["component_f1"] == report["relation_f1"] == 1
    assert "\tB-Claim:For\n" in (tmp_path / "all.conll").read_text()


def test_conll_cuts_a_token_in_which_a_span_ends(tmp_path):
    document = Document("d", "unsafe road", [Component("T1", "Claim", "safe ro", ((2, 9),))])
    (path,) = argmine.write(document, tmp_path, "conll")
    assert path.read_text() == "1\tun\tO\n2\tsafe\tB-Claim\n3\tro\tI-Claim\n4\tad\tO\n\n"


def test_what_is_left_out_is_told(tmp_path):
    document = debate()
    implicit = replace(document, components=[replace(c, spans=()) if c.id == "T4" else c for c in document.components])
    with pytest.warns(
        Notice, match=r"them: implicit propositions \(1\); links between premises \(1\); relations \(1\)\."
    ):
        argmine.write(implicit, tmp_path / "a", "brat")
    with pytest.warns(Notice, match=r"relation labels \(1\)"):
        argmine.write(relabelled("Partial-Attack"), tmp_path / "b", "aif")
    with pytest.warns(Notice, match=r"targets of undercuts \(1\); links between premises \(1\)"):
        argmine.write(document, tmp_path / "c", "conll")
    with pytest.warns(Notice, match=r"them: ids of documents \(1\)\."):
        argmine.write([debate("why?"), debate("so")], tmp_path / "d", "brat")


def test_the_tables_have_numeric_offsets_and_stances_as_relations(tmp_path):
    essay = corpora.load("sample")[0]
    components, relations = (pandas.read_csv(path) for path in argmine.write([essay, debate()], tmp_path, "csv"))
    first = components.iloc[0]
    assert essay.text[first.start : first.end] == first.text
    assert Counter(relations.type) == Counter(each.type for each in [*essay.relations, *debate().relations]) + Counter(
        For=1
    )
    assert relations.iloc[-3][["source", "target"]].tolist() == ["T3", "R1"]


def test_no_cell_of_a_csv_is_a_formula(tmp_path):
    path, relations = argmine.write(hostile(), tmp_path, "csv")
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert (rows[0]["text"], rows[1]["component"], rows[1]["relation"]) == (HOSTILE, "'=2+2", "'+R")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert '"\'+R"' in relations.read_text()
    for table in (path, relations):
        with pytest.raises(InputError, match="table of components"):
            argmine.read(table)


def test_nothing_is_overwritten_unasked(tmp_path):
    save(tmp_path, {"debate.txt": "mine"})
    with pytest.raises(InputError, match="--overwrite"):
        argmine.write([debate("first"), debate()], tmp_path, "brat")
    with pytest.raises(InputError, match="one of the inputs"):
        argmine.write(debate(), tmp_path, "brat", overwrite=True, inputs=[tmp_path / "debate.txt"])
    with pytest.raises(InputError, match="two documents"):
        argmine.write([debate("a"), debate("A")], tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("debate.txt", "mine")]


def test_no_id_or_zip_entry_leads_outside_the_output_folder(tmp_path):
    out = tmp_path / "deep/out"
    names = ["../up", "/root", "a/../../b", "..\\win", "C:d", "..", "", "x" * 400, ".hidden"]
    from_zip = argmine.read(zipped(tmp_path / "a.zip", {"../../evil.txt": "Go", "fine.txt": "Go"}))
    written = argmine.write([*map(debate, names), *from_zip], out)
    assert all(path.resolve().is_relative_to(out) for path in written)
    assert len(argmine.read(out)) == len(names) + 2
    (out / "link").symlink_to(tmp_path)
    with pytest.raises(InputError, match="outside"):
        argmine.write(debate("link/escaped"), out)
