"""A record stands only for code that behaves as the code that made it."""

import json
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
import torch

from argmine.errors import InputError, Notice, UnavailableError
from argmine.pointer import engines
from argmine_papers.paths import shipped
from argmine_papers.potash import methods as potash
from argmine_papers.rooney import methods as rooney
from argmine_papers.runs.probes import behaviour_of
from argmine_papers.runs.record import FIRST, Store
from argmine_papers.runs.run import Method, Run
from argmine_papers.runs.runner import Runner
from support import ROOT

SHIPPED = Store(shipped("results"))
METHODS = [potash.POINTER, potash.BASELINES, potash.OVERLAP, rooney.KERNEL, rooney.TFIDF, rooney.CORPUS_STATS]


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_each_method_behaves_as_when_the_shipped_records_were_made(method):
    behaviour = behaviour_of(method, SHIPPED)
    assert (behaviour.name, behaviour.change, behaviour.new_file) == (FIRST, "", None)


CHANGES = {
    "relu for tanh": (potash.POINTER, "torch.tanh", torch.relu),
    "no dropout": (
        potash.POINTER,
        "argmine.pointer.engines.dropout_mask",
        lambda shape, _, random, mask=engines.dropout_mask: mask(shape, 0, random),
    ),
    "gold against gold": (
        potash.POINTER,
        "argmine_papers.potash.methods.tally_links",
        lambda gold, _, tally=potash.tally_links: tally(gold, gold),
    ),
    "another cost": (potash.BASELINES, "argmine_papers.potash.baselines.stab.COST", 0.3),
    "a feature less": (potash.BASELINES, "argmine_papers.potash.baselines.features._FIRST_PERSON", set()),
    "no normalisation": (rooney.KERNEL, "argmine.kernel.factored._inverse_root", lambda diagonal: diagonal**-0.499),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_probe_sees(change, monkeypatch):
    method, name, value = CHANGES[change]
    monkeypatch.setattr(name, value)
    behaviour = behaviour_of(method, SHIPPED)
    assert behaviour.name != FIRST and "recorded as" in behaviour.change


def scaling(factor):
    """The run of a method whose code is edited by changing `factor`."""

    def compute(run, _prepared, _split):
        return {"result": pd.DataFrame({"value": [factor * run.settings["x"]]})}

    method = Method("scaling", compute, probe=lambda _: compute(Run(method, "", settings={"x": 1.0}), None, None))
    return Run(method, "sample", settings={"x": 10.0})


def value(store, run):
    runner = Runner(store)
    return runner.record(run)["result"].value.item(), len(runner.computed)


def test_each_behaviour_keeps_its_own_records_and_rounding_is_no_change(tmp_path):
    store = Store(tmp_path)
    assert value(store, scaling(2.0)) == (20, 1)
    assert value(store, scaling(2.00001)) == (20, 0)
    with pytest.warns(Notice, match="behaves differently.*is 3.0, recorded as 2.0.*computed again"):
        assert value(store, scaling(3.0)) == (30, 1)
    assert value(store, scaling(2.0)) == (20, 0) and value(store, scaling(3.00001)) == (30, 0)


def test_a_method_that_a_cell_defines_anew_is_probed_anew(tmp_path):
    runner = Runner(Store(tmp_path))
    with pytest.warns(Notice):
        assert [runner.record(scaling(factor))["result"].value.item() for factor in (2.0, 3.0, 2.0)] == [20, 30, 20]


@pytest.mark.slow
def test_workers_with_other_code_compute_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("argmine_papers.rooney.methods.LABELS", rooney.LABELS[:3])  # in this process only
    runs = [Run(rooney.CORPUS_STATS, "sample", seed=seed, reading={"model": "blank"}) for seed in range(2)]
    with pytest.raises(UnavailableError, match="A worker's count of sentences behaves differently"):
        Runner(Store(tmp_path), jobs=2).records(runs)
    assert not list(tmp_path.glob("census/*"))


@pytest.mark.slow
def test_workers_compute_a_method_that_a_cell_defines(tmp_path):
    runs = [replace(scaling(2.0), seed=seed) for seed in range(2)]
    assert [each["result"].value.item() for each in Runner(Store(tmp_path), jobs=2).records(runs)] == [20, 20]


def test_costly_records_are_replaced_only_when_asked_and_that_can_be_resumed(tmp_path):
    store = Store(tmp_path)
    before, after = ([replace(scaling(factor), seed=seed) for seed in range(2)] for factor in (2.0, 3.0))
    for run, record in zip(before, Runner(store).records(before), strict=True):
        store.put(run, replace(record, origin=record.origin | {"seconds": 3600}))
    with pytest.raises(InputError, match=r"2 of the records.*about 2\.0 hours.*fresh"):
        Runner(store).records(after)
    assert value(replace(store, since=pd.Timestamp.now("UTC")), after[0]) == (30, 1)
    with pytest.warns(Notice, match="about 60 min"):
        assert value(store, after[1]) == (30, 1)


def test_every_shipped_record_cites_a_commit_of_the_history():
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True).stdout.split()

    if not shutil.which("git") or git("rev-parse", "--is-shallow-repository") != ["false"]:
        pytest.skip("needs the history of the repository")
    history = {commit[:12] for commit in git("rev-list", "HEAD")}
    cited = {path: json.loads(path.read_bytes())["origin"]["commit"] for path in shipped("results").glob("*/*.json")}
    assert len(cited) > 400 and [path.name for path, commit in cited.items() if commit not in history] == []
