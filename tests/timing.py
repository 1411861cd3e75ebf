"""A clock for the benchmarks' tests. It moves only as a test says, so that their ratios are known exactly."""

import pytest

from argmine_papers.bench import measuring


class Clock:
    seconds = 0.0

    def perf_counter(self):
        return self.seconds

    process_time = perf_counter


@pytest.fixture
def stopped_clock(monkeypatch):
    monkeypatch.setattr(measuring, "time", Clock())


def charge(monkeypatch, owner, name, cost):
    """Let each call of a function take as many seconds as `cost` says for its arguments."""
    function = getattr(owner, name)

    def charged(*arguments, **options):
        measuring.time.seconds += cost(*arguments, **options)
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, charged)
