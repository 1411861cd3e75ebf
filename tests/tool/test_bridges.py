import io
import json
from dataclasses import replace

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given

import argmine
from argmine import Document
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError, Notice
from strategies import documents
from support import debate, notes

ESSAY = marked_up("essay", "[M Go home]. [C- It is early], as [P+2 the sun is up].")


@given(document=documents())
def test_a_dict_is_plain_json_and_gives_the_document_back(document):
    assert json.loads(json.dumps(document.to_dict())) == document.to_dict()
    assert Document.from_dict(document.to_dict()) == document


def test_a_dict_is_what_a_file_holds_and_is_checked_like_one(tmp_path):
    (path,) = argmine.write(ESSAY, tmp_path)
    assert json.loads(path.read_text()) == ESSAY.to_dict()
    assert [each["type"] for each in ESSAY.to_dict(stances=True)["relations"]] == ["supports", "Against"]
    assert Document.from_dict({"id": "d", "text": "Go"}) == Document("d", "Go")
    with pytest.raises(InputError, match="was the text edited"):
        Document.from_dict(ESSAY.to_dict() | {"text": "Oh. " + ESSAY.text})


def test_stances_undercuts_and_linked_premises_are_edges_between_components():
    graph = ESSAY.to_networkx()
    assert isinstance(graph, nx.MultiDiGraph) and graph.nodes["T3"]["text"] == "the sun is up"
    assert list(graph.edges(data="polarity")) == [("T2", "T1", "attack"), ("T3", "T2", "support")]
    graph = nx.parse_graphml("".join(nx.generate_graphml(debate().to_networkx())), force_multigraph=True)
    assert list(graph) == ["T1", "T2", "T3", "T4", "T5"]
    assert (graph.edges["T3", "T2", "R2"]["undercuts"], graph.edges["T5", "T1", "R4"]["group"]) == ("R1", "R3")

    components, relations = argmine.to_frames([ESSAY, debate()])
    assert components.loc[1, ["document", "start", "end", "attributes.Stance"]].tolist() == ["essay", 9, 20, "Against"]
    assert relations[relations.stance][["source", "target", "type"]].to_numpy().tolist() == [["T2", "T1", "Against"]]
    assert len(relations.merge(components, left_on=["document", "target"], right_on=["document", "id"])) == 6


def test_the_users_columns_come_through_to_the_frames_and_the_csv(tmp_path):
    columns = {"group": "=residents", "text": "a note", "date": "2024-03-01"}
    documents = [replace(debate(), metadata=columns), ESSAY, Document("empty", "Hello.", metadata={"group": "traders"})]
    for frame in argmine.to_frames(documents):
        assert frame.loc[0, [f"metadata.{name}" for name in columns]].tolist() == list(columns.values())
        assert frame[frame.document == "essay"]["metadata.group"].isna().all()
    assert frame.group.dropna().tolist() == ["R3", "R3"]
    with notes():
        components, relations = (pd.read_csv(path) for path in argmine.write(documents, tmp_path, "csv"))
    assert components["metadata.group"].dropna().unique().tolist() == ["'=residents", "traders"]
    assert relations["metadata.date"].dropna().tolist() == ["2024-03-01"] * 4


def test_documents_with_one_id_are_not_merged():
    with pytest.warns(Notice, match="2 document"):
        components, _ = argmine.to_frames([debate("a"), debate("a"), debate("a (2)"), debate("a")])
    assert components.document.unique().tolist() == ["a", "a (3)", "a (2)", "a (4)"]


@given(document=documents())
def test_frames_survive_parquet(document):
    for frame in argmine.to_frames(document):
        pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(frame.to_parquet())), frame)


def test_the_spacy_component(tiny_model):
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("en")
    nlp.add_pipe("argmine", config={"model": str(tiny_model)})
    texts = [argmine.corpora.load("sample")[0].text, ""]
    expected = argmine.load(tiny_model).parse(texts[0])
    first, empty = nlp.pipe(texts)
    assert expected.stances() and not empty.spans["argmine"]
    for doc in (nlp(texts[0]), Doc(nlp.vocab).from_bytes(first.to_bytes())):
        assert [each.spans for each in doc._.argument.components] == [each.spans for each in expected.components]
        spans = doc.spans["argmine"]
        assert [(s.id_, s.label_, s.text) for s in spans] == [(c.id, c.type, c.text) for c in expected.components]
        assert len(spans.attrs["relations"]) == len(expected.relations) + len(expected.stances())
