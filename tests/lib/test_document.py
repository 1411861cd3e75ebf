import pytest
from hypothesis import given
from hypothesis import strategies as st

from argmine import Component, Document, Relation
from argmine.errors import InputError
from strategies import documents
from support import debate

A = Component("a", "Claim", "x", ((0, 1),))


@pytest.mark.parametrize(
    ("components", "relations", "message"),
    [
        ([A, A], [], "used 2 times"),
        ([Component("a", "Claim", "x", ((0, 9),))], [], "outside the text"),
        ([A], [Relation("r", "b", "a", "support")], "not a component"),
        ([A], [Relation("r", "a", "b", "support")], "does not exist"),
        ([A], [Relation("r", "a", "s", "attack"), Relation("s", "a", "b", "attack")], "does not exist"),
        ([A], [Relation("r", "a", "a", "support", group="a")], "not a relation"),
        ([A], [Relation("r", "a", "s", "attack"), Relation("s", "a", "r", "attack")], "only at each other"),
    ],
)
def test_a_broken_graph_is_refused(components, relations, message):
    with pytest.raises(InputError, match=message):
        Document("d", "xy", components, relations)


@pytest.mark.parametrize(
    ("options", "undercut", "linked"),
    [
        ({}, "T2", "T4"),
        ({"to_partner": False}, "T2", "T1"),
        ({"to_partner": False, "to_undercut_source": False}, "T1", "T1"),
    ],
)
def test_the_conventions_for_edges_to_edges(options, undercut, linked):
    targets = {source: target for source, (target, _) in debate().parents(**options).items()}
    assert targets == {"T2": "T1", "T3": undercut, "T4": "T1", "T5": linked}


@given(document=documents(), data=st.data())
def test_without_removes_just_what_has_lost_an_end(document, data):
    ids = [each.id for each in document.components + document.relations]
    asked = {name for name in ids if data.draw(st.integers(0, 3)) == 0}
    gone = set(asked)
    for _ in ids:
        gone |= {each.id for each in document.relations if {each.source, each.target} & gone}
    rest = document.without(asked)
    assert [each.id for each in rest.components + rest.relations] == [name for name in ids if name not in gone]


def test_linked_premises_outlive_the_relation_that_names_their_group():
    assert [each.group for each in debate().without({"T4"}).relations] == [None, None, "R4"]
