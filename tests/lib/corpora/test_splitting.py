import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from argmine import corpora
from argmine._support.files import in_memory
from argmine.corpora.catalogue import digest_of
from argmine.errors import InputError
from support import save


def test_the_samples_folds_hold_out_each_document_once():
    held_out = [each for fold in range(5) for each in corpora.split("sample", f"fold-{fold}")[1]]
    assert sorted(held_out) == [document.id for document in corpora.load("sample")]


@pytest.mark.usefixtures("real_corpora")
def test_the_essays_folds_hold_out_each_essay_once_and_keep_repeated_texts_together():
    essays = corpora.load("essays")
    splits = [corpora.split("essays", f"fold-{fold}") for fold in range(5)]
    fold_of = {essay: fold for fold, (_, held_out) in enumerate(splits) for essay in held_out}
    assert [len(held_out) for _, held_out in splits] == [81, 81, 80, 80, 80]
    assert all(sorted(training + held_out) == [essay.id for essay in essays] for training, held_out in splits)

    phrases = CountVectorizer(ngram_range=(5, 5), binary=True).fit_transform(essay.text for essay in essays)
    shares = (phrases @ phrases.T).toarray() / phrases.getnnz(axis=1)[:, None]
    folds = np.array([fold_of[essay.id] for essay in essays])
    assert shares[folds[:, None] != folds].max() < 0.06
    with pytest.raises(InputError, match="no split 'fold-5'"):
        corpora.split("essays", "fold-5")


def new_corpus(folders, split_rule, tmp_path, monkeypatch):
    """Follow the recipe of docs/data.md, for a corpus in brat's format whose folders hold these documents."""
    files = {
        f"{folder}/{name}.{suffix}": content
        for folder, names in folders.items()
        for name in names
        for suffix, content in (("txt", b"Go."), ("ann", b"T1\tClaim 0 2\tGo\n"))
    }
    digest = digest_of({name: in_memory(name, content) for name, content in files.items()})
    corpus = corpora.Corpus("new", "", "", "", r"(^|/)(?P<part>train|dev|test)/\w\.(ann|txt)$", digest, split_rule)
    monkeypatch.setitem(corpora.CORPORA, "new", corpus)
    assert corpora.add(save(tmp_path, files)) == ["new"]


def ids(name):
    return "".join(each.id for each in corpora.load(name))


def test_a_new_corpus_is_split_by_the_rule_of_its_entry(tmp_path, monkeypatch):
    new_corpus({"train": "abcdefghij", "test": "xy"}, "folders", tmp_path, monkeypatch)
    assert (ids("new:test"), ids("new:train+dev"), len(ids("new:dev"))) == ("xy", "abcdefghij", 1)
    assert corpora.split("new", "official") == (list("abcdefghij"), list("xy"))


@pytest.mark.parametrize("folders", [{"train": "ab", "dev": "c", "test": "ax"}, {"train": "ab", "dev": "c"}])
def test_a_test_part_that_is_empty_or_holds_a_training_document_is_refused(folders, tmp_path, monkeypatch):
    new_corpus(folders, "folders", tmp_path, monkeypatch)
    with pytest.raises(InputError, match="share no document"):
        corpora.load("new:test")


def test_an_entry_without_a_rule_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="new needs a split_rule; choose from none, folders"):
        new_corpus({}, "", tmp_path, monkeypatch)
