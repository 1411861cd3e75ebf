from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from argmine import Component, Document, Relation
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError, Notice
from argmine.kernel import SequenceKernelSVC
from argmine.text import Factors, annotate, passages, sentences
from support import notes, save

ESSAY = marked_up(
    "essay",
    "Roads\n\nTraffic grows. I believe that [M the road should close], since [C+ it is loud].\n"
    "First, [C+ it is unsafe]. Look. Indeed, [P+3 cars race], as [P+4 it is straight].\nSo [M close it].",
)


def test_passages_have_lead_ins_structure_and_heads():
    opening, body, closing = passages([ESSAY], model="blank")
    assert [" ".join(words) for words in body.words] == [
        "first , it is unsafe",
        "indeed , cars race",
        ", as it is straight",
    ]
    assert (body.types, body.heads) == (("Claim", "Premise", "Premise"), (0, 0, 1))
    assert opening.structure.tolist() == [[1, 1, 0, 0], [0, 1, 0, 0]]
    assert (body.structure[0].tolist(), closing.structure[0].tolist()) == ([1, 0, 1, 0], [1, 0, 0, 1])
    assert passages([ESSAY], model="blank", lead_in=False)[1].words[1] == ("cars", "race")


def test_vectors_from_a_glove_file_are_pooled(tmp_path):
    path = save(tmp_path, {"glove.txt": "3 2\r\ncars 1 4\r\ncars too 9 9\r\nrace 3 -2\r\n"}) / "glove.txt"
    body = passages([ESSAY], model="blank", vectors=str(path))[1]
    np.testing.assert_array_equal(body.pooled[1], [[2, 1], [3, 4], [1, -2]])
    assert not body.pooled[0].any()
    path.write_text("cars 1 4\nrace 3\n")
    with pytest.raises(InputError, match="line 2"):
        passages([ESSAY], model="blank", vectors=str(path))


def test_a_link_across_paragraphs_is_counted_or_kept_in_a_whole_document():
    document = marked_up("d", "[C Go].\n[P+1 It is late], and [P-2 it is not].")
    with pytest.warns(Notice, match="1 of 2 links are left out.*1 leave their paragraph"):
        assert [each.heads for each in passages([document], model="blank")] == [(0,), (0, 0)]
    with notes() as said:
        (whole,) = passages([document], model="blank", scope="document")
    assert (whole.heads, whole.labels, said) == ((0, 0, 1), ("", "supports", "attacks"), [])
    assert whole.structure[:, 0].tolist() == [1, 1, 0]


def test_of_several_links_the_nearest_is_kept_and_the_others_are_counted():
    document = marked_up("d", "[C Go]. [P+1 It is late]. [P+1 It is dark].")
    more = [Relation("R3", "T3", "T2", "supports"), Relation("R4", "T4", "T1", "supports")]
    unsaid = Component("T4", "Premise", "Sleep is good")
    document = replace(document, components=(*document.components, unsaid), relations=(*document.relations, *more))
    with pytest.warns(Notice, match="2 of 4 links.*1 join an implicit proposition; 1 are further links"):
        assert passages([document], model="blank")[0].heads == (0, 0, 1)


def test_a_sentence_takes_the_labels_of_the_spans_that_it_overlaps():
    labels = {
        reading: [s.label for s in sentences([ESSAY], model="blank", premises=reading)] for reading in ("all", "leaves")
    }
    assert labels["all"] == ["None", "PremiseConclusion", "Premise", "None", "Premise", "Conclusion"]
    assert labels["leaves"] == ["None", "PremiseConclusion", "None", "None", "Premise", "Conclusion"]


@pytest.mark.parametrize(
    ("types", "linked"),
    [(("Claim", "Premise"), True), (("claim", "premise"), False), (("policy", "fact"), True), (("pro", "pro"), True)],
)
def test_a_conclusion_is_one_under_any_name(types, linked):
    document = marked_up("d", "[C We need more lanes]. [P+1 They make streets safer].")
    components = [replace(each, type=kind) for each, kind in zip(document.components, types, strict=True)]
    document = replace(document, components=components, relations=document.relations if linked else ())
    for reading in ("all", "leaves"):
        assert [s.label for s in sentences([document], model="blank", premises=reading)] == ["Conclusion", "Premise"]


@pytest.mark.parametrize("function", [sentences, passages])
def test_what_has_no_labels_is_refused(function):
    for wrong, message in [
        ("We need more lanes.", "got the str"),
        (["We need more lanes."], "got the str"),
        (Path("essays"), "argmine.read"),
        ([Document("row-1", "We need more lanes.", metadata={"label": "Claim"})], "no labels to read"),
        ([replace(ESSAY, text=ESSAY.text + " go" * 400_000)], "at most 1,000,000"),
    ]:
        with pytest.raises(InputError, match=message):
            function(wrong, model="blank")
    with pytest.warns(Notice, match="such as 'bare'"):
        function([ESSAY, Document("bare", "Hello.")], model="blank")
    assert function(ESSAY, model="blank")


def test_factors_put_plain_sentences_through_the_kernel():
    texts, labels = ["We should go.", "Because it is late.", "We should stay.", "Because it is dark."], list("CPCP")
    pipeline = clone(make_pipeline(Factors(model="blank"), SequenceKernelSVC())).fit(pd.Series(texts), labels)
    assert list(pipeline.predict(pd.DataFrame({"text": ["We should eat.", "Because it is cold."]}))) == ["C", "P"]
    assert Factors("blank").transform(["Roads\n\nTraffic grows."]) == [sentences(ESSAY, model="blank")[0].tokens]
    for wrong in ("We should go.", ["Go.", np.nan], [["We", "go"]], ["go " * 400_000]):
        with pytest.raises(InputError):
            Factors("blank").transform(wrong)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["blank", "en_core_web_lg"])
def test_factors_in_batches_are_the_tokens_of_annotate(model):
    if model != "blank":
        pytest.importorskip(model)
    texts = ["Having left, he is getting paid.\n\nFine.", "", " \t", "No.", "He  got\ud800 fired.", "No."]
    expected = [tuple(token[:3] for token in annotate(text, model)) for text in texts]
    assert Factors(model).transform(texts[:2]) == expected[:2] and Factors(model).transform(texts) == expected
