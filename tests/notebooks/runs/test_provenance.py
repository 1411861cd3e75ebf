"""A record is shown only for the source and the split that made it. The methods here are defined as in a notebook."""

import linecache
import sys
from dataclasses import replace
from itertools import count

import pytest

from argmine import corpora
from argmine.errors import InputError, Notice, UnavailableError
from argmine.metrics import f1
from argmine_papers.runs import computing, provenance
from argmine_papers.runs.provenance import source_of
from argmine_papers.runs.run import Method, Run
from argmine_papers.runs.runner import Runner
from argmine_papers.runs.store import Store
from argmine_papers.verification.accept import accept_in, checks_for

CELL = """
import functools
import pandas as pd
from argmine.metrics.f1 import f1
from argmine_papers.runs.run import Method

COST, unused, counts = 2, 0, "also a local name"
table = pd.Series([1.0])

class Scale:
    power = 1

    @property
    def factor(self):
        return COST**self.power

@functools.cache
def helper(extra=0):
    return [each + extra for each in table][0]

def compute(run, documents, split):
    counts = Scale().factor * helper() + (lambda: 0)()
    if run.settings.get("variant"):
        counts += 100
    return {"result": pd.DataFrame({"value": [counts], "f1": f1(1, 1, 1)})}

METHOD = Method("mine", compute)
"""
_NUMBERS = count()


def defined(old="", new="", **settings):
    assert CELL.count(old) == 1 or not old
    text, name, namespace = CELL.replace(old, new), f"cell {next(_NUMBERS)}", {"__name__": "__main__"}
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    exec(compile(text, name, "exec"), namespace)
    return Run(namespace["METHOD"], "sample", "official", settings=settings)


def value(store, run):
    runner = Runner(store)
    return runner.record(run)["result"].value.item(), len(runner.computed)


@pytest.fixture
def store(tmp_path):
    assert value(Store(tmp_path), defined()) == (2, 1)
    return Store(tmp_path)


def costly(store, seconds=1000):
    record = store.get(defined())
    replace(record, origin=record.origin | {"seconds": seconds}).write(store.own / record.file)


@pytest.mark.parametrize(
    ("old", "new", "expected", "part"),
    [
        ("= 2, 0", "= 3, 0", 3, "Scale"),
        ("power = 1", "power = 2", 4, "Scale"),
        ("COST**", "5 * COST**", 10, "Scale"),
        ("extra=0", "extra=1", 4, "helper"),
        ("[1.0]", "[3.0]", 6, "helper"),
        ("lambda: 0", "lambda: 7", 9, "compute"),
    ],
)
def test_an_edited_cell_is_computed_afresh_and_undoing_it_brings_the_record_back(store, old, new, expected, part):
    with pytest.warns(Notice, match=f"changed: the cell that defines {part}\\)"):
        assert value(store, defined(old, new)) == (expected, 1)
    assert value(store, defined()) == (2, 0) and value(store, defined(old, new)) == (expected, 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def compute", "# A comment.\n\ndef compute"),
        ("2, 0", "2, 1"),
        ("also a", "a"),
        ("Scale:", "Scale:\n    'Doc.'"),
    ],
)
def test_what_the_method_does_not_run_changes_nothing(store, old, new):
    assert value(store, defined(old, new)) == (2, 0)


@pytest.mark.parametrize(
    "cell",
    [
        "SIZE = {}\ndef used(size=SIZE): return size",
        "SIZE = {}\ndef used(*, size=SIZE): return size",
        "SIZE = {}\ndef used(): return lambda: SIZE",
        "def maker(size): return lambda: size\nused = maker({})",
        "class Base: size = {}\nclass used(Base): pass",
    ],
    ids=["a default", "a keyword's default", "in an inner function", "in a closure", "in a base class"],
)
def test_a_value_counts_however_the_method_reaches_it(cell):
    def source(size):
        method = f"{cell.format(size)}\nMETHOD = Method('mine', compute, lambda documents: used)"
        return source_of(defined('METHOD = Method("mine", compute)', method).method)

    assert source(1) == source(1) != source(2)


def test_a_value_that_a_files_function_encloses_counts():
    def source(size):  # this file is no cell
        return source_of(Method("mine", lambda run, documents, split: size))

    assert source(1) == source(1) != source(2)


@pytest.mark.parametrize("edited", ["essays-dev-ids.txt", "microtext-folds.csv"])
def test_the_lists_that_splits_are_read_from_count(edited, tmp_path, monkeypatch):
    before = source_of(defined().method)
    for name in provenance._SPLIT_LISTS:
        (tmp_path / name).write_text((provenance.DATA / name).read_text() + "another" * (name == edited))
    monkeypatch.setattr(provenance, "DATA", tmp_path)
    assert source_of(defined().method).differences(before) == [edited]


@pytest.mark.filterwarnings("ignore::argmine.errors.Notice")
def test_edited_code_does_not_find_the_checkpoint_of_the_earlier(tmp_path):
    saying = '"f1": f1(1, 1, 1)', '"checkpoint": str(run.checkpoint)'
    runs = defined(*saying), defined(saying[0], f"{saying[1]}, 'edit': 1")
    assert len({Runner(Store(tmp_path)).record(run)["result"].checkpoint.item() for run in runs}) == 2


def test_one_runner_sees_a_method_that_is_defined_anew(store):
    runner, runs = Runner(store), (defined(), defined("= 2, 0", "= 3, 0"), defined())
    with pytest.warns(Notice):
        assert [runner.record(run)["result"].value.item() for run in runs] == [2, 3, 2]


