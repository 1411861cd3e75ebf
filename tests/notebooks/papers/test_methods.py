"""What a run counts is what its method predicted for held-out documents, by a second and plainer way of counting."""

from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from argmine import Document, corpora, text
from argmine.corpora.bundled import marked_up
from argmine.decoding import spanning_forest
from argmine.errors import InputError
from argmine.kernel import FactoredSequenceKernel, SequenceKernelSVC
from argmine.metrics.f1 import total_f1
from argmine.pointer import JointPointer, Prediction
from argmine_papers.potash import baselines
from argmine_papers.potash.baselines.features import cases
from argmine_papers.potash.experiments import Potash
from argmine_papers.potash.methods import BASELINES, OVERLAP
from argmine_papers.potash.training import POINTER
from argmine_papers.rooney.baselines import tfidf_classifier
from argmine_papers.rooney.experiments import Rooney
from argmine_papers.rooney.methods import CORPUS_STATS
from argmine_papers.runs.computing import compute
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.run import Run
from oracles import is_forest

SAMPLE, BLANK = corpora.load("sample"), {"model": "blank"}
TINY = {"input_size": 16, "encoder_size": 8, "epochs": 2, "device": "cpu"}
POTASH, ROONEY = Potash(None, PROFILES["sample"]), Rooney(None, PROFILES["sample"], cost=3, seed=4)


def parts(examples, split):
    training, test = corpora.split("sample", split)
    return [each for each in examples if each.document in training], [
        each for each in examples if each.document in test
    ]


def link_counts(gold, links):
    """Go through every ordered pair."""
    counts = Counter()
    for passage, predicted in zip(gold, links, strict=True):
        for pair in permutations(range(len(passage)), 2):
            counts[passage.heads[pair[0]] == pair[1], pair in predicted] += 1
    return [counts[True, True], counts[False, True], counts[True, False], counts[False, False]]


def recorded(table):
    return table[["link tp", "link fp", "link fn", "no_link tp"]].sum().tolist()


def test_the_pointer_models_counts():
    record = compute(Run(POINTER, "sample", "official", 3, BLANK, TINY))
    training, test = parts(text.passages(SAMPLE, **BLANK), "official")
    model = JointPointer(seed=3, **TINY).fit(training, progress=False)
    guesses = model.predict(test)
    links = [set(enumerate(guess.heads)) for guess in guesses]
    assert recorded(record["test"]) == link_counts(test, links) and record["test"]["link fp"].sum() > 0
    assert list(record["test"].index) == corpora.split("sample", "official")[1]
    types = [
        pair for gold, guess in zip(test, guesses, strict=True) for pair in zip(gold.types, guess.types, strict=True)
    ]
    assert record["test"].filter(regex="^type.* tp").sum().sum() == sum(a == b for a, b in types) < len(types)
    for name, sizes in {"1-3": (1, 2, 3), "4-7": (4, 5, 6, 7), "8-11": (8, 9, 10, 11)}.items():
        chosen = [(gold, own) for gold, own in zip(test, links, strict=True) if len(gold) in sizes]
        assert recorded(record[name]) == link_counts(*zip(*chosen, strict=True))
    forests = [set(enumerate(spanning_forest(guess.link_scores))) for guess in guesses]
    assert recorded(record["forest"]) == link_counts(test, forests)
    faults = record["forest"].sum()
    assert (faults["passages"], faults["cycles"]) == (len(test), sum(not is_forest(guess.heads) for guess in guesses))
    roots = [sum(at == head for at, head in enumerate(guess.heads)) for guess in guesses]
    assert faults["several_roots"] == sum(count > 1 for count in roots)
    assert list(record["curve"].loss) == pytest.approx([each["loss"] for each in model.curve_], abs=1e-4)
    assert "watched_link_macro" not in record["curve"]


def test_a_model_that_finds_no_link_is_counted_so(monkeypatch):
    def unlinked(model, passages):
        return [Prediction(each.types, tuple(range(len(each))), np.eye(len(each)), ()) for each in passages]

    monkeypatch.setattr(JointPointer, "predict", unlinked)
    passages = text.passages(SAMPLE, **BLANK)
    trees = [each for each in passages if sum(at == head for at, head in enumerate(each.heads)) == 1]
    split, run = corpora.split("sample", "official"), Run(POINTER, "sample", settings=TINY)
    test = parts(passages, "official")[1]
    forests = POINTER.compute(run, passages, split)["forest"].sum()
    assert forests[["link tp", "link fp", "cycles"]].tolist() == [0, 0, 0]
    assert forests["several_roots"] == sum(len(each) > 1 for each in test)
    # Where every training passage is one tree, each prediction is made one, whatever the test passages are.
    forests = POINTER.compute(run, parts(trees, "official")[0] + test, split)["forest"].sum()
    assert forests["link tp"] + forests["link fp"] == sum(len(each) - 1 for each in test)


def test_a_predicted_cycle_is_counted(monkeypatch):
    def circular(model, passages):
        return [Prediction(each.types, (*range(1, len(each)), 0), np.eye(len(each)), ()) for each in passages]

    monkeypatch.setattr(JointPointer, "predict", circular)
    passages = text.passages(SAMPLE, **BLANK)
    tables = POINTER.compute(Run(POINTER, "sample", settings=TINY), passages, corpora.split("sample", "official"))
    assert tables["forest"].cycles.sum() == sum(len(each) > 1 for each in parts(passages, "official")[1])


