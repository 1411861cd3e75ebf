"""`argmine verify`, on a copy of the records that a test may damage."""

import shutil
import time
from dataclasses import replace

import pandas as pd
import pytest
from argmine_papers.runs.comparison import compare

from argmine import corpora
from argmine_papers.lab import verify
from argmine_papers.paths import shipped
from argmine_papers.potash.experiments import Potash
from argmine_papers.rooney.experiments import Rooney
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.record import Store, Table

slow = pytest.mark.slow
STUDY, RECORDS = Potash(None, PROFILES["standard"]), Store(shipped("results"))


@pytest.fixture
def results(tmp_path, monkeypatch):
    copy = shutil.copytree(shipped("results"), tmp_path / "results")
    monkeypatch.setattr(verify, "shipped", lambda _: copy)
    monkeypatch.chdir(tmp_path)
    return copy


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.json")}


def test_a_record_that_is_right_passes_and_one_changed_count_fails(real_corpora, results, run, tmp_path):
    before = contents(results)
    status, report, _ = run("verify", "rooney2012/table1")
    assert status == 0 and "| rooney2012/table1 | 1 | 1 | 100.0% | 0 in a count | agrees |" in report
    assert "numpy" in report and "cores" in report
    assert (tmp_path / "argmine-output/verification.md").read_text("utf-8").strip() == report.strip()
    assert contents(results) == before

    for path in results.glob("census/araucaria-*"):  # Table 1 does not show this count, so only a rerun can tell
        path.write_text(path.read_text().replace('"documents": [662]', '"documents": [663]'))
    status, report, _ = run("verify", "rooney2012/table1")
    assert status == 1 and "behind rooney2012/table1: 'count' of row 'documents'" in report
    assert "| 1 in a count | DIFFERS |" in report


@slow
def test_having_checked_nothing_is_no_pass(results, run, monkeypatch):
    unreachable = replace(corpora.find("araucaria"), url="http://127.0.0.1:9/araucaria.zip")
    monkeypatch.setitem(corpora.CORPORA, "araucaria", unreachable)
    status, report, _ = run("verify", "rooney2012/table1", "potash2017/table4")
    assert status == 3 and "NOT VERIFIED" in report and report.count("not recomputed") == 2
    assert "araucaria corpus could not be downloaded" in report and "essays corpus is not here" in report


@slow
def test_a_figure_that_does_not_follow_from_its_records_fails_without_a_corpus(results, run):
    record = RECORDS.get(STUDY.essays()[0])
    Store(results).put(STUDY.essays()[0], changed(record, "1-3", lambda table: table.assign(**{"link fp": 1})))
    status, report, _ = run("verify", "potash2017/table4")
    assert status == 1 and "potash2017/table4: its records do not give the values" in report


def test_the_deadline_ends_a_computation():
    steps = 0
    with verify._until(time.monotonic() + 0.05):
        while steps < 10_000:
            steps += 1
            time.sleep(0.01)
    assert steps < 10_000


def changed(record, name, change):
    return replace(record, tables=record.tables | {name: Table.of(change(record[name]))})


def moved(counts):
    """One link that was found is now missed."""
    counts.loc[counts["link tp"].idxmax(), ["link tp", "link fn"]] += [-1, 1]
    return counts


def diverged(record):
    return changed(record, "curve", lambda curve: curve.assign(loss=[*curve.loss[:-1], 9.0]))


class TestComparison:
    record = RECORDS.get(STUDY.microtexts()[0])

    def test_a_training_that_retraces_its_curve_must_give_every_count(self):
        assert compare(self.record, self.record, 0.1) == (True, 0, "")
        exact, largest, fault = compare(self.record, changed(self.record, "test", moved), 0.1)
        assert (exact, largest) == (True, 1) and "'link fn'" in fault

    def test_another_training_must_come_close(self):
        other = diverged(changed(self.record, "test", moved))
        exact, largest, fault = compare(self.record, other, 0.1)
        assert not exact and 0 < largest < 0.02 and not fault
        assert "an F1 differs" in compare(self.record, other, largest / 2).fault

    def test_it_must_have_the_same_gold_and_the_same_start(self):
        more = changed(self.record, "test", lambda counts: counts.assign(**{"link fn": counts["link fn"] + 1}))
        assert "gold counts" in compare(self.record, diverged(more), 1).fault
        elsewhere = changed(self.record, "curve", lambda curve: curve + 0.01)
        assert "early loss" in compare(self.record, elsewhere, 1).fault
        on_gpu = changed(elsewhere, "training", lambda table: table.assign(on="cuda"))
        assert not compare(self.record, on_gpu, 1).fault

    @pytest.mark.parametrize(
        "change", [lambda table: table.iloc[1:], lambda table: table.iloc[:, 1:], pd.DataFrame.cumsum]
    )
    def test_a_deterministic_method_must_give_the_same_tables(self, change):
        record = RECORDS.get(STUDY.microtexts("MP+p")[0])
        assert compare(record, changed(record, "MP+p", change), 0).fault

    def test_a_sentence_may_get_another_label_but_not_vanish(self):
        def shifted(less, more):
            def change(table):
                table.loc["0", ["None>None", "None>Premise"]] += [-less, more]
                return table

            return changed(record, "folds", change)

        run = Rooney(None, PROFILES["standard"]).tfidf()
        record = RECORDS.get(run)
        assert not compare(record, shifted(1, 1), run.tolerance).fault
        assert "gold counts" in compare(record, shifted(1, 0), run.tolerance).fault
        assert "an F1 differs" in compare(record, shifted(60, 60), run.tolerance).fault
