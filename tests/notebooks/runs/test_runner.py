import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest

from argmine._support import training as loop
from argmine.errors import InputError, UnavailableError
from argmine_papers.lab.cells import carries_runs, cells, once, records_of
from argmine_papers.potash.experiments import Potash
from argmine_papers.potash.methods import OVERLAP
from argmine_papers.rooney.methods import KERNEL, TFIDF
from argmine_papers.runs import run as run_module
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.provenance import source_of
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Run
from argmine_papers.runs.runner import Runner
from argmine_papers.runs.store import Store
from argmine_tool.parser.experiments.tables import Parsing
from support import ROOT, save

SWEEP = Potash(None, PROFILES["sample"], seeds=6, epochs=30).essays()
slow = pytest.mark.slow


def contents(records):
    return [(each.run, each.tables) for each in records]


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    return contents(Runner(Store(tmp_path_factory.mktemp("serial"))).records(SWEEP))


def test_the_key_holds_all_that_decides_a_result(monkeypatch, tmp_path):
    monkeypatch.setattr(run_module, "METHODS", {})  # the kernel's other version would take its place for later tests
    base = Run(KERNEL, "araucaria", settings={"decay": 1.0, "weights": (1, 1)})
    assert base.key == replace(base, settings={"weights": [1.0, 1], "decay": 1}).key
    changes = [
        {"seed": 1},
        {"split": "x"},
        {"corpus": "sample"},
        {"reading": {"a": 1}},
        {"settings": {}},
        {"method": TFIDF},
        {"method": replace(KERNEL, version=99)},
    ]
    keys = [base.key, *(replace(base, **change).key for change in changes)]
    for size in (1, 2):
        (tmp_path / "glove.txt").write_text("a" * size)
        os.utime(tmp_path / "glove.txt", (size, size))
        keys.append(replace(base, reading={"vectors": str(tmp_path / "glove.txt")}).key)
    monkeypatch.setattr(run_module.corpora, "digest", lambda _: "another")
    keys.append(replace(base).key)
    assert len(set(keys)) == len(keys)


def test_a_record_is_computed_once_unless_fresh(tmp_path):
    shipped, own, runs = tmp_path / "shipped", tmp_path / "own", SWEEP[:1]
    counts = []
    for store in (
        Store(shipped),
        Store(own, (shipped,)),
        Store(own, (shipped,), since=datetime(3000, 1, 1, tzinfo=UTC)),
    ):
        runner = Runner(store)
        runner.records(runs + runs)
        counts.append((len(runner.read), len(runner.computed), own.exists()))
    assert counts == [(0, 1, False), (1, 0, False), (0, 1, True)]


def test_a_key_holds_the_versions_of_what_was_downloaded(monkeypatch):
    study = Potash(None, PROFILES["standard"])
    parser, before = Parsing(study).run(0), study.essays()[0].key
    assert replace(parser, settings={**parser.settings, "revision": "another"}).key != parser.key
    monkeypatch.setattr(run_module, "_installed_version", lambda _: "3.9.0")
    assert study.essays()[0].key != before


def test_a_new_setting_orphans_no_record(monkeypatch):
    monkeypatch.setitem(run_module.EARLIER_VALUES, "momentum", 0)
    old, same, other = (Run(KERNEL, "sample", settings=each) for each in ({}, {"momentum": 0.0}, {"momentum": 0.9}))
    assert old.key == same.key != other.key
    assert same.description["settings"] == {"momentum": 0}


def test_a_record_describes_its_run():
    run = Potash(None, PROFILES["standard"]).essays(lead_in=False)[1]
    assert Run.described_by(json.loads(json.dumps(run.description))).key == run.key


def test_a_table_carries_the_records_that_it_was_made_from(tmp_path):
    runner, runs = Runner(Store(tmp_path)), [Run(OVERLAP, "sample", split) for split in ("official", "dev", "fold-0")]

    @carries_runs
    def table(run):
        return cells({run.split: runner.record(run)["overlap"][["share"]]})

    rows = []
    for run in runs:
        rows.append(table(run))
    joined = pd.concat([*rows, cells({"cited": once({"share": 1})})])
    assert records_of(joined[joined.row != "dev"]) == sorted(each.citation for each in runner.records(runs[::2]))
    assert records_of(carries_runs(lambda: table(runs[1]).iloc[:, :6])()) == [runner.record(runs[1]).citation]


def test_a_runner_that_may_not_compute_does_not(tmp_path):
    with pytest.raises(InputError, match="has no record"):
        Runner(Store(tmp_path), may_compute=False).record(SWEEP[0])


