"""The exercises' solutions, run after the notebook that they stand in. Their assertions back what their prose says."""

import linecache
import re

import nbformat
import pytest

from argmine_papers.lab.lab import Lab
from support import ROOT

pytestmark = pytest.mark.slow
NOTEBOOKS = {path.stem: nbformat.read(path, as_version=4).cells for path in sorted(ROOT.glob("notebooks/*.ipynb"))}


def prose(name):
    return "\n".join(cell.source for cell in NOTEBOOKS[name] if cell.cell_type == "markdown")


def solutions(name):
    return re.findall(r"<summary>Solution</summary>(.*?)</details>", prose(name), re.DOTALL)


@pytest.mark.parametrize("name", [name for name in NOTEBOOKS if re.search(r"^### 1\. ", prose(name), re.MULTILINE)])
def test_every_exercise_has_a_solution_that_runs_alone_and_prints_its_answer(name, tmp_path, monkeypatch, capsys):
    assert len(solutions(name)) == len(re.findall(r"^### \d+\. ", prose(name), re.MULTILINE))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:9")  # a solution may need no download
    for drawing in ("show", "figure"):  # rendering takes most of a notebook's time, and other tests cover it
        monkeypatch.setattr(Lab, drawing, lambda *arguments, **options: None)
    namespace = {"In": [], "__name__": "__main__"}
    for cell in (cell for cell in NOTEBOOKS[name] if cell.cell_type == "code"):
        namespace["In"].append(cell.source)
        file = f"cell {cell.id} of {name}"  # a method's digest reads its cells' source, which IPython keeps in this way
        linecache.cache[file] = len(cell.source), None, cell.source.splitlines(keepends=True), file
        exec(compile(cell.source, file, "exec"), namespace)
    after_the_notebook = dict(namespace)
    for number, solution in enumerate(solutions(name), 1):
        code = "\n".join(re.findall(r"```python\n(.*?)```", solution, re.DOTALL))
        namespace.clear()
        namespace.update(after_the_notebook)
        capsys.readouterr()
        exec(compile(code, f"solution {number} of {name}", "exec"), namespace)
        assert "assert" in code and capsys.readouterr().out.strip()
