"""CDCP, AbstRCT and the other microtexts, with the counts that Morio et al. 2022 and the corpora's papers give."""

import json
import zipfile
from collections import Counter

import pytest

import argmine
from argmine import corpora
from argmine.corpora.cdcp import as_benchmarked
from support import save, zipped

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")


def counts(documents):
    return len(documents), sum(len(d.components) for d in documents), sum(len(d.relations) for d in documents)


def ids(source):
    return {document.id for document in corpora.load(source)}


@pytest.mark.parametrize(
    ("reasons", "evidences", "components", "links"),
    [
        ([[[0, 1], 2]], [], ["a b:value", "c:policy", "d:fact"], ["a b>c:reason"]),
        ([[[0, 1], 2], [[0, 1], 3]], [], ["a b:value", "c:policy", "d:fact"], ["a b>c:reason", "a b>d:reason"]),
        ([[[0, 1], 2], [[3, 3], 1]], [], ["a:fact", "b:value", "c:policy", "d:fact"], ["d>b:reason"]),
        ([[[0, 1], 2], [[1, 1], 3]], [], ["a:fact", "b:value", "c:policy", "d:fact"], ["b>d:reason"]),
        (
            [[[2, 2], 3]],
            [[[0, 1], 2]],
            ["a b:value", "c:policy", "d:fact"],
            ["a b>c:evidence", "a b>d:reason", "c>d:reason"],
        ),
    ],
)
def test_ranges_are_merged_unless_a_link_needs_a_part_and_links_are_closed(
    tmp_path, reasons, evidences, components, links
):
    annotation = {
        "prop_labels": ["fact", "value", "policy", "fact"],
        "prop_offsets": [[0, 1], [1, 3], [3, 5], [5, 7]],
        "reasons": reasons,
        "evidences": evidences,
    }
    (published,) = argmine.read(save(tmp_path, {"1.txt": "a b c d", "1.ann.json": json.dumps(annotation)}))
    document = as_benchmarked(published)
    words = {each.id: each.text for each in document.components}
    assert [f"{each.text}:{each.type}" for each in document.components] == components
    assert [f"{words[each.source]}>{words[each.target]}:{each.type}" for each in document.relations] == links


def test_cdcp_as_published(downloads):
    documents = argmine.read(downloads / "cdcp_acl17.zip")
    for part, expected in (("train/", (581, 3906)), ("test/", (150, 1026))):
        assert counts([each for each in documents if each.id.startswith(part)])[:2] == expected


@pytest.mark.usefixtures("real_corpora")
def test_cdcp_as_benchmarked():
    assert counts(corpora.load("cdcp:train+dev")) == (581, 3806, 1081)
    assert counts(corpora.load("cdcp:test")) == (150, 973, 272)
    texts = [{each.text for each in corpora.load(f"cdcp:{split}")} for split in ("train", "dev", "test")]
    assert len(texts[1]) == 58 and len(set.union(*texts)) == sum(map(len, texts))


def test_abstrct_in_the_layout_of_its_download(real_formats, tmp_path):
    def renamed(name):
        name = name.replace("/train/", "/train/neoplasm_train/").replace("/dev/", "/dev/neoplasm_dev/")
        return name.replace("abstrct/", "abstrct-master/AbstRCT_corpus/data/")

    with zipfile.ZipFile(real_formats / "abstrct-brat.zip") as copy:
        download = zipped(tmp_path / "a.zip", {renamed(name): copy.read(name) for name in copy.namelist()})
    assert corpora.add(download) == ["abstrct"]
    splits = ("train", "dev", "neoplasm_test", "glaucoma_test", "mixed_test")
    assert [len(ids(f"abstrct:{split}")) for split in splits] == [350, 50, 100, 100, 100]
    assert len(corpora.load("abstrct")) == len(ids("abstrct:" + "+".join(splits))) == 669
    test = corpora.load("abstrct:test")
    assert test == corpora.load("abstrct:neoplasm_test") and counts(test)[1] == 686
    assert Counter(r.type for d in test for r in d.relations) == {"Support": 364, "Partial-Attack": 44, "Attack": 16}


@pytest.mark.usefixtures("real_corpora")
def test_the_other_microtexts():
    second = corpora.load("microtexts-2")
    assert (len(second), sum(len(d.components) - len(d.explicit) for d in second)) == (171, 34)
    assert counts(corpora.load("microtexts-de")) == (112, 576, 464)
    assert ids("microtexts-de:fold-7") == ids("microtexts:fold-7")
    assert not {d.text for d in corpora.load("microtexts-de")} & {d.text for d in corpora.load("microtexts")}


@pytest.mark.usefixtures("real_corpora")
def test_the_essays_splits_by_name():
    assert [len(ids(f"essays:{split}")) for split in ("train", "dev", "test", "train+dev")] == [286, 36, 80, 322]
