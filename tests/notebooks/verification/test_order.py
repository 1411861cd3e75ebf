"""Which runs `argmine verify` computes in the time that it has, and what it then says."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Method, Run
from argmine_papers.verification import verify
from argmine_papers.verification.checking import Check, Result
from argmine_papers.verification.comparison import Outcome
from argmine_papers.verification.report import report, verdict

QUICK, SLOW = Method("quick", print), Method("slow", print)


@pytest.fixture
def verified(monkeypatch):
    """Verify two figures of many quick runs and one of both kinds, on a clock that only the runs move."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)

    def perform(check):
        clock.now += check.seconds
        return Result(check, check.record, Outcome("agrees", ""))

    def verified(seconds):
        runs = [*(Run(QUICK, "sample", seed=seed) for seed in range(20)), Run(SLOW, "sample")]
        records = [Record.of(run.description, {}, 200 if run.method is SLOW else 10) for run in runs]
        files = [record.file for record in records]
        figures = {"a": files[:10], "b": files[10:19], "both": files[19:]}
        found = verify.Verification(figures, dict(zip(files, zip(runs, records, strict=True), strict=True)), {*figures})
        verify._recompute(found, seconds, print)
        assert clock.now <= seconds
        return found

    monkeypatch.setattr(verify, "time", clock)
    monkeypatch.setattr(Check, "perform", perform)
    return verified


def test_each_method_is_checked_once_before_any_twice_and_then_each_figure(verified):
    found = verified(300)
    assert [each.check.run.method for each in found.results.values()][:3] == [QUICK, SLOW, QUICK]
    assert {name for file in list(found.results)[:4] for name in found.figures_of(file)} == {"a", "b", "both"}
    assert verdict(found).startswith("Passed")
    assert verdict(replace(found, redrawn={"a"})).startswith("INCOMPLETE: 1 of 3")


def test_a_figure_with_an_unchecked_method_is_no_pass(verified):
    found = verified(100)
    assert found.unchecked("both") == ["the slow on sample"] and verdict(found).startswith("INCOMPLETE: 2 of 3")


def test_a_differing_run_or_a_fault_of_a_figure_fails(verified):
    found = verified(300)
    file = next(file for file in found.results if found.figures_of(file) == ["a"])
    differing = found.results | {file: replace(found.results[file], outcome=Outcome("", "a count is 2, recorded as 1"))}
    for failed in (replace(found, results=differing), replace(found, faults={"a": "its records do not give it"})):
        assert verdict(failed).startswith("FAILED")
        rows = {line.split("|")[1].strip(): line for line in report(failed).splitlines() if line.startswith("|")}
        assert "DIFFERS" in rows["a"] and "passes" in rows["b"]


def test_no_figure_is_no_pass():
    assert verdict(verify.Verification()).startswith("INCOMPLETE")