def test_a_record_of_version_1_is_found_and_opens_whole():
    folder = ROOT / "tests/stored/runs-1"
    run = Potash(None, PROFILES["standard"]).microtexts(links="all-to-target")[5]
    record = Store(folder).any_record(run)
    assert record.dumps() == (folder / f"{run.key}.json").read_text("utf-8")
    assert record["curve"].shape[0] == 300


def test_records_survive_their_format(tmp_path):
    table = pd.DataFrame({"n": [1, 2], "x": [0.5, None], "s": ["a", "b"]}, ["p", "q"])
    Record.of(SWEEP[0].description, {"t": table}, 1).write(tmp_path / "record.json")
    pd.testing.assert_frame_equal(Record.read(tmp_path / "record.json")["t"], table)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"version": 1,\n', '"version": 2,\n', "upgrade"), ("}}\n}}", "", "JSON"), ("[7]", "[7,8]", "each column")],
)
def test_a_damaged_record_is_named(tmp_path, old, new, message):
    text = Record.of(SWEEP[0].description, {"t": pd.DataFrame({"n": [7]})}, 1).dumps()
    save(tmp_path, {f"{SWEEP[0].key}.json": text.replace(old, new)})
    with pytest.raises(InputError, match=f"{SWEEP[0].key}.*{message}"):
        Runner(Store(tmp_path)).record(SWEEP[0])


@pytest.mark.parametrize("text", ["{", Record.of(SWEEP[0].description, {}, 1).dumps()], ids=["cut short", "undated"])
def test_a_fresh_run_replaces_a_damaged_record(tmp_path, text):
    run = Run(OVERLAP, "sample", "official")
    save(tmp_path, {f"{run.key}.{source_of(OVERLAP).name}.json": text})
    Runner(Store(tmp_path, since=datetime.now(UTC))).record(run)
    assert len(Store(tmp_path).get(run)["overlap"]) == 6


def test_a_resumed_training_counts_the_time_before_it_was_interrupted(tmp_path, monkeypatch):
    def slow_and_interrupted(checkpoint, learner, progress):
        progress.seconds += 1000
        write(checkpoint, learner, progress)
        raise KeyboardInterrupt

    run = SWEEP[0]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        write = loop.Checkpoint.save
        patch.setattr(loop.Checkpoint, "save", slow_and_interrupted)
        Runner(Store(tmp_path)).record(run)
    assert 1000 < Runner(Store(tmp_path)).record(run).origin["seconds"] < 2000


def test_a_failing_run_does_not_cost_the_others(tmp_path):
    broken = replace(SWEEP[0], settings={"alpha": 7})
    with pytest.raises(InputError, match="alpha"):
        Runner(Store(tmp_path)).records([broken, SWEEP[1]])
    assert Store(tmp_path).get(SWEEP[1])


def test_a_missing_corpus_stops_a_sweep_before_it_starts(tmp_path):
    with pytest.raises(UnavailableError, match="argmine data add"):
        Runner(Store(tmp_path)).records([SWEEP[0], replace(SWEEP[0], corpus="essays")])
    assert not list(tmp_path.glob("pointer/*"))


@slow
def test_local_processes_give_the_serial_records(tmp_path, serial):
    assert contents(Runner(Store(tmp_path), jobs=2).records(SWEEP)) == serial


@slow
def test_a_dask_cluster_gives_the_serial_records_although_a_worker_is_killed(tmp_path, serial):
    distributed = pytest.importorskip("distributed")
    workers_home = tmp_path / "another-machine"
    options = {"host": "127.0.0.1", "dashboard_address": None, "env": {"ARGMINE_HOME": str(workers_home)}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        pids = {worker.worker_address: worker.pid for worker in cluster.workers.values()}
        killed = []

        class KillingStore(Store):
            def put(self, *arguments):
                busy = [address for address, worker in list(cluster.scheduler.workers.items()) if worker.processing]
                if not killed:
                    killed.append(pids[busy[0]])
                    os.kill(killed[0], signal.SIGKILL)
                return super().put(*arguments)

        found = Runner(KillingStore(tmp_path / "driver"), scheduler=cluster.scheduler_address).records(SWEEP)
    assert killed and contents(found) == serial
    assert not list(workers_home.rglob("*.json"))


@slow
def test_a_sweep_that_is_killed_outright_loses_no_finished_run(tmp_path, serial):
    script = "from notebooks.runs.test_runner import *; Runner(Store(ROOT / sys.argv[1])).records(SWEEP)"
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=ROOT / "tests") as process:
        while len(list(tmp_path.glob("pointer/*.json"))) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    finished = len(list(tmp_path.glob("pointer/*.json")))
    runner = Runner(Store(tmp_path))
    assert contents(runner.records(SWEEP)) == serial
    assert 2 <= finished == len(runner.read) < len(SWEEP)
