"""`argmine.benchmark`, with estimators that share no code with argmine."""

import re
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.dummy import DummyClassifier

import argmine
from argmine.errors import InputError
from argmine.kernel import SequenceKernelSVC
from argmine.pointer import JointPointer, Network
from argmine_papers.benchmarking.protocols import grouped_folds
from support import HOSTILE, ROOT, hiding, notes

pytestmark = pytest.mark.slow
SAMPLE = argmine.corpora.load("sample")
TABLE_2, FIGURE_3 = "potash2017/table2", "rooney2012/figure3"


class Rule:
    """Links each component to the one that `target` names."""

    def __init__(self, target, types=None):
        self.target, self.types = target, types

    def fit(self, passages):
        assert all(all(passage.types) for passage in passages)

    def predict(self, passages):
        heads = ([self.target(passage, at) for at in range(len(passage))] for passage in passages)
        return [SimpleNamespace(heads=each, types=self.types and [self.types] * len(each)) for each in heads]


PREVIOUS, LAST = Rule(lambda passage, at: max(at - 1, 0)), Rule(lambda passage, at: len(passage) - 1)


def on_sample(systems, table=TABLE_2, **options):
    with notes() as said:
        options = {"corpus": SAMPLE[:12], "folds": 2, "profile": "sample"} | options
        return argmine.benchmark(systems, table, **options), said


def line(table, row, metric):
    return table.scores.set_index(["row", "metric"]).loc[row, metric]


def committed(name):
    return pd.read_csv(ROOT / f"figures/{name}.csv", keep_default_na=False, na_values="").set_index(["row", "metric"])


@pytest.mark.filterwarnings("ignore::argmine.errors.Notice")
def test_a_row_in_table_2_has_the_papers_rows_beside_it_and_the_score_of_the_same_rule(real_corpora):
    table = argmine.benchmark({"Previous": PREVIOUS}, TABLE_2, against="MP+p", model="blank")
    found = table.to_frame().set_index(["row", "metric"])
    paper = committed(TABLE_2)
    pd.testing.assert_frame_equal(found.loc[paper.index], paper, atol=1e-4, check_dtype=False)
    ours = line(table, "Previous", "link_macro")
    recorded = committed("beyond/potash_heuristics").ours["Microtexts: Link to previous", "link_macro"]
    assert ours.ours == pytest.approx(recorded, abs=1e-4) and ours.runs == 50
    assert ours.difference == pytest.approx(ours.ours - paper.ours["MP+p", "link_macro"], abs=1e-4)
    assert ours.difference_low < ours.difference < ours.difference_high < 0 and ours.worse
    fewer = argmine.benchmark({"Previous": PREVIOUS}, TABLE_2, folds=3, model="blank")
    assert set(fewer.scores.runs) == {3} and fewer.against == "Joint Model"


def test_our_own_kernel_as_a_new_row_ties_with_figure_3(real_corpora):
    table = argmine.benchmark({"Mine": SequenceKernelSVC(n=1)}, FIGURE_3, against="n = 1")
    ours = line(table, "Mine", "overall")
    assert (ours.difference_low, ours.difference_high) == (0, 0)
    assert ours.ours == pytest.approx(committed(FIGURE_3).ours[1, "overall"], abs=1e-3)
    assert line(table, "n = 2", "overall").paper == 0.65


def test_the_readmes_subclass_gets_its_row(real_corpora):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert len(code.splitlines()) <= 12
    shortened = code.replace("network=Mine", "network=Mine, epochs=2")
    done = subprocess.run([sys.executable, "-c", hiding(["argmine_tool"]) + shortened], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"Joint Model .*\nMine .*\([+−]\.\d{3}, [+−]\.\d{3}\)", done.stdout)
    assert re.search(r"Mine: 5 runs to compute.*by autograd, that is about \d+ min", done.stderr)


