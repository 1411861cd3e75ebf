"""The file is laid out as INCEpTION's user guide and its Tsv3XSerializer describe the format."""

import pytest

from argmine.errors import InputError
from support import notes, read_one

FILE = r"""#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Unit|Stance|label
#T_SP=webanno.custom.Marker|
#T_CH=webanno.custom.CorefLink|referenceType|referenceRelation
#T_RL=webanno.custom.Link|label|BT_webanno.custom.Unit


#Sentence.id=s1
#Text=😊 Go\r
#Text=now
1-1→0-2→😊→_→_→_→*→_→_→_→_→
1-2→3-5→Go→VB→For[1]|*[2]→Major\_Claim[1]|Verb[2]→_→pr[1]→*->1-1→supports|*→2-1[3_1]|2-2.1[0_2]→
1-3→7-10→now→RB→For[1]→Major\_Claim[1]→_→_→_→_→_→

#Text=It's un\\safe
2-1→12-16→It's→_→*[3]→a\|b[3]→_→_→_→_→_→
2-2→17-24→un\safe→_→*[3]→a\|b[3]→_→_→_→_→_→
2-2.1→17-19→un→_→*→Prefix→_→_→_→_→_→
2-2.2→19-19→→_→*→Gap→_→_→_→_→_→
""".replace("→", "\t")


@pytest.mark.parametrize("saved", [FILE, FILE.replace("\n", "\r\n"), FILE.replace("\t\n", "\n")], ids=range(3))
def test_spans_and_relations(tmp_path, saved):
    with notes() as told:
        document = read_one(tmp_path, "a.tsv", saved)
    assert document.text == "😊 Go\r\nnow\n\nIt's un\\safe"
    assert [(each.type, each.text, each.attributes) for each in document.components] == [
        ("Marker", "😊", {}),
        ("Major_Claim", "Go\r\nnow", {"Stance": "For"}),
        ("Verb", "Go", {}),
        ("a|b", "It's un\\safe", {}),
        ("Prefix", "un", {}),
    ]
    edges = [(each.source, each.target, each.type) for each in document.relations]
    assert edges == [("T4", "T2", "supports"), ("T5", "T3", "Link")]
    assert [note.split(" ")[-2:] for note in told] == [["POS", "(2)"], ["CorefLink", "(1)"], ["spans", "(1)"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7-10", "6-9", "line 14: the token is 'now'"),
        ("12-16", "999999999-999999999", "does not begin soon"),
        ("TSV 3.3", "TSV 2", "only version 3"),
        ("2-1[3_1]|2-2.1[0_2]", "_", "lacks"),
        ("#T_SP=webanno.custom.Marker|\n", "", "more columns"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_one(tmp_path, "a.tsv", FILE.replace(old, new))
