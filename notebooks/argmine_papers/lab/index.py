"""Which notebook draws each figure and table, from which cells and which records.

A cell's tags name the figures that need it, and ``setup`` marks one that all need. A figure's ``.runs`` file lists its
records.
"""

import json
import linecache
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from argmine.errors import InputError
from argmine_papers.lab.parameters import assigned
from argmine_papers.paths import shipped
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import METHODS, Run
from argmine_papers.runs.runner import duration


def _cells(notebook: Path) -> list[dict[str, Any]]:
    return json.loads(notebook.read_bytes())["cells"]


def _tags(cell: dict[str, Any]) -> set[str]:
    return set(cell["metadata"].get("tags", ()))


def is_needed(cell: dict[str, Any], figures: Collection[str]) -> bool:
    """Whether a cell must run for some of its notebook's figures."""
    return not _tags(cell).isdisjoint(["parameters", "setup", *figures])


def parameters_of(notebook: Path) -> list[str]:
    """The names that a notebook's cell of parameters sets."""
    return assigned("".join(next(cell["source"] for cell in _cells(notebook) if "parameters" in _tags(cell))))


def figures_of(notebook: Path) -> list[str]:
    """The names of the figures and tables that a notebook draws, such as ``potash2017/table2``."""
    return sorted({tag for cell in _cells(notebook) for tag in _tags(cell) if "/" in tag})


def recorded_notebooks() -> list[Path]:
    """The notebooks that draw from records and can run here. Those without a profile work on the user's own data."""
    paths = [path for path in sorted(shipped("notebooks").glob("*.ipynb")) if "profile" in parameters_of(path)]
    return [path for path in paths if find_spec("argmine_tool") or b"from argmine_tool" not in path.read_bytes()]


def files_behind(figure: str) -> list[str]:
    """The paths in results/ of the records that a figure was drawn from."""
    listing = shipped("figures") / f"{figure}.runs"
    return [line.split()[0] for line in listing.read_text("utf-8").splitlines()] if listing.exists() else []


def define_methods(notebook: Path) -> None:
    """Execute a notebook's cells of parameters and of setup in this process, and so enter its methods in `METHODS`."""
    namespace: dict[str, Any] = {"__name__": "__main__", "In": []}
    for number, cell in enumerate(_cells(notebook)):
        if is_needed(cell, ()):
            text, name = "".join(cell["source"]), f"cell {number} of {notebook}"
            linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name  # as IPython keeps a cell
            namespace["In"].append(text)
            exec(compile(text, name, "exec"), namespace)


def recorded_run(file: str) -> tuple[Run, Record]:
    """Read a shipped record, and return it after its run. `define_methods` must have been called."""
    if not (path := shipped("results") / file).exists():
        raise InputError(f"{path} is missing, though a .runs file lists it; `argmine reproduce` writes both again")
    record = Record.read(path)
    return Run.described_by(record.run), record


def whole_cost(stale: Record) -> str:
    """Say what `fresh` costs in each notebook that needs a record, since it computes all of a notebook's runs."""
    costs = []
    for notebook in recorded_notebooks():
        files = {file for figure in figures_of(notebook) for file in files_behind(figure)}
        if stale.file in files:
            records = (Record.read(shipped("results") / file) for file in files)
            seconds = sum(each.origin["seconds"] * _slowdown(each.run["method"]) for each in records)
            costs.append(f"{duration(seconds)} in notebook {notebook.stem[:2]}")
    return f" All the runs take about {', '.join(costs)}." if costs else ""


def _slowdown(method: str) -> float:
    return METHODS[method].slowdown() if method in METHODS else 1
