import json

import pytest

import argmine
from argmine.errors import InputError
from support import debate, notes, save

TEXT = "Ban it. See __URL__  It failed."
ANNOTATION = {
    "prop_labels": ["policy", "reference", "fact"],
    "prop_offsets": [[0, 7], [7, 20], [20, 31]],
    "reasons": [[[1, 2], 0]],
    "evidences": [[[1, 1], 2]],
    "url": {"1": "example.org"},
}


def comment(folder, **changes):
    return save(folder, {"7.txt": TEXT, "7.ann.json": json.dumps(ANNOTATION | changes)})


@pytest.mark.parametrize("name", ["", "7.txt", "7.ann.json"])
def test_a_range_is_linked_premises(tmp_path, name):
    (document,) = argmine.read(comment(tmp_path) / name)
    assert document.id == "7"
    assert [(each.type, each.text, each.notes) for each in document.components] == [
        ("policy", "Ban it.", ()),
        ("reference", "See __URL__", ("example.org",)),
        ("fact", "It failed.", ()),
    ]
    assert [(each.source, each.target, each.type, each.group) for each in document.relations] == [
        ("T2", "T1", "reason", "R1"),
        ("T3", "T1", "reason", "R1"),
        ("T2", "T3", "evidence", None),
    ]


def test_the_output_of_other_tools_is_skipped_with_a_note(tmp_path):
    save(comment(tmp_path), {"7.txt.json": '{"sentences": []}', "7.txt.xml": "<root/>"})
    with notes() as told:
        assert [each.id for each in argmine.read(tmp_path)] == ["7"]
        assert argmine.read(tmp_path, annotations=False) == [argmine.Document("7", TEXT)]
    assert len(told) == 2 and "other tools' output beside CDCP's texts (2)" in told[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prop_labels": ["policy"]}, "one of prop_labels for each"),
        ({"prop_offsets": [[0, 7], [7, 20], [20, 99]]}, "outside the text"),
        ({"reasons": [[[0, 10**12], 1]]}, "does not exist"),
        ({"reasons": [[1, 0]]}, "links such as"),
    ],
)
def test_a_bad_annotation_is_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=rf"7\.ann\.json: .*{message}"):
        argmine.read(comment(tmp_path, **changes))


@pytest.mark.filterwarnings("ignore::argmine.errors.Notice")
@pytest.mark.parametrize("kind", ["json", "aif"])
def test_an_id_may_end_like_the_names_of_cdcp(tmp_path, kind):
    argmine.write([debate("a.ann"), debate("b.txt")], tmp_path, kind)
    assert [each.text for each in argmine.read(tmp_path)] == [debate().text] * 2
