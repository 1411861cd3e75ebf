import shutil
import subprocess

import pandas as pd
import pytest

from argmine_papers.lab import tables
from argmine_papers.lab.cells import cells
from support import HOSTILE, ROOT


def test_the_papers_value_stands_under_our_mean():
    table = cells({"Model": pd.DataFrame({"link": [0.5, 0.7], "count": [3, None]})}, {"Model": {"link": 0.65}})
    grid = tables.grid(table)
    assert [line[2] for line in grid] == ["Link", ".600 ± .141", ".650", "−.050"]
    assert "|:--|:--|:--|:--|" in tables.as_markdown(grid, "") and "{llll}" in tables.as_latex(grid, "")
    assert "{llr}" in tables.as_latex(tables.grid(table[table.metric == "link"].assign(sd=None)), "")


def test_the_latex_tables_compile(tmp_path):
    packages = ["kpsewhich", "booktabs.sty", "adjustbox.sty"]
    if not shutil.which("pdflatex") or subprocess.run(packages, capture_output=True).returncode:
        pytest.skip("needs pdflatex, with the booktabs and adjustbox packages")
    awkward = cells(
        {name: pd.DataFrame({"link": [0.5, 0.6]}) for name in ("[1] a|b ~^\\{#}", HOSTILE, "* λ α Nyström")}
    )
    sources = [path.read_text("utf-8") for path in sorted((ROOT / "figures").rglob("*.tex"))]
    sources.append(tables.as_latex(tables.grid(awkward), HOSTILE))
    body = "\\clearpage\n".join(sources)
    preamble = r"\documentclass{article}\usepackage{booktabs,adjustbox}"
    (tmp_path / "tables.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "tables.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert f"({len(sources)} pages" in done.stdout
    assert "Overfull" not in done.stdout and "Float too large" not in done.stdout


def test_the_last_bits_do_not_decide_a_tie():
    assert tables.number(0.6035 - 1e-15) == tables.number(0.6035 + 1e-15)