def test_an_inner_fold_is_watched_and_a_single_task_has_no_types():
    run = Run(POINTER, "microtexts", "inner-0", settings=TINY | {"alpha": 1, "keep": "last"})
    tables = POINTER.compute(run, text.passages(SAMPLE, **BLANK), corpora.split("sample", "dev"))
    assert tables["curve"].watched_link_macro.iloc[-1] == pytest.approx(total_f1(tables["test"]).link_macro, abs=1e-4)
    assert "1-3" not in tables and tables["test"].filter(like="type").empty


def test_the_baselines_counts():
    record = compute(Run(BASELINES, "sample", "fold-3", 0, BLANK, {"single_trees": True}))
    training, test = parts(cases(SAMPLE, **BLANK), "fold-3")
    predictions = baselines.predict(training, test, single_trees=True)
    assert sorted(record.tables) == sorted(baselines.names(single_trees=True))
    for name, guesses in predictions.items():
        assert recorded(record[name]) == link_counts(test, [guess.links for guess in guesses])


@pytest.mark.parametrize(
    ("run", "estimator"),
    [
        (ROONEY.kernel(n=3, decay=0.5, weights=(2, 1, 0)), SequenceKernelSVC(3, 0.5, (2, 1, 0), C=3)),
        (
            ROONEY.kernel(form="gap", decay=0.5, landmarks=20),
            SequenceKernelSVC(2, 0.5, form="gap", C=3, landmarks=20, random_state=4),
        ),
        (ROONEY.tfidf(), tfidf_classifier()),
    ],
    ids=["exact", "landmarks", "TF-IDF"],
)
def test_a_cross_validation_is_scikit_learns(run, estimator):
    sentences = text.sentences(SAMPLE, **BLANK)
    gold = [each.label for each in sentences]
    folds = StratifiedKFold(3, shuffle=True, random_state=4)
    guesses = cross_val_predict(estimator, [each.tokens for each in sentences], gold, cv=folds)
    record = compute(run)
    for table in (record["folds"], record["texts"]):
        assert +Counter(table.sum().to_dict()) == Counter(f"{a}>{b}" for a, b in zip(gold, guesses, strict=True))
    assert record["folds"].sum(axis=1).tolist() == [len(test) for _, test in folds.split(gold, gold)]


def test_nested_cross_validation_is_a_grid_search_inside_each_training_part():
    run = ROONEY.tuned_runs()["Kernel, n = 2"][1]
    record, data = compute(run), run.method.prepare(SAMPLE, **BLANK)
    gram, folds = FactoredSequenceKernel(2, 1.0)(data.tokens), StratifiedGroupKFold(3, shuffle=True, random_state=1)
    for metric, scoring in {"overall": "accuracy", "macro_f1": "f1_macro"}.items():
        search = GridSearchCV(SVC(kernel="precomputed"), {"C": run.settings["costs"]}, scoring=scoring, cv=folds)
        outer = list(folds.split(gram, data.labels, data.texts))
        guesses = cross_val_predict(search, gram, data.labels, cv=outer, params={"groups": data.texts})
        expected = Counter(f"{a}>{b}" for a, b in zip(data.labels, guesses, strict=True))
        assert +Counter(record[metric].sum().to_dict()) == expected


def test_twins_are_counted():
    first, second = SAMPLE[1:3]
    relabelled = replace(first, id="again", components=first.components[:1], relations=())
    one, other, again = (text.sentences([each], **BLANK) for each in (first, second, relabelled))
    tables = CORPUS_STATS.compute(None, CORPUS_STATS.prepare([first, second, relabelled], **BLANK), None)
    agreeing = 2 * sum(a.label == b.label for a, b in zip(one, again, strict=True))
    assert tables["twins"]["count"].tolist() == [3, 2, 2 * len(one) + len(other), 2 * len(one), agreeing]
    assert 0 < agreeing < 2 * len(one)
    assert +Counter(tables["labels"]["count"].to_dict()) == Counter(each.label for each in one + other + again)


def test_sentences_with_the_same_lemmas_are_no_twins():
    documents = [marked_up(name, f"[C {text}].") for name, text in {"a": "Cars stop", "b": "Car stops"}.items()]
    tables = CORPUS_STATS.compute(None, CORPUS_STATS.prepare(documents, **BLANK), None)
    assert tables["twins"]["count"]["sentences with a twin"] == 0


def test_a_repeated_phrase_counts_once_and_one_phrase_is_a_whole_share():
    documents = [Document("a", "aa bb cc dd ee " * 3), Document("b", "aa bb cc dd ee")]
    assert OVERLAP.compute(None, documents, (["a"], ["b"]))["overlap"].share.item() == 1


def test_the_overlap_is_the_share_of_five_word_phrases():
    words = [f"w{number}" for number in range(30)]
    texts = {"a": words[:10], "b": words[20:], "c": words[4:12], "d": words[:9]}
    documents = [Document(name, " ".join(each)) for name, each in texts.items()]
    tables = OVERLAP.compute(None, documents, (["b", "a", "d"], ["c"]))
    assert tables["overlap"].loc["c"].tolist() == ["a", 2 / 4]
    np.testing.assert_allclose(tables["training"].share, [0, 5 / 6, 1])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: POTASH.microtexts("MP+p", lead_in=False), "takes no option but links, and got lead_in"),
        (lambda: POTASH.microtexts("Joint model"), "no row 'Joint model'; choose from .*Joint Model"),
        (lambda: POTASH.essays("MP+p"), "essays have no row"),
        (lambda: POTASH.essays(drop=0.5), "no setting 'drop'"),
        (lambda: ROONEY.kernel(order=3), "no setting 'order'"),
    ],
)
def test_what_a_row_would_ignore_is_an_error(ask, message):
    with pytest.raises(InputError, match=message):
        ask()
