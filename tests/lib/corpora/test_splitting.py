import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from argmine import corpora
from argmine.errors import InputError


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
