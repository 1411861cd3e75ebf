"""When a recomputed run agrees with its record."""

from dataclasses import replace

import pandas as pd
import pytest

from argmine_papers.paths import shipped
from argmine_papers.potash.experiments import Potash
from argmine_papers.rooney.experiments import Rooney
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.record import Table
from argmine_papers.runs.store import Store
from argmine_papers.verification import checking
from argmine_papers.verification.comparison import compare, compare_beginning

STUDY, RECORDS = Potash(None, PROFILES["standard"]), Store(shipped("results"))


@pytest.fixture(scope="module")
def record():
    return RECORDS.any_record(STUDY.microtexts()[0])


def fault(recorded, computed, tolerance=0.1):
    return compare(recorded, computed, tolerance, 0.001).fault


def changed(record, name, change):
    return replace(record, tables=record.tables | {name: Table.of(change(record[name]))})


def moved(counts):
    """One link that was found is now missed."""
    counts.loc[counts["link tp"].idxmax(), ["link tp", "link fn"]] += [-1, 1]
    return counts


def all_missed(counts):
    return counts.assign(**{"link fn": counts["link fn"] + counts["link tp"], "link tp": 0})


def drifted(record, since=60):
    return changed(record, "curve", lambda curve: curve.assign(loss=[*curve.loss[:since], *curve.loss[since:] + 0.01]))


def test_a_training_that_retraces_its_curve_must_give_every_count(record):
    assert compare(record, record, 0.1, 0.001) == ("every count is the same", "")
    assert "'link fn'" in fault(record, changed(record, "test", moved))


def test_one_that_drifted_must_come_close_in_every_table(record):
    other = drifted(changed(record, "test", moved))
    assert not fault(record, other) and "an F1 differs" in fault(record, other, 0.001)
    assert "an F1 differs" in fault(record, changed(other, "forest", all_missed))


def test_a_small_table_may_differ_more():
    record = RECORDS.any_record(STUDY.essays()[0])
    other = changed(drifted(record, 10), "8-11", moved)
    assert not fault(record, other, 0.002) and fault(record, other, 0.0005)


def test_it_must_have_the_same_gold_and_the_same_early_losses(record):
    more = changed(record, "test", lambda counts: counts.assign(**{"link fn": counts["link fn"] + 1}))
    assert "gold counts" in fault(record, drifted(more), 1)
    assert "gold counts" in compare_beginning(record, more, 0.001).fault
    assert "early loss" in fault(record, drifted(record, since=9), 1)
    assert not fault(record, drifted(record, since=10), 1)
    diverged = changed(
        record, "curve", lambda curve: curve.assign(loss=curve.loss.where(curve.index == curve.index[0]))
    )
    assert "early loss is nan" in compare_beginning(record, diverged, 0.001).fault


@pytest.mark.parametrize("since", [30, 300], ids=["drifted", "retraced"])
def test_67_epochs_in_place_of_300_are_no_rounding(record, since):
    assert fault(record, changed(drifted(record, since), "curve", lambda curve: curve[:67]), 1)


@pytest.mark.parametrize("tolerance", [0, 0.1])
def test_a_table_that_only_one_has_is_a_difference(record, tolerance):
    fewer = replace(record, tables={name: table for name, table in record.tables.items() if name != "forest"})
    assert "'forest'" in fault(record, drifted(fewer), tolerance) and "'forest'" in fault(fewer, record, tolerance)


@pytest.mark.parametrize("change", [lambda table: table.iloc[1:], lambda table: table.iloc[:, 1:], pd.DataFrame.cumsum])
def test_a_deterministic_method_must_give_the_same_tables(change):
    record = RECORDS.any_record(STUDY.microtexts("MP+p")[0])
    assert fault(record, changed(record, "MP+p", change), 0)


def test_a_tolerance_excuses_nothing_in_a_record_without_scores():
    record = RECORDS.any_record(Rooney(None, PROFILES["standard"]).corpus_stats())
    assert not fault(record, record) and fault(record, changed(record, "twins", lambda table: table + 1))


def test_a_sentence_may_get_another_label_but_not_vanish():
    def shifted(less, more):
        def change(table):
            table.loc["0", ["None>None", "None>Premise"]] += [-less, more]
            return table

        return changed(record, "folds", change)

    run = Rooney(None, PROFILES["standard"]).kernel(landmarks=1000)
    record = RECORDS.any_record(run)
    assert not fault(record, shifted(1, 1), run.tolerance)
    assert "gold counts" in fault(record, shifted(1, 0), run.tolerance)
    assert "an F1 differs" in fault(record, shifted(60, 60), run.tolerance)


@pytest.mark.parametrize(("back_end", "agrees"), [("numba", False), ("cupy", True)])
def test_the_exact_kernel_may_move_a_sentence_only_on_another_back_end(monkeypatch, back_end, agrees):
    def one_moved(table):
        table.loc["0", ["None>None", "None>Premise"]] += [-1, 1]
        return table

    record = RECORDS.any_record(run := Rooney(None, PROFILES["standard"]).kernel())
    computed = changed(changed(record, "folds", one_moved), "computed", lambda table: table.assign(on=back_end))
    monkeypatch.setattr(checking, "compute", lambda run: computed)
    result = checking.Check.of(run, record).perform()
    assert (not result.outcome.fault) == agrees and f"on {back_end}" in str(result)
