"""The counts, against small graphs whose answers can be seen by eye."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from argmine import Document, Relation
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError, Notice
from argmine_tool.analysis import Rules, by_group, count, groups_of, roles, with_intervals
from strategies import documents
from support import debate, notes

COUNTS = ["depth", "claims", "unsupported claims", "counter-arguments", "answered"]


def counted(document, **rules):
    document = marked_up("d", document) if isinstance(document, str) else document
    return count([document], Rules(**rules)).iloc[0][COUNTS].tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("Hello.", [0, 0, 0, 0, 0], id="no argument"),
        pytest.param("[C a] [P+1 b] [P+2 c]", [2, 1, 0, 0, 0], id="a chain"),
        pytest.param("[M a] [C+ b] [C- c] [M a]", [1, 2, 1, 1, 0], id="stances, and a restated major claim"),
        pytest.param("[M a] [P+1 b] [M a]", [1, 1, 0, 0, 0], id="a support of the first major claim"),
        pytest.param("[C+ a] [C- b]", [0, 1, 1, 1, 0], id="Against without a major claim"),
        pytest.param("[C- a] [P+1 b] [P-1 c]", [1, 0, 0, 1, 1], id="and answered"),
        pytest.param("[C a] [P-1 b] [P+2 c] [P-3 d]", [3, 1, 1, 1, 1], id="an answer to the objection's reason"),
        pytest.param("[C a] [P-1 b] [P-2 c] [P-3 d]", [3, 1, 1, 2, 1], id="an objection to the answer"),
        pytest.param("[C a] [P-1 b] [P-2 c] [P-2 d]", [2, 1, 1, 1, 1], id="two answers"),
        pytest.param("[C a] [P+1 b] [P-2 c]", [2, 1, 0, 1, 0], id="an objection to a reason"),
        pytest.param("[P+2 a] [P+1 b]", [0, 0, 0, 0, 0], id="a circle"),
    ],
)
def test_small_graphs(text, expected):
    assert counted(text) == expected


def test_an_undercut_answers_and_linked_premises_object_once():
    assert counted(debate()) == [2, 1, 0, 1, 1]
    jointly = [replace(each, type="attack") for each in debate().relations[2:]]
    answer = Relation("R1", "T2", "T5", "attack")
    assert counted(replace(debate(), relations=[*jointly, answer]).without(["T3"])) == [2, 1, 1, 1, 1]


def test_leaving_out_a_doubtful_objection_does_not_make_its_answer_one():
    document = marked_up("d", "[C a] [P-1 b] [P-2 c]")
    document = replace(document, relations=[replace(document.relations[0], confidence=0.2), document.relations[1]])
    assert counted(document, confidence=0.5) == [1, 1, 1, 0, 0]


def test_an_unknown_label_is_named_and_gives_no_count_until_it_is_explained():
    document = marked_up("d", "[C a] [P-1 b]")
    document = replace(document, relations=[replace(document.relations[0], type="doubts")])
    with pytest.warns(Notice, match="'doubts'"):
        assert counted(document) == [1, pd.NA, pd.NA, pd.NA, pd.NA]
    assert counted(document, labels=Rules.from_text(" doubts = Attack,").labels) == [1, 1, 1, 1, 0]
    assert counted(document, labels={"doubts": "omit"}) == [0, 1, 1, 0, 0]
    with pytest.raises(InputError, match="support, attack or omit"):
        Rules.from_text("doubts")


def test_the_users_own_types():
    document = marked_up("d", "[C a] [P+1 b] [C c]")
    kinds = zip(document.components, ["Demand", "Story", "Counterclaim"], strict=True)
    document = replace(document, components=[replace(each, type=kind) for each, kind in kinds])
    assert counted(document) == [1, 1, 0, 1, 0]
    assert counted(document, claim_types=["demand", "story"]) == [1, 2, 1, 1, 0]


@pytest.mark.slow
@given(document=documents())
def test_the_roles_add_up_to_the_counts(document):
    with notes():
        table, row = roles([document]), count([document]).iloc[0].fillna(0)
    sums = [len(table), table.claim.sum(), table["counter-argument"].sum(), table.answer.count()]
    assert sums == row[["components", "claims", "counter-arguments", "answered"]].tolist()


def test_every_counter_argument_must_be_answered():
    sources = ["[C a] [P-1 b] [P-2 c] [P-1 d]", "[C a] [P-1 b] [P-2 c]", "[C a]"]
    counts = count([marked_up(str(n), source) for n, source in enumerate(sources)])
    assert counts["answers every one"].tolist() == [False, True, pd.NA]
    assert counts["raises a counter-argument"].tolist() == [True, True, False]


def test_groups_are_found_in_any_spelling():
    values = [{"group": "Trader"}, {"group": "trader "}, {"group": "trader"}, {}]
    counts = count([Document(str(n), "Hi.", metadata={"town": "Elm"} | each) for n, each in enumerate(values)])
    for column in (" Group", "metadata.group"):
        assert groups_of(counts, column).tolist() == ["trader"] * 3 + ["(none)"]
    assert set(groups_of(counts, "state")) == {"parsed"}
    with pytest.raises(InputError, match="they have town, group, state"):
        groups_of(counts, "age")


def test_a_group_is_one_however_its_accents_are_encoded():
    towns = ["Orl\xe9ans", "Orle\u0301ans"]
    counts = count([Document(town, "Hi.", metadata={"town": town}) for town in towns])
    assert groups_of(counts, "town").tolist() == ["Orl\xe9ans"] * 2


def test_no_column_forms_the_groups_unless_it_is_named():
    counts = count([Document(name, "Hi.", metadata={"name": name, "state": name}) for name in ("Ada", "Ben", "Cleo")])
    assert set(groups_of(counts)) == {"parsed"}


def test_a_text_without_an_argument_counts_as_annotated_only_among_annotated_ones():
    empty, claim = Document("empty", "Hi."), marked_up("claim", "[C Go].")
    parse = replace(claim, id="parse", components=[replace(claim.components[0], confidence=0.5)])
    assert count([empty, claim]).state.tolist() == ["annotated", "annotated"]
    assert count([empty, claim, parse]).state.tolist() == ["parsed", "annotated", "parsed"]


def test_intervals_against_their_formulas():
    measures = pd.DataFrame({"count": [2, 4, 6, 3, 3], "share": pd.array([True, False, None, False, False], "boolean")})
    table = by_group(measures, pd.Series(list("aaabb")))
    assert table.loc[("count", "a"), ["mean", "high"]].tolist() == pytest.approx([4, 4 + 4.303 * 2 / 3**0.5], abs=1e-3)
    assert np.isnan(table.loc[("count", "b"), "low"])
    assert table.loc[("share", "b"), "high"] == pytest.approx(1.96**2 / (2 + 1.96**2), abs=1e-3)
    assert with_intervals(table)["a"].tolist() == ["4.00 (0.00–8.97)", "50% (9–91), 1 of 2"]
