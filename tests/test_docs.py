import re

import pytest

import argmine
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "figures/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_library_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("docs/library.md", "python")), {})
    assert (tmp_path / "model/settings.json").exists()


def test_the_json_example_is_a_document(tmp_path):
    (tmp_path / "a.json").write_text(*blocks("docs/formats.md", "json"))
    assert len(argmine.read(tmp_path)[0].relations) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