def test_both_papers_take_a_row_without_the_tool():
    code = f"""{hiding(["argmine_tool"])}
import argmine
from types import SimpleNamespace
class Alone:
    def fit(self, *data): pass
    def predict(self, passages): return [SimpleNamespace(heads=range(len(each))) for each in passages]
class Short(Alone):
    def predict(self, sentences): return ["None" if len(each) < 12 else "Premise" for each in sentences]
print(argmine.benchmark(dict(Alone=Alone()), "potash2017/table1", profile="sample", seeds=1))
print(argmine.benchmark(dict(Short=Short()), "rooney2012/figure4", profile="sample"))
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert re.search(r"^Alone .*^weights = 1-1-0 .*^Short ", printed, re.DOTALL | re.MULTILINE)


def test_predict_is_not_shown_the_gold():
    table, _ = on_sample({"Cheat": Rule(lambda passage, at: passage.heads[at])})
    assert line(table, "Cheat", "link").ours == 0


def test_finished_runs_are_not_repeated_but_an_edited_estimator_is_trained_anew(capsys):
    announced = []
    for estimator in (PREVIOUS, PREVIOUS, Rule(PREVIOUS.target, "Claim")):
        table, _ = on_sample({"Mine": estimator})
        announced.append("Mine: 2 runs to compute" in capsys.readouterr().err)
    assert announced == [True, False, True]
    assert line(table, "Mine", "link").ours == line(table, "Link to previous", "link").ours


def test_each_seed_reaches_the_estimator_and_workers_give_the_same(home, monkeypatch):
    systems = {"Chance": DummyClassifier(strategy="uniform")}
    serial, _ = on_sample(systems, FIGURE_3, seeds=[1, 4])
    monkeypatch.setenv("ARGMINE_HOME", str(home / "other"))
    parallel, _ = on_sample(systems, FIGURE_3, seeds=[1, 4], jobs=2)
    assert serial.scores.equals(parallel.scores) and line(serial, "Chance", "overall").sd > 0


def test_a_trivial_rule_is_named_in_a_note_and_in_the_caption():
    table, said = on_sample({"Last": LAST, "Mixed": Rule(lambda passage, at: at // 2)})
    (note,) = table.notes
    assert note.startswith("Last only repeats a trivial rule: it links to the last component for 100%")
    assert any(note in each for each in said) and "links to the last component" in table.to_latex()
    table, _ = on_sample({"Majority": DummyClassifier()}, FIGURE_3)
    assert "it answers Premise for 100% of the sentences" in table.notes[0]


class Multiplied(Network):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.gain = torch.nn.Parameter(torch.zeros(1))

    def forward(self, features, batch):
        u, z = super().forward(features, batch)
        return u * (1 + self.gain), z


def test_a_loss_that_is_not_finite_gives_no_table():
    with pytest.raises(InputError, match=r"The loss is nan.*they hold -inf"):
        on_sample({"Mine": JointPointer(network=Multiplied)})


def test_a_function_can_be_the_encoder():
    def lengths(texts):
        return np.array([[len(text), text.count(" ")] for text in texts])

    with_it, without = (on_sample({"Mine": JointPointer(epochs=2)}, encoder=each)[0] for each in (lengths, None))
    assert not with_it.scores.equals(without.scores)


def test_names_stay_text_in_the_table_and_the_plot(tmp_path):
    table, _ = on_sample({HOSTILE: PREVIOUS, "Last": LAST}, against=HOSTILE)
    assert "<script>" not in table.to_markdown() + table.to_latex() and "$x_1$" not in table.to_latex()
    table.plot().savefig(tmp_path / "plot.svg")
    assert [label.get_text() for label in table.plot().axes[0].get_yticklabels()][-2] == HOSTILE


@pytest.mark.parametrize(
    ("systems", "options", "message"),
    [
        ({"Mine": JointPointer}, {}, "must be an object with fit and predict"),
        ([PREVIOUS], {}, "name your estimators"),
        ({"Mine": PREVIOUS}, {"table": "potash2017/table4"}, "choose from potash2017/table1"),
        ({"Mine": PREVIOUS}, {"against": "Joint"}, "the rows are Majority"),
        ({"Majority": PREVIOUS}, {}, "already has a row"),
        ({"Mine": PREVIOUS}, {"corpus": SAMPLE + SAMPLE[:1]}, "2 documents have the id 'sample01'"),
        ({"Mine": PREVIOUS}, {"corpus": SAMPLE[:3]}, "at least 4"),
        ({"Mine": PREVIOUS}, {"folds": 13}, "from 2 to the number of different texts, 12"),
        ({"Mine": PREVIOUS}, {"corpus": None, "seeds": 2}, "takes no seeds"),
        ({"Mine": PREVIOUS}, {"corpus": None, "table": "potash2017/table1"}, "takes no folds"),
        ({"Mine": PREVIOUS}, {"corpus": None, "scope": "document"}, "other pairs to score"),
        ({"Mine": PREVIOUS}, {"encodr": "x"}, "no option 'encodr'"),
        ({"Mine": DummyClassifier()}, {"corpus": None, "table": FIGURE_3}, "takes no folds"),
    ],
)
def test_a_wrong_call_is_refused_before_any_training(systems, options, message, home):
    with pytest.raises(InputError, match=message):
        on_sample(systems, **options)
    assert not list(home.rglob("*.json"))


@pytest.mark.parametrize("estimator", [Rule(lambda passage, at: -1), Rule(PREVIOUS.target, types=1)])
def test_a_malformed_prediction_is_refused(estimator):
    with pytest.raises(InputError, match=r"`heads`|`types`"):
        on_sample({"Mine": estimator})


def test_baselines_that_cannot_be_trained_are_left_out_with_a_note():
    table, said = on_sample({"Mine": PREVIOUS}, corpus=[replace(each, relations=()) for each in SAMPLE[:6]])
    assert set(table.scores.row) == {"Mine"} and "left out" in said[0]


def test_folds_test_each_document_once_and_keep_copies_together():
    documents = SAMPLE + [replace(each, id=f"copy of {each.id}") for each in SAMPLE[:10]]
    ids, folds = {each.id for each in documents}, grouped_folds(documents, 4, seed=1)
    assert sorted(name for _, test in folds for name in test) == sorted(ids)
    for training, test in folds:
        assert set(training) == ids - set(test) and {name.removeprefix("copy of ") for name in test} <= set(test)
    assert folds != grouped_folds(documents, 4, seed=2)
