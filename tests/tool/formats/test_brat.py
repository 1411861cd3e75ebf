import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

import argmine
from argmine import Component, Document
from argmine.errors import InputError
from argmine_tool.io.writing import Output
from strategies import documents
from support import debate, notes, save

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

TEXT = "Cafés {}\nShut the road, they say.\nIt is “unsafe”, and loud.\n"


def annotation(offset, quote=("Shut the road", "It is “unsafe”")):
    """The .ann file as a tool writes it that finds each word at `offset(word)`."""
    lines = [
        f"T{n}\t{kind} {offset(words)} {offset(words) + offset.width(words)}\t{words}"
        for n, (kind, words) in enumerate(zip(("Claim", "Premise"), quote, strict=True), 1)
    ]
    return "\n".join([*lines, "R1\tsupports Arg1:T2 Arg2:T1\t", "A1\tStance T1 For", ""])


def counting(text, width=len):
    def offset(words):
        return width(text[: text.index(words)])

    offset.width = width
    return offset


def read(folder, text, ann, encoding="utf-8"):
    return argmine.read(save(folder, {"a.txt": text.encode(encoding), "a.ann": ann.encode(encoding)}))[0]


def crlf(text):
    return text.replace("\n", "\r\n")


def utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


PLAIN, EMOJI = TEXT.format("vote"), TEXT.format("😀😀")
MIXED = PLAIN.replace("\n", "\r\n", 1)
FORMS = {
    "CRLF, counted": (crlf(PLAIN), crlf(annotation(counting(crlf(PLAIN)))), "utf-8"),
    "CRLF, not counted": (crlf(PLAIN), crlf(annotation(counting(PLAIN))), "utf-8"),
    "CRLF counted, then removed": (PLAIN, annotation(counting(crlf(PLAIN))), "utf-8"),
    "mixed line ends": (MIXED, annotation(counting(MIXED)), "utf-8"),
    "byte-order mark": (PLAIN, annotation(counting(PLAIN)), "utf-8-sig"),
    "byte-order mark, counted": (PLAIN, annotation(counting("\ufeff" + PLAIN)), "utf-8-sig"),
    "UTF-16": (PLAIN, annotation(counting(PLAIN)), "utf-16"),
    "Windows-1252": (PLAIN, annotation(counting(PLAIN)), "cp1252"),
    "emoji as two": (EMOJI, annotation(counting(EMOJI, utf16_units)), "utf-8"),
    "emoji as two, and CRLF": (crlf(EMOJI), annotation(counting(crlf(EMOJI), utf16_units)), "utf-16"),
    "bytes": (EMOJI, annotation(counting(EMOJI, lambda text: len(text.encode()))), "utf-8"),
    "spaces for tabs, blank lines": (
        PLAIN,
        annotation(counting(PLAIN)).replace("\t", " ").replace("\n", "\n\n"),
        "utf-8",
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_have_them(tmp_path, form):
    text, ann, encoding = FORMS[form]
    document = read(tmp_path, text, ann, encoding)
    assert document.text == text
    assert [each.text for each in document.components] == ["Shut the road", "It is “unsafe”"]
    assert [(each.source, each.target) for each in document.relations] == [("T2", "T1")]


def test_everything_that_an_ann_file_may_hold(tmp_path):
    ann = """R1x\tmy-label Arg2:T2b Arg1:T1a
#1\tAnnotatorNotes T1a\tnot sure\there
T1a\tPart 0 3;8 11\tone thr
T2b\tWhole 2 13\te two three
A1\tNegated T2b
M2\tStrength R1x high
R2\tcause From:T2b To:T1a
E1\tEvent:T1a Theme:T2b
A3\tSpeculation E1
*\tEquiv T1a T2b
"""
    document = read(tmp_path / "in", "one two three", ann)
    first, second = document.components
    assert (first.spans, first.text, first.notes) == (((0, 3), (8, 11)), "one thr", ("not sure\there",))
    assert second.attributes == {"Negated": ""}
    assert [(r.source, r.target, r.type) for r in document.relations] == [
        ("T1a", "T2b", "my-label"),
        ("T2b", "T1a", "cause"),
    ]
    argmine.write(document, tmp_path / "out", "brat")
    assert argmine.read(tmp_path / "out") == [document]
    assert {"E1\tEvent:T1a Theme:T2b", "R2\tcause From:T2b To:T1a"} < set(
        (tmp_path / "out/a.ann").read_text().split("\n")
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T2\tClaim 5 8\ttwo", "T2 quotes 'two', but the text there reads 'wo '"),
        ("T2\tClaim 4 80\ttwo", "T2 quotes"),
        ("T2\tClaim four\ttwo", "expected"),
        ("R1\tsupports Arg1:T1 Arg2:T9", "R1 names T9"),
        ("A1\tStance T9 For", "the attribute names no span"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=rf"a\.ann, line 3: {message}"):
        read(tmp_path, "one two three", f"T1\tClaim 0 3\tone\n\n{line}\n")


def test_annotations_without_their_text(tmp_path):
    with pytest.raises(InputError, match=r"a\.ann: its text, .* is not beside it"):
        argmine.read(save(tmp_path, {"a.ann": ""}))


@given(document=documents(brat=True))
def test_round_trip(tmp_path, document):
    argmine.write(document, tmp_path, "brat", overwrite=True)
    assert argmine.read(tmp_path) == [document]


@pytest.mark.parametrize(
    ("roles", "configuration"),
    [
        (["To:T1 From:T2", "From:T2 To:T1"], ""),
        (["Target:T1 Source:T2"], ""),
        (["Ground:T2 Point:T1", "Point:T1 Ground:T2"], ""),
        (["Point:T1 Ground:T2"], "[relations]\nbacks\tGround:<ENTITY>, Point:<ENTITY>"),
    ],
)
def test_the_roles_tell_the_direction(tmp_path, roles, configuration):
    ann = "T1\tA 0 2\tGo\nT2\tB 3 6\tnow\n" + "".join(f"R{n}\tbacks {ends}\n" for n, ends in enumerate(roles))
    document = read(save(tmp_path, {"annotation.conf": configuration}) / "below", "Go now", ann)
    assert [(each.source, each.target) for each in document.relations] == [("T2", "T1")] * len(roles)


def test_what_was_deleted_or_doubled_in_brat_is_counted(tmp_path):
    ann = """T1\tA 0 2\tGo\nT2\tB 3 6;2 2\tnow\nT3\tB 6 6\t\nA1\tStance T1 For\nA2\tStance T1 Against
R1\tbacks Arg1:T3 Arg2:T1\nR2\tbacks Arg1:T2 Arg2:T1
#1\tAttributes R2\t{"LinkedWith": "R8", "TargetsRelation": "R9"}"""
    with notes() as told:
        document = read(tmp_path, "Go now", ann)
    assert [each.spans for each in document.components] == [((0, 2),), ((3, 6),)]
    assert document.relations == (argmine.Relation("R2", "T2", "T1", "backs"),)
    for phrase in ("second values", "undercuts of a", "links to a premise", "empty spans, such as T3", "relations of"):
        assert any(phrase in note and note.endswith("(1)") for note in told)


def test_undercuts_and_linked_premises_as_0_2_0_wrote_them(tmp_path):
    ann = "T1\tA 0 1\ta\nT2\tA 2 3\tb\nR1\tx Arg1:T2 Arg2:T1\nR2\tx Arg1:T1 Arg2:T2\n"
    undercut = read(tmp_path, "a b", ann + "A1\tTargetsRelation R2 R1\nA2\tLinkedWith R2 R2").relations[1]
    assert (undercut.target, undercut.group, undercut.attributes) == ("R1", "R2", {})


@given(document=documents().filter(lambda document: "\\x00" not in repr(document)))
def test_what_we_write_keeps_the_rules_of_brat(tmp_path, document):
    """The rules are those of brat's annotation.py, verify_annotations.py and visualizer.js."""
    ann, _, configuration = argmine.write(document, tmp_path, "brat", overwrite=True)
    declared = configuration.read_text()
    for line in ann.read_bytes().decode().splitlines():  # as Python's codecs split a file
        name, fields, *tail = line.split("\t", 2)
        label, rest = fields.split(" ", 1)
        assert re.fullmatch(r"[TRA#]\d+\S*", name) and re.fullmatch(r"[\w-]+", label)
        assert name[0] == "#" or re.search(rf"(?m)^{label}(\t|$)", declared)
        if name[0] == "T":
            spans = [tuple(map(int, span.split(" "))) for span in rest.split(";")]
            assert sorted(bounds := [bound for span in spans for bound in span]) == bounds
            assert tail[0].strip() and tail == [" ".join(document.text[start:end] for start, end in spans)]
        assert name[0] != "A" or rest.startswith("T")


def test_the_configuration_grows_with_the_folder_unless_it_was_edited(tmp_path):
    argmine.write(debate(), tmp_path, "brat")
    other = Document("other", "Go", [Component("T1", "Order", "Go", ((0, 2),), {"Stance": "For"})])
    configuration = argmine.write(other, tmp_path, "brat")[-1]
    lines = configuration.read_text().splitlines()
    assert {"Claim", "Order", "attack\tArg1:<ENTITY>, Arg2:<ENTITY>", "Stance\tArg:<ENTITY>, Value:For"} < set(lines)
    configuration.write_text("# mine\n[entities]\nOrder\n")
    with notes() as told:
        argmine.write(replace(other, id="third"), tmp_path, "brat", overwrite=True)
    assert configuration.read_text().startswith("# mine") and told[0].endswith("declared in it: Stance")


def test_a_label_outside_ascii_is_kept_with_a_note(tmp_path):
    document = Document("a", "Go", [Component("T1", "Prämisse", "Go", ((0, 2),))])
    with notes() as told:
        argmine.write(document, tmp_path, "brat")
    assert argmine.read(tmp_path) == [document] and told[0].endswith("unknown: Prämisse")


@pytest.mark.parametrize("step", [1, 2, 3, 4])
def test_an_interrupted_export_leaves_no_half_of_a_pair(tmp_path, monkeypatch, step):
    rename, calls = Path.replace, []

    def interrupted(source, target):
        calls.append(target)
        if len(calls) == step:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Output(tmp_path, "brat").write(iter([debate("a"), debate("b")]))
    assert {path.name for path in tmp_path.iterdir()} == ({"a.ann", "a.txt", "annotation.conf"} if step > 2 else set())


def test_a_quotation_may_compose_its_accents_otherwise(tmp_path):
    (document,) = argmine.read(save(tmp_path, {"a.txt": "Caf\u00e9s close.", "a.ann": "T1\tClaim 0 5\tCafe\u0301s"}))
    assert document.components[0].text == "Caf\u00e9s"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", ""])
def test_two_files_joined_with_their_byte_order_marks(tmp_path, line_end):
    save(tmp_path, {"a.txt": "Go now", "a.ann": f"\ufeffT1\tClaim 0 2\tGo{line_end}\ufeffT2\tPremise 3 6\tnow"})
    assert [each.text for each in argmine.read(tmp_path)[0].components] == ["Go", "now"]