def test_the_source_holds_the_files_that_a_cell_uses_and_those_that_they_import():
    modules = source_of(defined().method).modules
    assert {"argmine.metrics.f1", "argmine.corpora.split_rules", "argmine.corpora.readers.brat"} <= modules.keys()
    assert not [name for name in modules if name.startswith(("argmine.pointer", "pandas"))]
    for use in ("import argmine.pointer", "from argmine import pointer", "import argmine; argmine.pointer"):
        inside = defined("    if run.settings", f"    {use}\n    if run.settings")
        assert "argmine.pointer.network" in source_of(inside.method).modules


@pytest.mark.parametrize(
    "other", [lambda training, test: (test, training), lambda training, test: (training, test[1:])]
)
def test_other_ids_in_a_split_set_the_record_aside(store, monkeypatch, other):
    record, split = store.get(defined()), corpora.split
    monkeypatch.setattr(corpora, "split", lambda *names: other(*split(*names)))
    with pytest.raises(InputError, match="Nothing is accepted: the split official of sample has other documents"):
        accept_in(store, [(defined(), record)], print)
    with pytest.warns(Notice, match="the split official of sample has other documents"):
        assert value(store, defined()) == (2, 1)


def test_a_costly_change_stops_with_the_whole_cost_unless_it_is_under_way(store):
    costly(store)
    edited = defined("= 2, 0", "= 3, 0")
    slower = replace(edited, method=replace(edited.method, slowdown=lambda: 3))
    with pytest.raises(
        InputError, match=r"(?s)defines Scale.*about 50 min.* All: 1000\n.*Fewer seeds.*sample.*--accept"
    ):
        Runner(store, whole_cost=lambda record: f" All: {record.origin['seconds']}").record(slower)
    assert value(store, replace(edited, seed=1)) == (3, 1)  # it has no record to replace
    with pytest.warns(Notice, match="17 min"):
        assert value(store, edited) == (3, 1)


def test_a_function_that_a_cell_has_replaced_is_refused(store, monkeypatch):
    monkeypatch.setattr(f1, "total_f1", defined().method.compute)
    with pytest.raises(InputError, match=r"A cell has replaced argmine\.metrics\.f1\.total_f1"):
        value(store, defined())


def test_a_value_that_cannot_be_compared_is_refused():
    with pytest.raises(InputError, match="no record can tell"):
        source_of(defined("pd.Series([1.0])", "(each for each in [1])").method)


def test_a_worker_with_other_files_computes_nothing():
    run = defined()
    source = source_of(run.method)
    with pytest.raises(UnavailableError, match=r"argmine\.document is not the code"):
        computing.finish(run, replace(source, modules=source.modules | {"argmine.document": "other"}), None, None)


def test_a_users_own_module_counts(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    run, names = defined("    if run.settings", "    import my_features\n    if run.settings"), set()
    for code in ("WEIGHT = 1", "WEIGHT = 2"):
        (tmp_path / "my_features.py").write_text(code)
        names.add(source_of(run.method).name)
    assert len(names) == 2 and "my_features" not in sys.modules


class TestAccept:
    RENAME = "extra=0):\n    return [each + extra", "more=0):\n    return [each + more"

    def accept(self, store, *edit):
        recorded = [(defined(*edit, **each), Runner(store).record(defined(**each))) for each in ({}, {"variant": True})]
        accept_in(store, recorded, print)

    def test_a_rename_is_accepted_with_its_evidence_and_so_is_the_next(self, store):
        self.accept(store, *self.RENAME)
        assert value(store, defined(*self.RENAME)) == (2, 0)
        note = store.notes(defined().method)[source_of(defined(*self.RENAME).method).name]
        assert [line.endswith("every count is the same") for line in note.evidence] == [True, True]

        value(store, replace(defined(*self.RENAME), seed=5))
        self.accept(store, "lambda: 0", "lambda: 0 + 0")
        assert value(store, replace(defined("lambda: 0", "lambda: 0 + 0"), seed=5)) == (2, 0)

    @pytest.mark.parametrize("edit", [("= 2, 0", "= 3, 0"), ("+= 100", "+= 101")], ids=["always", "in one variant"])
    def test_a_change_of_results_is_not(self, store, edit):
        with pytest.raises(InputError, match="alters results"):
            self.accept(store, *edit)
        assert not store.get(defined(*edit))

    def test_a_method_that_cannot_be_checked_is_not(self, store):
        costly(store)
        with pytest.raises(UnavailableError, match="too long to check"):
            accept_in(store, [(defined(*self.RENAME), store.get(defined()))], print)
        assert not store.get(defined(*self.RENAME))

    def test_seeds_add_no_check(self, store):
        runs = [replace(defined(), seed=seed) for seed in range(3)]
        assert len(checks_for(list(zip(runs, Runner(store).records(runs), strict=True)))) == 1

    def test_a_record_without_a_source_needs_a_note_in_its_own_folder(self, store, tmp_path):
        record, folders = store.get(defined()), [Store(tmp_path / name) for name in ("shipped", "own")]
        old = replace(record, origin={"seconds": 1, "commit": None})
        for each in folders:
            old.write(each.own / old.file)
        accept_in(folders[0], [(defined(), old)], print)
        assert folders[0].get(defined()) == old
        (folders[0].own / old.file).unlink()
        assert not Store(folders[1].own, (folders[0].own,)).get(defined())
