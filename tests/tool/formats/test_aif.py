import json
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from argmine_tool.formats.locate import Locator
from support import read_one, save

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")


def graph(nodes, edges):
    """Nodes as 'TYPE words', numbered from 1, and edges as paths such as '2 3 1'."""
    steps = [step for path in map(str.split, edges) for step in pairwise(path)]
    return {
        "nodes": [
            dict(zip(("type", "text"), node.split(" ", 1), strict=False), nodeID=n) for n, node in enumerate(nodes, 1)
        ],
        "edges": [{"fromID": source, "toID": target} for source, target in steps],
    }


@pytest.mark.parametrize(
    ("text", "proposition", "found"),
    [
        ("It's,  well, TRUE. No!", "its well true.", "It's,  well, TRUE."),
        ("I know.", "no", None),
        ("A cafe\u0301 here", "a café", "A cafe\u0301"),
        ("It fell by −2% then", "it fell by -2%", "It fell by −2%"),
        ("Over 100,000 came", "over 100000 came", "Over 100,000 came"),
        ("So -2% is the rate", "2% is the rate", None),
        ("The rate of growth last year was 2.5", "The rate of growth last year was 2", None),
        ("The rate of growth last year was 25", "The rate of growth last year was 2", None),
        ("It costs 2,000", "It costs 2", None),
        ("It was 2.5 then", "It was 25 then", None),
        ("It costs $5", "It costs €5", None),
        ("So x < y", "x > y", None),
        ("The people of this town really can't", "The people of this town really can", None),
        ("我认为学校应该晚点上课因为学生很累", "学生很累", "学生很累"),
        ("เราควรปลูกต้นไม้เพราะอากาศร้อน", "อากาศร้อน", "อากาศร้อน"),
        ("यह काम है", "यह कम है", None),
        ("हमें पानी चाहिए।", "पानी चाहिए", "पानी चाहिए"),
        ("これはかぎです", "かき", None),
        ("Wait...", "...", None),
    ],
)
def test_a_proposition_is_found_only_where_the_text_says_the_same(text, proposition, found):
    span = Locator(text).find(proposition)
    assert (span and text[slice(*span)]) == found


@given(
    st.lists(st.sampled_from(["a", "b", "ab"]), max_size=30),
    st.lists(st.sampled_from(["a", "b"]), min_size=1, max_size=3),
)
def test_the_locator_finds_what_a_regular_expression_finds(words, wanted):
    text, pattern = " ".join(words), " ?".join(wanted)
    scanned = [match.span(1) for match in re.finditer(rf"(?=\b({pattern})\b)", text)]
    assert sorted(Locator(text).occurrences(" ".join(wanted))) == scanned


def test_long_propositions_that_begin_alike_are_told_apart():
    start = "The people of this town have said again and again that the bridge should be"
    text = f"{start} shut. {start} open."
    assert Locator(text).occurrences(f"{start} open") == [(len(start) + 7, len(text) - 1)]


def test_repeated_words_go_to_their_speakers_and_a_reaction_is_no_anchor(tmp_path):
    nodes = [
        "I Bob wants it",
        "I Ann wants it",
        "L Cy: right",
        "YA Agreeing",
        "L Bob: do it",
        "YA",
        "L Ann: do it",
        "YA",
    ]
    save(tmp_path, {"a.txt": "Ann: do it\nBob: do it\nCy: right"})
    document = read_one(tmp_path, "a.json", json.dumps(graph(nodes, ["3 4 1", "5 6 1", "7 8 2"])))
    assert [each.spans for each in document.components] == [((16, 21),), ((5, 10),)]


def test_highlights_may_nest_and_come_in_pieces(tmp_path):
    text = '<p><span id="node1">Go <span id="node2">&amp; <b>see</b></span></span> it</p><p><span id="node1">now</span>'
    document = read_one(tmp_path, "a.json", json.dumps({"AIF": graph(["I Leave", "I Look"], []), "text": text}))
    assert document.text == "Go & see it\nnow"
    assert [each.text for each in document.components] == ["Go & see now", "& see"]


def test_a_scheme_keeps_a_target_that_is_itself_an_undercut(tmp_path):
    data = graph(["I a", "I b", "RA", "CA", "CA"], ["2 3 1", "1 4 3", "2 5 4", "5 1"])
    relations = read_one(tmp_path, "a.json", json.dumps(data)).relations
    assert [(each.source, each.target) for each in relations] == [("2", "1"), ("1", "3"), ("2", "1"), ("2", "4")]
