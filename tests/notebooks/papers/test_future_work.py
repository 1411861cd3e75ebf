"""Notebook 14 defines its methods in its cells, so its records must follow an edit of those."""

import pytest
from argmine_papers.lab.survey import survey

from support import ROOT


@pytest.mark.slow
def test_edited_cells_set_aside_the_records_of_their_own_methods_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = (ROOT / "notebooks/14-future-work.ipynb").read_text("utf-8")
    for old, new in {"self.polarity(h)": "self.polarity(h.detach())", "if any(role in": "if all(role in"}.items():
        assert source.count(old) == 1
        source = source.replace(old, new)
    (tmp_path / "edited.ipynb").write_text(source, "utf-8")
    found = survey(tmp_path / "edited.ipynb", {"draws": 100})
    assert found.failure is None
    assert {run.method.name for run in found.runner.to_compute} == {"pointer-polarity", "kernel-clauses"}
