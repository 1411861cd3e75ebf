import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, recall_score

from argmine import corpora
from argmine.text.sentences import LABELS
from argmine_papers.lab.cells import cells
from argmine_papers.paths import shipped
from argmine_papers.potash.experiments import Potash
from argmine_papers.rooney import experiments as rooney
from argmine_papers.rooney import methods
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.runner import Runner
from argmine_papers.runs.store import Store


def test_sentence_scores_equal_scikit_learns():
    gold, guess = np.random.default_rng(0).choice(LABELS, (2, 200))
    counts = {f"{a}>{b}": [((gold == a) & (guess == b)).sum()] for a in LABELS for b in LABELS}
    found = rooney.scores(pd.DataFrame(counts)).iloc[0]
    recalls = recall_score(gold, guess, labels=LABELS, average=None)
    assert list(found) == pytest.approx([*recalls, accuracy_score(gold, guess), f1_score(gold, guess, average="macro")])


@pytest.mark.parametrize("grouped", [False, True])
def test_only_grouped_folds_keep_copies_of_a_text_together(grouped):
    sample = corpora.load("sample")
    copies = [replace(each, id=f"copy of {each.id}", text=each.text.upper()) for each in sample]
    data, leaks = methods.labelled_sentences(sample + copies, model="blank"), []

    def classify(training, test):
        leaks.append(bool(set(data.texts[training]) & set(data.texts[test])))
        return data.labels[test]

    tables = methods.cross_validate(rooney.Rooney(None, PROFILES["sample"]).kernel(grouped), data, classify)
    assert len(tables["texts"]) == len(sample) and leaks == [not grouped] * 3


def test_a_printed_number_never_stands_in_for_ours():
    found = cells({"row": pd.DataFrame({"a": [1.0, 3.0]})}, {"row": {"a": 9, "b": 7}}).set_index("metric")
    assert found.loc["a"].tolist() == ["row", 2, pytest.approx(math.sqrt(2)), 2, 9]
    assert math.isnan(found.ours["b"]) and (found.runs["b"], found.paper["b"]) == (0, 7)


def test_the_paper_profile_trains_for_all_its_epochs(tmp_path):
    whole, short = (Potash(None, PROFILES["paper"], epochs=epochs) for epochs in (0, 2))
    for run in (whole.essays()[0], whole.microtexts()[49]):
        assert (run.settings["epochs"], run.settings["patience"], run.settings["input_size"]) == (4000, None, 512)
    on_sample = replace(short.essays()[0], corpus="sample", reading={"model": "blank"})
    assert len(Runner(Store(tmp_path)).records([on_sample])[0]["curve"]) == 2


def test_the_folds_are_scored_without_the_official_test_essays():
    study = Potash(Runner(Store(shipped("results"))), PROFILES["standard"])
    (official, *_), folds = study.counts({"row": study.essays()})["row"], {"row": study.essay_folds()[:5]}
    others, on_test = (pd.concat(study.fold_counts(folds, test_essays)["row"]).index for test_essays in (False, True))
    assert sorted(on_test) == sorted(official.index) and len(set(others) - set(official.index)) == len(others) == 322


def test_three_seeds_a_fold_are_three_whole_cross_validations():
    runs = Potash(None, PROFILES["standard"]).essay_folds("Single-Task Model")
    assert [run.split for run in runs] == [f"fold-{fold}" for fold in range(5)] * 3
    assert len({run.seed for run in runs}) == 15


def test_both_sides_of_the_control_have_three_seeds_a_fold():
    folds = Potash(None, PROFILES["standard"]).essay_folds
    assert len(folds("Joint Model No FC Input", dropout=0.3)) == len(folds(dropout=0.9)) == 15
    assert len(folds(activation="elu")) == len(folds("No BOW")) == len(folds("ILP Joint Model")) == 5
