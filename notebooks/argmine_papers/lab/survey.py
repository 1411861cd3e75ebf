"""A notebook's dry run: which figures it draws, from which cells and which runs. No run is computed."""

import io
import warnings
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat
import pandas as pd

from argmine.errors import InputError
from argmine_papers.lab import lab
from argmine_papers.lab.evidence import Evidence, cells_needed
from argmine_papers.paths import shipped
from argmine_papers.runs.probes import behaviour_of
from argmine_papers.runs.record import Record, Store
from argmine_papers.runs.run import Method, Run
from argmine_papers.runs.runner import Runner


@dataclass(frozen=True)
class Item:
    """A figure or table, with the numbers of the notebook's cells that it needs, its runs, and its values."""

    name: str
    cell_numbers: list[int]
    runs: list[Run]
    values: pd.DataFrame | None


@dataclass
class DryRunner(Runner):
    """Notes what a run would cost in place of computing it, and hands out the most similar record for it.

    Attributes
    ----------
    to_compute : dict
        For each `Run` that has no record, the seconds that it is expected to take, or None if nothing tells.
    """

    to_compute: dict[Run, float | None] = field(default_factory=dict, init=False)

    def _probe(self, method: Method) -> None:
        self.behaviours[method] = behaviour_of(method, self.store)  # without storing it

    def _compute(self, runs: list[Run]) -> None:
        paths = [path for name in {run.method.name for run in runs} for path in shipped("results").glob(f"{name}/*")]
        records = list(map(Record.read, paths))
        for run in runs:
            alike = [each for each in records if each.run["method"] == run.method.name]
            nearest = max(alike, key=lambda each: _likeness(run.description, each.run), default=None)
            self.to_compute[run] = _expected_seconds(run, nearest)
            if nearest:
                self.computed[self.file_of(run)] = nearest


def _likeness(ours: dict[str, Any], theirs: dict[str, Any]) -> tuple:
    """Sorts first by whether a record has the same tables, and then by how much else it shares."""
    differing = [
        ours[part].get(name) != value for part in ("settings", "reading") for name, value in theirs[part].items()
    ]
    same_kind = ours["split"].rstrip("0123456789") == theirs["split"].rstrip("0123456789")
    same = {name: ours[name] == theirs[name] for name in ("corpus", "split", "seed")}
    return same["corpus"], same_kind, -sum(differing), same["split"], same["seed"]


def _expected_seconds(run: Run, nearest: Record | None) -> float | None:
    if not nearest or nearest.run["corpus"] != run.corpus:
        return None
    if "curve" not in nearest.tables or "epochs" not in run.settings:
        return nearest.origin["seconds"]
    trained, most = len(nearest["curve"]), run.settings["epochs"]
    return nearest.origin["seconds"] * (min(most, trained) if run.settings.get("patience") else most) / trained


@dataclass(frozen=True)
class Survey:
    """What a dry run found. `failure` is the first error of a cell, after which items may be missing."""

    items: list[Item]
    runner: DryRunner
    failure: Exception | None


def survey(path: Path, parameters: Mapping[str, Any], store: Store | None = None) -> Survey:
    """Run a notebook's cells with some parameters, on the records in `store` or else on those that it would use."""
    items: list[Item] = []
    namespace: dict[str, Any] = {"__name__": "__main__", "In": []}
    numbers: list[int] = []  # of the cells in `In`, in the notebook

    class DryLab(lab.Lab):
        """Lists what it is given, in place of saving and showing it."""

        def __init__(self, namespace: dict[str, Any]) -> None:
            super().__init__(namespace)
            self.runner = DryRunner(store or self.runner.store)
            self.evidence = Evidence(namespace, self.runner)

        def figure(self, name: str, figure: Any, caption: str, cells: pd.DataFrame | None = None) -> None:
            needed = [numbers[each] for each in cells_needed(namespace["In"])]
            items.append(Item(name, needed, self.evidence.runs(), cells))

        def typeset(self, name: str, cells: pd.DataFrame, *_: Any, **__: Any) -> None:
            self.figure(name, None, "", cells)

        def show(self, figure: Any) -> None:
            pass

    failures = []
    with patch.object(lab, "Lab", DryLab), redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        for number, cell in enumerate(nbformat.read(path, as_version=4).cells):
            sources = [cell.source] if cell.cell_type == "code" else []
            if "parameters" in cell.metadata.get("tags", ()):  # as papermill does
                sources.append(
                    "# Parameters\n" + "".join(f"{name} = {value!r}\n" for name, value in parameters.items())
                )
            for source in sources:
                namespace["In"].append(source)
                numbers.append(number)
                try:
                    exec(compile(source, path.name, "exec"), namespace)
                except Exception as error:  # a stand-in record may not suit a cell; the later ones may still work
                    failures.append(error)
    if not isinstance(namespace.get("lab"), DryLab):
        raise InputError(f"{path.stem}: {failures[0] if failures else 'it has no recorded runs'}")
    return Survey(items, namespace["lab"].runner, next(iter(failures), None))
