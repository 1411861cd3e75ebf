"""The files in tests/stored were written by argmine 0.2.0, from the documents that are built here."""

from dataclasses import replace

import pytest

import argmine
from argmine import Component, Document, Relation
from support import ROOT, debate

FULL = Document(
    "roads/café 😀",
    "Close the road, I say, for good.\r\nIt is short. But few use it. Children cross it, and cars race “there”.",
    [
        Component("T1", "Claim", "Close the road for good", ((0, 14), (23, 31)), {"Stance": "For"}, ("split", ""), 0.5),
        Component("T2", "Premise", "It is short", ((34, 45),), {"Hedged": ""}, confidence=1.0),
        Component("T3", "Premise", "few use it", ((51, 61),), confidence=0),
        Component("T4", "Premise", "Children cross it", ((63, 80),)),
        Component("T5", "Premise", "Fast cars are a danger", notes=("left unsaid",)),
    ],
    [
        Relation("R1", "T2", "T1", "rebut", None, {"scheme": "Consequences"}, ("two\nlines",), 0.25),
        Relation("R2", "T3", "R1", "undercut"),
        Relation("R3", "T4", "T1", "support", "R3"),
        Relation("R4", "T5", "T1", "support", "R3"),
    ],
    {"origin": "model-written and model-labelled", "topic": "Straßen"},
)
SEVERAL = [FULL, Document("empty", ""), replace(debate(), id="second")]
STORED = {
    "document-1.json": [debate()],
    "document-1-full.json": [FULL],
    "document-1-array.json": SEVERAL,
    "document-1-lines.jsonl": SEVERAL,
}


@pytest.mark.parametrize("name", STORED)
def test_version_1_opens_whole(name):
    assert argmine.read(ROOT / "tests/stored" / name) == STORED[name]
