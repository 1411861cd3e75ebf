"""The published counts."""

import zipfile
from collections import Counter

import pytest

from argmine import corpora
from argmine.metrics.f1 import by_document, links_of, tally_links, total_f1
from argmine.text import passages

pytestmark = pytest.mark.usefixtures("real_corpora")


def link_counts(found):
    links = sum(len(links_of(each.heads)) for each in found)
    return links, sum(len(each) * (len(each) - 1) for each in found) - links


def link_f1(found, guess):
    return total_f1(
        by_document((p.document, tally_links(p.heads, list(map(guess, range(len(p)))))) for p in found)
    ).link


def test_araucaria():
    documents = corpora.load("araucaria")
    components = [each for document in documents for each in document.components]
    assert (len(documents), len(components), sum(not each.spans for each in components)) == (662, 3992, 1637)
    assert sum(each.type == "attack" for document in documents for each in document.relations) == 34
    assert not any("\ufffd" in each.text for each in documents)


def test_essays():
    found = passages(corpora.load("essays"), model="blank")
    expected = [(322, 1405, [598, 1202, 3023], (3023, 14227)), (80, 359, [153, 304, 809], (809, 4113))]
    for ids, counts in zip(corpora.split("essays", "official"), expected, strict=True):
        part = [each for each in found if each.document in ids]
        types = Counter(label for each in part for label in each.types)
        assert (
            len(ids),
            len(part),
            [types[k] for k in ("MajorClaim", "Claim", "Premise")],
            link_counts(part),
        ) == counts
    assert Counter(len(each) // 4 for each in part) == {0: 198, 1: 144, 2: 17}
    assert link_f1(part, lambda _: 0) == pytest.approx(0.481, abs=5e-4)

    training, development = corpora.split("essays", "dev")
    assert (len(training), len(development)) == (286, 36) and not set(training + development) & set(ids)


def test_the_essays_inner_folds_hold_out_each_official_training_essay_once():
    official, _ = corpora.split("essays", "official")
    folds = [corpora.split("essays", f"inner-{fold}") for fold in range(5)]
    assert all(sorted(training + held_out) == official for training, held_out in folds)
    assert sorted(essay for _, held_out in folds for essay in held_out) == official


def test_microtexts():
    found = passages(corpora.load("microtexts"), model="blank")
    assert (len(found), sum(map(len, found)), link_counts(found)) == (112, 576, (464, 2000))
    assert link_f1(found, lambda at: max(at - 1, 0)) == pytest.approx(0.453, abs=5e-4)


def test_each_repetition_tests_each_microtext_once_and_inner_folds_never_see_the_test():
    tests = [corpora.split("microtexts", f"fold-{fold}")[1] for fold in range(50)]
    for first in range(0, 50, 5):
        assert sorted(text for test in tests[first : first + 5] for text in test) == [
            d.id for d in corpora.load("microtexts")
        ]
    for fold, test in enumerate(tests):
        training, inner = corpora.split("microtexts", f"inner-{fold}")
        assert len({*training, *inner, *test}) == len(training + inner + test) == 112


def test_the_essays_can_be_added_from_their_unpacked_download(downloads, tmp_path, monkeypatch):
    zipfile.ZipFile(downloads / "ArgumentAnnotatedEssays-2.0.zip").extractall(tmp_path / "unpacked")
    monkeypatch.setenv("ARGMINE_HOME", str(tmp_path / "home"))
    assert corpora.add(tmp_path / "unpacked") == ["essays"]
