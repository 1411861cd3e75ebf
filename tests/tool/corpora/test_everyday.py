"""The model-labelled corpora of everyday text."""

import re
import zipfile
from collections import Counter
from itertools import pairwise

import networkx as nx
import pytest

from argmine import corpora
from argmine._support.files import in_memory
from argmine.corpora import bundled
from argmine.errors import InputError
from argmine_tool.corpora import labelled
from support import zipped


def is_labelled_by_the_guide(document):
    """Each premise has one target, and leads to a claim."""
    graph = nx.DiGraph((each.source, each.target) for each in document.relations)
    premises = [each.id for each in document.components if each.type == "Premise"]
    return sorted(each.source for each in document.relations) == sorted(premises) and nx.is_directed_acyclic_graph(
        graph
    )


@pytest.mark.parametrize(
    ("name", "texts", "plain"), [("everyday", 633, 90), ("untidy", 464, 101), ("untidy-2", 1149, 224)]
)
def test_the_written_corpora(name, texts, plain):
    documents = corpora.load(name)
    assert (len({each.id for each in documents}), sum(not each.components for each in documents)) == (texts, plain)
    assert {each.metadata["origin"] for each in documents} == {"model-written and model-labelled"}
    assert all(map(is_labelled_by_the_guide, documents)) and not any("[[" in each.text for each in documents)
    with pytest.raises(InputError, match="no split 'test'; it has none"):
        corpora.load(f"{name}:test")


def test_a_numbered_mark_may_hold_brackets():
    document = bundled.marked_up("d", "[[1 C It works [3] well]], as [[2 P-1 [sic] it fails]].")
    assert [each.text for each in document.components] == ["It works [3] well", "[sic] it fails"]
    assert [(each.source, each.type, each.target) for each in document.relations] == [("T2", "attacks", "T1")]


def test_the_key_of_a_run_on_web_changes_with_its_labels(monkeypatch):
    before = corpora.digest("web")
    monkeypatch.setattr(labelled, "_contents", lambda _: "other labels")
    assert corpora.digest("web") != before


@pytest.mark.slow
def test_web_from_an_archive_that_holds_unlabelled_files_too(downloads, tmp_path):
    with zipfile.ZipFile(downloads / "ud-english-ewt.zip") as copy:
        files = {name: copy.read(name) for name in copy.namelist()}
    files["UD_English-EWT/not-to-release/sources/reviews/000000.xml.conllu"] = "# text = Not labelled."
    assert corpora.add(zipped(tmp_path / "ewt.zip", files)) == ["web"]
    parts = [corpora.load(f"web:{split}") for split in ("train", "dev", "test")]
    assert [(len(part), sum(not each.components for each in part)) for part in parts] == [(261, 63), (88, 20), (88, 24)]
    documents = corpora.load("web")
    assert len({each.id for each in documents}) == 437 and all(map(is_labelled_by_the_guide, documents))
    assert Counter(each.metadata["origin"] for each in documents) == {"model-labelled": 437}
    assert all(part.text == part.text.strip() for each in documents for part in each.components)


@pytest.mark.parametrize(
    ("corpus", "file", "text"),
    [
        (
            "masc",
            "Dear_JJ Sam_NNP \n\nWe_PRP did_VBD n't_RB pay_VB $_$ 5_CD (_( or_CC less_JJR )_) ._. \n"
            "Its_PRP$ \"_`` anti-_JJ theft_NN \"_'' lock_NN is_VBZ Jo_NNP ’_POS s_POS !_. \n",
            'Dear Sam\n\nWe didn\'t pay $5 (or less). Its "anti-theft" lock is Jo’s! ',
        ),
        (
            "products-2004",
            "[t]loud , but good . \nfan[-2], lid[+1]##it 's loud . \n##buy it ! \n[t]\n##No title here.\n",
            "\nloud, but good.\n\nit's loud. buy it! \n\n\n\nNo title here.\n",
        ),
    ],
)
def test_a_file_of_tokens_becomes_running_text(corpus, file, text):
    assert labelled.TEXT_OF[corpus](file) == text


@pytest.mark.parametrize("corpus", labelled.TEXT_OF)
def test_the_labels_follow_the_guide_whatever_the_texts(corpus, monkeypatch):
    monkeypatch.setitem(labelled.TEXT_OF, corpus, lambda _: "x" * 200_000)
    files = {row["file"]: in_memory(row["file"], b"") for row in labelled.rows(corpus).values()}
    documents = list(corpora.find(corpus).read(files))
    assert len(documents) == len(labelled._contents(corpus).splitlines()) > 250
    assert all(map(is_labelled_by_the_guide, documents))
    assert all(a.end <= b.start for each in documents for a, b in pairwise(each.components))


def test_no_file_of_masc_is_in_two_splits():
    pairs = {(row["file"], row["split"]) for row in labelled.rows("masc").values()}
    assert len(pairs) == len(dict(pairs))


@pytest.mark.parametrize(
    ("corpus", "sizes"),
    [("masc", [348, 49, 82]), ("products-2004", [210, 32, 37]), ("products-2008", [215, 29, 31])],
)
def test_the_labels_fall_on_whole_words_of_the_real_texts(corpus, sizes, real_corpora):
    if not corpora.is_present(corpus):
        pytest.skip(f"needs the zip of {corpus} in ARGMINE_TEST_CORPORA")
    assert [len(corpora.load(f"{corpus}:{split}")) for split in ("train", "dev", "test")] == sizes
    for document in corpora.load(corpus):
        assert document.text == document.text.strip() and "##" not in document.text
        inside_words = {at for word in re.finditer(r"\w+", document.text) for at in range(word.start() + 1, word.end())}
        assert not inside_words & {at for each in document.components for at in each.spans[0]}
