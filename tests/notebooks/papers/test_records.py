"""The shipped records are what today's code computes from the real corpora."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from argmine_papers.paths import shipped
from argmine_papers.potash.experiments import Potash
from argmine_papers.potash.methods import OVERLAP
from argmine_papers.rooney.experiments import Rooney
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.run import Run
from argmine_papers.runs.runner import Runner
from argmine_papers.runs.store import Store

pytestmark = pytest.mark.usefixtures("real_corpora")

ROONEY, POTASH = Rooney(None, PROFILES["standard"]), Potash(None, PROFILES["standard"])
RECORDS = Store(shipped("results"))
CHEAP = {
    "kernel": ROONEY.kernel(grouped=True),
    "tfidf": ROONEY.tfidf(grouped=True),
    "baselines": POTASH.microtexts("MP+p")[0],
    "corpus statistics": ROONEY.corpus_stats(),
    "overlap": Run(OVERLAP, "essays", "official"),
}


@pytest.mark.parametrize("method", CHEAP)
def test_a_cheap_run_gives_its_record_again(tmp_path, method):
    recorded, (computed,) = RECORDS.get(CHEAP[method]), Runner(Store(tmp_path)).records([CHEAP[method]])
    assert computed.tables.keys() == recorded.tables.keys()
    for name in recorded.tables.keys() - {"computed"}:  # which says on what back end
        if method in ("corpus statistics", "overlap"):
            pd.testing.assert_frame_equal(computed[name], recorded[name])
        else:
            assert_same_counts(computed[name], recorded[name])


def assert_same_counts(ours, theirs):
    """Cell by cell. Another processor may round a decision on the boundary the other way, so two rows may be off."""
    pd.testing.assert_frame_equal(ours, theirs, check_exact=False, rtol=0, atol=2)
    assert (ours != theirs).any(axis=1).sum() <= 2


def test_counts_that_moved_between_documents_are_noticed():
    counts = RECORDS.get(CHEAP["baselines"])["MP+p"]
    with pytest.raises(AssertionError):
        assert_same_counts(counts.iloc[::-1].set_axis(counts.index), counts)


@pytest.mark.parametrize("run", [POTASH.microtexts()[0], POTASH.essays()[0]], ids=["microtexts", "essays"])
def test_the_pointer_model_retraces_the_start_of_its_recorded_curve(tmp_path, run):
    (computed,) = Runner(Store(tmp_path)).records([replace(run, settings={**run.settings, "epochs": 3, "patience": 3})])
    recorded = RECORDS.get(run)
    if computed["training"].on.iloc[0] != "cpu":
        pytest.skip("a GPU draws other dropout masks")
    np.testing.assert_allclose(computed["curve"].loss, recorded["curve"].loss[:3], atol=3e-4)
    assert computed["training"].words.iloc[0] == recorded["training"].words.iloc[0]
    for metric in ("link", "no_link", "type_claim"):
        gold = [each["test"][f"{metric} tp"] + each["test"][f"{metric} fn"] for each in (computed, recorded)]
        pd.testing.assert_series_equal(*gold)
