import re

import pandas as pd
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


def test_the_readme_shows_the_recorded_results():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert (ROOT / "figures/beyond/scorecard_summary.md").read_text("utf-8").partition("\n\n")[2] in readme
    headlines = [
        ("rooney2012/figure3", "2", "overall"),
        ("beyond/rooney_classifiers", "Kernel, n = 2", "overall_grouped"),
    ]
    headlines += [(f"potash2017/table{n}", "Joint Model", f"{task}_macro") for n in (1, 2) for task in ("type", "link")]
    for name, row, metric in headlines:
        table = pd.read_csv(ROOT / f"figures/{name}.csv", dtype={"row": str}).set_index(["row", "metric"])
        shown = re.findall(r"\| (\.\d+) ± (\.\d+) \|", readme)[headlines.index((name, row, metric))]
        assert list(map(float, shown)) == pytest.approx(list(table.loc[(row, metric), ["ours", "sd"]]), abs=0.00056)
